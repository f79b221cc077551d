//! Tests `record` on pictures, with no display, and provides `Picture` to measure them.

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use crate::support::{World, assert_says, bytes_from, fails, succeeds};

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

    fn within(&self, (columns, rows): &(Range<usize>, Range<usize>)) -> impl Iterator<Item = [u8; 3]> {
        rows.clone().flat_map(move |row| self.pixels[row * self.size[0]..][columns.clone()].iter().copied())
    }

    /// The share of a region's pixels that pass a test.
    pub fn share(&self, region: &(Range<usize>, Range<usize>), predicate: fn([u8; 3]) -> bool) -> f64 {
        self.within(region).filter(|pixel| predicate(*pixel)).count() as f64
            / (region.0.len() * region.1.len()) as f64
    }

    /// The share of a region's pixels that are plainly different in another picture.
    pub fn change(&self, other: &Self, region: &(Range<usize>, Range<usize>)) -> f64 {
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

#[test]
fn a_picture_shows_the_year_asked_for_with_or_without_panels() {
    let world = World::scripted("steward", 1, 2);
    world.ok("act --to valdris reset");
    world.ok("run --until 4");
    let take = |name: &str, options: &str| {
        world.ok(&format!("record --out {name} {options}"));
        Picture::read(&world.beside(name))
    };
    let (calm, burning) =
        (take("calm.png", "--at 2"), take("burning.png", "--at 3 --no-panels --quality low"));
    let (valdris, sorreth, card) = ((300..560, 240..420), (720..980, 240..420), (10..110, 50..330));
    assert!(calm.share(&valdris, is_grass) > 0.15 && calm.share(&card, is_text) > 0.005);
    assert!(
        burning.share(&valdris, is_fire) > 0.005
            && burning.share(&valdris, is_grass) < 0.08
            && burning.share(&sorreth, is_grass) > 0.15
    );
    assert!(burning.share(&card, is_text) < 0.002);

    let odd = take("odd.png", "--size 321x181 --no-panels --close-on SORRETH");
    assert!(odd.size == [321, 181] && odd.share(&(0..321, 0..181), is_grass) > 0.05);
}

#[test]
fn record_refuses_what_it_cannot_do_and_leaves_no_file() {
    let world = World::scripted("steward", 1, 2);
    world.write("mine.png", "mine");
    assert_says(&world.fails("record --out mine.png", 1), &["--force"]);
    assert_says(&world.fails("record --out new.png --at 3", 1), &["only reached year 2"]);
    assert_says(&world.fails("record --out new.png --size 0x9", 2), &["1920x1080"]);
    let no_driver = fails(
        world.command("record --out new.png").env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none"),
        1,
    );
    assert_says(&no_driver, &["cannot start the graphics", "gilded-void run"]);
    assert!(!world.beside("new.png").exists() && !world.beside("new.png.part").exists());
}
