//! Builds the JSON value that holds everything the web page shows.

use gilded_void_core::chart;
use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::history::{
    ChronicleLine, Decision, EnginePhase, MAX_STANDING_LAWS, PRAYER_WAIT, QueuedCommand, Quote,
    RealmAppearance, describe_pact, describe_ruler, standing_laws,
};
use gilded_void_core::world::CivId;
use gilded_void_core::world::scenario::MAX_DECREE_CHARS;
use serde_json::{Value, json};

use crate::log_follower::LogFollower;
use crate::{PRAYER_ANSWERS, RemoteState};

const MAX_CHRONICLE_LINES: usize = 120;
pub const MAX_ANCESTORS: usize = 20;

pub fn of(remote: &RemoteState) -> anyhow::Result<Value> {
    let status = remote.status.lock().clone();
    let follower = remote.follower.lock();
    let (year_view, present) = (&follower.year_view, &follower.year_view.present);
    let pending = remote.engine.pending(present.last_command)?;
    let prayer = match &status.phase {
        Some(EnginePhase::Praying { realms, countdown }) => json!({
            "realms": realms,
            "seconds_left": countdown.left().as_secs_f32().round(),
            "is_counting": countdown.is_running(),
            "seconds": PRAYER_WAIT.as_secs(),
            "suggestions": PRAYER_ANSWERS,
        }),
        _ => Value::Null,
    };
    let charts = chart::of_world(follower.scenario(), &follower.overview)
        .map(|(chart, about)| json!({ "name": chart.y_name, "about": about, "svg": chart.to_string() }));
    let chronicle = year_view
        .chronicle_lines
        .iter()
        .skip(year_view.chronicle_lines.len().saturating_sub(MAX_CHRONICLE_LINES));
    let ancestors = (0..follower.overview.ancestors.len()).rev().take(MAX_ANCESTORS);
    Ok(json!({
        "tick": year_view.tick(),
        "seq": present.seq,
        "world": remote.world_id,
        // A seed may be too large for JavaScript's numbers.
        "seed": follower.founding.seed.to_string(),
        "throne": present.world.throne,
        "speaker": year_view.model_summary(),
        "activity": status.activity(),
        "paused": remote.engine.is_paused(),
        "trouble": status.trouble(),
        "prayer": prayer,
        "pending": pending,
        "has_letters": follower.scenario().has_letters(),
        "has_heirs": follower.scenario().has_named_rulers(),
        "realms": present.world.civs().map(|civ| realm(&follower, &pending, civ)).collect::<Vec<_>>(),
        "chronicle": chronicle.map(chronicle_line).collect::<Vec<_>>(),
        "ancestors": ancestors.map(|at| ancestor(&follower, at)).collect::<Vec<_>>(),
        "charts": charts,
        "limits": { "laws": MAX_STANDING_LAWS, "characters": MAX_DECREE_CHARS },
    }))
}

fn realm(follower: &LogFollower, pending: &[QueuedCommand], civ: CivId) -> Value {
    let (scenario, present) = (follower.scenario(), &follower.year_view.present);
    let (realm, record) =
        (present.world.realm(civ), follower.year_view.year.as_ref().map(|year| year.realm(civ)));
    let decision = record.map(|record| &record.decision);
    let laws = standing_laws(present, pending, civ);
    let laws = laws.iter().map(|law| {
        let mut fields = json!({ "id": law.id, "text": law.text, "pending": law.tick > present.world.tick });
        law.verdict.into_iter().for_each(|verdict| fields["verdict"] = verdict.to_string().into());
        fields
    });
    let mut dread: Vec<&str> =
        present.ruler_state(civ).dread.iter().map(|dread| dread.text.as_str()).collect();
    dread.dedup();

    let pacts = present.world.diplomacy.pacts.iter().filter(|pact| pact.parties().contains(&civ));
    let said = |words: Option<&String>| Some(Quote::of(Some(words?), &decision?.provenance));
    let letter = decision.and_then(|decision| decision.letter.as_ref()).map(|letter| {
        json!({ "to": scenario.name_of(letter.to), "proposal": letter.proposal, "words": said(Some(&letter.text)) })
    });

    let mut fields = json!(RealmAppearance::of(scenario, &follower.year_view, civ));
    for (name, value) in [
        ("founding_creed", json!(scenario.civ(civ).creed)),
        ("era", json!(realm.era)),
        ("year", json!(realm.year)),
        ("population", json!(realm.population)),
        ("food", json!(realm.food)),
        ("reserve", json!(realm.reserve(scenario))),
        ("stability", json!(realm.stability)),
        ("action", json!(realm.action)),
        ("petition", json!(record.and_then(|record| Some(record.petition.as_ref()?.to_string())))),
        ("decision", json!(decision.map(|it| Quote::of(it.text.as_deref(), &it.provenance)))),
        ("creed", json!(decision.map(|it| Quote::of(it.creed.as_deref(), &it.provenance)))),
        ("deed", json!(decision.map(Decision::deed))),
        ("overruled", json!(decision.and_then(|it| Some(it.overruled.as_ref()?.to_string())))),
        ("mind", json!(DeepMindView::of(scenario, present, pending, civ))),
        ("drift", json!(record.and_then(|record| record.drift))),
        ("lean", json!(record.and_then(|record| record.lean))),
        ("harshness", json!(record.and_then(|record| record.readings.harshness))),
        ("laws", laws.collect()),
        ("dread", json!(dread)),
        ("ruler", json!(realm.reign.as_ref().map(|reign| describe_ruler(reign, present.world.tick)))),
        ("thought", json!(said(decision.and_then(|decision| decision.thought.as_ref())))),
        ("letter", json!(letter)),
        ("pacts", pacts.map(|pact| describe_pact(scenario, *pact, civ)).collect()),
    ] {
        fields[name] = value;
    }
    fields
}

pub fn chronicle_line(line: &ChronicleLine) -> Value {
    json!({ "tick": line.tick, "realm": line.civ, "kind": line.kind, "fact": line.fact, "words": line.quote() })
}

pub fn ancestor(follower: &LogFollower, at: usize) -> Value {
    let record = &follower.overview.ancestors[at];
    let ancestor = &record.fall.ancestor;
    json!({
        "number": at + 1,
        "name": ancestor.line,
        "realm": follower.scenario().civ_named(&ancestor.line),
        "era": ancestor.era,
        "fell": ancestor.fell,
        "years": ancestor.years,
        "cause": ancestor.cause.name(),
        "inherited": record.is_inherited,
        "story": record.fall.narrative_quote(),
        "haunts": record.haunts,
    })
}
