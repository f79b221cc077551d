//! The real binary, as users and scripts meet it. One test binary keeps linking quick.
//! `tests/run` starts the servers that `real_models` needs.

// Helpers outside `#[test]` functions may fail as loudly as the tests do.
#![allow(clippy::unwrap_used)]

mod arena;
#[cfg_attr(
    not(feature = "window"),
    expect(dead_code, reason = "only the viewer's tests point and press keys")
)]
mod browser;
#[cfg(feature = "window")]
mod chat;
mod commands;
mod court;
mod deep;
#[cfg(unix)]
mod disks;
mod downloads;
mod durability;
#[cfg(feature = "window")]
mod film_sound;
#[cfg(feature = "window")]
mod films;
mod forks;
mod format_1;
#[cfg(all(feature = "window", target_os = "linux"))]
mod gpu_faults;
mod http;
mod keys;
mod library;
mod live_site;
#[cfg(unix)]
mod managed_servers;
mod mock;
#[cfg(feature = "window")]
mod picture;
#[cfg(feature = "window")]
mod pictures;
mod probes;
mod real_models;
mod rulers;
#[cfg(unix)]
mod saves;
mod server_dialects;
mod servers;
mod setup;
mod site;
mod studies;
mod support;
mod telegram;
#[cfg(feature = "window")]
mod viewer;
#[cfg(all(feature = "window", target_os = "linux"))]
mod wayland;
mod web;
#[cfg(feature = "window")]
mod whisper;
#[cfg(feature = "window")]
mod window;
mod workspace;
#[cfg(feature = "window")]
mod xvfb;
