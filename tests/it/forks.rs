//! Tests `fork`.

use crate::mock::Mock;
use crate::support::{World, assert_says, prompt};

#[test]
fn an_unchanged_fork_equals_its_parent_and_one_with_a_decree_has_the_same_fortunes() {
    let server = Mock::with(|request| {
        let obeys = request.is_for_a_decision() && request.prompt().contains("Make war.");
        obeys.then(|| request.reply(&crate::mock::ruler_reply("March on Sorreth at dawn.", "EXPAND")))
    });
    let parent = World::new();
    parent.ok(&format!("run --seed 2 --until 3 {}", server.options("ollama")));
    parent.decree("sorreth", "Keep bees.");
    parent.ok("run --until 90");
    let [unchanged, decreed] = ["silent.db", "decreed.db"].map(|name| {
        parent.ok(&format!("fork --at 61 --out {name}"));
        World::at(parent.beside(name))
    });
    assert_eq!(unchanged.rows(), parent.rows()[..122]);
    assert_says(&decreed.decree("valdris", "Make war."), &["Law 2"]);
    for twin in [&unchanged, &decreed] {
        twin.ok("run --until 90");
        twin.ok("verify");
    }
    assert!(unchanged.history() == parent.history());

    let column =
        |world: &World, name: &str| world.rows().iter().map(|row| row[name].clone()).collect::<Vec<_>>();
    assert!(prompt(&decreed.years()[61], 0).contains("Make war."));
    assert_ne!(column(&decreed, "action"), column(&parent, "action"));
    assert_eq!(column(&decreed, "fortunes"), column(&parent, "fortunes"));
}

#[test]
fn a_fork_never_overwrites_and_cannot_start_in_the_future() {
    let world = World::scripted("steward", 1, 3);
    world.write("notes.txt", "mine");
    assert_says(&world.fails("fork --at 4 --out twin.db", 1), &["only reached year 3"]);
    for out in ["world.db", "notes.txt"] {
        assert_says(&world.fails(&format!("fork --at 1 --out {out}"), 1), &["exists", "untouched"]);
    }
    assert_eq!(world.rows().len(), 6);
}
