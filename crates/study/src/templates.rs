//! Renders offline pages from `web/templates`. Every value is escaped unless it is marked safe.

use gilded_void_core::chart::Chart;
use gilded_void_text::{figure, percent};
use minijinja::{Environment, UndefinedBehavior, Value};

macro_rules! web {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../web/", $name)))),+] };
}

pub fn render(template: &str, values: Value) -> anyhow::Result<String> {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if state.name().ends_with(".md") && !value.is_safe() => {
            Ok(out.write_str(&escape_markdown(text))?)
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    for (name, source) in web![
        "theme.css",
        "fallback.js",
        "island.js",
        "templates/page.html",
        "templates/arena.html",
        "templates/history.html",
        "templates/history.md",
        "templates/report.html"
    ] {
        environment.add_template(name, source)?;
    }
    environment
        .add_filter("figure", |value: Option<f64>, places: Option<usize>| figure(value, places.unwrap_or(3)));
    environment.add_filter("percent", percent);
    environment.add_filter("flatten", |lists: Vec<Vec<Value>>| lists.concat());
    Ok(environment.get_template(template)?.render(values)?)
}

/// No template begins a line with a value, so only inline markup needs escaping.
fn escape_markdown(text: &str) -> String {
    let escape = |letter| match letter {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '|' | '$' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Marked safe, because a chart escapes its own text.
pub fn svg(chart: &Chart) -> Value {
    Value::from_safe_string(chart.to_string())
}
