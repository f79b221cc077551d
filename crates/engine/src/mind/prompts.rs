//! Compiles and renders the templates in `prompts/`, and holds the data that is read beside them.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use gilded_void_core::world::{Scenario, World};
use gilded_void_text as text;
use minijinja::{Environment, UndefinedBehavior, Value, context};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::PromptSet;
use super::choices::ChoiceSets;
use super::lexicon::Lexicon;
use super::petitions::{self, PetitionCatalogue, PetitionKind};
use super::prompt_files::COURT;
use super::proposal_cues::ProposalCues;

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
    pub(super) lexicon: Option<Arc<Lexicon>>,
    /// `None` if the ruler's template does not show a petition, so that none is logged which nobody heard.
    pub(super) petitions: Option<Arc<PetitionCatalogue>>,
    /// Whether the ruler's template asks for an answer to a new law.
    pub(super) asks_for_answers: bool,
    /// Whether it asks for a thought, a target and a letter.
    pub asks_for_thoughts: bool,
    pub(super) proposal_cues: Arc<ProposalCues>,
}

/// A rendered template.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub system: String,
    pub user: String,
    /// How to begin each sentence of the reply, for a guided model.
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
        Self::load_set(PromptSet::Current, overrides)
    }

    pub fn load_set(set: PromptSet, overrides: Option<&Path>) -> anyhow::Result<Self> {
        let mut sources = set.files(overrides)?;
        let digest =
            format!("{:x}", Sha256::digest(sources.values().cloned().collect::<Vec<_>>().join("\0")));
        // An older set lacks these, and its digest must not change.
        for (name, source) in COURT {
            sources.entry(name).or_insert_with(|| source.replace("\r\n", "\n"));
        }
        let mut take = |name: &str| sources.remove(name).unwrap_or_default();
        let (choices, default_script) = (ChoiceSets::parse(&mut take)?, take("reckoning.lua"));
        let proposal_cues = ProposalCues::parse(&take("proposals.toml"))
            .with_context(|| broken_template_message("proposals.toml"))?
            .into();
        let lexicon = sources.remove("deeds.toml").map(|source| Lexicon::parse(&source).map(Arc::new));
        let lexicon = lexicon.transpose().with_context(|| broken_template_message("deeds.toml"))?;
        let petitions = sources.remove("petitions.toml");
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
        let ruler_uses = templates.get_template("sovereign.jinja")?.undeclared_variables(false);
        let asks_for_answers = ruler_uses.contains("must_answer");
        let asks_for_thoughts = ruler_uses.contains("must_think");
        let mut prompts = Self {
            digest,
            templates,
            choices,
            default_script,
            lexicon,
            petitions: None,
            asks_for_answers,
            asks_for_thoughts,
            proposal_cues,
        };
        if let Some(source) = petitions.filter(|_| ruler_uses.contains("petition")) {
            let catalogue = prompts.checked_catalogue(&source);
            prompts.petitions =
                Some(catalogue.with_context(|| broken_template_message("petitions.toml"))?.into());
        }
        Ok(prompts)
    }

    /// Renders every petition once, because a rare one might otherwise fail hours into a run.
    fn checked_catalogue(&self, source: &str) -> anyhow::Result<PetitionCatalogue> {
        let (catalogue, scenario) = (PetitionCatalogue::parse(source)?, Scenario::default());
        let amounts = petitions::amounts(&scenario, &World::found(&scenario).realms[0]);
        let facts = context! { village => "", rival => "", ..amounts };
        for kind in catalogue.pleas.values().flatten() {
            self.render_matter(kind, facts.clone())?;
        }
        Ok(catalogue)
    }

    pub(super) fn render_matter(&self, kind: &PetitionKind, facts: Value) -> anyhow::Result<String> {
        let matter = self.templates.render_str(&kind.matter, facts);
        Ok(text::one_line(&matter.with_context(|| format!("the petition about {}", kind.subject))?))
    }

    /// Warns of each variable that a template uses and no built-in one does. Some templates are first
    /// rendered hours into a run, so an error then would come too late.
    pub fn warnings(&self) -> Vec<String> {
        let plain = Environment::new();
        let known: BTreeSet<String> = (PromptSet::ALL.into_iter().flat_map(PromptSet::built_in))
            .filter(|(name, _)| name.ends_with(".jinja"))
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
