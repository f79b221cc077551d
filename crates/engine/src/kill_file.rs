//! Watches for the kill file, which stops a world without access to its process or any of its channels.

use std::path::{Path, PathBuf};
use std::time::Duration;

const POLL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
#[error("the kill file {} exists. Every finished year is saved; delete that file, and run again to go on", .0.display())]
pub struct KillFileFound(PathBuf);

/// The file is left where it is, so that a service manager's restart stops too.
pub fn check_not_killed(world: &Path) -> Result<(), KillFileFound> {
    let file = world.with_added_extension("kill");
    if file.exists() { Err(KillFileFound(file)) } else { Ok(()) }
}

pub async fn appears_beside(world: PathBuf) -> KillFileFound {
    loop {
        match check_not_killed(&world) {
            Ok(()) => tokio::time::sleep(POLL_INTERVAL).await,
            Err(killed) => return killed,
        }
    }
}
