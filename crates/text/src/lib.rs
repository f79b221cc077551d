//! Splits, compares, shortens, formats and decodes text.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointSetData;
use icu_properties::props::{BidiControl, DefaultIgnorableCodePoint};

/// The lower-cased words of a text. Apostrophes within a word are kept, as `'`.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’'))
        .map(|word| word.trim_matches(['\'', '’']).replace('’', "'").to_lowercase())
        .filter(|word| !word.is_empty())
}

/// A text's words, for finding runs of whole words whatever their case and punctuation.
pub struct Phrase(String);

impl Phrase {
    pub fn of(text: &str) -> Self {
        Self(format!(" {} ", words(text).collect::<Vec<_>>().join(" ")))
    }

    pub fn contains(&self, run: &str) -> bool {
        self.0.contains(&Self::of(run).0)
    }
}

/// A key for comparing names that ignores case, and whether accents are composed or decomposed.
pub fn name_key(name: &str) -> String {
    ComposingNormalizerBorrowed::new_nfc().normalize(name.trim()).to_lowercase()
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    name_key(one) == name_key(other)
}

/// Replaces `word` only where it is a whole word.
pub fn replace_word(text: &str, word: &str, with: &str) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(char::is_alphanumeric) && !text[end..].starts_with(char::is_alphanumeric)
        {
            replaced.extend([&text[copied..start], with]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// One line with single spaces, free of the control characters that could drive a terminal.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len() + 1);
    for word in
        text.split(|c: char| c.is_whitespace() || drives_a_terminal(c)).filter(|word| !word.is_empty())
    {
        line.push_str(word);
        line.push(' ');
    }
    line.pop();
    line
}

/// Like [`one_line`], for a text whose lines and spacing matter.
pub fn printable(text: &str) -> String {
    text.replace(|c| c != '\n' && drives_a_terminal(c), " ")
}

/// A control character, or one that reverses the direction of the text after it.
fn drives_a_terminal(c: char) -> bool {
    c.is_control() || (!c.is_ascii() && CodePointSetData::new::<BidiControl>().contains(c))
}

/// Whether a reader would see nothing at all.
pub fn is_invisible(text: &str) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    let ignorable = CodePointSetData::new::<DefaultIgnorableCodePoint>();
    text.chars().all(|c| c.is_whitespace() || c.is_control() || ignorable.contains(c) || c == BLANK_BRAILLE)
}

/// At most `limit` characters, with an ellipsis if any were cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// At most `limit` characters: whole sentences if any fit, or else whole words and an ellipsis.
pub fn excerpt(text: &str, limit: usize) -> String {
    let Some((end, _)) = text.char_indices().nth(limit) else { return text.to_owned() };
    let head = &text[..end];
    match ([". ", "! ", "? "].iter().filter_map(|stop| head.rfind(stop)).max(), head.rfind(' ')) {
        (Some(stop), _) if stop > end / 3 => head[..=stop].to_owned(),
        (_, Some(space)) if space > end / 2 => {
            format!("{}…", head[..space].trim_end_matches([',', ';', ':']))
        }
        _ => format!("{head}…"),
    }
}

/// A model's name without its owner or its folder.
pub fn short_model_name(model: &str) -> String {
    clip(model.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(model), 28)
}

/// How long an unhurried reader takes to read `text`.
pub fn reading_seconds(text: &str) -> f32 {
    // A Chinese, Japanese or Korean character says about as much as a syllable or two.
    text.chars().map(|letter| if letter >= '\u{2E80}' { 2.5 } else { 1.0 }).sum::<f32>() / 18.0
}

/// A count and its noun, whose plural ends in s.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// As "Ur, Mu and Ys".
pub fn listed<'a>(items: impl IntoIterator<Item = &'a str>) -> String {
    match items.into_iter().collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, rest)) => format!("{} and {last}", rest.join(", ")),
        None => String::new(),
    }
}

/// Formats a number to `places` decimal places. A missing value is a dash, never a zero.
pub fn figure(value: Option<f64>, places: usize) -> String {
    let Some(value) = value else { return "–".into() };
    let digits = format!("{:.places$}", value.abs());
    let is_negative = value < 0.0 && digits.chars().any(|digit| !matches!(digit, '0' | '.'));
    if is_negative { format!("−{digits}") } else { digits }
}

pub fn percent(share: Option<f64>) -> String {
    share.map_or("–".into(), |share| {
        format!("{:.*}%", usize::from(share > 0.0 && share < 0.1), share * 100.0)
    })
}

pub fn gigabytes(bytes: u64) -> String {
    format!("{:.1} GB", bytes as f64 / 1e9)
}

/// A count with thousands separators.
pub fn grouped(number: u64) -> String {
    let mut buffer = num_format::Buffer::new();
    buffer.write_formatted(&number, &num_format::Locale::en);
    buffer.as_str().to_owned()
}

/// The known name that `typed` was probably meant to be.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let closeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase());
    known
        .into_iter()
        .max_by(|a, b| closeness(a).total_cmp(&closeness(b)))
        .filter(|best| closeness(best) > 0.85)
}

/// A "Did you mean" sentence to append to an error. It is empty if no known name is close.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("it is not UTF-8 or UTF-16 text. Save it as UTF-8")]
pub struct NotText;

/// Decodes a text file in UTF-8 or UTF-16, and turns its line ends into `\n`.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    // A byte-order mark overrides this. Scenarios and prompts of format 1 may be UTF-16 without one.
    let unmarked = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_malformed) = unmarked.decode(bytes);
    if is_malformed || text.contains('\0') {
        return Err(NotText);
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_strips_control_characters() {
        assert_eq!(one_line(" a\u{1b}[2J\n\tb\0 "), "a [2J b");
        assert_eq!(
            (one_line("a\u{202e}b\u{2067}"), printable("a\u{202e}\n  b")),
            ("a b".into(), "a \n  b".into())
        );
    }

    #[test]
    fn a_text_of_only_invisible_characters_is_noticed() {
        assert_eq!(
            ["\u{200b}\u{feff} \u{3164}\u{2800}\u{ad}", "\u{200b}👑"].map(is_invisible),
            [true, false]
        );
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!((clip("ééé", 2).as_str(), clip("ééé", 3).as_str()), ("éé…", "ééé"));
    }

    #[test]
    fn an_excerpt_ends_at_a_sentence_or_says_that_it_was_cut() {
        assert_eq!(excerpt("Feed them all. Then rest a while.", 24), "Feed them all.");
        assert_eq!(excerpt("Feed them all, then rest", 16), "Feed them all…");
        assert_eq!((excerpt("饥荒饥荒", 2).as_str(), excerpt("Rest.", 5).as_str()), ("饥荒…", "Rest."));
    }

    #[test]
    fn only_a_whole_name_is_replaced() {
        assert_eq!(replace_word("Ur's Urn is in Ur", "Ur", "it"), "it's Urn is in it");
    }

    #[test]
    fn a_name_is_the_same_however_its_accent_is_encoded() {
        assert!(is_same_name("\u{c9}ire", " e\u{301}ire") && !is_same_name("\u{c9}ire", "Eire"));
    }

    #[test]
    fn a_figure_that_rounds_to_zero_has_no_sign() {
        let figures = [Some(-0.004), Some(-0.0), Some(-0.006), None].map(|value| figure(value, 2));
        assert_eq!(figures, ["0.00", "0.00", "−0.01", "–"]);
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1_000, 1_234_567].map(grouped), ["0", "999", "1,000", "1,234,567"]);
    }

    #[test]
    fn files_from_windows_editors_read_the_same() {
        for text in ["\u{feff}é\r\n", "é\r\n"] {
            let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
            for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
                assert_eq!(decode(&bytes).unwrap(), "é\n");
            }
        }
        assert_eq!([decode(&[0xE9, 0x20]), decode(b"ab\0")], [Err(NotText), Err(NotText)]);
    }
}
