//! Environment variables: those in `.env`, and those that libraries take their settings from.

use std::io;

use anyhow::Context;

use crate::text;

/// Must run before any other thread starts. A variable that is already set is left alone.
pub fn prepare(has_window: bool) -> anyhow::Result<()> {
    let cores = sysinfo::System::physical_core_count()
        .unwrap_or(usize::MAX)
        .min(std::thread::available_parallelism().map_or(1, usize::from));
    // candle's workers spin while they wait, so the window must be left a core of its own.
    let threads = cores.saturating_sub(usize::from(has_window)).max(1);
    let mut variables = dot_env()?;
    variables.push(("RAYON_NUM_THREADS".into(), threads.to_string()));
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // With no desktop, Mesa's choice of device prints an error about Wayland, and then works.
        variables.push(("NODEVICE_SELECT".into(), "1".into()));
    }
    for (name, value) in variables {
        if std::env::var_os(&name).is_none() {
            // SAFETY: the program still has one thread, so nothing else reads the environment.
            #[expect(unsafe_code)]
            unsafe {
                std::env::set_var(name, value);
            }
        }
    }
    Ok(())
}

fn dot_env() -> anyhow::Result<Vec<(String, String)>> {
    // A folder named `.env` is usually a Python environment.
    let bytes = match std::fs::read(".env") {
        Err(error) if error.kind() == io::ErrorKind::NotFound || std::path::Path::new(".env").is_dir() => {
            return Ok(Vec::new());
        }
        read => read.context("cannot read .env; check its permissions")?,
    };
    let source = text::decode(&bytes)
        .filter(|source| !source.contains('\0'))
        .context(".env is not text; save it as UTF-8")?;
    let entries = dotenvy::from_read_iter(source.as_bytes()).enumerate();
    // The parser's own message quotes the line, which may hold a secret.
    entries
        .map(|(index, entry)| {
            entry.ok().with_context(|| {
                format!(
                    "entry {} of .env is not NAME=value; put quotes around a value with spaces",
                    index + 1
                )
            })
        })
        .collect()
}
