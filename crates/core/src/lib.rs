//! Defines the simulation's rules, events and measures.
//!
//! This crate does no I/O and starts no thread, so it builds for WebAssembly. Only `Countdown` reads the clock.

pub mod chart;
pub mod history;
pub mod measure;
pub mod world;
