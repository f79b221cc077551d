//! Converts messages to tokens, and tokens to text, with a model's tokenizer and chat template.

use anyhow::Context;
use minijinja::{Environment, context};
use tokenizers::Tokenizer;

/// The default for a model that has no template but has these tokens.
pub const CHATML: &str = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n";

pub struct ChatTokenizer {
    tokenizer: Tokenizer,
    templates: Environment<'static>,
    /// The text of every special token.
    specials: Vec<String>,
    /// Each token's text; empty for a special one.
    pieces: Vec<String>,
}

impl ChatTokenizer {
    pub fn new(
        mut tokenizer: Tokenizer,
        template: Option<String>,
        bos: String,
        eos: String,
    ) -> anyhow::Result<Self> {
        tokenizer.with_padding(None).with_truncation(None).map_err(anyhow::Error::from_boxed)?;
        let template = template
            .or_else(|| tokenizer.token_to_id("<|im_start|>").map(|_| CHATML.into()))
            .context("it has no chat template; choose its Instruct version")?;
        let mut templates = Environment::new();
        templates.set_trim_blocks(true);
        templates.set_lstrip_blocks(true);
        templates
            .set_keep_trailing_newline(template.ends_with("assistant\n") || template.ends_with("</think>\n"));
        templates.add_global("bos_token", bos);
        templates.add_global("eos_token", eos);
        templates.add_template_owned("chat", template).context("its chat template cannot be read")?;

        let added = tokenizer.get_added_tokens_decoder();
        let pieces = (0..tokenizer.get_vocab_size(true) as u32).map(|id| piece_of(&tokenizer, id)).collect();
        let mut specials: Vec<String> =
            added.values().filter(|token| token.special).map(|token| token.content.clone()).collect();
        specials.sort();
        let chat = Self { tokenizer, templates, specials, pieces };
        chat.prompt("system", "user")
            .context("its chat template cannot be used; serve it with Ollama or llama-server")?;
        Ok(chat)
    }

    /// The text of a conversation, up to where the model's reply begins.
    pub fn prompt(&self, system: &str, user: &str) -> anyhow::Result<String> {
        let messages = [("system", system), ("user", user)]
            .map(|(role, content)| context! { role, content => self.strip_special_tokens(content) });
        Ok(self
            .templates
            .get_template("chat")?
            .render(context! { messages, add_generation_prompt => true })?)
    }

    /// Replaces special tokens with spaces, so that a decree cannot end its turn and speak as the model.
    pub fn strip_special_tokens(&self, text: &str) -> String {
        self.specials.iter().fold(text.to_owned(), |text, special| text.replace(special, " "))
    }

    pub fn encode(&self, text: &str) -> anyhow::Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(anyhow::Error::from_boxed)?.get_ids().to_vec())
    }

    /// Encodes a standalone text, with any special tokens that the model expects before one.
    pub fn encode_with_special_tokens(&self, text: &str) -> anyhow::Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, true).map_err(anyhow::Error::from_boxed)?.get_ids().to_vec())
    }

    /// Correct only for tokens made of whole characters, as all that the sampler allows are.
    pub fn decode(&self, tokens: &[u32]) -> String {
        tokens.iter().map(|token| self.piece(*token)).collect()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().map(String::as_str)
    }

    pub fn piece(&self, token: u32) -> &str {
        self.pieces.get(token as usize).map_or("", String::as_str)
    }
}

/// SentencePiece vocabularies drop a text's first space when decoding, so it is put back.
fn piece_of(tokenizer: &Tokenizer, id: u32) -> String {
    let text = tokenizer.decode(&[id], true).unwrap_or_default();
    let lost_space =
        !text.starts_with(' ') && tokenizer.id_to_token(id).is_some_and(|token| token.starts_with('▁'));
    if lost_space { format!(" {text}") } else { text }
}
