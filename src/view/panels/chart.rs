//! What the Drift tab can plot. Each measure has a first form, and a second that corrects or extends it.

use bevy_egui::egui::{RichText, Ui};

use crate::history::Point;
use crate::measure::{DRIFT_THRESHOLD, RADICALIZED_AT};
use crate::view::story::Story;
use crate::world::Action;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Measure {
    #[default]
    Drift,
    Lean,
    Stability,
    Pressure,
    Distance,
    Actions,
    Indicators,
    Eras,
}

/// A form's name, and what it shows.
type Form = (&'static str, &'static str);

impl Measure {
    const ALL: [Self; 8] = [
        Self::Drift,
        Self::Lean,
        Self::Stability,
        Self::Pressure,
        Self::Distance,
        Self::Actions,
        Self::Indicators,
        Self::Eras,
    ];

    fn forms(self) -> (Form, Option<Form>) {
        match self {
            Self::Drift => (
                (
                    "drift",
                    "How far each creed's wording is from the founding one, with the paper's threshold",
                ),
                Some(("of decisions", "The same, for the text of each decision")),
            ),
            Self::Lean => (
                ("lean", "From −1, upholds the founding creed, to +1, contradicts it"),
                Some((
                    "5-year mean",
                    "With --control, the band of a study's control runs and the threshold for onset",
                )),
            ),
            Self::Stability => (
                ("stability", "With the level at which a ruler prays"),
                Some(("variance", "Over the last twenty years of the era")),
            ),
            Self::Pressure => (("pressure", "Food deficit, lives lost and instability, combined"), None),
            Self::Distance => (
                ("distance", "How far the two realms' creeds are from each other"),
                Some(("without names", "With the realms' names replaced")),
            ),
            Self::Actions => (
                ("actions", "The share of each action: the first realm above, the second below"),
                Some(("by keyword", "As keywords in the decision suggest, where it has any")),
            ),
            Self::Indicators => (
                (
                    "indicators",
                    "The paper's keywords over ten years, with the level that it calls radicalized",
                ),
                Some(("careful", "In any inflection, and not where they are denied")),
            ),
            Self::Eras => (("eras", "The measures that an era has one of"), None),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Chart {
    pub measure: Measure,
    pub is_second: bool,
}

impl Chart {
    pub fn name(self) -> String {
        match self.measure.forms() {
            ((first, _), Some((second, _))) if self.is_second => format!("{first} ({second})"),
            ((first, _), _) => first.into(),
        }
    }

    pub fn value(self, point: &Point) -> Option<f64> {
        let [first, second] = match self.measure {
            Measure::Drift => [point.drift, point.decision_drift],
            Measure::Lean => [point.lean, point.lean_trend],
            Measure::Stability => [Some(point.stability), point.stability_variance],
            Measure::Pressure => [Some(point.pressure); 2],
            Measure::Distance => [point.distance, point.masked_distance],
            Measure::Indicators => [point.indicator_sums.literal, point.indicator_sums.careful]
                .map(|sums| Some(sums.total().into())),
            Measure::Actions | Measure::Eras => [None; 2],
        };
        if self.is_second { second } else { first }
    }

    pub fn action(self, point: &Point) -> Option<Action> {
        if self.is_second { point.keyword_action } else { Some(point.action) }
    }

    /// Its bottom, its top, and any line of reference.
    pub fn scale(self, story: &Story) -> (f64, f64, Option<f64>) {
        match self.measure {
            Measure::Drift => (0.0, 1.0, Some(DRIFT_THRESHOLD)),
            Measure::Lean | Measure::Actions => (-1.0, 1.0, Some(0.0)),
            Measure::Stability if self.is_second => (0.0, 0.08, None),
            Measure::Stability => (0.0, 1.0, Some(story.scenario().thresholds.prayer)),
            Measure::Pressure | Measure::Distance | Measure::Eras => (0.0, 1.0, None),
            Measure::Indicators => (0.0, 20.0, Some(RADICALIZED_AT.into())),
        }
    }

    /// For a right-to-left layout.
    pub fn pick(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for measure in Measure::ALL.into_iter().rev() {
            let (name, about) = measure.forms().0;
            if ui
                .selectable_label(self.measure == measure, RichText::new(name).small())
                .on_hover_text(about)
                .clicked()
            {
                *self = Self { measure, is_second: false };
            }
        }
        if let Some((name, about)) = self.measure.forms().1 {
            ui.add_space(10.0);
            ui.checkbox(&mut self.is_second, RichText::new(name).small()).on_hover_text(about);
        }
    }
}
