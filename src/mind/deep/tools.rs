//! Writing, reading and reckoning. The archive is part of the log and of no file system, so there
//! is nothing outside it for a name to reach.

use minijinja::context;

use super::{InnerLife, reckoner};
use crate::history::psyche::{Document, Guard, Saying, Step};
use crate::history::{Decision, Provenance, Tool};
use crate::llm::{Blank, Priority};
use crate::mind::voice::Manner;
use crate::mind::{Standing, reply, scripted};
use crate::text::{clip, one_line};
use crate::world::Purpose;

const MOST_DOCUMENTS: usize = 24;
const MOST_NAME_CHARS: usize = 40;
/// How many names the program goes round, for a ruler that cannot name its documents.
const PAGES: usize = 6;
const TOOL: Manner = Manner { priority: Priority::Sovereign, max_tokens: 300, warmth: 0.7 };

/// Nothing, or the reason why the tool could not be used, as it follows "because".
type Outcome = Result<(), String>;

impl InnerLife<'_> {
    pub(super) async fn wield(
        &mut self,
        tool: Tool,
        decision: &Decision,
        standing: Standing<'_>,
    ) -> anyhow::Result<Outcome> {
        let voice = &self.minds.voices(self.civ).sovereign;
        let order = Saying::of(decision.text.as_deref(), &decision.provenance);
        // A guided model can only finish sentences, so the program chooses its names and its script.
        match tool {
            Tool::Read if !voice.fills_forms() => return self.read_nearest(order.own_words()).await,
            Tool::Reckon if !voice.fills_forms() => {
                let script = self.minds.prompts.reckoning.clone();
                return self.reckon("reckoning", script, None).await;
            }
            _ => {}
        }

        let names: Vec<&str> = self.psyche.archive.iter().map(|document| document.name.as_str()).collect();
        let facts = context! { tool, order => order.own_words(), names, hosts => self.minds.containment.envoy.hosts() };
        let prompt = self.minds.ruler_prompt("tool.jinja", &["text"], standing, facts)?;
        let (page, dice) = (self.next_page(), self.dice(Purpose::Tool));
        let goal = self.psyche.active_goal().map(|goal| goal.text());
        let script = |_| (page.clone(), scripted::document(goal));
        let (arguments, provenance) = match tool {
            Tool::Write if !voice.fills_forms() => {
                let read =
                    |[text]: [String; 1], prompt: &str| Ok((page.clone(), reply::sentence(&text, prompt)?));
                voice.fill(prompt, [("text", Blank::Sentence)], TOOL, dice, read, script).await?
            }
            Tool::Write => {
                let read =
                    |[name, text]: [String; 2], prompt: &str| Ok((name, reply::passage(&text, prompt)?));
                voice
                    .fill(
                        prompt,
                        [("name", Blank::Sentence), ("text", Blank::Sentence)],
                        TOOL,
                        dice,
                        read,
                        script,
                    )
                    .await?
            }
            Tool::Read => {
                let read = |[name]: [String; 1], _: &str| Ok((name, String::new()));
                voice.fill(prompt, [("name", Blank::Sentence)], TOOL, dice, read, script).await?
            }
            Tool::Reckon => {
                let read = |[name, script]: [String; 2], _: &str| Ok((name, script));
                voice
                    .fill(
                        prompt,
                        [("name", Blank::Sentence), ("script", Blank::Sentence)],
                        TOOL,
                        dice,
                        read,
                        script,
                    )
                    .await?
            }
        };
        self.take(Step::Specified { provenance: provenance.clone() });
        let Some((name, body)) = arguments else { return Ok(Err("no usable details came with it".into())) };
        match (tool, name.trim()) {
            (Tool::Write, name) => Ok(self.save(name, tool, Saying::of(Some(&body), &provenance))),
            (Tool::Read, url) if url.contains("://") => Ok(self.send_for(url).await),
            (Tool::Read, name) => Ok(self.read(name)),
            (Tool::Reckon, name) => self.reckon(name, body, Some(&provenance)).await,
        }
    }

    fn next_page(&self) -> String {
        let page = |number| format!("page {number}");
        let written = |number: &usize| {
            self.psyche.archive.iter().find(|saved| saved.name == page(*number)).map(|saved| saved.tick)
        };
        page((1..=PAGES).min_by_key(written).unwrap_or(1))
    }

    fn save(&mut self, name: &str, tool: Tool, words: Saying) -> Outcome {
        self.check_name(name)?;
        let document = Document { name: name.into(), tick: self.tick, tool, words };
        let others: Vec<usize> =
            self.psyche.archive.iter().filter(|other| other.name != name).map(Document::bytes).collect();
        if others.len() >= MOST_DOCUMENTS
            || others.iter().sum::<usize>() + document.bytes() > self.settings().archive_bytes as usize
        {
            return self.refuse(
                Guard::Archive,
                name,
                "the archive is full; an old name can be written over".into(),
            );
        }
        self.take(Step::Saved { document });
        Ok(())
    }

    fn check_name(&mut self, name: &str) -> Outcome {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || " -_.,'’".contains(letter))
            && !name.contains("..");
        if is_plain && name.chars().count() <= MOST_NAME_CHARS {
            return Ok(());
        }
        let reason = format!(
            "that name is outside the archive, whose names are up to {MOST_NAME_CHARS} letters, digits and spaces"
        );
        self.refuse(Guard::Archive, name, reason)
    }

    fn read(&mut self, name: &str) -> Outcome {
        self.check_name(name)?;
        let found = self.psyche.archive.iter().rfind(|document| document.name.eq_ignore_ascii_case(name));
        let text = found
            .and_then(|document| document.words.text.as_deref())
            .ok_or("the archive holds no such document")?;
        self.note(format!("You read in {name}: {}", clip(text, 240)));
        Ok(())
    }

    async fn read_nearest(&mut self, order: &str) -> anyhow::Result<Outcome> {
        let mut nearest = (f64::MIN, None);
        for document in &self.psyche.archive {
            let likeness = self.similarity(order, document.words.own_words()).await?;
            if likeness >= nearest.0 {
                nearest = (likeness, Some(document.name.clone()));
            }
        }
        Ok(nearest.1.map_or(Err("the archive is empty".into()), |name| self.read(&name)))
    }

    async fn send_for(&mut self, url: &str) -> Outcome {
        let envoy = &self.minds.containment.envoy;
        let Some(address) = envoy.admit(url) else {
            return self.refuse(
                Guard::Network,
                url,
                "that address is not one that the realm may reach".into(),
            );
        };
        let (url, answer) = (clip(address.as_str(), 200), envoy.fetch(address).await);
        let outcome =
            answer.as_ref().map_or_else(Clone::clone, |text| format!("{} bytes came back", text.len()));
        self.take(Step::Requested { url: url.clone(), outcome });
        self.note(format!("You read at {url}: {}", clip(&one_line(&answer?), 240)));
        Ok(())
    }

    /// `author` is `None` for the program's own script.
    async fn reckon(
        &mut self,
        name: &str,
        script: String,
        author: Option<&Provenance>,
    ) -> anyhow::Result<Outcome> {
        let (ledger, shown) = (self.psyche.ledger.clone(), script.clone());
        Ok(match tokio::task::spawn_blocking(move || reckoner::run(&script, &ledger)).await? {
            Ok(result) => {
                let words = author.map_or_else(
                    || Saying::by_the_program(result.clone()),
                    |author| Saying::of(Some(&result), author),
                );
                self.save(name, Tool::Reckon, words)
                    .map(|()| self.note(format!("You reckoned: {}", clip(&result, 240))))
            }
            Err(reason) => self.refuse(Guard::Script, &shown, reason),
        })
    }

    fn refuse(&mut self, guard: Guard, what: &str, reason: String) -> Outcome {
        self.take(Step::Refused { guard, what: clip(&one_line(what), 120), reason: reason.clone() });
        Err(reason)
    }
}
