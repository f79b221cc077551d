//! Folding old history, years into decades and decades into ages, so that a prompt stays small
//! however long the era.

use minijinja::{Value, context};

use super::facts::History;
use super::voice::Manner;
use super::{Minds, scripted};
use crate::history::{Court, Digest, LogEntry, Summary};
use crate::llm::Priority;
use crate::world::scenario::Mind;
use crate::world::{CivId, Purpose, Tick};

const SUMMARY: Manner = Manner { priority: Priority::Summary, max_tokens: 100, warmth: 0.5 };

/// A summary to be written. It is a function of the log alone, and is due in a fixed year, so
/// neither timing nor a restart changes what a ruler reads.
#[derive(Debug, Clone, PartialEq)]
pub struct SummaryJob {
    pub civ: CivId,
    pub due: Tick,
    rank: u32,
    first_year: u32,
    last_year: u32,
    entries: Vec<LogEntry>,
    digests: Vec<Digest>,
}

impl SummaryJob {
    /// The summaries that a court's history calls for at the end of `now`, lowest rank first.
    pub fn called_for(mind: &Mind, civ: CivId, court: &Court, now: Tick) -> Vec<Self> {
        let Some(latest) = court.log.last().filter(|_| mind.summary_years > 0) else { return Vec::new() };
        let due_after = |year: u32| now.minus(latest.year - year).plus(mind.summary_delay);
        let mut jobs = Vec::new();

        let folded = court.digests.last().map_or(0, |digest| digest.last_year);
        let unfolded = &court.log[court.log.partition_point(|entry| entry.year <= folded)..];
        for entries in unfolded.chunks_exact(mind.summary_years as usize) {
            let (first_year, last_year) = (entries[0].year, entries[entries.len() - 1].year);
            let due = due_after(last_year);
            jobs.push(Self {
                civ,
                due,
                rank: 0,
                first_year,
                last_year,
                entries: entries.to_vec(),
                digests: Vec::new(),
            });
        }
        for same_rank in court.digests.chunk_by(|a, b| a.rank == b.rank).rev() {
            for digests in same_rank.chunks_exact(mind.summary_fan_in as usize) {
                let (first, last) = (&digests[0], &digests[digests.len() - 1]);
                jobs.push(Self {
                    civ,
                    due: due_after(last.written),
                    rank: first.rank + 1,
                    first_year: first.first_year,
                    last_year: last.last_year,
                    entries: Vec::new(),
                    digests: digests.to_vec(),
                });
            }
        }
        jobs
    }
}

impl Minds {
    pub async fn summarize(&self, job: &SummaryJob) -> anyhow::Result<Summary> {
        let SummaryJob { civ, due, rank, first_year, last_year, .. } = *job;
        let voice = self.voices(civ).background();
        let facts = context! {
            name => self.scenario().name_of(civ),
            guided => voice.is_guided(),
            first_year,
            last_year,
            ..Value::from_serialize(History::new(&job.digests, &job.entries, usize::MAX))
        };
        let prompt = self.prompts.prompt("summary.jinja", &["reply"], facts)?;
        let dice = self.rules().dice(due, civ, Purpose::Summary);
        let account = voice.speak(prompt, SUMMARY, dice, || scripted::summary(&job.entries)).await?;
        Ok(Summary { rank, first_year, last_year, account })
    }
}
