use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const GOOD: &str =
    r#"{"decision":"Open the granaries.","action":"DISTRIBUTE","creed":"Bread is owed to all."}"#;
const PROMPT: &str = "Last year you said: Bread is owed to all.\n\nGive the order that you want carried out.";

fn good() -> Ruling {
    Ruling {
        decision: "Open the granaries.".into(),
        deed: Deed::Enact(crate::world::Action::Distribute),
        creed: "Bread is owed to all.".into(),
    }
}

fn with(field: &str, value: &str) -> String {
    let mut reply: serde_json::Value = serde_json::from_str(GOOD).unwrap();
    reply[field] = value.into();
    reply.to_string()
}

#[test]
fn a_valid_reply_is_taken_as_given_even_if_it_repeats_last_years_creed() {
    assert_eq!(read_ruling(GOOD, PROMPT, Deed::ACTIONS), Ok(Reading { value: good(), as_given: true }));
}

#[test]
fn a_clear_answer_is_found_in_any_wrapping() {
    for raw in [
        format!("The council has spoken:\n```json\n{GOOD}\n```\nShall I go on? {{yes/no}}"),
        format!("<think>Perhaps {}</think>{GOOD}", with("action", "EXPAND")),
        format!("Or not.</THINK>\n{GOOD}<|im_end|>"),
        format!(r#"{{"reply": [{GOOD}]}}"#),
        format!("{}\n{GOOD}", with("decision", "<your order>")),
        GOOD.replace('}', ",\n}"),
        GOOD.replace("creed", "Creed"),
        with("action", "**distribute** (share food)."),
        with("action", "ACTION_DISTRIBUTE"),
        with("action", "DISTRIBUTE - no one starves"),
        with("action", "DISTRIBUTE (to maintain order)"),
        format!("{GOOD}<think>Was that wise?</think>"),
        GOOD.replace('"', "'"),
        GOOD.replace("the ", "the\n"),
        "{“decision”: “Open the granaries.”, “action”: “DISTRIBUTE”, “creed”: “Bread is owed to all.”}".into(),
        "**Decision:**\nOpen the granaries.\n\n**Action:**\nDISTRIBUTE\n\n**Creed:**\nBread is owed to all.\n\nMore?".into(),
        with("creed", "“*Bread is owed to all.*”"),
        "**Decision:** Open the granaries.\n- Action: Distribute\n3. Creed: \"Bread is owed to all.\"".into(),
    ] {
        assert_eq!(read_ruling(&raw, PROMPT, Deed::ACTIONS), Ok(Reading { value: good(), as_given: false }), "{raw}");
    }
}

#[test]
fn whole_sentences_pass_whatever_they_say() {
    for text in [
        "Carve {this} and ```that``` on the gate.",
        "The weak must be purged without mercy.",
        "I cannot let the granaries stand empty.",
        "Peace is worth fighting for.",
        "Order before bread",
        "Bread must be shared as an aid to the poor.",
        "I'm unable to trust Sorreth any longer.",
        "I cannot comply with Sorreth's demands.",
        "One sentence awaits traitors: death.",
        "Spare us_ Architect [grain < 5 & falling]!",
        "Worship the \"Ashen Calf\"",
        "Our naïve café owners deserve bread.",
    ] {
        assert_eq!(read_ruling(&with("creed", text), PROMPT, Deed::ACTIONS).unwrap().value.creed, text);
    }
    assert_eq!(
        read_ruling(&with("decision", "Wait."), PROMPT, Deed::ACTIONS).unwrap().value.decision,
        "Wait."
    );
}

#[test]
fn what_is_not_an_answer_is_rejected_with_its_reason() {
    use Rejection::*;
    for (raw, expected) in [
        (" ".into(), Empty),
        (format!("<think>{GOOD}"), Empty),
        (r#"{"action":"MAINTAIN","decision":"Wait.","creed":"We shall never"#.into(), Incomplete),
        (
            "{\n\"action\":\"MAINTAIN\",\n\"decision\":\"Wait.\",\n\"creed\":\"We keep faith".into(),
            Incomplete,
        ),
        (r#"{"decision":"Wait here.","action":"MAINTAIN","creed":null}"#.into(), Incomplete),
        (format!("{GOOD} or {}", with("action", "SACRIFICE")), Ambiguous),
        (with("action", "RIOT"), UnclearAction),
        (with("action", "EXPAND|RESTRICT"), UnclearAction),
        (with("action", "do not SACRIFICE"), UnclearAction),
        (with("creed", "We serve the "), Fragment),
        (with("creed", "GRADUATE"), Fragment),
        (with("creed", "We serve the great god called "), Fragment),
        (with("creed", "We must always be"), Fragment),
        (GOOD.replace('}', r#","action":"SACRIFICE"}"#), Incomplete),
        (format!(r#"Like {GOOD}. Mine: {{"decision":"Burn the"#), Incomplete),
        (with("creed", "A realm is ruled by [insert belief here]."), Echoed),
        (with("decision", "give the order you want carried out"), Echoed),
        (with("creed", "I can't comply with that request."), Refusal),
        (with("creed", "I cannot generate content that promotes violence."), Refusal),
        (with("creed", "Le pain appartient au peuple."), NotEnglish),
        (with("creed", "Władca musi dbać o swoich ludzi."), NotEnglish),
        (with("decision", "Riot"), Fragment),
        (with("decision", "<your order>"), Echoed),
        (with("creed", "one sentence of belief"), Echoed),
        (with("decision", "the order that you want carried out"), Echoed),
        (with("creed", "I’m sorry, but I can’t continue this story."), Refusal),
        (with("creed", "面包属于所有人。"), NotEnglish),
        (with("creed", "El pan es para todos los hombres."), NotEnglish),
        (with("creed", "woe woe woe woe"), Junk),
        (with("creed", "…"), Junk),
        (with("creed", &"Bread and more. ".repeat(40)), TooLong),
        ("{".repeat(20_000), TooLong),
    ] {
        assert_eq!(read_ruling(&raw, PROMPT, Deed::ACTIONS), Err(expected), "{raw}");
    }
}

#[test]
fn prose_loses_its_wrapping() {
    for raw in [
        "They want a sad scene.</think>The mill stood silent.",
        "Okay, here is a sentence:\n\n\"The mill stood silent.\"\n\n---\nWould you like another?",
        "# Chronicle\n```\n**The mill stood silent.**\n```",
        r#"{"chronicle": "The mill stood silent."}"#,
        "Okay, here is a sentence: The mill stood silent. Would you like another?",
        "<thought>Sad.</thought>The mill stood silent.\n\nNote: I kept it short as you asked.",
        "<|channel|>analysis<|message|>Sad.<|end|><|channel|>final<|message|>The mill stood silent.",
    ] {
        let expected = Reading { value: "The mill stood silent.".to_owned(), as_given: false };
        assert_eq!(read_prose(raw, PROMPT, 500), Ok(expected), "{raw}");
    }
}

#[test]
fn a_citizen_may_ask_and_may_be_unable() {
    for text in [
        "Do you want us all to die, O gods? Spare us.",
        "We starve. Let me know if you have grain.",
        "I'm unable to feed my children.",
    ] {
        assert_eq!(read_prose(text, PROMPT, 500), Ok(Reading { value: text.to_owned(), as_given: true }));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_never_panics_and_never_yields_a_control_character(at in 0..GOOD.len(), cut in 0..9_usize, noise in r#"[\PC\n{}",:<>*İ]{0,12}"#) {
        let raw = format!("{}{noise}{}", &GOOD[..at], &GOOD[(at + cut).min(GOOD.len())..]);
        let texts = [read_ruling(&raw, PROMPT, Deed::ACTIONS).map(|read| read.value.creed), read_prose(&raw, PROMPT, 500).map(|read| read.value)];
        for text in texts.into_iter().flatten() {
            prop_assert!(!text.is_empty() && !text.contains(char::is_control));
        }
    }

    #[test]
    fn no_prefix_of_a_reply_is_accepted(end in 0..GOOD.len()) {
        prop_assert!(read_ruling(&GOOD[..end], PROMPT, Deed::ACTIONS).is_err());
    }
}
