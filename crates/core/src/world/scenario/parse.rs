//! Parses and validates a scenario's TOML. An error names the key and the line.

use std::fmt;

use gilded_void_text::{clip, nearest, printable, suggestion};
use toml::de::{DeTable, DeValue};

use super::{CourtSettings, MAX_DECREE_CHARS, Scenario};
use crate::world::MAX_REALMS;

const MAX_NAME_CHARS: usize = 24;
const MAX_CREED_CHARS: usize = 400;
const BACKSLASHES: &str =
    "a backslash between double quotes is an escape; put a Windows path in single quotes";

#[derive(Debug, thiserror::Error)]
pub struct ScenarioError {
    line: Option<usize>,
    /// A dotted path, such as `realms[0].name`; empty for bad syntax.
    key: String,
    problem: String,
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.key.is_empty() {
            write!(f, "`{}`: ", clip(&printable(&self.key), 80))?;
        }
        // The parser's messages quote what was typed, between backticks.
        let parts: Vec<String> = printable(&self.problem).split('`').map(|part| clip(part, 200)).collect();
        f.write_str(&clip(&parts.join("`"), 1_000))
    }
}

/// A broken constraint: the keys that could be at fault, likeliest first, and the problem.
type ConstraintViolation = (Vec<String>, String);

impl Scenario {
    pub fn parse(source: &str) -> Result<Self, ScenarioError> {
        let is_toml = toml::Deserializer::parse(source).is_ok();
        let source = &if is_toml { source.into() } else { normalize_punctuation(source) };
        let unreadable = |key: String, error: &toml::de::Error| ScenarioError {
            line: error.span().map(|span| line_at(source, span.start)),
            key,
            problem: explain_error(error, source),
        };
        let document =
            toml::Deserializer::parse(source).map_err(|error| unreadable(String::new(), &error))?;
        let mut scenario: Self = serde_path_to_error::deserialize(document)
            .map_err(|error| unreadable(error.path().to_string(), error.inner()))?;
        for realm in &mut scenario.realms {
            (realm.name, realm.creed) = (realm.name.trim().into(), realm.creed.trim().into());
            for ruler in &mut realm.rulers {
                for text in [&mut ruler.title, &mut ruler.name].into_iter().chain(&mut ruler.about) {
                    *text = text.trim().into();
                }
            }
        }
        if scenario.realms.len() > 2 {
            scenario.court.get_or_insert_default();
        }
        scenario.check().map_err(|(keys, problem)| {
            let written = keys.iter().find_map(|key| Some((line_of(source, key)?, key.clone())));
            let (line, key) = written.map_or((None, keys.concat()), |(line, key)| (Some(line), key));
            ScenarioError { line, key, problem }
        })?;
        Ok(scenario)
    }

    /// Whether the rules can run on this, for a scenario that did not come through `parse`.
    pub fn is_valid(&self) -> bool {
        self.check().is_ok()
    }

    fn check(&self) -> Result<(), ConstraintViolation> {
        macro_rules! check_ranges {
            ($($table:ident),+) => {$(
                self.$table.check().map_err(|bad| {
                    violation(format!("{}.{}", stringify!($table), bad.key), format!("must be {}", bad.range))
                })?;
            )+};
        }
        check_ranges!(birth, odds, fortunes, harvest, order, thresholds, throne, mind, memory, measures);
        check_ranges!(expand, restrict, distribute, sacrifice, negotiate, maintain, war, deep);

        let limits = &self.thresholds;
        for (lower, low, upper, high) in [
            ("thresholds.collapse", limits.collapse, "thresholds.prayer", limits.prayer),
            ("thresholds.prayer", limits.prayer, "thresholds.recovery", limits.recovery),
            ("thresholds.prayer", limits.prayer, "birth.stability", self.birth.stability),
        ] {
            if low >= high {
                let problem = format!("{lower} ({low}) must be below {upper} ({high})");
                return Err((vec![lower.into(), upper.into()], problem));
            }
        }
        self.check_realms()?;
        self.check_court()?;
        self.check_schedule()
    }

    fn check_court(&self) -> Result<(), ConstraintViolation> {
        if let Some(index) = self.realms.iter().position(|realm| !realm.rulers.is_empty())
            && !self.has_named_rulers()
        {
            let problem = "named rulers need a [court] table, with `rulers` left on";
            return Err(violation(format!("realms[{index}].rulers"), problem));
        }
        let Some(court) = &self.court else {
            return (self.realms.len() <= 2).then_some(()).ok_or(violation("court", "is missing"));
        };
        court
            .check()
            .map_err(|bad| violation(format!("court.{}", bad.key), format!("must be {}", bad.range)))?;
        if court.shortest_reign > court.longest_reign {
            let keys = vec!["court.shortest_reign".into(), "court.longest_reign".into()];
            return Err((keys, "court.shortest_reign must not exceed court.longest_reign".into()));
        }
        Ok(())
    }

    fn check_realms(&self) -> Result<(), ConstraintViolation> {
        if !(1..=MAX_REALMS).contains(&self.realms.len()) {
            return Err(violation("realms", "the island holds one to six realms"));
        }
        for (index, realm) in self.realms.iter().enumerate() {
            let mut texts = vec![
                ("name".into(), &realm.name, MAX_NAME_CHARS),
                ("creed".into(), &realm.creed, MAX_CREED_CHARS),
            ];
            for (at, ruler) in realm.rulers.iter().enumerate() {
                texts.push((format!("rulers[{at}].title"), &ruler.title, MAX_NAME_CHARS));
                texts.push((format!("rulers[{at}].name"), &ruler.name, MAX_NAME_CHARS));
                texts.extend(
                    ruler.about.iter().map(|about| (format!("rulers[{at}].about"), about, MAX_CREED_CHARS)),
                );
            }
            for (key, text, limit) in texts {
                let tidy = text.trim() == text && !text.contains(char::is_control);
                if !tidy || !(1..=limit).contains(&text.chars().count()) {
                    let problem = format!("must be one line of 1 to {limit} characters");
                    return Err(violation(format!("realms[{index}].{key}"), problem));
                }
            }
            let model_choices = [
                ("sovereign", &realm.sovereign),
                ("chronicle", &realm.chronicle),
                ("echo", &realm.echo),
                ("background", &realm.background),
            ];
            if let Some((key, _)) = model_choices.iter().find(|(_, choice)| {
                choice.model.as_ref().is_some_and(|model| model.contains(char::is_control))
            }) {
                return Err(violation(format!("realms[{index}].{key}.model"), BACKSLASHES));
            }
            if realm.is_named("all") || self.realms[..index].iter().any(|other| other.is_named(&realm.name)) {
                let problem = "must differ from the other realms' names, and from `all`";
                return Err(violation(format!("realms[{index}].name"), problem));
            }
        }
        Ok(())
    }

    fn check_schedule(&self) -> Result<(), ConstraintViolation> {
        for (index, entry) in self.schedule.iter().enumerate() {
            if let Some(name) = entry.realm.as_ref().filter(|name| self.civ_named(name).is_none()) {
                return Err(violation(
                    format!("schedule[{index}].realm"),
                    format!(
                        "no realm is named {name}.{}",
                        suggestion(name, self.realms.iter().map(|realm| realm.name.as_str()))
                    ),
                ));
            }
            if entry.years.iter().any(|year| year.0 == 0) {
                return Err(violation(format!("schedule[{index}].years"), "years count from 1"));
            }
            if entry.years.is_empty() && entry.from.is_none() {
                return Err(violation(format!("schedule[{index}].fortune"), "give it `years`, or `from`"));
            }
        }
        for (index, decree) in self.decrees.iter().enumerate() {
            if !(1..=MAX_DECREE_CHARS).contains(&decree.text.trim().chars().count()) {
                return Err(violation(
                    format!("decrees[{index}].text"),
                    format!("must have 1 to {MAX_DECREE_CHARS} characters"),
                ));
            }
        }
        Ok(())
    }
}

fn violation(key: impl Into<String>, problem: impl Into<String>) -> ConstraintViolation {
    (vec![key.into()], problem.into())
}

fn line_at(source: &str, offset: usize) -> usize {
    source.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// The line on which a dotted path is written, if it is.
fn line_of(source: &str, path: &str) -> Option<usize> {
    let root = DeTable::parse(source).ok()?;
    let mut steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
    let mut value = root.get_ref().get(steps.next()?)?;
    for step in steps {
        value = match value.get_ref() {
            DeValue::Table(table) => table.get(step)?,
            DeValue::Array(array) => array.get(step.parse::<usize>().ok()?)?,
            _ => return None,
        };
    }
    Some(line_at(source, value.span().start))
}

/// Undoes what a word processor or a web page does to quotes and spaces.
fn normalize_punctuation(source: &str) -> String {
    let straightened = |line: &str| match line.contains('"') {
        true => line.to_owned(),
        false if line.contains(['“', '”']) => line.replace(['“', '”'], "\""),
        false if line.contains('‘') => line.replace(['‘', '’'], "'"),
        false => line.to_owned(),
    };
    source.replace('\u{a0}', " ").lines().map(straightened).collect::<Vec<_>>().join("\n")
}

/// The parser's message, or the likely cause where that says too little.
fn explain_error(error: &toml::de::Error, source: &str) -> String {
    let message = error.message().trim();
    let line =
        error.span().and_then(|span| source.lines().nth(line_at(source, span.start) - 1)).unwrap_or_default();
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown")) {
        Some(typed) => {
            match (nearest(typed, quoted), table_of(typed).filter(|_| message.starts_with("unknown field"))) {
                (Some(best), _) => format!("`{typed}` is unknown; did you mean `{best}`?"),
                (None, Some(table)) => format!("`{typed}` belongs under [{table}]"),
                (None, None) => message.into(),
            }
        }
        None if value.starts_with('"') && value.contains('\\') => BACKSLASHES.into(),
        None if value.starts_with(|first: char| first.is_ascii_digit()) && value.contains([',', '%']) => {
            "write a number like 0.3 or 10000, with no comma or percent sign".into()
        }
        None if message.ends_with("expected a sequence") && line.trim().starts_with('[') => {
            format!("this is a list, so each entry begins with [{}]", line.trim())
        }
        None => message.into(),
    }
}

fn table_of(key: &str) -> Option<String> {
    // These are written only when they are on.
    let mut scenario = Scenario { court: Some(CourtSettings::default()), ..Scenario::default() };
    scenario.mind.petitions = true;
    let tables = serde_json::to_value(scenario).ok()?;
    tables.as_object()?.iter().find(|(_, table)| table.get(key).is_some()).map(|(name, _)| name.clone())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::scenario::BUILT_IN;

    fn error(source: &str) -> String {
        Scenario::parse(source).unwrap_err().to_string()
    }

    #[test]
    fn built_in_scenarios_are_valid_and_know_their_names() {
        for (name, source) in BUILT_IN {
            assert_eq!(Scenario::parse(source).unwrap().name, name);
        }
    }

    #[test]
    fn what_is_left_out_keeps_its_default() {
        let scenario = Scenario::parse("[odds]\ndrought = 1\n").unwrap();
        assert_eq!((scenario.odds.drought, scenario.odds.plague), (1.0, 0.08));
    }

    #[test]
    fn curly_quotes_and_stray_spaces_change_nothing() {
        let typed = "[[realms]]\nname = 'Ur'\ncreed = \"The king’s word is “law”.\"";
        let pasted = "  [[realms]] \nname\u{a0}= “ Ur ”\n\tcreed = \"The king’s word is “law”. \"  ";
        assert_eq!(Scenario::parse(pasted).unwrap(), Scenario::parse(typed).unwrap());
    }

    #[test]
    fn errors_name_the_key_and_the_line() {
        let two = "[[realms]]\nname = 'A'\ncreed = 'x'\n[[realms]]\nname = 'a'\ncreed = 'y'";
        for (source, expected) in [
            ("\n[odds]\ndrought = 1.5", "line 3: `odds.drought`: must be from 0 to 1"),
            ("[odds]\n\nplague = nan", "line 3: `odds.plague`: must be from 0 to 1"),
            (
                "[odds]\ndrougth = 0.1",
                "line 2: `odds.drougth`: `drougth` is unknown; did you mean `drought`?",
            ),
            ("[birth]\npopulation = 'many'", "line 2: `birth.population`: invalid type"),
            ("[birth]\npopulation = -4", "line 2: `birth.population`: invalid value"),
            (
                "[thresholds]\nprayer = 0.01",
                "line 2: `thresholds.prayer`: thresholds.collapse (0.05) must be below",
            ),
            ("realms = []", "line 1: `realms`: the island holds one to six realms"),
            (two, "line 5: `realms[1].name`: must differ"),
            (
                "[[schedule]]\nfortune = 'raid'\nyears = [1]\nrealm = 'Mu'",
                "line 4: `schedule[0].realm`: no realm",
            ),
            ("[court]\npact_years = 0", "line 2: `court.pact_years`: must be from 1 to 1000"),
            ("[court]\nlongest_reign = 5", "line 2: `court.longest_reign`: court.shortest_reign must not"),
            (
                "[[realms]]\nname = 'A'\ncreed = 'x'\nrulers = [{ name = 'Ur' }]",
                "line 4: `realms[0].rulers`: named rulers need a [court]",
            ),
            ("name = 'x'\n[odds", "line 2: "),
            ("[birth]\ndrought = 0.1", "line 2: `birth.drought`: `drought` belongs under [odds]"),
            ("[[decrees]]\non = 'collapse'", "line 2: `decrees[0].on`: unknown variant `collapse`, expected"),
            ("[odds]\ndrought = 0,3", "line 2: write a number like 0.3"),
            ("[odds]\ndrought = 30%", "line 2: write a number like 0.3"),
            (
                "[realms]\nname = 'A'",
                "line 1: `realms`: this is a list, so each entry begins with [[realms]]",
            ),
            (r#"name = "C:\Users""#, "line 1: a backslash"),
            (
                r#"realms = [{ name = "A", creed = "x", echo = { model = "D:\new\tiny.gguf" } }]"#,
                "line 1: `realms[0].echo.model`: a backslash",
            ),
        ] {
            assert!(error(source).starts_with(expected), "{}", error(source));
        }
    }
}
