//! Finds the model servers that are installed, starts them, restarts them, and leaves none behind.
//! It never downloads a program.

mod llama_server;
mod local_ollama;
mod memory;
mod process;
mod program;

pub use llama_server::LlamaServer;
pub use local_ollama::LocalOllama;
pub use memory::{FreeMemory, GEMMA_1B, GEMMA_4B, RecommendedModel};
pub use program::Program;
