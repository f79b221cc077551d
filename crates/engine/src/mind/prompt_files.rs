//! Gathers the text of the files in `prompts/`. They are built in, and a user's folder can override any of
//! them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use gilded_void_text as text;

/// Each file's text, by its name.
pub type PromptFiles = BTreeMap<&'static str, String>;

macro_rules! built_in {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../../", $folder, $name)))),+]
    };
}

/// The files that both sets have.
const SHARED: &[(&str, &str)] = built_in!["prompts/":
    "action.toml", "aim.toml", "dread.jinja", "dream.jinja", "intent.toml", "reckoning.lua", "situation.jinja",
    "tool.jinja", "tools.toml", "wish.jinja"
];
const CURRENT: &[(&str, &str)] = built_in!["prompts/":
    "answer.jinja", "chronicle.jinja", "classify.jinja", "court.jinja", "deed.jinja", "deeds.toml", "deep.jinja",
    "echo.jinja", "fall.jinja", "petitions.toml", "prayer.jinja", "reflection.jinja", "sovereign.jinja",
    "summary.jinja", "words.jinja"
];
/// The rest of the current set. They need nothing that format 1 lacks.
pub(super) const COURT: &[(&str, &str)] = built_in!["prompts/":
    "audience.jinja", "diplomacy.jinja", "distrust.jinja", "proposals.toml", "testament.jinja"
];
const FORMAT_1: &[(&str, &str)] = built_in!["prompts/format-1/":
    "answer.jinja", "chronicle.jinja", "classify.jinja", "deep.jinja", "echo.jinja", "fall.jinja", "prayer.jinja",
    "reflection.jinja", "sovereign.jinja", "summary.jinja", "words.jinja"
];

/// A complete set of built-in files.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PromptSet {
    Current,
    /// For a study that was begun with them, and must be finished with them. They have no petitions and no
    /// lexicon, so the deed is the model's label.
    Format1,
}

impl PromptSet {
    pub const ALL: [Self; 2] = [Self::Current, Self::Format1];

    pub(super) fn built_in(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let files: &[_] = match self {
            Self::Current => &[SHARED, CURRENT, COURT],
            Self::Format1 => &[SHARED, FORMAT_1],
        };
        files.concat().into_iter()
    }

    pub(super) fn files(self, overrides: Option<&Path>) -> anyhow::Result<PromptFiles> {
        let mut files = self.built_in().map(|(name, source)| (name, source.replace("\r\n", "\n"))).collect();
        if let Some(folder) = overrides {
            override_from(folder, &mut files)
                .with_context(|| format!("cannot use the prompts in {}", folder.display()))?;
        }
        Ok(files)
    }
}

fn override_from(folder: &Path, sources: &mut PromptFiles) -> anyhow::Result<()> {
    let known: Vec<&str> = sources.keys().copied().collect();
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
        if !is_backup
            && (unknown.ends_with(".jinja") || text::nearest(&unknown, known.iter().copied()).is_some())
        {
            bail!(
                "{unknown} is not the name of a template.{} They are: {}",
                text::suggestion(&unknown, known.iter().copied()),
                known.join(", ")
            );
        }
    }
    anyhow::ensure!(!overridden.is_empty(), "it holds none of: {}", known.join(", "));
    Ok(())
}
