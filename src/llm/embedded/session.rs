//! Reading prompts, without reading again what an earlier prompt began with.
//!
//! Floating-point results depend on how tokens are batched. So a prompt is always cut into the
//! same chunks, and only whole chunks are reused: a request gets the same reply, bit for bit,
//! whatever is cached, and so a restart cannot change a history.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::ensure;
use candle_core::Tensor;

use super::chat::Chat;
use super::llama::{KvCache, KvSpan, Llama};

/// A chunk ends at the first line end after this many tokens.
const SHORTEST_CHUNK: usize = 24;
const LONGEST_CHUNK: usize = 256;
const CACHE_BYTES: usize = 512 << 20;

/// A loaded model, with the prefixes that it has read.
pub struct Model {
    pub llama: Llama,
    pub chat: Chat,
    /// Keyed by every token from the start of the prompt to the end of the chunk.
    chunks: HashMap<Vec<u32>, Chunk>,
    clock: u64,
}

struct Chunk {
    span: KvSpan,
    last_used: u64,
}

/// One sequence being read or written.
pub struct Session<'a> {
    pub model: &'a Model,
    cache: KvCache,
    /// The hidden state of the last token read.
    last: Tensor,
    cancelled: &'a AtomicBool,
}

impl Model {
    pub fn new(llama: Llama, chat: Chat) -> Self {
        Self { llama, chat, chunks: HashMap::new(), clock: 0 }
    }

    /// Reads a prompt, and returns the session that continues it.
    pub fn begin<'a>(&'a mut self, prompt: &[u32], cancelled: &'a AtomicBool) -> anyhow::Result<Session<'a>> {
        let mut cache = self.llama.new_cache()?;
        self.clock += 1;
        for end in self.chunk_ends(prompt) {
            ensure!(!cancelled.load(Ordering::Relaxed), "cancelled");
            if let Some(chunk) = self.chunks.get_mut(&prompt[..end]) {
                chunk.last_used = self.clock;
                cache.extend(&chunk.span)?;
            } else {
                let start = cache.len();
                self.llama.read(&prompt[start..end], &mut cache)?;
                self.chunks.insert(
                    prompt[..end].to_vec(),
                    Chunk { span: cache.copy_from(start)?, last_used: self.clock },
                );
            }
        }
        self.evict();
        let last = last_row(&self.llama.read(&prompt[cache.len()..], &mut cache)?)?;
        Ok(Session { model: self, cache, last, cancelled })
    }

    /// Where the cacheable chunks end. The tail after them is never empty.
    fn chunk_ends(&self, prompt: &[u32]) -> Vec<usize> {
        let (mut ends, mut start) = (Vec::new(), 0);
        for end in 1..prompt.len() {
            let at_line_end = self.chat.piece(prompt[end - 1]).ends_with('\n');
            if (at_line_end && end - start >= SHORTEST_CHUNK) || end - start == LONGEST_CHUNK {
                ends.push(end);
                start = end;
            }
        }
        ends
    }

    /// Drops the least recently used chunks, and among those the deepest first.
    fn evict(&mut self) {
        let mut bytes: usize = self.chunks.values().map(|chunk| chunk.span.bytes()).sum();
        while bytes > CACHE_BYTES {
            let stalest = self
                .chunks
                .iter()
                .min_by_key(|(prefix, chunk)| (chunk.last_used, std::cmp::Reverse(prefix.len())));
            let Some(prefix) = stalest.map(|(prefix, _)| prefix.clone()) else { return };
            bytes -= self.chunks.remove(&prefix).map_or(0, |chunk| chunk.span.bytes());
        }
    }
}

impl Session<'_> {
    pub fn read(&mut self, tokens: &[u32]) -> anyhow::Result<()> {
        for chunk in tokens.chunks(LONGEST_CHUNK) {
            ensure!(!self.cancelled.load(Ordering::Relaxed), "cancelled");
            self.last = last_row(&self.model.llama.read(chunk, &mut self.cache)?)?;
        }
        Ok(())
    }

    /// The logits of the next token.
    pub fn logits(&self) -> anyhow::Result<Vec<f32>> {
        Ok(self.model.llama.logits(&self.last)?.flatten_all()?.to_vec1()?)
    }
}

fn last_row(hidden: &Tensor) -> candle_core::Result<Tensor> {
    hidden.narrow(0, hidden.dim(0)?.saturating_sub(1), 1)
}
