//! Worlds as a researcher uses them: exports, analysis, the protocol and its report.

pub mod analysis;
pub mod book;
pub mod export;
mod page;
pub mod protocol;
pub mod report;
mod summary;
mod verify;

pub use verify::verify;
