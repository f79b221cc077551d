//! Walking a model through a reply. A very small model cannot write JSON that means anything, but
//! it can finish a sentence, so each sentence is begun for it and each choice is put to it apart.

use std::sync::Arc;

use anyhow::Context;
use serde_json::{Map, Value};
use tokio::sync::Mutex;

use super::ballot::Teller;
use super::sampler::{Role, Sampler};
use super::session::{Model, Session};
use crate::llm::{Ballot, Blank, CONTEXT_TOKENS, Completion, Failure, Reply, Request, Sentence};

/// The fewest tokens that the model adds to an opener.
const LEAST_IN_A_FIELD: usize = 6;
const LEAST_IN_PROSE: usize = 8;

pub struct Guide {
    pub model: Model,
    roles: Vec<Role>,
    /// Held while one is calibrated, so that two requests do not both do it.
    tellers: Mutex<Vec<Arc<Teller>>>,
}

impl Guide {
    pub fn new(model: Model) -> Self {
        Self { roles: model.chat.pieces().map(Role::of).collect(), model, tellers: Mutex::default() }
    }

    pub async fn answer(&self, request: &Request) -> anyhow::Result<Completion> {
        let (sentences, least) = match &request.reply {
            Reply::Prose(sentences) => (sentences, LEAST_IN_PROSE),
            Reply::Object(_, sentences) => (sentences, LEAST_IN_A_FIELD),
        };
        let (endings, mut completion) = match sentences.is_empty() {
            true => Default::default(),
            false => self.finish_sentences(request, sentences, least).await?,
        };
        let mut written = (sentences.iter().zip(&endings)).map(|(sentence, ending)| {
            (format!("{}{ending}", sentence.opener).trim().to_owned(), ending.trim())
        });
        completion.text = match &request.reply {
            Reply::Object(fields, _) if !completion.cut_off => {
                // The opener is the program's, so only the model's own words are judged.
                let (mut object, mut own_words) = (Map::new(), "");
                for (name, field) in fields {
                    let value = match field {
                        Blank::Sentence => {
                            let whole;
                            (whole, own_words) = written.next().unwrap_or_default();
                            whole
                        }
                        Blank::Choice { ballot, about } => {
                            self.choose(ballot, about.as_deref().unwrap_or(own_words)).await?
                        }
                    };
                    object.insert(name.to_string(), value.into());
                }
                Value::Object(object).to_string()
            }
            _ => written.map(|(whole, _)| whole).collect::<Vec<_>>().join(" "),
        };
        Ok(completion)
    }

    /// The model's own words for each sentence, up to the first that is cut off.
    async fn finish_sentences(
        &self,
        request: &Request,
        sentences: &[Sentence],
        least: usize,
    ) -> anyhow::Result<(Vec<String>, Completion)> {
        let chat = &self.model.chat;
        let mut starts = Vec::new();
        for (index, Sentence { lead, opener }) in sentences.iter().enumerate() {
            let start = chat.defuse(format!("{lead} {opener}").trim());
            starts.push(match index {
                0 => chat.encode(&(chat.prompt(&request.system, &request.user)? + &start))?,
                _ => chat.encode(&format!(" {start}"))?,
            });
        }
        let given: usize = starts.iter().map(Vec::len).sum();
        let room = self.model.batch.llama.shape.context.min(CONTEXT_TOKENS as usize);
        if given + request.max_tokens as usize > room {
            return Err(Failure::prompt_too_long(&format!(
                "it has {given} tokens, and the model reads {room}"
            ))
            .into());
        }

        let mut sampler = Sampler::new(&self.roles, request.temperature, request.seed);
        let mut session = self.model.begin(starts.first().context("nothing was asked")?).await?;
        let (mut endings, mut written, mut cut_off) = (Vec::new(), 0, false);
        for (index, sentence) in sentences.iter().enumerate() {
            let limit = request.max_tokens as usize - written;
            let tokens = write(&mut session, &mut sampler, least, limit, !sentence.opener.is_empty()).await?;
            endings.push(chat.decode(&tokens));
            written += tokens.len();
            let Some(stop) = tokens.last().filter(|token| sampler.ends_sentence(**token)) else {
                cut_off = true;
                break;
            };
            if let Some(start) = starts.get(index + 1) {
                session.read(&[&[*stop], &start[..]].concat()).await?;
            }
        }
        let (prompt_tokens, reply_tokens) = (Some(given as u32), Some(written as u32));
        Ok((endings, Completion { cut_off, prompt_tokens, reply_tokens, ..Completion::default() }))
    }

    async fn choose(&self, ballot: &Arc<Ballot>, sentence: &str) -> anyhow::Result<String> {
        Ok(self.teller_of(ballot).await?.choose(sentence, &self.model).await?.to_owned())
    }

    async fn teller_of(&self, ballot: &Arc<Ballot>) -> anyhow::Result<Arc<Teller>> {
        let mut tellers = self.tellers.lock().await;
        Ok(match tellers.iter().find(|teller| teller.ballot == *ballot) {
            Some(known) => known.clone(),
            None => tellers.push_mut(Teller::calibrate(ballot.clone(), &self.model).await?.into()).clone(),
        })
    }
}

/// Samples to the end of the sentence or to `limit`. The session has not read a closing token.
async fn write(
    session: &mut Session<'_>,
    sampler: &mut Sampler<'_>,
    least: usize,
    limit: usize,
    after_opener: bool,
) -> anyhow::Result<Vec<u32>> {
    let mut tokens = Vec::new();
    while tokens.len() < limit {
        let token = sampler
            .next(session.logits.clone(), &tokens, least, after_opener)
            .context("its output is not a number")?;
        tokens.push(token);
        if sampler.ends_sentence(token) {
            break;
        }
        session.read(&[token]).await?;
    }
    Ok(tokens)
}
