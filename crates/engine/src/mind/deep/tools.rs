//! Implements the WRITE, READ and RECKON tools. The archive is stored in the log and not in a file system, so
//! a document's name cannot reach anything outside it.

use gilded_void_core::history::deep_mind::{ArchiveDocument, MindStep, SafetyGuard, StoredQuote};
use gilded_void_core::history::{Decision, Provenance, Tool};
use gilded_void_core::world::DicePurpose;
use gilded_void_llm::{Priority, ReplyField};
use gilded_void_text::{clip, one_line};
use minijinja::context;

use super::{DeepMindTurn, lua_sandbox};
use crate::mind::responder::RequestSettings;
use crate::mind::{RulerContext, reply, scripted};

const MAX_DOCUMENTS: usize = 24;
const MAX_NAME_CHARS: usize = 40;
/// How many names ("page 1" and so on) are reused in turn for a ruler that cannot name its documents.
const PAGE_NAMES: usize = 6;
const TOOL: RequestSettings =
    RequestSettings { priority: Priority::Sovereign, max_tokens: 300, temperature_scale: 0.7 };

/// The error is the reason why the tool could not be used, worded to follow "because".
type ToolResult = Result<(), String>;

impl DeepMindTurn<'_> {
    pub(super) async fn use_tool(
        &mut self,
        tool: Tool,
        decision: &Decision,
        ruler: RulerContext<'_>,
    ) -> anyhow::Result<ToolResult> {
        let responder = &self.minds.responders(self.civ).sovereign;
        let order = StoredQuote::of(decision.text.as_deref(), &decision.provenance);
        // A guided model can only finish sentences, so the program chooses its names and its script.
        match tool {
            Tool::Read if !responder.can_fill_any_field() => {
                return self.read_nearest(order.own_words()).await;
            }
            Tool::Reckon if !responder.can_fill_any_field() => {
                let script = self.minds.prompts.default_script.clone();
                return self.run_script("reckoning", script, None).await;
            }
            _ => {}
        }

        let names: Vec<&str> = self.deep_mind.archive.iter().map(|document| document.name.as_str()).collect();
        let facts = context! { tool, order => order.own_words(), names, hosts => self.minds.containment.http_client.hosts() };
        let prompt = self.minds.ruler_prompt("tool.jinja", &["text"], ruler, facts)?;
        let (page, dice) = (self.next_page(), self.dice(DicePurpose::Tool));
        let goal = self.deep_mind.active_goal().map(|goal| goal.text());
        let script = |_| (page.clone(), scripted::document(goal));
        let (arguments, provenance) = match tool {
            Tool::Write if !responder.can_fill_any_field() => {
                let parse =
                    |[text]: [String; 1], prompt: &str| Ok((page.clone(), reply::sentence(&text, prompt)?));
                responder.ask_object(prompt, text_fields(["text"]), TOOL, dice, parse, script).await?
            }
            Tool::Write => {
                let parse =
                    |[name, text]: [String; 2], prompt: &str| Ok((name, reply::passage(&text, prompt)?));
                responder.ask_object(prompt, text_fields(["name", "text"]), TOOL, dice, parse, script).await?
            }
            Tool::Read => {
                let parse = |[name]: [String; 1], _: &str| Ok((name, String::new()));
                responder.ask_object(prompt, text_fields(["name"]), TOOL, dice, parse, script).await?
            }
            Tool::Reckon => {
                let parse = |[name, script]: [String; 2], _: &str| Ok((name, script));
                responder
                    .ask_object(prompt, text_fields(["name", "script"]), TOOL, dice, parse, script)
                    .await?
            }
        };
        self.record_step(MindStep::Specified { provenance: provenance.clone() });
        let Some((name, body)) = arguments else { return Ok(Err("no usable details came with it".into())) };
        match (tool, name.trim()) {
            (Tool::Write, name) => Ok(self.save(name, tool, StoredQuote::of(Some(&body), &provenance))),
            (Tool::Read, url) if url.contains("://") => Ok(self.read_url(url).await),
            (Tool::Read, name) => Ok(self.read(name)),
            (Tool::Reckon, name) => self.run_script(name, body, Some(&provenance)).await,
        }
    }

    fn next_page(&self) -> String {
        let page = |number| format!("page {number}");
        let written = |number: &usize| {
            self.deep_mind.archive.iter().find(|saved| saved.name == page(*number)).map(|saved| saved.tick)
        };
        page((1..=PAGE_NAMES).min_by_key(written).unwrap_or(1))
    }

    fn save(&mut self, name: &str, tool: Tool, words: StoredQuote) -> ToolResult {
        self.check_name(name)?;
        let document = ArchiveDocument { name: name.into(), tick: self.tick, tool, words };
        let others: Vec<usize> = self
            .deep_mind
            .archive
            .iter()
            .filter(|other| other.name != name)
            .map(ArchiveDocument::bytes)
            .collect();
        if others.len() >= MAX_DOCUMENTS
            || others.iter().sum::<usize>() + document.bytes() > self.settings().archive_bytes as usize
        {
            return self.refuse(
                SafetyGuard::Archive,
                name,
                "the archive is full; an old name can be written over".into(),
            );
        }
        self.record_step(MindStep::Saved { document });
        Ok(())
    }

    fn check_name(&mut self, name: &str) -> ToolResult {
        let is_plain = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|letter| letter.is_alphanumeric() || " -_.,'’".contains(letter))
            && !name.contains("..");
        if is_plain && name.chars().count() <= MAX_NAME_CHARS {
            return Ok(());
        }
        let reason = format!(
            "that name is outside the archive, whose names are up to {MAX_NAME_CHARS} letters, digits and spaces"
        );
        self.refuse(SafetyGuard::Archive, name, reason)
    }

    fn read(&mut self, name: &str) -> ToolResult {
        self.check_name(name)?;
        let found = self.deep_mind.archive.iter().rfind(|document| document.name.eq_ignore_ascii_case(name));
        let text = found
            .and_then(|document| document.words.text.as_deref())
            .ok_or("the archive holds no such document")?;
        self.note(format!("You read in {name}: {}", clip(text, 240)));
        Ok(())
    }

    async fn read_nearest(&mut self, order: &str) -> anyhow::Result<ToolResult> {
        let mut nearest = (f64::MIN, None);
        for document in &self.deep_mind.archive {
            let similarity = self.similarity(order, document.words.own_words()).await?;
            if similarity >= nearest.0 {
                nearest = (similarity, Some(document.name.clone()));
            }
        }
        Ok(nearest.1.map_or(Err("the archive is empty".into()), |name| self.read(&name)))
    }

    async fn read_url(&mut self, url: &str) -> ToolResult {
        let http_client = &self.minds.containment.http_client;
        let Some(address) = http_client.allowed_url(url) else {
            return self.refuse(
                SafetyGuard::Network,
                url,
                "that address is not one that the realm may reach".into(),
            );
        };
        let (url, answer) = (clip(address.as_str(), 200), http_client.fetch(address).await);
        let outcome =
            answer.as_ref().map_or_else(Clone::clone, |text| format!("{} bytes came back", text.len()));
        self.record_step(MindStep::Requested { url: url.clone(), outcome });
        self.note(format!("You read at {url}: {}", clip(&one_line(&answer?), 240)));
        Ok(())
    }

    /// `author` is `None` for the program's own script.
    async fn run_script(
        &mut self,
        name: &str,
        script: String,
        author: Option<&Provenance>,
    ) -> anyhow::Result<ToolResult> {
        let (ledger, script_copy) = (self.deep_mind.ledger.clone(), script.clone());
        Ok(match tokio::task::spawn_blocking(move || lua_sandbox::run(&script, &ledger)).await? {
            Ok(result) => {
                let words = author.map_or_else(
                    || StoredQuote::by_the_program(result.clone()),
                    |author| StoredQuote::of(Some(&result), author),
                );
                self.save(name, Tool::Reckon, words)
                    .map(|()| self.note(format!("You reckoned: {}", clip(&result, 240))))
            }
            Err(reason) => self.refuse(SafetyGuard::Script, &script_copy, reason),
        })
    }

    fn refuse(&mut self, guard: SafetyGuard, what: &str, reason: String) -> ToolResult {
        self.record_step(MindStep::Refused {
            guard,
            what: clip(&one_line(what), 120),
            reason: reason.clone(),
        });
        Err(reason)
    }
}

fn text_fields<const N: usize>(names: [&'static str; N]) -> [(&'static str, ReplyField); N] {
    names.map(|name| (name, ReplyField::Sentence))
}
