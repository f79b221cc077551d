//! Tests the deep mind. A mock plays the ruler wherever a test needs it to choose or to claim one thing.

mod containment;
mod goals;
mod memory;

use serde_json::Value;

use crate::mock::{Mock, Request, order_for, ruler_reply};
use crate::support::World;

const FEED: &str = "Feed the people before you build";

/// Founds a world with one realm and no random fortunes, whose ruler thinks every year and by default never
/// dreams. `extra_toml` is appended to the scenario's `[deep]` table.
fn deep_world(extra_toml: &str) -> World {
    let world = World::new();
    let odds = ["drought", "plague", "surplus", "flood", "raid", "unrest", "festival"]
        .map(|odds| format!("{odds} = 0\n"))
        .concat();
    let dreams = if extra_toml.contains("dream_every") { "" } else { "dream_every = 0" };
    world.write("s.toml", format!("[[realms]]\nname = 'Valdris'\ncreed = 'Be kind to all.'\nmind = 'deep'\n[odds]\n{odds}[deep]\nthreshold = 0\n{dreams}\n{extra_toml}"));
    world.ok("run --scenario s.toml --seed 1 --until 0");
    world
}

/// A ruler that chooses `action` in each year of its reign, and proposes no usable goal of its own.
/// `answer` may reply to any other request.
fn mock_ruler(
    action: impl Fn(u32) -> &'static str + Send + Sync + 'static,
    answer: impl Fn(&Request, u32) -> Option<Value> + Send + Sync + 'static,
) -> Mock {
    let year = std::sync::atomic::AtomicU32::new(0);
    Mock::with(move |request| {
        let order = std::sync::atomic::Ordering::SeqCst;
        if request.is_for_a_decision() {
            year.store(
                request.prompt().split("This year, year ").nth(1)?.split(' ').next()?.parse().ok()?,
                order,
            );
            let action = action(year.load(order));
            return Some(request.reply(&ruler_reply(order_for(action), action)));
        }
        let content = answer(request, year.load(order)).map(|value| value.to_string());
        content.or(request.asks_for("goal").then(String::new)).map(|reply| request.reply(&reply))
    })
}

/// The first realm's steps of one kind, each with its year.
pub fn steps(world: &World, kind: &str) -> Vec<(u64, Value)> {
    let of_year = |year: &Value| {
        let steps = year["realms"][0]["inner"]["steps"].as_array().unwrap().iter();
        steps
            .filter(|step| step["kind"] == kind)
            .map(|step| (year["tick"].as_u64().unwrap(), step.clone()))
            .collect::<Vec<_>>()
    };
    world.years().iter().flat_map(of_year).collect()
}

/// What `analyze` says of the first realm's mind.
fn analysis(world: &World) -> Value {
    world.json("analyze --json")["realms"][0]["mind"].take()
}

fn text_sources(world: &World) -> Vec<String> {
    world.rows().into_iter().map(|row| row["provenance"].clone()).collect()
}
