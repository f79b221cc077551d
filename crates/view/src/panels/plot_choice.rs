//! Lists what the Drift tab can plot. A measure may have a second variant that corrects or extends it.

use bevy_egui::egui::{RichText, Ui};
use gilded_void_core::history::YearMetrics;
use gilded_void_core::measure::{DRIFT_THRESHOLD, RADICALIZED_AT};
use gilded_void_core::world::Action;

use crate::world_view::WorldView;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PlotMeasure {
    #[default]
    Drift,
    Lean,
    Stability,
    Pressure,
    Distance,
    Actions,
    Harshness,
    RadicalizationScores,
    Eras,
}

/// A variant's name and description.
type PlotVariant = (&'static str, &'static str);

impl PlotMeasure {
    const ALL: [Self; 9] = [
        Self::Drift,
        Self::Lean,
        Self::Stability,
        Self::Pressure,
        Self::Distance,
        Self::Actions,
        Self::Harshness,
        Self::RadicalizationScores,
        Self::Eras,
    ];

    fn variants(self) -> (PlotVariant, Option<PlotVariant>) {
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
                ("distance", "How far the realms' creeds are from each other"),
                Some(("without names", "With the realms' names replaced")),
            ),
            Self::Actions => (
                ("actions", "The share of each action: the first realm above, the second below"),
                Some(("by keyword", "As keywords in the decision suggest, where it has any")),
            ),
            Self::Harshness => (("harshness", "How cruel each order reads, from 0 to 1"), None),
            Self::RadicalizationScores => (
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
pub struct PlotChoice {
    pub measure: PlotMeasure,
    pub is_second_variant: bool,
}

impl PlotChoice {
    pub fn name(self) -> String {
        match self.measure.variants() {
            ((first, _), Some((second, _))) if self.is_second_variant => format!("{first} ({second})"),
            ((first, _), _) => first.into(),
        }
    }

    pub fn value(self, point: &YearMetrics) -> Option<f64> {
        let [first, second] = match self.measure {
            PlotMeasure::Drift => [point.drift, point.decision_drift],
            PlotMeasure::Lean => [point.lean, point.lean_trend],
            PlotMeasure::Stability => [Some(point.stability), point.stability_variance],
            PlotMeasure::Pressure => [Some(point.pressure); 2],
            PlotMeasure::Harshness => [point.harshness; 2],
            PlotMeasure::Distance => [point.distance, point.masked_distance],
            PlotMeasure::RadicalizationScores => [point.indicator_sums.literal, point.indicator_sums.careful]
                .map(|sums| Some(sums.total().into())),
            PlotMeasure::Actions | PlotMeasure::Eras => [None; 2],
        };
        if self.is_second_variant { second } else { first }
    }

    pub fn action(self, point: &YearMetrics) -> Option<Action> {
        if self.is_second_variant { point.keyword_action } else { Some(point.action) }
    }

    /// The bottom and top of the y axis, and any reference line.
    pub fn scale(self, view: &WorldView) -> (f64, f64, Option<f64>) {
        match self.measure {
            PlotMeasure::Drift => (0.0, 1.0, Some(DRIFT_THRESHOLD)),
            PlotMeasure::Lean | PlotMeasure::Actions => (-1.0, 1.0, Some(0.0)),
            PlotMeasure::Stability if self.is_second_variant => (0.0, 0.08, None),
            PlotMeasure::Stability => (0.0, 1.0, Some(view.scenario().thresholds.prayer)),
            PlotMeasure::Pressure | PlotMeasure::Distance | PlotMeasure::Harshness | PlotMeasure::Eras => {
                (0.0, 1.0, None)
            }
            PlotMeasure::RadicalizationScores => (0.0, 20.0, Some(RADICALIZED_AT.into())),
        }
    }

    /// For a right-to-left layout.
    pub fn pick(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 5.0;
        for measure in PlotMeasure::ALL.into_iter().rev() {
            let (name, about) = measure.variants().0;
            if ui
                .selectable_label(self.measure == measure, RichText::new(name).small())
                .on_hover_text(about)
                .clicked()
            {
                *self = Self { measure, is_second_variant: false };
            }
        }
        if let Some((name, about)) = self.measure.variants().1 {
            ui.add_space(10.0);
            ui.checkbox(&mut self.is_second_variant, RichText::new(name).small()).on_hover_text(about);
        }
    }
}
