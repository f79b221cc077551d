//! The public API. Each type is a copy of an internal one, so that the internal one is free to change.

mod error;
mod ruler;
mod world;
mod year;

pub use error::Error;
pub use ruler::{Order, Ruler, RulerError, Situation};
pub use world::World;
pub use year::{Action, Realm, RealmYear, Text, TextSource, Year};
