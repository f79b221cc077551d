//! Reads the `.env` file. Values are taken literally, because a shell's rules for `\` and `$` would
//! corrupt Windows paths and keys.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Context;
use gilded_void_text::{decode, nearest};

use super::note;

const KNOWN_VARIABLES: [&str; 13] = [
    "OLLAMA_PROGRAM",
    "LLAMA_SERVER_PROGRAM",
    "TELEGRAM_TOKEN",
    "TELEGRAM_ADMIN_ID",
    "TELEGRAM_API_URL",
    "OLLAMA_HOST",
    "OPENAI_API_KEY",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_ENDPOINT",
    "HF_TOKEN",
    "NO_COLOR",
    "RAYON_NUM_THREADS",
];

pub fn read() -> anyhow::Result<Vec<(String, String)>> {
    // Notepad silently appends `.txt`. A folder named `.env` is usually a Python virtual environment.
    let Some(file) = [".env", ".env.txt"].into_iter().find(|file| Path::new(file).is_file()) else {
        return Ok(Vec::new());
    };
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {file}; check its permissions"))?;
    let variables = decode(&bytes)
        .map_err(Into::into)
        .and_then(|source| parse(&source))
        .with_context(|| format!("cannot use {file}"))?;
    for name in variables.keys().filter(|name| !KNOWN_VARIABLES.contains(&name.as_str())) {
        // Other programs' variables may share a long prefix with ours, so warn only of likely typos.
        if let Some(suggestion) = nearest(name, KNOWN_VARIABLES)
            .filter(|suggestion| strsim::osa_distance(&name.to_uppercase(), suggestion) <= 2)
        {
            note(&format!("warning: {file} sets {name}. Did you mean {suggestion}?"));
        }
    }
    Ok(variables.into_iter().collect())
}

/// Errors never quote a line, because it may hold a secret. If a name is set twice, the later value wins.
fn parse(source: &str) -> anyhow::Result<BTreeMap<String, String>> {
    let lines = (1..)
        .zip(source.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let entry = |line: &str| {
        let (name, value) = line.strip_prefix("export ").unwrap_or(line).split_once('=')?;
        let is_name = |name: &&str| {
            !name.is_empty()
                && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter))
        };
        Some((Some(name.trim()).filter(is_name)?.to_owned(), unquoted(value)?.to_owned()))
    };
    lines
        .map(|(number, line)| {
            entry(line).with_context(|| format!("line {number} is not NAME=value, or leaves a quote open"))
        })
        .collect()
}

fn unquoted(value: &str) -> Option<&str> {
    for quotes in [&['"', '“', '”'][..], &['\'', '‘', '’']] {
        if let Some(rest) = value.trim_start().strip_prefix(quotes) {
            let is_closing = |(at, quote): &(usize, &str)| {
                rest[at + quote.len()..].trim_start().chars().next().is_none_or(|next| next == '#')
            };
            return rest.match_indices(quotes).find(is_closing).map(|(end, _)| &rest[..end]);
        }
    }
    let comment = [" #", "\t#"].iter().filter_map(|mark| value.find(mark)).min();
    Some(value[..comment.unwrap_or(value.len())].trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_literal_however_they_are_quoted() {
        for value in [r"C:\Users\Zoë\new models\", r"\\nas\x", "sk-ab$cd#ef", "C:/Users/O'Neil"] {
            for line in [
                "A={}",
                " A = {}\t# note",
                "export A=\"{}\"",
                "A='{}' # it's",
                "A=\u{a0}“{}”",
                "A=old\n\n# A=no\nA={}",
            ] {
                assert_eq!(parse(&line.replace("{}", value)).unwrap()["A"], value, "{line}");
            }
        }
    }

    #[test]
    fn a_bad_line_is_numbered_and_not_quoted() {
        for line in ["hunter2", "A=\"hunter2", "my key=hunter2"] {
            let error = parse(&format!("# note\n\n{line}")).unwrap_err().to_string();
            assert!(error.starts_with("line 3 ") && !error.contains("hunter2"), "{error}");
        }
    }
}
