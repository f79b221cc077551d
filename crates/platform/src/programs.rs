//! Finds other programs on this machine.

use std::path::PathBuf;

use crate::env::path_variable;

/// Looks in `PATH`, and then where installers put programs. A terminal that was open before the install lacks
/// those folders in its `PATH`.
pub fn find(name: &str) -> Option<PathBuf> {
    let folders = [PathBuf::new()].into_iter().chain(install_folders());
    folders.map(|folder| folder.join(name)).find_map(at)
}

/// The program at a path, which may leave out `.exe`.
pub fn at(path: PathBuf) -> Option<PathBuf> {
    which::which(path).ok()
}

fn install_folders() -> [PathBuf; 2] {
    match path_variable("LOCALAPPDATA") {
        Some(local) => [r"Programs\Ollama", r"Microsoft\WinGet\Links"].map(|folder| local.join(folder)),
        None => ["/opt/homebrew/bin", "/Applications/Ollama.app/Contents/Resources"].map(PathBuf::from),
    }
}
