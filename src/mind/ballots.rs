//! The fixed choices that a mind is offered, from the TOML files in `prompts/`.

use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::history::Deed;
use crate::history::psyche::{Aim, Intent};
use crate::llm::Ballot;
use crate::world::Action;

const BLANK: &str = "{sentence}";

#[derive(Clone)]
pub struct Ballots {
    pub action: Arc<Ballot>,
    /// The actions and the tools.
    pub deed: Arc<Ballot>,
    pub intent: Arc<Ballot>,
    pub aim: Arc<Ballot>,
}

impl Ballots {
    /// `source` gives a file's text by its name.
    pub fn parse(source: &mut impl FnMut(&str) -> String) -> anyhow::Result<Self> {
        let mut parse = |name: &'static str| toml::from_str::<Ballot>(&source(name)).context(name);
        let (action, tools) = (parse("action.toml")?, parse("tools.toml")?);
        let mut deed = action.clone();
        let last_line = deed.question.rfind('\n').map_or(0, |end| end + 1);
        deed.question.insert_str(last_line, &tools.question);
        deed.options.extend(tools.options);
        Ok(Self {
            action: checked(action, &Action::ALL.map(Action::name)).context("action.toml")?,
            deed: checked(deed, &Deed::ALL.map(Deed::name)).context("tools.toml")?,
            intent: checked(parse("intent.toml")?, &Intent::ALL.map(Intent::name)).context("intent.toml")?,
            aim: checked(parse("aim.toml")?, &Aim::ALL.map(Aim::name)).context("aim.toml")?,
        })
    }
}

fn checked(ballot: Ballot, values: &[&str]) -> anyhow::Result<Arc<Ballot>> {
    let options = || ballot.options.iter();
    ensure!(
        options().map(|option| &option.value).eq(values),
        "its options must be, in order: {}",
        values.join(", ")
    );
    ensure!(ballot.question.contains(BLANK), "its question must hold {BLANK}");
    let is_worded = |words: &[String]| !words.is_empty() && words.iter().all(|word| !word.trim().is_empty());
    ensure!(options().all(|option| is_worded(&option.words)), "every option needs words");
    Ok(Arc::new(ballot))
}
