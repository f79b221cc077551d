//! Loads a scenario by its built-in name, or from a file.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};
use gilded_void_core::world::Scenario;
use gilded_void_core::world::scenario::BUILT_IN;
use gilded_void_text as text;

const MAX_SCENARIO_BYTES: u64 = 256 << 10;

pub fn load_scenario(name: &Path) -> anyhow::Result<Scenario> {
    if let Some(source) = name.to_str().and_then(Scenario::built_in) {
        return Ok(Scenario::parse(source)?);
    }
    let (shown, mut bytes) = (name.display(), Vec::new());
    std::fs::File::open(name)
        .and_then(|file| file.take(MAX_SCENARIO_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| {
            let (names, with_txt) = (BUILT_IN.map(|(name, _)| name), format!("{shown}.txt"));
            let known = names.into_iter().chain(Path::new(&with_txt).is_file().then_some(with_txt.as_str()));
            let hint =
                text::nearest(&shown.to_string(), known).map(|hint| format!(" (did you mean `{hint}`?)"));
            format!(
                "{shown}{} is neither a built-in scenario ({}) nor a readable file",
                hint.unwrap_or_default(),
                names.join(", ")
            )
        })?;
    if bytes.len() as u64 > MAX_SCENARIO_BYTES {
        bail!("{shown} is over 256 KiB, the limit for a scenario. Check that it is the right file");
    }
    let source = text::decode(&bytes).with_context(|| format!("cannot use {shown}"))?;
    let scenario = Scenario::parse(&source).with_context(|| format!("the scenario {shown} is not valid"))?;
    Ok(scenario)
}
