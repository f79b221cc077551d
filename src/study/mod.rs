//! Reading a world as a researcher does: exports, and checking that its history holds.

pub mod export;
mod verify;

pub use verify::verify;
