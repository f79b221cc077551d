//! The Gilded Void: two civilizations, each ruled by a local language model, fight over a hollow
//! throne. `docs/architecture.md` maps the modules.

// The shared vocabulary has parts that only the window speaks.
#![cfg_attr(not(feature = "window"), allow(dead_code, unused_imports))]

mod bench;
mod chart;
mod cli;
mod engine;
mod files;
mod history;
mod llm;
mod measure;
mod memory;
mod mind;
mod remote;
mod store;
mod study;
mod sync;
#[cfg(test)]
mod testing;
mod text;
mod variables;
#[cfg(feature = "window")]
mod view;
mod world;

/// Templates and tensors both allocate at every step.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
