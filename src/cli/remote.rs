//! Reads the settings for `--web` and `--telegram`, and connects both to a running world.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use gilded_void_core::history::{Command, CommandId, EngineControl, EngineUpdate, QueuedCommand};
use gilded_void_engine::{self as engine, Observer, Pacing, WorldLog};
use gilded_void_remote::{
    EngineHandle, RemoteService, RemoteSettings, TelegramSettings, ViewerSource, WebSettings, viewer_files,
};
use gilded_void_store::Reader;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::args::RunArgs;
use super::note;
use super::saved_waits::SavedWaits;

const DEFAULT_PORT: u16 = 8787;
const TOKEN_BYTES: usize = 16;

/// Parses a port, an address, or both.
pub fn parse_address(input: &str) -> Result<SocketAddr, &'static str> {
    let port_alone = input
        .strip_prefix(':')
        .unwrap_or(input)
        .parse()
        .ok()
        .map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let address_alone =
        || input.parse::<IpAddr>().ok().map(|address| SocketAddr::from((address, DEFAULT_PORT)));
    let both = || input.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    port_alone
        .or_else(address_alone)
        .or_else(both)
        .ok_or("give a port, an address or both, such as 0.0.0.0:8787")
}

/// Binds the port and reads the Telegram settings, so that bad options fail before the world is touched.
pub fn prepare(run_args: &RunArgs) -> anyhow::Result<RemoteSettings> {
    let web = |address: SocketAddr| {
        let listener = TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}. Give --web another port or address"))?;
        let viewer = viewer_files(ViewerSource::Live).map_err(|error| error.to_string());
        anyhow::Ok(WebSettings { listener, viewer, token: String::new(), hosts: run_args.web_host.clone() })
    };
    Ok(RemoteSettings {
        telegram: run_args.telegram.then(TelegramSettings::from_env).transpose()?,
        web: run_args.web.map(web).transpose()?,
        #[cfg(feature = "window")]
        hides_token: run_args.stream.stream,
        #[cfg(not(feature = "window"))]
        hides_token: false,
    })
}

/// Starts the web server and the bot for a world that is about to run. The engine must report to the
/// returned observer.
pub fn open(
    settings: &mut RemoteSettings,
    world_log: &WorldLog,
    pacing: &watch::Sender<Pacing>,
    observer: Observer,
) -> anyhow::Result<(Option<RemoteService>, Observer)> {
    if settings.web.is_none() && settings.telegram.is_none() {
        SavedWaits::forget(world_log.path());
        return Ok((None, observer));
    }
    // A window may open one world after another, and the same link must work for all of them.
    if let Some(web) = settings.web.as_mut().filter(|web| web.token.is_empty()) {
        web.token = token_for(world_log.path())?;
        note(&match settings.hides_token {
            true => format!(
                "The web page is at {}. Its token is in the .token file beside the world",
                web.address()?
            ),
            false => format!("The web page is at {}", web.link()?),
        });
        note(&match (&web.viewer, settings.hides_token) {
            (Ok(_), true) => format!("The island in 3D is at {}", web.viewer_address()?),
            (Ok(_), false) => format!("The island in 3D is at {}#token={}", web.viewer_address()?, web.token),
            (Err(remedy), _) => format!("It shows a flat map, because {remedy}."),
        });
    }
    let pending = world_log.reader().commands_after(world_log.present().last_command)?;
    let waits = SavedWaits::restore(world_log.path(), pending.len(), pacing.clone());
    if pacing.borrow().paused {
        observer(EngineUpdate::RemotePause(true));
    }
    let observer: Observer = Arc::new(move |update| {
        waits.observe(&update);
        observer(update);
    });
    let handle = LocalEngineHandle {
        inbox: Mutex::new(world_log.another_reader()?),
        pacing: pacing.clone(),
        observer: observer.clone(),
    };
    let remote = RemoteService::open(
        settings,
        world_log.path(),
        Box::new(world_log.another_reader()?),
        Arc::new(handle),
    )?;
    let listener = remote.listener();
    let both = move |update| {
        listener(&update);
        observer(update);
    };
    Ok((Some(remote), Arc::new(both)))
}

/// Reads or creates the web token. It is stored so that a link survives a restart, and in a file beside the
/// world so that the world can be shared without it.
fn token_for(world: &Path) -> anyhow::Result<String> {
    let path = world.with_added_extension("token");
    let is_valid = |token: &String| {
        token.len() >= 2 * TOKEN_BYTES && token.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    if let Some(token) =
        std::fs::read_to_string(&path).ok().map(|token| token.trim().to_owned()).filter(is_valid)
    {
        return Ok(token);
    }
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
    let token = hex::encode(bytes);
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // A file that is already there would keep its mode.
    let _ = std::fs::remove_file(&path);
    let written =
        options.write(true).create_new(true).open(&path).and_then(|mut file| writeln!(file, "{token}"));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(token)
}

struct LocalEngineHandle {
    inbox: Mutex<Reader>,
    pacing: watch::Sender<Pacing>,
    observer: Observer,
}

impl EngineHandle for LocalEngineHandle {
    fn command(&self, command: Command, source: Option<&str>) -> anyhow::Result<Option<QueuedCommand>> {
        let queued = self.inbox.lock().enqueue_once(command, source)?;
        queued.iter().for_each(|queued| (self.observer)(EngineUpdate::RemoteCommand(queued.clone())));
        Ok(queued)
    }

    fn claim(&self, source: &str) -> anyhow::Result<bool> {
        self.inbox.lock().claim(source)
    }

    fn pending(&self, after: CommandId) -> anyhow::Result<Vec<QueuedCommand>> {
        self.inbox.lock().commands_after(after)
    }

    fn control(&self, control: EngineControl) {
        engine::apply_control(control.clone(), &self.inbox.lock(), &self.pacing, &self.observer);
        if let EngineControl::Pause(paused) = control {
            (self.observer)(EngineUpdate::RemotePause(paused));
        }
    }

    fn is_paused(&self) -> bool {
        self.pacing.borrow().paused
    }

    fn attend(&self, is_arriving: bool) {
        self.pacing.send_modify(|pacing| {
            pacing.remote_architects =
                pacing.remote_architects.saturating_add_signed(if is_arriving { 1 } else { -1 })
        });
    }

    fn notify(&self, notice: String) {
        (self.observer)(EngineUpdate::Notice(notice));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_may_leave_out_its_host_or_its_port() {
        for (input, expected) in [
            ("80", "127.0.0.1:80"),
            (":80", "127.0.0.1:80"),
            ("::1", "[::1]:8787"),
            ("[::1]:80", "[::1]:80"),
            ("0.0.0.0", "0.0.0.0:8787"),
        ] {
            assert_eq!(super::parse_address(input).unwrap().to_string(), expected);
        }
    }
}
