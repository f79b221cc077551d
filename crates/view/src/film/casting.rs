//! Counts who made the decisions that a film shows, so that it says truly who rules.

use std::collections::BTreeSet;

use gilded_void_core::history::{TextSource, YearView};
use gilded_void_core::world::scenario::BackendKind;
use gilded_void_text::{listed, short_model_name};

#[derive(Default)]
pub struct Casting {
    models: BTreeSet<String>,
    decisions: usize,
    own_decisions: usize,
    scripted_decisions: usize,
}

impl Casting {
    pub fn count(&mut self, year_view: &YearView) {
        let assignment = year_view.present.assignment.as_ref();
        let is_script_assigned = assignment.is_some_and(|it| it.sovereign.backend == BackendKind::Scripted);
        for record in year_view.year.iter().flat_map(|year| &year.realms) {
            let provenance = &record.decision.provenance;
            // In a year of habit nobody was asked, and the record names whoever would have been.
            let is_habit = provenance.path == TextSource::Habit;
            self.decisions += usize::from(!is_habit);
            self.own_decisions += usize::from(provenance.path.is_models_own());
            if provenance.path == TextSource::Scripted {
                self.scripted_decisions += 1;
            } else if !(is_habit && is_script_assigned) {
                self.models.insert(short_model_name(&provenance.model));
            }
        }
    }

    /// A sentence for the narrator.
    pub fn premise(&self) -> &'static str {
        match (self.models.is_empty(), self.scripted_decisions) {
            (true, _) => "A script rules this island, and no model.",
            (false, 0) => "Language models rule this island.",
            (false, _) => "Language models and a script rule this island.",
        }
    }

    /// A line for the top of the first seconds.
    pub fn banner(&self) -> &'static str {
        match (self.models.is_empty(), self.scripted_decisions) {
            (true, _) => "These rulers follow a script",
            (false, 0) => "Every ruler here is an AI language model",
            (false, _) => "AI language models and a script rule here",
        }
    }

    pub fn credits(&self) -> String {
        let models = listed(self.models.iter().map(String::as_str));
        let share = self.own_decisions * 100 / self.decisions.max(1);
        match self.scripted_decisions {
            _ if self.models.is_empty() => "Ruled by a script, not by a model.".into(),
            0 if self.decisions == 0 => format!("Ruled by {models}."),
            0 => format!("Ruled by {models}. {share}% of decisions were the model's own."),
            _ => format!("Ruled by {models} and a script. {share}% of decisions were a model's own."),
        }
    }
}
