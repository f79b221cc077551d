//! Keeps the user's preferences for the window in a file.

use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use anyhow::Context;
use bevy::prelude::*;
use crossbeam_channel::{Receiver, Sender, unbounded};
use gilded_void_platform::files::{project_dirs, write_bytes};

use super::panels::UiState;
use super::settings::Settings;

impl Settings {
    fn read(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            return Ok(Self::default());
        }
        let text = gilded_void_text::decode(&std::fs::read(path)?)?;
        let settings: Self = toml::from_str(&text).map_err(|error| anyhow::anyhow!("{}", error.message()))?;
        settings.checked()
    }

    fn write(&self, path: &Path) -> anyhow::Result<()> {
        std::fs::create_dir_all(path.parent().context("it is in no folder")?)?;
        write_bytes(path, toml::to_string(self)?)
    }
}

/// A file that cannot be read is left as it is, and nothing is saved over it.
pub fn plugin(app: &mut App) {
    let Some(path) = project_dirs().map(|dirs| dirs.config_dir().join("settings.toml")) else { return };
    let mut ui_state = app.world_mut().resource_mut::<UiState>();
    match Settings::read(&path) {
        Ok(settings) => {
            ui_state.settings = settings.clone();
            app.insert_resource(SettingsWriter::start(path, settings)).add_systems(Last, save_changes);
        }
        Err(error) => ui_state.toast(format!(
            "The settings in {} cannot be read ({error:#}). Fix or delete that file. Until then, changes do not last.",
            path.display()
        )),
    }
}

/// Saves on a thread of its own, so that no frame waits for the disk.
#[derive(Resource)]
struct SettingsWriter {
    last_sent: Settings,
    worker: Option<(Sender<Settings>, JoinHandle<()>)>,
    errors: Receiver<String>,
}

impl SettingsWriter {
    fn start(path: PathBuf, last_sent: Settings) -> Self {
        let ((sender, changes), (error_sender, errors)) = (unbounded::<Settings>(), unbounded());
        let thread = std::thread::spawn(move || {
            let latest = changes.iter().map(|first| changes.try_iter().last().unwrap_or(first));
            // Only the first failure is reported. Later changes are still saved if they can be.
            let mut failures = latest.filter_map(|settings| settings.write(&path).err());
            if let Some(error) = failures.next() {
                let _ = error_sender
                    .send(format!("The settings cannot be saved in {} ({error:#}).", path.display()));
            }
            failures.for_each(drop);
        });
        Self { last_sent, worker: Some((sender, thread)), errors }
    }
}

impl Drop for SettingsWriter {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.worker.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn save_changes(mut writer: ResMut<SettingsWriter>, mut ui_state: ResMut<UiState>) {
    if writer.last_sent != ui_state.settings {
        writer.last_sent = ui_state.settings.clone();
        writer.worker.iter().for_each(|(sender, _)| drop(sender.send(ui_state.settings.clone())));
    }
    writer.errors.try_iter().for_each(|error| ui_state.toast(error));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn settings_last_and_a_bad_value_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/settings.toml");
        let chosen = Settings { text_size: 1.2, reduces_motion: true, ..Settings::read(&path).unwrap() };
        let writer = SettingsWriter::start(path.clone(), Settings::default());
        writer.worker.as_ref().unwrap().0.send(chosen.clone()).unwrap();
        drop(writer);
        assert_eq!(Settings::read(&path).unwrap(), chosen);

        std::fs::write(&path, "\u{FEFF}volume = 0.25\r\nfrom_a_later_release = 1\r\n").unwrap();
        assert_eq!(Settings::read(&path).unwrap().volume, 0.25);
        std::fs::write(&path, "text_size = nan").unwrap();
        assert!(Settings::read(&path).unwrap_err().to_string().contains("text_size"));
    }
}
