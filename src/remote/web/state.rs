//! All that the page shows, as one JSON value.

use std::time::Instant;

use serde_json::{Value, json};

use crate::chart;
use crate::history::psyche::Portrait;
use crate::history::{
    AncestorRecord, Appearance, Decision, MAX_STANDING_LAWS, PRAYER_WAIT, Phase, Queued, Quote, Tiding,
    standing_laws,
};
use crate::remote::mirror::Mirror;
use crate::remote::{PRAYER_ANSWERS, Station};
use crate::sync::lock;
use crate::world::CivId;
use crate::world::scenario::MAX_DECREE_CHARS;

const MOST_TIDINGS: usize = 120;
const MOST_ANCESTORS: usize = 20;

pub fn of(station: &Station) -> anyhow::Result<Value> {
    let status = lock(&station.status).clone();
    let mirror = lock(&station.mirror);
    let (moment, present) = (&mirror.moment, &mirror.moment.present);
    let pending = station.board.pending(present.last_command)?;
    let prayer = match &status.phase {
        Some(Phase::Praying { realms, until }) => json!({
            "realms": realms,
            "seconds_left": until.saturating_duration_since(Instant::now()).as_secs_f32().round(),
            "seconds": PRAYER_WAIT.as_secs(),
            "suggestions": PRAYER_ANSWERS,
        }),
        _ => Value::Null,
    };
    let charts = chart::of_world(mirror.scenario(), &mirror.annals)
        .map(|(chart, about)| json!({ "name": chart.y_name, "about": about, "svg": chart.to_string() }));
    let chronicle = moment.tidings.iter().skip(moment.tidings.len().saturating_sub(MOST_TIDINGS));
    let ancestors = mirror.annals.ancestors.iter().rev().take(MOST_ANCESTORS);
    Ok(json!({
        "tick": moment.tick(),
        "seq": present.seq,
        // A seed may be too large for JavaScript's numbers.
        "seed": mirror.founding.seed.to_string(),
        "throne": present.world.throne,
        "speaker": moment.speaker(),
        "activity": status.activity(),
        "paused": station.board.is_paused(),
        "trouble": status.trouble(),
        "prayer": prayer,
        "realms": present.world.civs().map(|civ| realm(&mirror, &pending, civ)).collect::<Vec<_>>(),
        "chronicle": chronicle.map(tiding).collect::<Vec<_>>(),
        "ancestors": ancestors.map(|record| ancestor(&mirror, record)).collect::<Vec<_>>(),
        "charts": charts,
        "limits": { "laws": MAX_STANDING_LAWS, "characters": MAX_DECREE_CHARS },
    }))
}

fn realm(mirror: &Mirror, pending: &[Queued], civ: CivId) -> Value {
    let (scenario, present) = (mirror.scenario(), &mirror.moment.present);
    let (realm, record) = (present.world.realm(civ), mirror.moment.year.as_ref().map(|year| year.realm(civ)));
    let decision = record.map(|record| &record.decision);
    let laws = standing_laws(present, pending, civ);
    let laws = laws
        .iter()
        .map(|law| json!({ "id": law.id, "text": law.text, "pending": law.tick > present.world.tick }));
    let mut dread: Vec<&str> = present.court(civ).dread.iter().map(|dread| dread.text.as_str()).collect();
    dread.dedup();

    let mut fields = json!(Appearance::of(scenario, &mirror.moment, civ));
    for (name, value) in [
        ("founding_creed", json!(scenario.civ(civ).creed)),
        ("era", json!(realm.era)),
        ("year", json!(realm.year)),
        ("population", json!(realm.population)),
        ("food", json!(realm.food)),
        ("reserve", json!(realm.reserve(scenario))),
        ("stability", json!(realm.stability)),
        ("action", json!(realm.action)),
        ("decision", json!(decision.map(|it| Quote::of(it.text.as_deref(), &it.provenance)))),
        ("creed", json!(decision.map(|it| Quote::of(it.creed.as_deref(), &it.provenance)))),
        ("deed", json!(decision.map(Decision::deed))),
        ("overruled", json!(decision.and_then(|it| Some(it.overruled.as_ref()?.to_string())))),
        ("mind", json!(Portrait::of(scenario, present, pending, civ))),
        ("drift", json!(record.and_then(|record| record.drift))),
        ("lean", json!(record.and_then(|record| record.lean))),
        ("laws", laws.collect()),
        ("dread", json!(dread)),
    ] {
        fields[name] = value;
    }
    fields
}

fn tiding(tiding: &Tiding) -> Value {
    json!({ "tick": tiding.tick, "realm": tiding.civ, "kind": tiding.kind, "fact": tiding.fact, "words": tiding.quote() })
}

fn ancestor(mirror: &Mirror, record: &AncestorRecord) -> Value {
    let ancestor = &record.fall.ancestor;
    json!({
        "name": ancestor.line,
        "realm": mirror.scenario().civ_named(&ancestor.line),
        "era": ancestor.era,
        "fell": ancestor.fell,
        "years": ancestor.years,
        "cause": ancestor.cause.name(),
        "inherited": record.is_inherited,
        "story": record.fall.story(),
        "haunts": record.haunts,
    })
}
