//! Derives all randomness as a function of (seed, tick, civilization, purpose).
//!
//! No generator is carried from one draw to the next, so what a ruler does can never change the
//! weather, and a restart needs no generator state.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

use super::{CivId, Tick};

/// What a draw is for. The numbers are part of every saved history: add, never renumber.
#[derive(Debug, Clone, Copy)]
pub enum DicePurpose {
    Drought = 1,
    Plague = 2,
    Surplus = 3,
    Flood = 4,
    Raid = 5,
    Unrest = 6,
    Festival = 7,
    Battle = 8,
    ThroneTie = 9,
    Script = 10,
    Decision = 11,
    Chronicle = 12,
    Echo = 13,
    Citizen = 14,
    Summary = 15,
    Prayer = 16,
    Fall = 17,
    Scenery = 18,
    Classification = 19,
    Answer = 20,
    Wish = 21,
    Tool = 22,
    DreamEpisodes = 23,
    Dream = 24,
    DreamWish = 25,
    Reflection = 26,
    Petition = 27,
    CitizenDeath = 28,
    DeedQuestion = 29,
    ChronicleSubject = 30,
    Target = 31,
    TurnOrder = 32,
    Accession = 33,
    RulerDeath = 34,
    Testament = 35,
    Addressee = 36,
    Weather = 37,
}

/// A stream of draws. ChaCha's output is fixed by its specification, and the conversions below
/// are our own, so no crate upgrade can change a history.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, tick: Tick, civ: CivId, purpose: DicePurpose) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        key[8..12].copy_from_slice(&tick.0.to_le_bytes());
        key[12] = civ.0;
        key[13] = purpose as u8;
        Self(ChaCha8Rng::from_seed(key))
    }

    /// One of many separate streams, for a purpose that comes up more than once in a year.
    pub fn stream(mut self, number: u32) -> Self {
        self.0.set_stream(number.into());
        self
    }

    /// Uniform in `[0, 1)`.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get((self.unit() * items.len() as f64) as usize)
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, (self.unit() * (last + 1) as f64) as usize);
        }
    }

    /// Uniform over the whole numbers from `low` to `high`.
    pub fn between(&mut self, low: u32, high: u32) -> u32 {
        low + (self.unit() * f64::from(high - low + 1)) as u32
    }

    /// A seed for a model request. Servers pass seeds through floats and `int`s, hence 31 bits.
    pub fn request_seed(&mut self) -> u32 {
        self.0.next_u32() >> 1
    }
}
