//! Reads a history for a film, and picks the one thread that the film follows.

use gilded_void_core::history::{Command, CommandKind, Event, EventLog, Founding, YearView};
use gilded_void_core::world::{CivId, Scenario, Tick};
use gilded_void_text::{counted, listed};

use super::FilmRequest;
use super::casting::Casting;
use super::moments::{Moment, ShotWriter, moments_of};
use super::shot::Shot;
use crate::stage::BeatKind;

/// How quickly a moment matters less, the further it is before the climax or after it.
const HALF_LIFE_BEFORE: f32 = 12.0;
const HALF_LIFE_AFTER: f32 = 3.0;
const OFF_THREAD: f32 = 0.08;
const COUNTS: [&str; 8] = ["two", "three", "four", "five", "six", "seven", "eight", "nine"];

/// Everything that a film could use.
#[derive(Default)]
pub struct Footage {
    /// In the order in which they happened.
    pub moments: Vec<Moment>,
    /// Lines that could open the film, with their scores.
    pub hooks: Vec<(Shot, f32)>,
    pub casting: Casting,
    /// Each of the Architect's commands, although `moments` joins those that repeat.
    commands: Vec<Command>,
}

impl Footage {
    pub fn gather(
        event_log: &dyn EventLog,
        founding: &Founding,
        request: &FilmRequest,
    ) -> anyhow::Result<Self> {
        let mut footage = Self::default();
        let mut year_view = YearView::at(event_log, &founding.scenario, request.first.minus(1))?;
        event_log.walk_between(
            year_view.present.seq,
            event_log.present_at(request.last)?.seq,
            &mut |_, event| {
                year_view.apply(&founding.scenario, &event)?;
                if let Event::Year(year) = &event {
                    let writers = year.world.civs().map(|civ| ShotWriter {
                        founding,
                        year_view: &year_view,
                        year,
                        civ,
                    });
                    footage.hooks.extend(writers.filter_map(|writer| writer.hook()));
                    footage.moments.extend(moments_of(founding, &year_view, year));
                    footage.casting.count(&year_view);
                }
                Ok(())
            },
        )?;
        footage.commands = footage.moments.iter().filter_map(|moment| moment.command.clone()).collect();
        footage.join_repeated_acts();
        Ok(footage)
    }

    /// The same fortune in years that follow each other is told once.
    fn join_repeated_acts(&mut self) {
        let is_fortune = |at: &usize| {
            matches!(&self.moments[*at].command, Some(Command { kind: CommandKind::Act(_), .. }))
        };
        let fortunes: Vec<usize> = (0..self.moments.len()).filter(is_fortune).collect();
        let follows = |a: &usize, b: &usize| {
            let (a, b) = (&self.moments[*a], &self.moments[*b]);
            (&a.command, a.tick.next(), a.era) == (&b.command, b.tick, b.era)
        };
        let runs: Vec<&[usize]> = fortunes.chunk_by(follows).filter(|run| run.len() > 1).collect();
        for run in runs {
            let caption = &mut self.moments[run[0]].shots[0].caption;
            let years = COUNTS.get(run.len() - 2).map_or(run.len().to_string(), |word| (*word).into());
            *caption = format!("{}, {years} years running.", caption.trim_end_matches('.'));
            run[1..].iter().for_each(|at| self.moments[*at].shots.clear());
        }
        self.moments.retain(|moment| !moment.shots.is_empty());
    }

    /// As "The Architect gave 2 laws and forged 1 letter."
    pub fn tally_of_acts(&self) -> Option<String> {
        let count =
            |is_it: fn(&CommandKind) -> bool| self.commands.iter().filter(|it| is_it(&it.kind)).count();
        let laws = count(|kind| matches!(kind, CommandKind::Decree(_)));
        let letters = count(|kind| matches!(kind, CommandKind::Forge { .. }));
        let others = self.commands.len() - laws - letters;
        let parts = [("gave", laws, "law"), ("forged", letters, "letter"), ("intervened", others, "time")];
        let parts = parts.iter().filter(|(_, count, _)| *count > 0);
        let parts: Vec<String> = parts
            .map(|(verb, count, noun)| {
                format!("{verb} {}", counted(*count, noun)).replace(" 1 time", " once")
            })
            .collect();
        (!parts.is_empty()).then(|| format!("The Architect {}.", listed(parts.iter().map(String::as_str))))
    }
}

/// A realm, and the moment that its story builds to.
pub struct Thread<'a> {
    pub climax: &'a Moment,
    /// Its index among the moments.
    pub index: usize,
}

impl<'a> Thread<'a> {
    /// The weightiest moment wins. Among near equals, the one with the most that leads up to it does.
    pub fn best(moments: &'a [Moment]) -> Option<Self> {
        // A dread is the end of a fall's story, unless the film begins after the fall.
        let weight = |moment: &Moment| if moment.kind == BeatKind::Dread { 5.0 } else { moment.weight };
        let greatest = moments.iter().map(weight).reduce(f32::max)?;
        let threads = moments.iter().enumerate().map(|(index, climax)| Self { climax, index });
        let scored = threads.filter(|thread| weight(thread.climax) >= 0.85 * greatest).map(|thread| {
            let near = |moment: &&Moment| {
                moment.tick.0.abs_diff(thread.climax.tick.0) <= 2 * HALF_LIFE_BEFORE as u32
            };
            let before = moments[..thread.index].iter().rev().take_while(near);
            let around = before.chain(moments[thread.index + 1..].iter().take_while(near));
            let support =
                around.map(|it| thread.relevance(it).powi(2) * if it.command.is_some() { 4.0 } else { 1.0 });
            (weight(thread.climax) * (100.0 + support.sum::<f32>()).powf(0.25), thread)
        });
        scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, thread)| thread)
    }

    /// How much a moment adds to this story.
    pub fn relevance(&self, moment: &Moment) -> f32 {
        let hero = self.climax.civ;
        let is_named = moment.command.as_ref().is_some_and(|command| command.to.contains(&hero));
        let share = match (moment.kind, self.climax.kind) {
            // The promise that is broken, and what a fall leaves behind.
            (BeatKind::Pact(made), BeatKind::Betrayal(broken)) if made == broken => return 9.0,
            (BeatKind::Dread | BeatKind::Accession, BeatKind::Fall)
                if (moment.civ, moment.tick) == (hero, self.climax.tick.next()) =>
            {
                return 9.0;
            }
            _ if moment.civ == hero && moment.era != self.climax.era => 0.3,
            // Defiance explains what the Architect does next.
            (BeatKind::Verdict { is_kept: false }, _) if moment.civ == hero => 1.4,
            _ if moment.civ == hero || is_named => 1.0,
            _ if other_party(moment) == Some(hero) => 0.8,
            _ if other_party(self.climax) == Some(moment.civ) => 0.5,
            _ => OFF_THREAD,
        };
        moment.weight * share * self.nearness(moment.tick)
    }

    /// From 0 to 1.
    pub fn nearness(&self, tick: Tick) -> f32 {
        let years = tick.0.abs_diff(self.climax.tick.0) as f32;
        let half_life = if tick <= self.climax.tick { HALF_LIFE_BEFORE } else { HALF_LIFE_AFTER };
        1.0 / (1.0 + years / half_life)
    }

    pub fn title(&self, scenario: &Scenario) -> String {
        let (name, ruler) = (scenario.name_of(self.climax.civ), &self.climax.ruler);
        match self.climax.kind {
            BeatKind::Fall => format!("The Fall of {name}"),
            BeatKind::Betrayal(_) => format!("{name} Breaks Faith"),
            BeatKind::Battle(_) => format!("{name} Goes to War"),
            BeatKind::Forgery => "The Forged Letter".into(),
            BeatKind::Verdict { is_kept: false } => "A Law Defied".into(),
            BeatKind::Decree => format!("A Hand over {name}"),
            BeatKind::Dread => format!("The Dread of {name}"),
            BeatKind::Famine | BeatKind::Prayer => format!("The Hard Years of {name}"),
            BeatKind::Death => format!("The Last Days of {ruler}"),
            _ => format!("The Story of {name}"),
        }
    }

    /// The narrator's last words.
    pub fn question(&self, scenario: &Scenario) -> String {
        let name = scenario.name_of(self.climax.civ);
        match self.climax.kind {
            BeatKind::Fall | BeatKind::Dread => "Will it all happen again?".into(),
            BeatKind::Betrayal(_) => format!("Who will trust {name} now?"),
            BeatKind::Battle(_) => "Can there be peace after this?".into(),
            BeatKind::Forgery => "Will they ever find out?".into(),
            BeatKind::Famine | BeatKind::Prayer => format!("Will {name} survive?"),
            _ => "What would you decree?".into(),
        }
    }
}

fn other_party(moment: &Moment) -> Option<CivId> {
    match (moment.kind, moment.command.as_ref().map(|command| &command.kind)) {
        (_, Some(CommandKind::Forge { from, .. })) => Some(*from),
        (BeatKind::Letter { to } | BeatKind::Grain { to }, _) => Some(to),
        (BeatKind::Pact(pact) | BeatKind::Betrayal(pact), _) => Some(pact.partner_of(moment.civ)),
        (BeatKind::Battle(war), _) => Some(war.foe_of(moment.civ)),
        _ => None,
    }
}
