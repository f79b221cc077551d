//! Runs models in this process with candle: a small language model, and the encoders that measure text.
//! Nothing here knows about the world.

mod compute;
pub mod embedded;
pub mod encoders;
pub mod gguf_source;
pub mod hub;
pub mod vector_index;
