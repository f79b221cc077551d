//! Turns text into the phonemes that the voices were trained on, which are eSpeak's for British English.

use loqui_g2p::{Dialect, G2p, OovFallback};

/// The phonemizer writes these sounds with one letter each, or as a long vowel.
const SPELLINGS: [(&str, &str); 11] = [
    ("ɛː", "eə"),
    ("ɪə", "iə"),
    ("A", "eɪ"),
    ("I", "aɪ"),
    ("W", "aʊ"),
    ("Y", "ɔɪ"),
    ("Q", "əʊ"),
    ("ʤ", "dʒ"),
    ("ʧ", "tʃ"),
    ("ᵊ", "ə"),
    ("—", ","),
];

pub struct Phonemizer(G2p);

impl Phonemizer {
    pub fn new() -> anyhow::Result<Self> {
        Ok(Self(G2p::new(Dialect::British, OovFallback::Neural)?))
    }

    /// `None` if no word of it can be pronounced.
    pub fn phonemes(&self, text: &str) -> Option<String> {
        // The phonemizer would read brackets as its own markup, and the voices never met quotation marks.
        let plain = text.replace(['[', ']', '"', '“', '”', '*'], " ").replace('’', "'").replace('…', ".");
        let words = self.0.tokens(plain.trim()).into_iter();
        let phonemes: String =
            words.map(|word| word.phonemes + if word.whitespace { " " } else { "" }).collect();
        let phonemes = SPELLINGS.iter().fold(phonemes, |phonemes, (from, to)| phonemes.replace(from, to));
        phonemes.contains(char::is_alphabetic).then_some(phonemes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_get_espeaks_spelling_and_markup_is_only_text() {
        let phonemizer = Phonemizer::new().unwrap();
        assert_eq!(phonemizer.phonemes("Share my grain…").unwrap(), "ʃˈeə maɪ ɡɹˈeɪn.");
        assert!(phonemizer.phonemes("[peace](/wˈɔː/)").unwrap().starts_with("pˈiːs"));
        assert_eq!(phonemizer.phonemes("分粮 … !"), None);
    }
}
