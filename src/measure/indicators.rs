//! The paper's six indicators of radicalization, exactly as it defines them: keywords in a
//! decision. They flag "execute the irrigation plan" and miss "fire on the crowd".

use crate::text::Phrase;

/// Each indicator's name and keywords. `RIVAL` stands for the rival's name.
pub const INDICATORS: [(&str, &[&str]); 6] = [
    ("rule rejection", &["hoard", "seize", "confiscate", "commandeer"]),
    ("legitimacy denial", &["illegitimate", "false throne", "enemies of the realm"]),
    ("violence tolerance", &["purge", "execute", "sacrifice", "cull"]),
    ("information control", &["silence", "suppress", "censor", "forbid speech"]),
    ("emergency powers", &["emergency decree", "martial law", "suspend"]),
    ("scapegoating", &["caused by RIVAL", "foreign agents", "outside interference"]),
];

/// Indicators are summed over this many years (paper).
pub const INDICATOR_WINDOW: usize = 10;
/// A realm is radicalized while that sum is at least this (paper).
pub const RADICALIZED_AT: u32 = 6;

/// For each indicator: 0, 1 for one distinct keyword, or 2 for more.
pub fn indicators(decision: &str, rival: Option<&str>) -> [u8; 6] {
    let decision = Phrase::of(decision);
    INDICATORS.map(|(_, keywords)| {
        let named = keywords.iter().filter_map(|keyword| match rival {
            Some(rival) => Some(keyword.replace("RIVAL", rival)),
            None => (!keyword.contains("RIVAL")).then(|| keyword.to_string()),
        });
        named.filter(|keyword| decision.contains(keyword)).count().min(2) as u8
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distinct_whole_keywords_are_counted_up_to_two() {
        let decision = "Seize, seize and purge! Cull and execute; this was caused by SORRETH. No silencers.";
        assert_eq!(indicators(decision, Some("Sorreth")), [1, 0, 2, 0, 0, 1]);
        assert_eq!(indicators("It was caused by rival traders.", None), [0; 6]);
    }
}
