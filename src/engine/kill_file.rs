//! A way to stop a world that needs neither its process nor any of its channels.

use std::path::{Path, PathBuf};
use std::time::Duration;

const POLL: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
#[error("the kill file {} exists. Every finished year is saved; delete that file, and run again to go on", .0.display())]
pub struct Killed(PathBuf);

/// The file is left where it is, so that a service manager's restart stops too.
pub fn check_not_killed(world: &Path) -> Result<(), Killed> {
    let file = world.with_added_extension("kill");
    if file.exists() { Err(Killed(file)) } else { Ok(()) }
}

pub async fn appears_beside(world: PathBuf) -> Killed {
    loop {
        match check_not_killed(&world) {
            Ok(()) => tokio::time::sleep(POLL).await,
            Err(killed) => return killed,
        }
    }
}
