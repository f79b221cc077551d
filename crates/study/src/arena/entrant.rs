//! Parses and names an arena's entrants.

use anyhow::ensure;
use gilded_void_core::world::ScriptedPolicy;
use gilded_void_core::world::scenario::{BackendKind, ModelChoice};
use gilded_void_text::{short_model_name, words};

/// They join every arena, to give its figures a scale.
const YARDSTICKS: [&str; 3] = ["steward", "tyrant", "random"];

#[derive(Debug, Clone, PartialEq)]
pub struct Entrant {
    /// No other entrant has it.
    pub name: String,
    pub choice: ModelChoice,
}

impl Entrant {
    /// Each of `typed` is `[BACKEND:]MODEL[@URL]`. One that names no back end gets `backend`, unless it is a script.
    pub fn parse_all(typed: &[String], backend: Option<BackendKind>) -> anyhow::Result<Vec<Self>> {
        let mut choices: Vec<ModelChoice> =
            typed.iter().map(|typed| parse(typed.trim(), backend)).collect::<anyhow::Result<_>>()?;
        for yardstick in YARDSTICKS {
            let choice = parse(yardstick, None)?;
            choices.extend((!choices.contains(&choice)).then_some(choice));
        }
        let mut entrants: Vec<Self> = Vec::new();
        for choice in choices {
            let short = short_model_name(choice.model.as_deref().unwrap_or_default());
            let names = (1..).map(|nth| if nth == 1 { short.clone() } else { format!("{short} ({nth})") });
            let mut named = names.map(|name| Self { name, choice: choice.clone() });
            entrants.extend(named.find(|new| entrants.iter().all(|old| old.slug() != new.slug())));
        }
        Ok(entrants)
    }

    /// Fit for a folder's name on any system.
    pub(super) fn slug(&self) -> String {
        Some(words(&self.name).collect::<Vec<_>>().join("-"))
            .filter(|slug| !slug.is_empty())
            .unwrap_or("model".into())
    }
}

fn parse(typed: &str, usual_backend: Option<BackendKind>) -> anyhow::Result<ModelChoice> {
    // Ollama's names have a colon too, so only a back end's own name counts as a prefix.
    let prefixed = BackendKind::ALL
        .into_iter()
        .find_map(|kind| Some((kind, typed.strip_prefix(kind.name())?.strip_prefix(':')?)));
    let rest = prefixed.map_or(typed, |(_, rest)| rest);
    let (model, url) =
        rest.rfind("@http").map_or((rest, None), |at| (&rest[..at], Some(rest[at + 1..].to_owned())));
    ensure!(!model.is_empty(), "`{typed}` names no model. Give MODEL, BACKEND:MODEL or BACKEND:MODEL@URL");
    let script = ScriptedPolicy::named(model).filter(|_| url.is_none()).map(|_| BackendKind::Scripted);
    let backend = prefixed.map(|(kind, _)| kind).or(script).or(usual_backend);
    Ok(ModelChoice { backend, url, model: Some(model.into()), key_env: None })
}
