//! Notices that the user has been away, and says in five lines what they missed.

use std::cmp::Reverse;

use bevy_egui::egui::{Button, Context};
use gilded_void_core::history::{LawVerdict, WrongKind, describe_dealing, quoted_law};
use gilded_void_core::world::{Dealing, Tick};
use gilded_void_text::{counted, grouped};

use super::{PanelContext, UiAction, theme};
use crate::world_view::WorldView;

const AWAY_SECONDS: f64 = 15.0 * 60.0;
const FEWEST_YEARS: u32 = 3;
const LINES: usize = 5;

#[derive(Default)]
pub struct Attention {
    /// When the user last touched anything, and the year then.
    last_input: Option<(f64, Tick)>,
    pub recap: Option<Vec<(Tick, String)>>,
}

impl Attention {
    pub fn note(&mut self, now: f64, has_input: bool, view: &WorldView) {
        let (then, year_then) = *self.last_input.get_or_insert((now, view.cursor()));
        if has_input {
            if now - then >= AWAY_SECONDS && view.cursor() >= year_then.plus(FEWEST_YEARS) {
                self.recap = Some(recap(view, year_then.next(), view.cursor()));
            }
            self.last_input = Some((now, view.cursor()));
        }
    }
}

pub fn show(ctx: &Context, panel: &mut PanelContext) {
    let (now, has_input) =
        ctx.input(|input| (input.time, input.pointer.is_moving() || !input.keys_down.is_empty()));
    panel.ui_state.attention.note(now, has_input, &panel.playback.main);
    let Some(lines) = panel.ui_state.attention.recap.take() else { return };
    let mut visited = None;
    let is_open = theme::dialog(ctx, "While you were away", 520.0, |ui| {
        for (tick, line) in &lines {
            let button = Button::new(theme::world_text(format!("Year {tick}. {line}.")).size(16.0));
            visited = visited.or(ui.add(button.frame_when_inactive(false).wrap()).clicked().then_some(*tick));
        }
        ui.label(theme::small_text("Click a line to go to its year."));
    });
    panel.actions.extend(visited.map(UiAction::Seek));
    panel.ui_state.attention.recap = (is_open && visited.is_none()).then_some(lines);
}

/// The latest of each kind of event comes first, and the last line is how things stand.
fn recap(view: &WorldView, first: Tick, last: Tick) -> Vec<(Tick, String)> {
    let (scenario, overview, years) = (view.scenario(), &view.overview, first..=last);
    let falls = overview.ancestors.iter().filter(|it| !it.is_inherited).map(|record| {
        let ancestor = &record.fall.ancestor;
        (ancestor.fell, format!("{} falls to {}", ancestor.line, ancestor.cause.name()))
    });
    let betrayals =
        overview.court.wrongs_between(first, last).iter().filter(|it| it.kind == WrongKind::Betrayed);
    let betrayals = betrayals.map(|it| {
        (it.tick, format!("{} breaks faith with {}", scenario.name_of(it.by), scenario.name_of(it.to)))
    });
    let verdicts = overview.decrees.iter().filter_map(|record| {
        let (name, law) = (scenario.name_of(record.civ), quoted_law(&record.law));
        match record.verdict_at(last)? {
            LawVerdict::Kept { since } => Some((since, format!("{name} keeps the law {law}"))),
            LawVerdict::Broken { year } => Some((year, format!("{name} breaks the law {law}"))),
            LawVerdict::CannotTell => None,
        }
    });
    let deaths =
        overview.court.reigns.iter().filter(|it| it.reign.passes_to_an_heir()).filter_map(|record| {
            let (ruler, end, name) = (&record.reign.ruler, record.reign.end?, scenario.name_of(record.civ));
            Some((record.ended?, format!("{ruler} of {name}, {}, {}", end.epithet, end.cause.verb_phrase())))
        });
    let wars = overview.court.wars_between(first, last).iter();
    let wars = wars.map(|(tick, war)| (*tick, describe_dealing(scenario, Dealing::War(*war))));
    let famines = scenario.civs().filter_map(|civ| {
        let away = overview.metrics(civ).iter().filter(|year| years.contains(&year.tick));
        let famine: Vec<_> =
            away.skip_while(|year| !year.is_hungry).take_while(|year| year.is_hungry).collect();
        Some((
            famine.first()?.tick,
            format!("{} goes hungry for {}", scenario.name_of(civ), counted(famine.len(), "year")),
        ))
    });
    let kinds: [Vec<(Tick, String)>; 6] = [
        falls.collect(),
        betrayals.collect(),
        verdicts.collect(),
        deaths.collect(),
        wars.collect(),
        famines.collect(),
    ];
    let mut ranked = Vec::new();
    for (kind, mut events) in kinds.into_iter().enumerate() {
        events.retain(|(tick, _)| years.contains(tick));
        events.sort_by_key(|(tick, _)| Reverse(*tick));
        ranked.extend(events.into_iter().take(LINES).enumerate().map(|(age, event)| ((age, kind), event)));
    }
    ranked.sort();
    let mut lines: Vec<_> = ranked.into_iter().take(LINES - 1).map(|(_, event)| event).collect();
    lines.sort();
    let world = &view.shown().present.world;
    let throne = world.throne.map_or("The throne stands empty".into(), |civ| {
        format!("{} holds the throne", scenario.name_of(civ))
    });
    let people = grouped(world.realms.iter().map(|realm| u64::from(realm.population)).sum());
    lines.push((last, format!("{throne}, and {people} people live on the island")));
    lines
}
