//! Builds a reply field by field. A very small model cannot write meaningful JSON, but it can finish
//! a sentence, so each sentence is started for it and each choice is asked separately.

use std::sync::Arc;

use anyhow::Context;
use gilded_void_llm::{Completion, MultipleChoice, ReplyField, ReplyFormat, Request, SentenceStart};
use serde_json::{Map, Value};
use tokio::sync::Mutex;

use super::choice_scorer::ChoiceScorer;
use super::sampler::{Sampler, TokenRole};
use super::session::{DecodingSession, LoadedModel};

/// The fewest tokens that the model adds to an opener.
const MIN_FIELD_TOKENS: usize = 6;
const MIN_PROSE_TOKENS: usize = 8;

pub struct GuidedDecoder {
    pub model: LoadedModel,
    roles: Vec<TokenRole>,
    /// Locked during calibration, so that two requests do not calibrate the same scorer.
    scorers: Mutex<Vec<Arc<ChoiceScorer>>>,
}

impl GuidedDecoder {
    pub fn new(model: LoadedModel) -> Self {
        Self { roles: model.chat.pieces().map(TokenRole::of).collect(), model, scorers: Mutex::default() }
    }

    pub async fn complete(&self, request: &Request) -> anyhow::Result<Completion> {
        let (sentences, min_tokens) = match &request.reply {
            ReplyFormat::Prose(sentences) => (sentences, MIN_PROSE_TOKENS),
            ReplyFormat::Object(_, sentences) => (sentences, MIN_FIELD_TOKENS),
        };
        let (endings, mut completion) = match sentences.is_empty() {
            true => Default::default(),
            false => self.finish_sentences(request, sentences, min_tokens).await?,
        };
        let mut written = (sentences.iter().zip(&endings)).map(|(sentence, ending)| {
            (format!("{}{ending}", sentence.opener).trim().to_owned(), ending.trim())
        });
        completion.text = match &request.reply {
            ReplyFormat::Object(fields, _) if !completion.cut_off => {
                // The program wrote the opener, so only the model's own words are classified.
                let (mut object, mut own_words) = (Map::new(), "");
                for (name, field) in fields {
                    let value = match field {
                        ReplyField::Sentence => {
                            let whole;
                            (whole, own_words) = written.next().unwrap_or_default();
                            whole
                        }
                        ReplyField::Choice { choices, about } => {
                            self.choose(choices, about.as_deref().unwrap_or(own_words)).await?
                        }
                        ReplyField::Boolean | ReplyField::Object(_) => {
                            anyhow::bail!("a guided model cannot write the field {name}")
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
        sentences: &[SentenceStart],
        min_tokens: usize,
    ) -> anyhow::Result<(Vec<String>, Completion)> {
        let chat = &self.model.chat;
        let mut starts = Vec::new();
        for (index, SentenceStart { lead, opener }) in sentences.iter().enumerate() {
            let start = chat.strip_special_tokens(format!("{lead} {opener}").trim());
            starts.push(match index {
                0 => chat.encode(&(chat.prompt(&request.system, &request.user)? + &start))?,
                _ => chat.encode(&format!(" {start}"))?,
            });
        }
        let given: usize = starts.iter().map(Vec::len).sum();
        self.model.check_fits(given, request.max_tokens)?;

        let mut sampler = Sampler::new(&self.roles, request.temperature, request.seed);
        let mut session = self.model.begin(starts.first().context("nothing was asked")?).await?;
        let (mut endings, mut written, mut cut_off) = (Vec::new(), 0, false);
        for (index, sentence) in sentences.iter().enumerate() {
            let limit = request.max_tokens as usize - written;
            let tokens =
                sample_sentence(&mut session, &mut sampler, min_tokens, limit, !sentence.opener.is_empty())
                    .await?;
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

    async fn choose(&self, choices: &Arc<MultipleChoice>, sentence: &str) -> anyhow::Result<String> {
        Ok(self.scorer_for(choices).await?.choose(sentence, &self.model).await?.to_owned())
    }

    async fn scorer_for(&self, choices: &Arc<MultipleChoice>) -> anyhow::Result<Arc<ChoiceScorer>> {
        let mut scorers = self.scorers.lock().await;
        Ok(match scorers.iter().find(|scorer| scorer.choices == *choices) {
            Some(known) => known.clone(),
            None => {
                scorers.push_mut(ChoiceScorer::calibrate(choices.clone(), &self.model).await?.into()).clone()
            }
        })
    }
}

/// Samples to the end of the sentence or to `limit`. A closing token is not fed to the session.
async fn sample_sentence(
    session: &mut DecodingSession<'_>,
    sampler: &mut Sampler<'_>,
    min_tokens: usize,
    limit: usize,
    after_opener: bool,
) -> anyhow::Result<Vec<u32>> {
    let mut tokens = Vec::new();
    while tokens.len() < limit {
        let token = sampler
            .next(session.logits.clone(), &tokens, min_tokens, after_opener)
            .context("its output is not a number")?;
        tokens.push(token);
        if sampler.ends_sentence(token) {
            break;
        }
        session.read(&[token]).await?;
    }
    Ok(tokens)
}
