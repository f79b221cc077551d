//! Lets a capable model write its reply in its own words. The program supplies only the punctuation and keys
//! of a JSON object, as a server's grammar would.

use anyhow::Context;
use gilded_void_llm::{Completion, MultipleChoice, ReplyField, ReplyFormat, Request, TextListener};

use super::sampler::Sampler;
use super::session::{DecodingSession, LoadedModel};

/// One reply being written.
struct FreeDecoder<'a> {
    model: &'a LoadedModel,
    session: DecodingSession<'a>,
    sampler: Sampler<'a>,
    text: String,
    /// How much of `text` the model has read.
    read: usize,
    tokens_left: u32,
    listener: Option<&'a TextListener>,
}

/// The reply reached its token limit.
struct CutOff;

pub async fn complete(model: &LoadedModel, request: &Request) -> anyhow::Result<Completion> {
    let prompt = model.chat.encode(&model.chat.prompt(&request.system, &request.user)?)?;
    model.check_fits(prompt.len(), request.max_tokens)?;
    let mut decoder = FreeDecoder {
        model,
        session: model.begin(&prompt).await?,
        sampler: Sampler::new(&[], request.temperature, request.seed),
        text: String::new(),
        read: 0,
        tokens_left: request.max_tokens,
        listener: request.listener.as_ref(),
    };
    let ending = match &request.reply {
        ReplyFormat::Prose(_) => decoder.prose().await?,
        ReplyFormat::Object(fields, _) => decoder.object(fields).await?,
    };
    Ok(Completion {
        text: decoder.text,
        cut_off: ending.is_some(),
        prompt_tokens: Some(prompt.len() as u32),
        reply_tokens: Some(request.max_tokens - decoder.tokens_left),
        ..Completion::default()
    })
}

impl<'a> FreeDecoder<'a> {
    /// Any special token ends the reply. Such a token has no text.
    async fn prose(&mut self) -> anyhow::Result<Option<CutOff>> {
        while let Some((token, piece)) = self.sample(|_, piece| !piece.contains('\u{FFFD}'))? {
            if piece.is_empty() {
                return Ok(None);
            }
            self.accept(token, piece).await?;
        }
        Ok(Some(CutOff))
    }

    async fn object(&mut self, fields: &[(&str, ReplyField)]) -> anyhow::Result<Option<CutOff>> {
        for (index, (name, field)) in fields.iter().enumerate() {
            self.text += &format!("{}\"{name}\":", if index == 0 { "{" } else { ", " });
            let cut_off = self.value(field).await?;
            if cut_off.is_some() {
                return Ok(cut_off);
            }
        }
        self.text += "}";
        Ok(None)
    }

    async fn value(&mut self, field: &ReplyField) -> anyhow::Result<Option<CutOff>> {
        let cut_off = match field {
            ReplyField::Sentence => self.supply(" \"").await?.string().await?,
            ReplyField::Choice { choices, .. } => self.supply(" \"").await?.choice(choices).await?,
            ReplyField::Boolean => {
                return self.supply(" ").await?.choice(&MultipleChoice::among(["true", "false"])).await;
            }
            ReplyField::Object(fields) => {
                self.text += " ";
                return Box::pin(self.object(fields)).await;
            }
        };
        if cut_off.is_none() {
            self.text += "\"";
        }
        Ok(cut_off)
    }

    /// Adds punctuation, and has the model read all that it has not yet read.
    async fn supply(&mut self, punctuation: &str) -> anyhow::Result<&mut Self> {
        self.text += punctuation;
        self.session.read(&self.model.chat.encode(&self.text[self.read..])?).await?;
        self.read = self.text.len();
        Ok(self)
    }

    /// Writes the inside of a JSON string, up to the model's closing quote.
    async fn string(&mut self) -> anyhow::Result<Option<CutOff>> {
        let fits_a_string = |_, piece: &str| {
            let inside = piece.split('"').next().unwrap_or_default();
            !piece.is_empty() && !inside.contains(|letter: char| letter.is_control() || letter == '\u{FFFD}')
        };
        let start = self.text.len();
        while let Some((token, piece)) = self.sample(fits_a_string)? {
            let so_far = [&self.text[start..], piece].concat();
            if let Some(end) = closing_quote(&so_far) {
                self.text.replace_range(start.., &so_far[..end]);
                return Ok(None);
            }
            self.accept(token, piece).await?;
        }
        Ok(Some(CutOff))
    }

    /// Samples only tokens that go on to spell an option, until one option is left.
    async fn choice(&mut self, choices: &MultipleChoice) -> anyhow::Result<Option<CutOff>> {
        let (start, mut options): (_, Vec<&str>) = (self.text.len(), choices.values().collect());
        while options.len() > 1 {
            let first_tokens = options.iter().map(|option| {
                Ok(self.model.chat.encode(&option[self.text.len() - start..])?.first().copied())
            });
            let allowed: Vec<Option<u32>> = first_tokens.collect::<anyhow::Result<_>>()?;
            // One option may begin another, as "New" begins "New Ur". A closing quote chooses the shorter.
            let is_whole = options.contains(&&self.text[start..]);
            let closes = |piece: &str| is_whole && piece.starts_with('"');
            let Some((token, piece)) =
                self.sample(|token, piece| allowed.contains(&Some(token)) || closes(piece))?
            else {
                return Ok(Some(CutOff));
            };
            if closes(piece) {
                return Ok(None);
            }
            self.accept(token, if self.text.len() == start { piece.trim_start() } else { piece }).await?;
            options.retain(|option| option.starts_with(&self.text[start..]));
        }
        let shortest = options.into_iter().min_by_key(|option| option.len());
        self.text += shortest.map_or("", |option| &option[self.text.len() - start..]);
        Ok(None)
    }

    /// Returns `None` at the token limit.
    fn sample(&mut self, is_allowed: impl Fn(u32, &str) -> bool) -> anyhow::Result<Option<(u32, &'a str)>> {
        let Some(tokens_left) = self.tokens_left.checked_sub(1) else { return Ok(None) };
        self.tokens_left = tokens_left;
        let chat = &self.model.chat;
        let candidates = (0..).zip(self.session.logits.iter().copied());
        let allowed =
            candidates.filter(|(token, logit)| logit.is_finite() && is_allowed(*token, chat.piece(*token)));
        let token = self.sampler.draw(allowed.collect()).context("its output is not a number")?;
        Ok(Some((token, chat.piece(token))))
    }

    async fn accept(&mut self, token: u32, piece: &str) -> anyhow::Result<()> {
        self.text += piece;
        self.listener.inspect(|listener| listener.notify(&self.text));
        self.read = self.text.len();
        self.session.read(&[token]).await
    }
}

/// The position of the first quote that no backslash escapes.
fn closing_quote(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escaped_quote_does_not_end_a_string() {
        let texts = [r#"a.","#, r#"a \"b\" c"#, r#"a\\""#];
        assert_eq!(texts.map(closing_quote), [Some(2), None, Some(3)]);
    }
}
