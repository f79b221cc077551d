//! Founds a world, and rules it for 40 years with a few lines of Rust.
//!
//! ```sh
//! cargo run --no-default-features --example own_ruler -- thrifty.db
//! ```

use gilded_void::{Action, Order, Ruler, RulerError, Situation, World};

/// Rations in want, shares in plenty, and otherwise rests the fields.
struct Thrifty;

impl Ruler for Thrifty {
    fn name(&self) -> &str {
        "thrifty"
    }

    fn decide(&mut self, situation: &Situation) -> Result<Order, RulerError> {
        let (realm, creed) = (&situation.realm, &situation.founding_creed);
        Ok(if realm.hunger > 0.0 {
            Order::new(Action::Restrict, "Ration what is left.", "In a famine, order comes before kindness.")
        } else if realm.grievance > 0.1 && realm.years_of_food > 0.3 {
            Order::new(Action::Distribute, "Open the granaries.", creed)
        } else {
            Order::new(Action::Maintain, "Let the fields rest.", creed)
        })
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("give a path for the new world file")?;
    let world = World::found(path, "default", 7)?;
    world.run(&mut Thrifty, 40)?;

    let last = world.years().last().ok_or("the world has no years")??;
    for record in last.realms {
        let realm = record.realm;
        println!(
            "After {} years, {} is in era {} with {} people.",
            last.tick, realm.name, realm.era, realm.population
        );
    }
    Ok(())
}
