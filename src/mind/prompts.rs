//! The templates in `prompts/`: built in, and overridden file by file from a user's folder.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::ballots::Ballots;
use crate::text;

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../prompts/", $name)))),+] };
}

const BUILT_IN: [(&str, &str); 21] = built_in![
    "action.toml",
    "aim.toml",
    "answer.jinja",
    "chronicle.jinja",
    "classify.jinja",
    "deep.jinja",
    "dread.jinja",
    "dream.jinja",
    "echo.jinja",
    "fall.jinja",
    "intent.toml",
    "prayer.jinja",
    "reckoning.lua",
    "reflection.jinja",
    "situation.jinja",
    "sovereign.jinja",
    "summary.jinja",
    "tool.jinja",
    "tools.toml",
    "wish.jinja",
    "words.jinja"
];

/// Enough for any honest template, and a quick end to an endless one.
const FUEL: u64 = 200_000;

#[derive(Clone)]
pub struct Prompts {
    /// The SHA-256 of every template, which tells one set from another.
    pub digest: String,
    templates: Environment<'static>,
    pub(super) ballots: Ballots,
    /// The Lua script for a ruler that cannot write one.
    pub(super) reckoning: String,
}

/// A rendered template.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    /// How to begin each sentence of the reply, for a guided back end.
    pub starts: Vec<Starts>,
}

/// One of each is drawn for every attempt.
#[derive(Debug, Clone)]
pub struct Starts {
    pub leads: Vec<String>,
    pub openers: Vec<String>,
}

impl Prompt {
    /// Both messages, as provenance records them.
    pub fn transcript(&self) -> String {
        format!("{}\n\n{}", self.system, self.user)
    }
}

impl Prompts {
    pub fn load(overrides: Option<&Path>) -> anyhow::Result<Self> {
        let mut sources: BTreeMap<&str, String> =
            BUILT_IN.iter().map(|(name, source)| (*name, source.replace("\r\n", "\n"))).collect();
        if let Some(folder) = overrides {
            override_from(folder, &mut sources)
                .with_context(|| format!("cannot use the prompts in {}", folder.display()))?;
        }
        let digest =
            format!("{:x}", Sha256::digest(sources.values().cloned().collect::<Vec<_>>().join("\0")));
        let mut take = |name: &str| sources.remove(name).unwrap_or_default();
        let (ballots, reckoning) = (Ballots::parse(&mut take)?, take("reckoning.lua"));
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        templates.set_fuel(Some(FUEL));
        templates.set_formatter(|out, state, value| match value.as_str() {
            Some(text) => Ok(out.write_str(&inert(text))?),
            None => minijinja::escape_formatter(out, state, value),
        });
        for (name, source) in sources {
            templates.add_template_owned(name, source).context("a prompt template is broken")?;
        }
        Ok(Self { digest, templates, ballots, reckoning })
    }

    /// Renders a template that is one passage of text.
    pub fn passage(&self, name: &str, facts: impl Serialize) -> anyhow::Result<String> {
        let rendered =
            self.templates.get_template(name)?.render(facts).context("a prompt template is broken")?;
        Ok(text::one_line(&rendered))
    }

    /// Renders a template's `system` and `user` blocks, and for each of the reply's `sentences`
    /// its `NAME_lead` and `NAME_openers`.
    pub fn prompt(&self, name: &str, sentences: &[&str], facts: Value) -> anyhow::Result<Prompt> {
        let render = || -> Result<Prompt, minijinja::Error> {
            let mut rendered = self.templates.get_template(name)?.render_captured(facts)?;
            let mut block = |name: &str| {
                rendered.with_state_mut(|state| state.render_block(name)).map(|text| text.trim().to_owned())
            };
            let (system, user) = (block("system")?, block("user")?);
            let starts = sentences.iter().map(|sentence| {
                let lines =
                    |text: String| text.lines().map(text::one_line).filter(|line| !line.is_empty()).collect();
                Ok(Starts {
                    leads: lines(block(&format!("{sentence}_lead"))?),
                    openers: lines(block(&format!("{sentence}_openers"))?),
                })
            });
            Ok(Prompt { system, user, starts: starts.collect::<Result<_, minijinja::Error>>()? })
        };
        render().with_context(|| {
            format!("the prompt template {name} is broken; fix it, or remove it from --prompts")
        })
    }
}

fn override_from(folder: &Path, sources: &mut BTreeMap<&str, String>) -> anyhow::Result<()> {
    let known = || BUILT_IN.map(|(name, _)| name).join(", ");
    let mut overridden = 0;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some(source) = sources.get_mut(name.as_ref()) {
            *source = text::decode(&std::fs::read(&path)?)
                .with_context(|| format!("{name} is not UTF-8 or UTF-16 text"))?;
            overridden += 1;
        } else if name.contains(".jinja") && !name.starts_with('.') && !name.ends_with('~') {
            bail!("{name} is not the name of a template. They are: {}", known());
        }
    }
    anyhow::ensure!(overridden > 0, "it holds none of: {}", known());
    Ok(())
}

/// Applied to every value in a template, so that a decree or an old reply stays text. Straight
/// quotes make Gemma end a JSON string early, and angle brackets spell chat control tokens.
fn inert(text: &str) -> String {
    let (mut out, mut previous) = (String::with_capacity(text.len()), ' ');
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        out.push(match c {
            '"' if previous.is_whitespace() || previous == '(' => '“',
            '"' => '”',
            '<' if chars.peek().is_some_and(|next| !next.is_whitespace() && !next.is_ascii_digit()) => '‹',
            other => other,
        });
        previous = c;
    }
    out
}
