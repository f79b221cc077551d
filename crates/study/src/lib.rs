//! Exports and analyzes worlds, runs the study protocol, and writes its report.

pub mod analysis;
pub mod arena;
mod era_summary;
pub mod export;
pub mod history_page;
pub mod protocol;
pub mod public_log;
pub mod report;
mod templates;
