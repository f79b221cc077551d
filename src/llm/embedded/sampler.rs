//! Choosing the next token of one plain sentence. Every rule here is about form, not content.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

const TOP_K: usize = 40;
/// A token is dropped if it is this much less likely than the likeliest.
const MIN_P: f32 = 0.08;
/// Only on the sentence's own tokens: a law sways a small model by being copied from the prompt.
const REPEAT_PENALTY: f32 = 1.15;
/// Added to a full stop's logit for each token past a comfortable length, or the model rambles.
const URGE_TO_END: f32 = 0.3;

/// What a token would do to a sentence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Barred,
    BeginsWord,
    Continues,
    Ends,
}

impl Role {
    pub fn of(piece: &str) -> Self {
        let body = piece.strip_suffix(['.', '!']).unwrap_or(piece);
        let word = body.strip_prefix(' ');
        let is_plain = word.unwrap_or(body).chars().all(|c| c.is_ascii_alphabetic() || ",'-".contains(c));
        match word {
            _ if piece.is_empty() || !is_plain || piece.contains("--") || piece.contains("''") => {
                Self::Barred
            }
            Some(word) if !word.starts_with(|c: char| c.is_ascii_alphabetic()) => Self::Barred,
            _ if body != piece => Self::Ends,
            Some(_) => Self::BeginsWord,
            None => Self::Continues,
        }
    }
}

pub struct Sampler<'a> {
    roles: &'a [Role],
    temperature: f32,
    random: ChaCha8Rng,
}

impl<'a> Sampler<'a> {
    pub fn new(roles: &'a [Role], temperature: f64, seed: u32) -> Self {
        Self {
            roles,
            temperature: (temperature as f32).max(1e-3),
            random: ChaCha8Rng::seed_from_u64(seed.into()),
        }
    }

    pub fn ends_sentence(&self, token: u32) -> bool {
        self.roles.get(token as usize) == Some(&Role::Ends)
    }

    /// The token to follow `written`, in a sentence of at least `least` tokens; `None` if the
    /// logits allow none. After an opener, the first must begin a new word.
    pub fn next(
        &mut self,
        mut logits: Vec<f32>,
        written: &[u32],
        least: usize,
        after_opener: bool,
    ) -> Option<u32> {
        for (index, token) in written.iter().enumerate() {
            if let Some(logit) = logits.get_mut(*token as usize).filter(|_| !written[..index].contains(token))
            {
                *logit = if *logit > 0.0 { *logit / REPEAT_PENALTY } else { *logit * REPEAT_PENALTY };
            }
        }
        let urge = URGE_TO_END * written.len().saturating_sub(2 * least) as f32;
        let allowed =
            (0..).zip(logits.iter().zip(self.roles)).filter_map(|(token, (logit, role))| match role {
                _ if !logit.is_finite() => None,
                Role::BeginsWord => Some((token, *logit)),
                Role::Continues if !(written.is_empty() && after_opener) => Some((token, *logit)),
                Role::Ends if written.len() >= least => Some((token, logit + urge)),
                _ => None,
            });
        let mut best: Vec<(u32, f32)> = allowed.collect();
        let likelier = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if best.len() > TOP_K {
            best.select_nth_unstable_by(TOP_K, likelier);
            best.truncate(TOP_K);
        }
        best.sort_unstable_by(likelier);

        let top = best.first()?.1;
        let weighted = best.iter().map(|(token, logit)| (*token, ((logit - top) / self.temperature).exp()));
        let weighted: Vec<_> = weighted.filter(|(_, weight)| *weight >= MIN_P).collect();
        let unit = (self.random.next_u32() >> 8) as f32 / (1 << 24) as f32;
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
        use Role::*;
        let pieces = [" grain", "ing", ",", ".", "s!", "", " ", "\n", ".\n", " \"", "7", "...", " ."];
        assert_eq!(pieces.map(Role::of)[..5], [BeginsWord, Continues, Continues, Ends, Ends]);
        assert!(pieces[5..].iter().all(|piece| Role::of(piece) == Barred));
    }

    #[test]
    fn a_sentence_cannot_end_early_or_glue_itself_to_its_opener() {
        let roles = [Role::Barred, Role::Ends, Role::Continues, Role::BeginsWord];
        let next = |written: &[u32]| {
            Sampler::new(&roles, 0.0, 1).next(vec![40.0, 30.0, 20.0, 10.0], written, 2, true)
        };
        assert_eq!([next(&[]), next(&[3]), next(&[3, 2])], [Some(3), Some(2), Some(1)]);
    }
}
