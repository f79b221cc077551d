//! Offline pages from the templates in `web/templates`. Every value is escaped unless it is marked safe.

use minijinja::{Environment, UndefinedBehavior, Value};

use crate::chart::Chart;
use crate::text::{figure, percent};

macro_rules! web {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../web/", $name)))),+] };
}

pub fn render(template: &str, values: Value) -> anyhow::Result<String> {
    let mut pages = Environment::new();
    pages.set_trim_blocks(true);
    pages.set_lstrip_blocks(true);
    pages.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    pages.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if state.name().ends_with(".md") && !value.is_safe() => {
            Ok(out.write_str(&inert_in_markdown(text))?)
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    for (name, source) in web![
        "theme.css",
        "island.js",
        "templates/page.html",
        "templates/history.html",
        "templates/history.md",
        "templates/report.html"
    ] {
        pages.add_template(name, source)?;
    }
    pages
        .add_filter("figure", |value: Option<f64>, places: Option<usize>| figure(value, places.unwrap_or(3)));
    pages.add_filter("percent", percent);
    pages.add_filter("flatten", |lists: Vec<Vec<Value>>| lists.concat());
    Ok(pages.get_template(template)?.render(values)?)
}

/// No template begins a line with a value, so only what is markup within a line needs escaping.
fn inert_in_markdown(text: &str) -> String {
    let escape = |letter| match letter {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '|' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A chart escapes its own text.
pub fn svg(chart: &Chart) -> Value {
    Value::from_safe_string(chart.to_string())
}
