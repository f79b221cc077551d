//! Sets the environment variables from `.env`, and those that configure libraries.

/// Must run before any other thread starts. A variable that is already set is left alone.
pub fn prepare(has_window: bool) -> anyhow::Result<()> {
    let cores = sysinfo::System::physical_core_count()
        .unwrap_or(usize::MAX)
        .min(std::thread::available_parallelism().map_or(1, usize::from));
    // candle's workers spin while they wait, so the window must be left a core of its own.
    let threads = cores.saturating_sub(usize::from(has_window)).max(1);
    let mut variables = super::dot_env::read()?;
    variables.push(("RAYON_NUM_THREADS".into(), threads.to_string()));
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // With no desktop, Mesa's device selection prints a harmless error about Wayland.
        variables.push(("NODEVICE_SELECT".into(), "1".into()));
    }
    if cfg!(windows) {
        // Some Vulkan drivers there lose the device when a window is minimized.
        variables.push(("WGPU_BACKEND".into(), "dx12".into()));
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
