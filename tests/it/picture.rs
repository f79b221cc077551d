//! Measures screenshots and stills.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::support::{bytes_from, succeeds};

/// Columns, and then rows.
pub type Region = (Range<usize>, Range<usize>);

pub struct Picture {
    pub size: [usize; 2],
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let size = succeeds(Command::new("identify").args(["-format", "[%w, %h]"]).arg(path));
        let bytes = bytes_from(Command::new("convert").arg(path).args(["-depth", "8", "rgb:-"]));
        Self { size: serde_json::from_str(&size).unwrap(), pixels: bytes.as_chunks().0.to_vec() }
    }

    fn within(&self, (columns, rows): &Region) -> impl Iterator<Item = [u8; 3]> {
        rows.clone().flat_map(move |row| self.pixels[row * self.size[0]..][columns.clone()].iter().copied())
    }

    /// The share of a region's pixels that pass a test.
    pub fn share(&self, region: &Region, predicate: fn([u8; 3]) -> bool) -> f64 {
        self.within(region).filter(|pixel| predicate(*pixel)).count() as f64
            / (region.0.len() * region.1.len()) as f64
    }

    /// The share of a region's pixels that are plainly different in another picture.
    pub fn change(&self, other: &Self, region: &Region) -> f64 {
        let differs = |(a, b): &([u8; 3], [u8; 3])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 40);
        self.within(region).zip(other.within(region)).filter(differs).count() as f64
            / (region.0.len() * region.1.len()) as f64
    }
}

pub fn is_grass([red, green, blue]: [u8; 3]) -> bool {
    green > 90 && green > red.saturating_add(15) && green > blue.saturating_add(30)
}

pub fn is_fire([red, green, blue]: [u8; 3]) -> bool {
    red > 230 && (70..150).contains(&green) && blue < 70
}

pub fn is_text(pixel: [u8; 3]) -> bool {
    pixel.iter().all(|channel| *channel > 170)
}

pub fn is_lit([red, green, _]: [u8; 3]) -> bool {
    red > 90 || green > 90
}

pub fn is_countdown([red, green, blue]: [u8; 3]) -> bool {
    (170..190).contains(&red) && (205..225).contains(&green) && blue > 245
}
