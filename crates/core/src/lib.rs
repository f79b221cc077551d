//! Defines the simulation's rules, events and measures.
//!
//! This crate does no I/O, starts no thread and never reads the clock, so it builds for WebAssembly.

pub mod chart;
pub mod history;
pub mod measure;
pub mod world;
