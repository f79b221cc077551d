//! Draws a person for a narrator to speak of, in a realm where nobody has come to court.

use gilded_void_core::history::EchoForm;
use gilded_void_core::world::Dice;

const NAME_STARTS: [&str; 14] =
    ["Al", "Bren", "Cor", "Dar", "Ed", "Fen", "Hal", "Is", "Jor", "Mar", "Ner", "Os", "Tam", "Wen"];
const NAME_ENDS: [&str; 10] = ["a", "en", "eth", "ia", "ic", "in", "is", "o", "ric", "wyn"];
const TRADES: [&str; 14] = [
    "baker",
    "beekeeper",
    "carter",
    "cooper",
    "farmer",
    "fisher",
    "gravedigger",
    "mason",
    "midwife",
    "miller",
    "potter",
    "shepherd",
    "smith",
    "weaver",
];

pub struct Bystander {
    pub name: String,
    pub trade: &'static str,
    pub form: EchoForm,
}

impl Bystander {
    pub fn draw(mut dice: Dice) -> Self {
        let [start, end, trade] =
            [&NAME_STARTS[..], &NAME_ENDS, &TRADES].map(|list| dice.pick(list).copied().unwrap_or_default());
        let form = dice
            .pick(&[EchoForm::Diary, EchoForm::Prayer, EchoForm::Letter])
            .copied()
            .unwrap_or(EchoForm::Diary);
        Self { name: format!("{start}{end}"), trade, form }
    }
}
