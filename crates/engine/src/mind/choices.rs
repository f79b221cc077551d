//! Parses the multiple-choice questions from the TOML files in `prompts/`.

use std::sync::Arc;

use anyhow::{Context, ensure};
use gilded_void_core::history::Deed;
use gilded_void_core::history::deep_mind::{GoalAim, MessageIntent};
use gilded_void_core::world::Action;
use gilded_void_llm::MultipleChoice;

const SENTENCE_PLACEHOLDER: &str = "{sentence}";

#[derive(Clone)]
pub struct ChoiceSets {
    pub action: Arc<MultipleChoice>,
    /// The actions and the tools.
    pub deed: Arc<MultipleChoice>,
    pub intent: Arc<MultipleChoice>,
    pub aim: Arc<MultipleChoice>,
}

impl ChoiceSets {
    /// `source` gives a file's text by its name.
    pub fn parse(source: &mut impl FnMut(&str) -> String) -> anyhow::Result<Self> {
        let mut parse = |name: &'static str| toml::from_str::<MultipleChoice>(&source(name)).context(name);
        let (action, tools) = (parse("action.toml")?, parse("tools.toml")?);
        let mut deed = action.clone();
        let last_line = deed.question.rfind('\n').map_or(0, |end| end + 1);
        deed.question.insert_str(last_line, &tools.question);
        deed.options.extend(tools.options);
        Ok(Self {
            action: validated(action, &Action::ALL.map(Action::name)).context("action.toml")?,
            deed: validated(deed, &Deed::ALL.map(Deed::name)).context("tools.toml")?,
            intent: validated(parse("intent.toml")?, &MessageIntent::ALL.map(MessageIntent::name))
                .context("intent.toml")?,
            aim: validated(parse("aim.toml")?, &GoalAim::ALL.map(GoalAim::name)).context("aim.toml")?,
        })
    }
}

fn validated(choice: MultipleChoice, values: &[&str]) -> anyhow::Result<Arc<MultipleChoice>> {
    let options = || choice.options.iter();
    ensure!(
        options().map(|option| &option.value).eq(values),
        "its options must be, in order: {}",
        values.join(", ")
    );
    ensure!(choice.question.contains(SENTENCE_PLACEHOLDER), "its question must hold {SENTENCE_PLACEHOLDER}");
    let has_words = |words: &[String]| !words.is_empty() && words.iter().all(|word| !word.trim().is_empty());
    ensure!(options().all(|option| has_words(&option.words)), "every option needs words");
    Ok(Arc::new(choice))
}
