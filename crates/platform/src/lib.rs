//! Wraps the program's use of the operating system: environment variables, folders, files and programs.

pub mod env;
pub mod files;
pub mod programs;
