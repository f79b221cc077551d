//! Cargo ignores `[build-dependencies]` in a crate that has no build script.

fn main() {}
