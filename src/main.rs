//! The `gilded-void` program. `docs/architecture.md` maps the code.

mod bench;
mod cli;

/// Templates and tensors both allocate at every step.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
