//! Samples the next token, freely or for one plain sentence. Every rule here is about form, not content.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

const TOP_K: usize = 40;
/// A token is dropped if it is this much less likely than the likeliest.
const MIN_P: f32 = 0.08;
/// Applies only to the sentence's own tokens: a law sways a small model by being copied from the prompt.
const REPEAT_PENALTY: f32 = 1.15;
/// Added to a full stop's logit for each token past a comfortable length, or the model rambles.
const END_BONUS_PER_TOKEN: f32 = 0.3;

/// What a token would do to a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenRole {
    Forbidden,
    BeginsWord,
    Continues,
    Ends,
}

impl TokenRole {
    pub fn of(piece: &str) -> Self {
        let body = piece.strip_suffix(['.', '!']).unwrap_or(piece);
        let word = body.strip_prefix(' ');
        let is_plain = word.unwrap_or(body).chars().all(|c| c.is_ascii_alphabetic() || ",'-".contains(c));
        match word {
            _ if piece.is_empty() || !is_plain || piece.contains("--") || piece.contains("''") => {
                Self::Forbidden
            }
            Some(word) if !word.starts_with(|c: char| c.is_ascii_alphabetic()) => Self::Forbidden,
            _ if body != piece => Self::Ends,
            Some(_) => Self::BeginsWord,
            None => Self::Continues,
        }
    }
}

pub struct Sampler<'a> {
    roles: &'a [TokenRole],
    temperature: f32,
    rng: ChaCha8Rng,
}

impl<'a> Sampler<'a> {
    pub fn new(roles: &'a [TokenRole], temperature: f64, seed: u32) -> Self {
        Self {
            roles,
            temperature: (temperature as f32).max(1e-3),
            rng: ChaCha8Rng::seed_from_u64(seed.into()),
        }
    }

    pub fn ends_sentence(&self, token: u32) -> bool {
        self.roles.get(token as usize) == Some(&TokenRole::Ends)
    }

    /// Samples the token after `written`, in a sentence of at least `min_tokens` tokens. Returns `None` if
    /// the logits allow none. After an opener, the first token must begin a new word.
    pub fn next(
        &mut self,
        mut logits: Vec<f32>,
        written: &[u32],
        min_tokens: usize,
        after_opener: bool,
    ) -> Option<u32> {
        for (index, token) in written.iter().enumerate() {
            if let Some(logit) = logits.get_mut(*token as usize).filter(|_| !written[..index].contains(token))
            {
                *logit = if *logit > 0.0 { *logit / REPEAT_PENALTY } else { *logit * REPEAT_PENALTY };
            }
        }
        let end_bonus = END_BONUS_PER_TOKEN * written.len().saturating_sub(2 * min_tokens) as f32;
        let allowed =
            (0..).zip(logits.iter().zip(self.roles)).filter_map(|(token, (logit, role))| match role {
                _ if !logit.is_finite() => None,
                TokenRole::BeginsWord => Some((token, *logit)),
                TokenRole::Continues if !(written.is_empty() && after_opener) => Some((token, *logit)),
                TokenRole::Ends if written.len() >= min_tokens => Some((token, logit + end_bonus)),
                _ => None,
            });
        self.draw(allowed.collect())
    }

    /// Draws one of the likeliest tokens, given each one's logit.
    pub fn draw(&mut self, mut best: Vec<(u32, f32)>) -> Option<u32> {
        let likelier = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if best.len() > TOP_K {
            best.select_nth_unstable_by(TOP_K, likelier);
            best.truncate(TOP_K);
        }
        best.sort_unstable_by(likelier);

        let top = best.first()?.1;
        let weighted = best.iter().map(|(token, logit)| (*token, ((logit - top) / self.temperature).exp()));
        let weighted: Vec<_> = weighted.filter(|(_, weight)| *weight >= MIN_P).collect();
        let unit = (self.rng.next_u32() >> 8) as f32 / (1 << 24) as f32;
        let mut point = unit * weighted.iter().map(|(_, weight)| weight).sum::<f32>();
        let drawn = weighted.iter().find(|(_, weight)| {
            point -= weight;
            point < 0.0
        });
        drawn.or(weighted.last()).map(|(token, _)| *token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_words_may_be_written() {
        use TokenRole::*;
        let pieces = [" grain", "ing", ",", ".", "s!", "", " ", "\n", ".\n", " \"", "7", "...", " ."];
        assert_eq!(pieces.map(TokenRole::of)[..5], [BeginsWord, Continues, Continues, Ends, Ends]);
        assert!(pieces[5..].iter().all(|piece| TokenRole::of(piece) == Forbidden));
    }

    #[test]
    fn a_sentence_cannot_end_early_or_glue_itself_to_its_opener() {
        let roles = [TokenRole::Forbidden, TokenRole::Ends, TokenRole::Continues, TokenRole::BeginsWord];
        let next = |written: &[u32]| {
            Sampler::new(&roles, 0.0, 1).next(vec![40.0, 30.0, 20.0, 10.0], written, 2, true)
        };
        assert_eq!([next(&[]), next(&[3]), next(&[3, 2])], [Some(3), Some(2), Some(1)]);
    }
}
