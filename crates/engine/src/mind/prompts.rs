//! Loads and renders the templates in `prompts/`. They are built in, and a user's folder can override any of
//! them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, bail};
use gilded_void_text as text;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::choices::ChoiceSets;

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../../prompts/", $name)))),+] };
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

/// Enough for any reasonable template, and stops an endless one quickly.
const FUEL: u64 = 200_000;

#[derive(Clone)]
pub struct PromptTemplates {
    /// The SHA-256 of all the templates, which identifies the set.
    pub digest: String,
    templates: Environment<'static>,
    pub(super) choices: ChoiceSets,
    /// The Lua script for a ruler that cannot write one.
    pub(super) default_script: String,
}

/// A rendered template.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    /// How to begin each sentence of the reply, for a guided back end.
    pub starts: Vec<SentenceStartOptions>,
}

/// Each attempt picks one lead and one opener at random.
#[derive(Debug, Clone)]
pub struct SentenceStartOptions {
    pub leads: Vec<String>,
    pub openers: Vec<String>,
}

impl Prompt {
    /// Both messages, as provenance records them.
    pub fn transcript(&self) -> String {
        format!("{}\n\n{}", self.system, self.user)
    }
}

impl PromptTemplates {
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
        let (choices, default_script) = (ChoiceSets::parse(&mut take)?, take("reckoning.lua"));
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates.set_undefined_behavior(UndefinedBehavior::SemiStrict);
        templates.set_fuel(Some(FUEL));
        templates.set_formatter(|out, state, value| match value.as_str() {
            Some(text) if text.contains(['"', '<']) => Ok(out.write_str(&escape_for_prompt(text))?),
            Some(text) => Ok(out.write_str(text)?),
            None => minijinja::escape_formatter(out, state, value),
        });
        for (name, source) in sources {
            templates.add_template_owned(name, source).with_context(|| broken_template_message(name))?;
        }
        Ok(Self { digest, templates, choices, default_script })
    }

    /// Warns of each variable that a template uses and no built-in one does. Some templates are first
    /// rendered hours into a run, so an error then would come too late.
    pub fn warnings(&self) -> Vec<String> {
        let plain = Environment::new();
        let known: BTreeSet<String> = (BUILT_IN.iter().filter(|(name, _)| name.ends_with(".jinja")))
            .filter_map(|(_, source)| plain.template_from_str(source).ok())
            .flat_map(|template| template.undeclared_variables(false))
            .collect();
        let mut warnings = Vec::new();
        for (name, template) in self.templates.templates() {
            for variable in template.undeclared_variables(false).iter().filter(|it| !known.contains(*it)) {
                let hint = text::suggestion(variable, known.iter().map(String::as_str));
                warnings.push(format!("{name} uses `{variable}`, which it may not be given.{hint}"));
            }
        }
        warnings.sort();
        warnings
    }

    /// Renders a template that has no blocks, as one line of text.
    pub fn render_text(&self, name: &str, facts: impl Serialize) -> anyhow::Result<String> {
        let rendered = self
            .templates
            .get_template(name)?
            .render(facts)
            .with_context(|| broken_template_message(name))?;
        Ok(text::one_line(&rendered))
    }

    /// Renders a template's `system` and `user` blocks, and for each of the reply's `sentences`
    /// its `NAME_lead` and `NAME_openers`.
    pub fn prompt(&self, name: &str, sentences: &[&str], facts: Value) -> anyhow::Result<Prompt> {
        let render = || -> Result<Prompt, minijinja::Error> {
            let template = self.templates.get_template(name)?;
            #[expect(deprecated, reason = "its successor renders every block, and each is rendered below")]
            let mut state = template.eval_to_state(facts)?;
            let mut block = |name: &str| state.render_block(name).map(|text| text.trim().to_owned());
            let (system, user) = (block("system")?, block("user")?);
            let starts = sentences.iter().map(|sentence| {
                let lines =
                    |text: String| text.lines().map(text::one_line).filter(|line| !line.is_empty()).collect();
                Ok(SentenceStartOptions {
                    leads: lines(block(&format!("{sentence}_lead"))?),
                    openers: lines(block(&format!("{sentence}_openers"))?),
                })
            });
            Ok(Prompt { system, user, starts: starts.collect::<Result<_, minijinja::Error>>()? })
        };
        render().with_context(|| broken_template_message(name))
    }
}

fn override_from(folder: &Path, sources: &mut BTreeMap<&str, String>) -> anyhow::Result<()> {
    let known = BUILT_IN.map(|(name, _)| name);
    let (mut overridden, mut unknown_files) = (Vec::new(), Vec::new());
    let mut files =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.sort();
    for path in files.iter().filter(|path| path.is_file()) {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        // Notepad adds `.txt`, and hides that it has.
        let name = file.trim().to_lowercase().trim_end_matches(".txt").to_owned();
        match sources.get_mut(name.as_str()).filter(|_| !overridden.contains(&name)) {
            Some(source) => {
                *source = text::decode(&std::fs::read(path)?).context(file.into_owned())?;
                overridden.push(name);
            }
            None if file.starts_with('.') => {}
            None => unknown_files.push(file),
        }
    }
    for unknown in unknown_files {
        let is_backup = overridden.iter().any(|name| unknown.to_lowercase().starts_with(name));
        if !is_backup && (unknown.ends_with(".jinja") || text::nearest(&unknown, known).is_some()) {
            bail!(
                "{unknown} is not the name of a template.{} They are: {}",
                text::suggestion(&unknown, known),
                known.join(", ")
            );
        }
    }
    anyhow::ensure!(!overridden.is_empty(), "it holds none of: {}", known.join(", "));
    Ok(())
}

fn broken_template_message(template: &str) -> String {
    format!("the prompt template {template} is broken; fix it, or remove it from --prompts")
}

/// Applied to every value in a template, so that a decree or an old reply stays text. Straight
/// quotes make Gemma end a JSON string early, and angle brackets spell chat control tokens.
fn escape_for_prompt(text: &str) -> String {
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
