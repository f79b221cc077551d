//! Wraps the program's use of the operating system: environment variables, folders and files.

pub mod env;
pub mod files;
