//! Read the worlds of The Gilded Void, and run them with a ruler of your own.
//!
//! A world is one SQLite file, which the `gilded-void` program opens too. Depend on this crate with
//! `default-features = false`, which leaves out the window and Bevy.
//!
//! This page is the whole public API. The `gilded-void-*` crates behind it are internal, and change
//! without notice.
//!
//! # Read a world
//!
//! ```no_run
//! let world = gilded_void::World::open("world.db")?;
//! for year in world.years() {
//!     let year = year?;
//!     for record in &year.realms {
//!         println!("{} {}: {}", year.tick, record.realm.name, record.action);
//!     }
//! }
//! # Ok::<(), gilded_void::Error>(())
//! ```
//!
//! # Rule a world
//!
//! ```no_run
//! use gilded_void::{Action, Order, Ruler, RulerError, Situation, World};
//!
//! struct Giver;
//!
//! impl Ruler for Giver {
//!     fn name(&self) -> &str {
//!         "giver"
//!     }
//!
//!     fn decide(&mut self, situation: &Situation) -> Result<Order, RulerError> {
//!         Ok(Order::new(Action::Distribute, "Open the granaries.", &situation.founding_creed))
//!     }
//! }
//!
//! World::found("giver.db", "default", 7)?.run(&mut Giver, 50)?;
//! # Ok::<(), gilded_void::Error>(())
//! ```
//!
//! The `examples` folder has both as whole programs.

#![warn(missing_docs)]

mod api;

pub use api::{
    Action, Error, Order, Realm, RealmYear, Ruler, RulerError, Situation, Text, TextSource, World, Year,
};
