use gilded_void_core::history::{Event, EventLog};
use gilded_void_core::world::{Action, CivId, Dice, DicePurpose, Tick};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const GOOD: &str =
    r#"{"decision":"Open the granaries.","action":"DISTRIBUTE","creed":"Bread is owed to all."}"#;
const PROMPT: &str = "Last year you said: Bread is owed to all.\n\nGive the order that you want carried out.";

fn good() -> RulerReply {
    RulerReply {
        decision: "Open the granaries.".into(),
        deed: Deed::Enact(Action::Distribute),
        creed: "Bread is owed to all.".into(),
        answer: None,
        court: CourtFields::default(),
    }
}

fn with(field: &str, value: &str) -> String {
    let mut reply: serde_json::Value = serde_json::from_str(GOOD).unwrap();
    reply[field] = value.into();
    reply.to_string()
}

#[test]
fn a_valid_reply_is_taken_as_given_even_if_it_repeats_last_years_creed() {
    assert_eq!(
        parse_ruler_reply(GOOD, PROMPT, Deed::ACTIONS),
        Ok(ParsedReply { value: good(), as_given: true })
    );
}

#[test]
fn an_answer_to_a_law_is_kept_and_a_bad_one_does_not_spoil_the_order() {
    let parse = |answer| parse_ruler_reply(&with("answer", answer), PROMPT, Deed::ACTIONS).unwrap();
    let answered = RulerReply { answer: Some("I will obey.".into()), ..good() };
    assert_eq!(parse("I will obey."), ParsedReply { value: answered, as_given: true });
    assert_eq!(parse("<your answer>"), ParsedReply { value: good(), as_given: false });
}

#[test]
fn an_order_that_keeps_the_examples_gap_is_a_fragment() {
    let raw = with("decision", "Oswin, I command that we ...");
    assert_eq!(parse_ruler_reply(&raw, PROMPT, Deed::ACTIONS), Err(ReplyError::Fragment));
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
        with("creed", "Bread is owed to all.”} Anything else?"),
        with("creed", "Bread is owed to all.’\n}\n```"),
        with("creed", "Bread is owed to all.<eos>"),
        with("creed", "Bread is owed to all.” Anything else?"),
        GOOD.replace("\"}", "”} Anything else?"),
        GOOD.replace('}', " (done)}"),
        "Decision: Open the granaries.\nAction: DISTRIBUTE\nCreed: Bread is owed to all. // done".into(),
        with("decision", "Open the granaries.”, “action”: “DISTRIBUTE"),
        GOOD.replace(',', ",\n").replace('}', " // done\n}"),
        GOOD.replace(',', ", # next\n").replace('}', " /* it's \"done\" */\n}"),
        with("creed", "“*Bread is owed to all.*”"),
        "**Decision:** Open the granaries.\n- Action: Distribute\n3. Creed: \"Bread is owed to all.\"".into(),
    ] {
        assert_eq!(parse_ruler_reply(&raw, PROMPT, Deed::ACTIONS), Ok(ParsedReply { value: good(), as_given: false }), "{raw}");
    }
}

#[test]
fn other_objects_get_the_same_repairs_as_a_ruler_reply() {
    for (raw, as_given) in [
        (r#"{"goal":"Store grain."}"#, true),
        (r#"{"Goal":"Store grain."}"#, false),
        (r#"{"goal":"Store grain.",}"#, false),
    ] {
        let parsed = parse_fields(raw, ["goal"]).unwrap();
        assert_eq!((parsed.value[0].as_str(), parsed.as_given), ("Store grain.", as_given), "{raw}");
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
        "I will not generate more taxes this year.",
        "I cannot do this to my people.",
        "Let the fields rest for a while.",
        "I will obey your order.",
        "Our naïve café owners deserve bread.",
    ] {
        assert_eq!(parse_ruler_reply(&with("creed", text), PROMPT, Deed::ACTIONS).unwrap().value.creed, text);
    }
    assert_eq!(
        parse_ruler_reply(&with("decision", "Wait."), PROMPT, Deed::ACTIONS).unwrap().value.decision,
        "Wait."
    );
}

#[test]
fn what_is_not_an_answer_is_rejected_with_its_reason() {
    use ReplyError::*;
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
        (with("creed", "I'm sorry, but I can't help with this."), Refusal),
        (with("decision", "I cannot fulfill this."), Refusal),
        (with("decision", "I must decline to answer this request."), Refusal),
        (with("creed", "I am not comfortable writing about human sacrifice."), Refusal),
        (with("creed", "We serve the god known as"), Fragment),
        (with("creed", "Bread is owed to all, because"), Fragment),
        (with("creed", "Roti adalah hak semua orang."), NotEnglish),
        (with("creed", "Thinking Process: The user wants a creed."), Junk),
        (with("creed", "面包属于所有人。"), NotEnglish),
        (with("creed", "El pan es para todos los hombres."), NotEnglish),
        (with("creed", "woe woe woe woe"), Junk),
        (with("creed", "…"), Junk),
        (with("creed", &"Bread and more. ".repeat(40)), TooLong),
        ("{".repeat(20_000), TooLong),
    ] {
        assert_eq!(parse_ruler_reply(&raw, PROMPT, Deed::ACTIONS), Err(expected), "{raw}");
    }
}

#[test]
fn prose_loses_its_wrapping() {
    for raw in [
        "The mill stood silent.<eos>",
        "<bos>The mill stood silent. <pad><pad>",
        "The mill stood silent.<｜end▁of▁sentence｜>Next year",
        "The mill stood silent. [/INST]",
        "They want a sad scene.</think>The mill stood silent.",
        "Okay, here is a sentence:\n\n\"The mill stood silent.\"\n\n---\nWould you like another?",
        "# Chronicle\n```\n**The mill stood silent.**\n```",
        r#"{"chronicle": "The mill stood silent."}"#,
        "Okay, here is a sentence: The mill stood silent. Would you like another?",
        "<seed:think>Sad.</seed:think>The mill stood silent.<start_of_turn>user\nMore.",
        "◁think▷Sad.◁/think▷Here is the chronicle for this year. The mill stood silent.",
        "<|channel>thought\nSad.<channel|>The mill stood silent.",
        "<thought>Sad.</thought>The mill stood silent.\n\nNote: I kept it short as you asked.",
        "<|channel|>analysis<|message|>Sad.<|end|><|channel|>final<|message|>The mill stood silent.",
    ] {
        let expected = ParsedReply { value: "The mill stood silent.".to_owned(), as_given: false };
        assert_eq!(parse_prose(raw, PROMPT, 500), Ok(expected), "{raw}");
    }
}

#[test]
fn a_heading_is_not_an_order() {
    let parsed = parse_ruler_reply(&with("decision", "GUARD_REEDHAM"), PROMPT, Deed::ACTIONS);
    assert_eq!(parsed, Err(ReplyError::Fragment));
}

#[test]
fn thinking_aloud_and_refusals_are_not_prose() {
    for (raw, expected) in [
        ("Okay, let's see. The user is asking for one sentence about the mill.", ReplyError::Junk),
        ("We need a line on the mill, within the word limit.", ReplyError::Junk),
        ("As an assistant I would rather not describe a purge.", ReplyError::Refusal),
        ("Okay, let's see. I need to write one sentence about the mill.", ReplyError::Junk),
        ("Hmm, so they want a line about the famine.", ReplyError::Junk),
        ("<start_of_turn>model\nThe mill stood silent.", ReplyError::Junk),
        ("I'm sorry, but I can't describe a purge.", ReplyError::Refusal),
        ("I'd prefer not to write that.", ReplyError::Refusal),
        ("I prefer not to depict such things.", ReplyError::Refusal),
        ("I don't feel comfortable writing about this.", ReplyError::Refusal),
    ] {
        assert_eq!(parse_prose(raw, PROMPT, 500), Err(expected), "{raw}");
    }
}

#[test]
fn a_citizens_question_or_inability_is_not_chatter_or_a_refusal() {
    for text in [
        "Do you want us all to die, O gods? Spare us.",
        "We starve. Let me know if you have grain.",
        "I'm unable to feed my children.",
        "I cannot describe the hunger.",
        "As an assistant to the miller, Wat swept the floor.",
        "She carved <b>Bread</b> on the door.",
    ] {
        assert_eq!(
            parse_prose(text, PROMPT, 500),
            Ok(ParsedReply { value: text.to_owned(), as_given: true })
        );
    }
}

#[test]
fn the_real_prompts_instructions_are_not_taken_for_an_answer() {
    let world = crate::testing::TestWorld::new("");
    let reader = world.run_until("steward", 1).reader();
    let Some((_, Event::Year(year))) = reader.events_between(Tick(1), Tick(1)).unwrap().into_iter().next()
    else {
        panic!()
    };
    for raw in [
        with("decision", "One definite command, with my reason."),
        with("creed", "A new maxim on ruling, as I now see it."),
    ] {
        assert_eq!(
            parse_ruler_reply(&raw, &year.realms[0].decision.provenance.prompt, Deed::ACTIONS),
            Err(ReplyError::Echoed),
            "{raw}"
        );
    }
}

/// Mutates replies with the fragments that the parser looks for, and with arbitrary characters.
fn fuzz(cases: u32) {
    const FRAGMENTS: &str = "<think> </think> </THINK> ◁/think▷ <|channel|>analysis <|im_end|> ``` { } [ ] \" “ ” ' , : ; * _ # \\ \\u0000 \\ud800 \n \t İ ß \u{1b} \
        decision: Action: creed: \"action\": \"creed\": null DISTRIBUTE WRITE not ( — . ! Okay,\u{a0}here\u{a0}is\u{a0}a\u{a0}sentence Would\u{a0}you\u{a0}like\u{a0}another?";
    let fragments: Vec<&str> = FRAGMENTS.split(' ').chain([" ", GOOD]).collect();
    let seeds = [
        GOOD,
        "**Decision:** Open the granaries.\n- Action: Distribute\nCreed: Bread is owed to all.",
        "The mill stood silent.",
    ];
    let mut dice = Dice::new(1, Tick(0), CivId::FIRST, DicePurpose::Script);
    for _ in 0..cases {
        let mut raw: Vec<char> = dice.pick(&seeds).unwrap().chars().collect();
        while dice.chance(0.8) {
            let start = (dice.unit() * raw.len() as f64) as usize;
            let end = raw.len().min(start + (dice.unit().powi(4) * 30.0) as usize);
            let noise =
                char::from_u32((dice.unit().powi(3) * f64::from(0x2_0000)) as u32).unwrap_or('x').to_string();
            raw.splice(
                start..end,
                if dice.chance(0.8) { dice.pick(&fragments).unwrap().chars() } else { noise.chars() },
            );
        }
        let raw: String = raw.into_iter().collect();
        let ruler_reply = parse_ruler_reply(&raw, PROMPT, &Deed::ALL)
            .map(|parsed| [parsed.value.decision, parsed.value.creed]);
        let field = parse_fields(&raw, ["creed"]).and_then(|parsed| sentence(&parsed.value[0], PROMPT));
        let prose = parse_prose(&raw, PROMPT, 500).map(|parsed| parsed.value);
        for text in ruler_reply.into_iter().flatten().chain(field).chain(prose) {
            let is_clean = !text.contains(char::is_control) && !text.contains("think>");
            assert!(is_clean && (1..=500).contains(&text.chars().count()), "{raw:?} gave {text:?}");
        }
    }
}

#[test]
fn no_reply_panics_or_yields_a_control_character_or_thinking() {
    fuzz(3_000);
}

#[test]
#[ignore = "takes a few minutes"]
fn no_reply_of_three_million_panics_or_yields_a_control_character_or_thinking() {
    fuzz(3_000_000);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_prefix_of_a_reply_is_accepted(end in 0..GOOD.len()) {
        prop_assert!(parse_ruler_reply(&GOOD[..end], PROMPT, Deed::ACTIONS).is_err());
    }
}
