//! Summarizes old years, and then old summaries, so that a prompt stays small however long the era.

use gilded_void_core::history::{RememberedSummary, RememberedYear, RulerState, Summary};
use gilded_void_core::world::scenario::MindSettings;
use gilded_void_core::world::{CivId, DicePurpose, Tick};
use gilded_void_llm::Priority;
use minijinja::{Value, context};

use super::prompt_facts::HistoryFacts;
use super::responder::RequestSettings;
use super::{Minds, scripted};

const SUMMARY: RequestSettings =
    RequestSettings { priority: Priority::Summary, max_tokens: 100, temperature_scale: 0.5 };

/// A summary to be written. It depends only on the log and is due in a fixed year, so neither timing nor a
/// restart changes what a ruler reads.
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryJob {
    pub civ: CivId,
    pub due: Tick,
    rank: u32,
    first_year: u32,
    last_year: u32,
    entries: Vec<RememberedYear>,
    summaries: Vec<RememberedSummary>,
}

impl SummaryJob {
    /// The summaries that a ruler's history needs at the end of `now`, lowest rank first.
    pub fn needed(settings: &MindSettings, civ: CivId, ruler_state: &RulerState, now: Tick) -> Vec<Self> {
        let Some(latest) = ruler_state.log.last().filter(|_| settings.summary_years > 0) else {
            return Vec::new();
        };
        let due_after = |year: u32| now.minus(latest.year - year).plus(settings.summary_delay);
        let mut jobs = Vec::new();

        let last_summarized = ruler_state.digests.last().map_or(0, |summary| summary.last_year);
        let unsummarized =
            &ruler_state.log[ruler_state.log.partition_point(|entry| entry.year <= last_summarized)..];
        for entries in unsummarized.chunks_exact(settings.summary_years as usize) {
            let (first_year, last_year) = (entries[0].year, entries[entries.len() - 1].year);
            let due = due_after(last_year);
            jobs.push(Self {
                civ,
                due,
                rank: 0,
                first_year,
                last_year,
                entries: entries.to_vec(),
                summaries: Vec::new(),
            });
        }
        for same_rank in ruler_state.digests.chunk_by(|a, b| a.rank == b.rank).rev() {
            for summaries in same_rank.chunks_exact(settings.summary_fan_in as usize) {
                let (first, last) = (&summaries[0], &summaries[summaries.len() - 1]);
                jobs.push(Self {
                    civ,
                    due: due_after(last.written),
                    rank: first.rank + 1,
                    first_year: first.first_year,
                    last_year: last.last_year,
                    entries: Vec::new(),
                    summaries: summaries.to_vec(),
                });
            }
        }
        jobs
    }
}

impl Minds {
    pub async fn summarize(&self, job: &SummaryJob) -> anyhow::Result<Summary> {
        let SummaryJob { civ, due, rank, first_year, last_year, .. } = *job;
        let responder = self.responders(civ).background();
        let facts = context! {
            name => self.scenario().name_of(civ),
            guided => responder.is_guided(),
            first_year,
            last_year,
            ..Value::from_serialize(HistoryFacts::new(&job.summaries, &job.entries, usize::MAX))
        };
        let prompt = self.prompts.prompt("summary.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(due, civ, DicePurpose::Summary);
        let account = responder.ask_prose(prompt, SUMMARY, dice, || scripted::summary(&job.entries)).await?;
        Ok(Summary { rank, first_year, last_year, account })
    }
}
