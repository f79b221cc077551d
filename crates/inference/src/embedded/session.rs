//! Feeds prompts to a model, reusing the KV cache of any prefix shared with an earlier prompt.
//!
//! With some kernels, rounding depends on how many tokens are read at once. So a prompt is always cut
//! into the same chunks, and only whole chunks are reused. A request gets the same reply, bit for bit,
//! whatever is cached, so a restart cannot change a history.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::ensure;
use gilded_void_llm::{BackendError, CONTEXT_TOKENS};

use super::attention::KvCache;
use super::batch::Batch;
use super::chat::ChatTokenizer;
use super::llama::SequenceInput;

/// A chunk ends at the first line end after this many tokens.
const MIN_CHUNK_TOKENS: usize = 24;
const MAX_CHUNK_TOKENS: usize = 256;
const MAX_CACHE_BYTES: usize = 512 << 20;

/// A loaded model, with the prefixes that it has read.
pub struct LoadedModel {
    pub batch: Batch,
    pub chat: ChatTokenizer,
    prefixes: RefCell<PrefixCache>,
}

#[derive(Default)]
struct PrefixCache {
    /// Keyed by every token from the start of the prompt to the end of the chunk.
    chunks: HashMap<Vec<u32>, CachedChunk>,
    /// Counts prompts.
    clock: u64,
}

struct CachedChunk {
    span: KvCache,
    last_used: u64,
}

/// One sequence being read or written.
pub struct DecodingSession<'a> {
    model: &'a LoadedModel,
    cache: KvCache,
    /// The logits for the next token.
    pub logits: Vec<f32>,
}

impl LoadedModel {
    pub fn new(batch: Batch, chat: ChatTokenizer) -> Self {
        Self { batch, chat, prefixes: RefCell::default() }
    }

    pub fn check_fits(&self, prompt_tokens: usize, reply_tokens: u32) -> Result<(), BackendError> {
        let context = self.batch.llama.shape.context.min(CONTEXT_TOKENS as usize);
        if prompt_tokens + reply_tokens as usize > context {
            let detail = format!("it has {prompt_tokens} tokens, and the model reads {context}");
            return Err(BackendError::prompt_too_long(&detail));
        }
        Ok(())
    }

    /// Reads a prompt, and returns the session that continues it.
    pub async fn begin(&self, prompt: &[u32]) -> anyhow::Result<DecodingSession<'_>> {
        ensure!(!prompt.is_empty(), "its tokenizer finds nothing in a prompt");
        let mut session = DecodingSession { model: self, cache: KvCache::default(), logits: Vec::new() };
        self.prefixes.borrow_mut().clock += 1;
        for end in self.chunk_ends(prompt) {
            if let Some(span) = self.prefixes.borrow_mut().find(&prompt[..end]) {
                session.cache.extend(span);
                continue;
            }
            let start = session.cache.len();
            session.run_pass(&prompt[start..end], false).await?;
            self.prefixes.borrow_mut().insert(&prompt[..end], session.cache.copy_from(start));
        }
        self.prefixes.borrow_mut().evict();
        session.read(&prompt[session.cache.len()..]).await?;
        Ok(session)
    }

    /// Where the cacheable chunks end. The tail after them is never empty.
    fn chunk_ends(&self, prompt: &[u32]) -> Vec<usize> {
        let (mut ends, mut start) = (Vec::new(), 0);
        for end in 1..prompt.len() {
            let at_line_end = self.chat.piece(prompt[end - 1]).ends_with('\n');
            if (at_line_end && end - start >= MIN_CHUNK_TOKENS) || end - start == MAX_CHUNK_TOKENS {
                ends.push(end);
                start = end;
            }
        }
        ends
    }
}

impl PrefixCache {
    fn find(&mut self, prefix: &[u32]) -> Option<&KvCache> {
        let chunk = self.chunks.get_mut(prefix)?;
        chunk.last_used = self.clock;
        Some(&chunk.span)
    }

    fn insert(&mut self, prefix: &[u32], span: KvCache) {
        self.chunks.insert(prefix.to_vec(), CachedChunk { span, last_used: self.clock });
    }

    /// Drops the least recently used chunks, and among those the deepest first.
    fn evict(&mut self) {
        let mut bytes: usize = self.chunks.values().map(|chunk| chunk.span.bytes()).sum();
        while bytes > MAX_CACHE_BYTES {
            let stalest = self
                .chunks
                .iter()
                .min_by_key(|(prefix, chunk)| (chunk.last_used, std::cmp::Reverse(prefix.len())));
            let Some(prefix) = stalest.map(|(prefix, _)| prefix.clone()) else { return };
            bytes -= self.chunks.remove(&prefix).map_or(0, |chunk| chunk.span.bytes());
        }
    }
}

impl DecodingSession<'_> {
    pub async fn read(&mut self, tokens: &[u32]) -> anyhow::Result<()> {
        for chunk in tokens.chunks(MAX_CHUNK_TOKENS) {
            self.run_pass(chunk, true).await?;
        }
        Ok(())
    }

    async fn run_pass(&mut self, tokens: &[u32], wants_logits: bool) -> anyhow::Result<()> {
        let input =
            SequenceInput { cache: std::mem::take(&mut self.cache), tokens: tokens.to_vec(), wants_logits };
        (self.cache, self.logits) = self.model.batch.submit(input).await?;
        Ok(())
    }
}
