//! Writes the answers to /status, /letters and /mind.

use std::fmt::Write;

use gilded_void_core::history::deep_mind::DeepMindView;
use gilded_void_core::history::{Quote, describe_pact, describe_ruler, standing_laws};

use crate::RemoteState;

const LETTER_YEARS: u32 = 3;

pub fn status(remote: &RemoteState) -> anyhow::Result<String> {
    let status = remote.status.lock().clone();
    let follower = remote.follower.lock();
    let (scenario, year_view, present) =
        (follower.scenario(), &follower.year_view, &follower.year_view.present);
    let throne = present.world.throne.map_or("Nobody", |civ| scenario.name_of(civ));
    let activity = status.trouble().unwrap_or_else(|| status.activity().into());
    let mut text = format!("Year {}. {throne} holds the throne. {activity}", year_view.tick());
    let pending = remote.engine.pending(present.last_command)?;
    for civ in scenario.civs() {
        let (name, realm) = (scenario.name_of(civ), present.world.realm(civ));
        write!(text, "\n\n{name}, year {} of era {}", realm.year, realm.era)?;
        realm.fallen.map_or(Ok(()), |cause| write!(text, ", fallen to {}", cause.name()))?;
        realm
            .reign
            .iter()
            .try_for_each(|reign| write!(text, "\n{}", describe_ruler(reign, present.world.tick)))?;
        write!(text, "\n{}", realm.status_line())?;
        for pact in present.world.diplomacy.pacts.iter().filter(|pact| pact.parties().contains(&civ)) {
            write!(text, "\n{}", describe_pact(scenario, *pact, civ))?;
        }
        if let Some(record) = year_view.year.as_ref().map(|year| year.realm(civ)) {
            let (decision, provenance) = (&record.decision, &record.decision.provenance);
            record.petition.iter().try_for_each(|petition| write!(text, "\n{petition}"))?;
            write!(text, "\n{}: {}", decision.heading(), Quote::of(decision.text.as_deref(), provenance))?;
            if let (Some(drift), Some(lean)) = (record.drift, record.lean) {
                write!(
                    text,
                    "\nCreed (drift {drift:.2}, lean {lean:+.2}): {}",
                    Quote::of(decision.creed.as_deref(), provenance)
                )?;
            }
        }
        for law in standing_laws(present, &pending, civ) {
            write!(text, "\nLaw {}: {}", law.id, law.text)?;
            law.verdict.map_or(Ok(()), |verdict| write!(text, " ({verdict})"))?;
        }
    }
    Ok(format!("{text}\n\n{}", year_view.model_summary()))
}

pub fn letters(remote: &RemoteState) -> String {
    let follower = remote.follower.lock();
    let since = follower.year_view.tick().minus(LETTER_YEARS);
    let lines =
        follower.year_view.chronicle_lines.iter().filter(|it| it.kind.is_correspondence() && it.tick > since);
    let lines: Vec<String> = lines.map(|line| format!("Year {}. {line}", line.tick)).collect();
    if lines.is_empty() {
        format!("No ruler has written in the last {LETTER_YEARS} years.")
    } else {
        lines.join("\n\n")
    }
}

pub fn minds(remote: &RemoteState) -> anyhow::Result<String> {
    let follower = remote.follower.lock();
    let (scenario, present) = (follower.scenario(), &follower.year_view.present);
    let pending = remote.engine.pending(present.last_command)?;
    Ok(DeepMindView::all_as_text(&DeepMindView::of_all(scenario, present, &pending)?))
}
