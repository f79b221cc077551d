//! Decides how a person looks. What is inborn comes from a seed, and the rest from age and deeds.

use gilded_void_core::history::Citizen;
use gilded_void_core::world::{CivId, Dice, DicePurpose, Epithet, Realm, Reign, Scenario, Tick};

const BEARDED_TITLES: [&str; 6] = ["King", "Emperor", "Prince", "Duke", "Lord", "Sultan"];
/// The age of anyone whose age the log does not give.
const UNKNOWN_AGE: u32 = 35;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Likeness {
    pub(super) civ: CivId,
    pub(super) seed: u32,
    pub(super) rank: Rank,
    pub(super) age: u32,
    /// What its deeds have made of it.
    pub(super) repute: Option<Epithet>,
    pub(super) is_troubled: bool,
    pub pose: Pose,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Rank {
    King,
    Queen,
    Commoner,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pose {
    Standing,
    Speaking { is_mouth_open: bool },
    Thinking,
    Reading,
    Praying,
    Dead,
}

impl Pose {
    /// The mouth moves for as long as `seconds` counts up.
    pub fn speaking(seconds: f32) -> Self {
        Self::Speaking { is_mouth_open: (seconds * 17.0).sin() + (seconds * 7.3).sin() > 0.1 }
    }
}

impl Likeness {
    pub fn is_king(&self) -> bool {
        self.rank == Rank::King
    }

    pub fn of_reign(civ: CivId, reign: &Reign, now: Tick) -> Self {
        let is_king = BEARDED_TITLES.contains(&reign.ruler.title.as_str());
        Self {
            seed: reign.ruler.face,
            rank: if is_king { Rank::King } else { Rank::Queen },
            age: reign.age(now),
            repute: reign.epithet_so_far(),
            ..Self::commoner(civ, 0)
        }
    }

    /// Where rulers have no names, each era has a face of its own.
    pub fn of_ruler(scenario: &Scenario, world_seed: u64, civ: CivId, realm: &Realm, now: Tick) -> Self {
        let unnamed = || {
            let seed = Dice::new(world_seed, Tick(realm.era), civ, DicePurpose::Scenery).request_seed();
            Self {
                rank: if seed.is_multiple_of(2) { Rank::King } else { Rank::Queen },
                ..Self::commoner(civ, seed)
            }
        };
        let likeness = realm.reign.as_ref().map_or_else(unnamed, |reign| Self::of_reign(civ, reign, now));
        Self { is_troubled: realm.hunger > 0.0 || realm.is_unsteady(scenario), ..likeness }
    }

    pub fn of_citizen(civ: CivId, citizen: &Citizen) -> Self {
        let letters = citizen.name.bytes().chain(citizen.trade.bytes());
        Self::commoner(
            civ,
            letters.fold(0, |hash: u32, letter| hash.wrapping_mul(31).wrapping_add(letter.into())),
        )
    }

    fn commoner(civ: CivId, seed: u32) -> Self {
        let (rank, pose) = (Rank::Commoner, Pose::Standing);
        Self { civ, seed, rank, age: UNKNOWN_AGE, repute: None, is_troubled: false, pose }
    }

    pub fn posed(self, pose: Pose) -> Self {
        Self { pose, ..self }
    }

    /// A number from 0 to 1 that this person keeps for life.
    pub(super) fn gene(&self, gene: Gene) -> f32 {
        Dice::new(self.seed.into(), Tick(gene as u32), CivId::FIRST, DicePurpose::Scenery).unit() as f32
    }

    pub(super) fn pick<T: Copy>(&self, gene: Gene, options: &[T]) -> T {
        options[(self.gene(gene) * options.len() as f32) as usize % options.len()]
    }

    pub(super) fn is_harsh(&self) -> bool {
        matches!(self.repute, Some(Epithet::Bloody | Epithet::Stern | Epithet::Oathbreaker))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Gene {
    Skin,
    Hair,
    Eyes,
    Jaw,
    Nose,
    EyeGap,
    HairStyle,
    Beard,
    Headwear,
    Cloth,
}
