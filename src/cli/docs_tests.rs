//! Checks that the docs name only things that exist, and make no inflated claims.

use std::path::{Path, PathBuf};

use gilded_void_core::world::Scenario;
use gilded_void_text::Phrase;

const OVERCLAIMS: [&str; 20] = [
    "blazing",
    "state of the art",
    "production ready",
    "battle tested",
    "bulletproof",
    "unbreakable",
    "flawless",
    "seamless",
    "guaranteed",
    "world class",
    "revolutionary",
    "proves that",
    "scientifically proven",
    "is conscious",
    "sentient",
    "truly understands",
    "fully tested",
    "works everywhere",
    "hand labelled",
    "annotators",
];

struct DocPage {
    path: PathBuf,
    prose: String,
    /// The fenced code blocks, as (language, code).
    blocks: Vec<(String, String)>,
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl DocPage {
    fn read(path: PathBuf) -> Self {
        let text = std::fs::read_to_string(&path).unwrap();
        let parts = || text.split("```");
        let blocks = parts().skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
        Self {
            prose: parts().step_by(2).collect(),
            blocks: blocks.map(|(language, code)| (language.into(), code.replace("\\\n", ""))).collect(),
            path,
        }
    }

    fn all() -> Vec<Self> {
        let docs = root().join("docs").read_dir().unwrap().map(|file| file.unwrap().path());
        let pages = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        pages.chain([root().join("README.md")]).map(Self::read).collect()
    }

    fn spans(&self) -> impl Iterator<Item = &str> {
        self.prose.split('`').skip(1).step_by(2)
    }

    fn code(&self, language: &str) -> impl Iterator<Item = &str> {
        self.blocks.iter().filter(move |(kind, _)| kind == language).map(|(_, code)| code.as_str())
    }

    fn links(&self) -> impl Iterator<Item = &str> {
        self.prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0))
    }

    fn has_heading(&self, anchor: &str) -> bool {
        let slug = |heading: &str| {
            heading
                .trim()
                .to_lowercase()
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
        };
        self.prose
            .lines()
            .filter(|line| line.starts_with('#'))
            .any(|line| slug(line.trim_start_matches('#')) == anchor)
    }
}

#[test]
fn every_link_and_path_resolves_and_the_readme_lists_every_page() {
    let pages = DocPage::all();
    for page in &pages {
        for link in page.links().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.path.clone() } else { page.path.with_file_name("").join(file) };
            assert!(
                target.exists() && (anchor.is_empty() || DocPage::read(target).has_heading(anchor)),
                "{:?}: {link}",
                page.path
            );
        }
        for path in page.spans().filter_map(|span| span.split(' ').next()) {
            let is_ours = ["crates/", "examples/", "src/", "tests/", "docs/", "prompts/", "assets/", "web/"]
                .iter()
                .any(|folder| path.starts_with(folder));
            let is_source = path.ends_with(".rs") && path.contains('/');
            let exists = root().join(path).exists();
            assert!(exists || !(is_ours || is_source), "{:?}: {path}", page.path);
        }
    }
    let (readme, docs) = pages.split_last().unwrap();
    assert!(docs.iter().all(|page| readme.links().any(|link| root().join(link) == page.path)));
}

// The manual describes the build with the window.
#[cfg(feature = "window")]
#[test]
fn every_command_parses_and_every_option_exists() {
    use std::collections::BTreeSet;

    use clap::{CommandFactory, Parser};

    use super::args::Args;

    let command = Args::command();
    let options: BTreeSet<_> = command
        .get_subcommands()
        .chain([&command])
        .flat_map(|subcommand| subcommand.get_arguments())
        .filter_map(clap::Arg::get_long)
        .collect();
    let mut parsed = 0;
    for page in DocPage::all() {
        let lines = page.code("sh").flat_map(str::lines).chain(page.spans());
        for line in lines.filter(|line| line.starts_with("gilded-void")) {
            let parts = line.split(['#', '>']).next().unwrap().split('"').enumerate();
            let words =
                parts.flat_map(
                    |(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() },
                );
            Args::try_parse_from(words)
                .map(drop)
                .unwrap_or_else(|error| panic!("{:?}: {line}\n{error}", page.path));
            parsed += 1;
        }
        for option in page.spans().filter_map(|span| span.strip_prefix("--")?.split(' ').next()) {
            assert!(options.contains(option) || option == "help", "{:?}: --{option}", page.path);
        }
    }
    assert!(parsed > 30);
}

#[test]
fn every_scenario_parses_and_every_key_exists() {
    let (tables, mut keys) = (serde_json::to_value(Scenario::default()).unwrap(), 0);
    for page in DocPage::all() {
        page.code("toml").for_each(|source| drop(Scenario::parse(source).unwrap()));
        for (table, key) in page.spans().filter_map(|span| span.split(' ').next()?.split_once('.')) {
            let is_a_file = ["rs", "js", "toml", "jinja"].contains(&key);
            if let Some(table) = tables[table].as_object().filter(|_| !is_a_file) {
                assert!(table.contains_key(key), "{:?}: {key}", page.path);
                keys += 1;
            }
        }
    }
    assert!(keys > 10);
}

#[test]
fn no_page_overclaims() {
    for page in DocPage::all() {
        let words = Phrase::of(&page.prose);
        assert_eq!(OVERCLAIMS.iter().find(|claim| words.contains(claim)), None, "{:?}", page.path);
    }
}
