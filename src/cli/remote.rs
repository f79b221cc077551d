//! `--web` and `--telegram`: their settings, and wiring them to a running world.

use std::io::Write;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Context;
use tokio::sync::watch;

use super::args::Living;
use super::note;
use crate::engine::{self, Ledger, Observer, Tempo};
use crate::history::{Command, CommandId, Control, Queued, Update};
use crate::remote::{Channels, Remote, Switchboard, TelegramSettings, WebSettings};
use crate::store::Reader;
use crate::sync::lock;

const DEFAULT_PORT: u16 = 8787;
const TOKEN_BYTES: usize = 16;

/// A port, an address, or both.
pub fn address(typed: &str) -> Result<SocketAddr, &'static str> {
    let port_alone = typed
        .strip_prefix(':')
        .unwrap_or(typed)
        .parse()
        .ok()
        .map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let address_alone =
        || typed.parse::<IpAddr>().ok().map(|address| SocketAddr::from((address, DEFAULT_PORT)));
    let both = || typed.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    port_alone
        .or_else(address_alone)
        .or_else(both)
        .ok_or("give a port, an address or both, such as 0.0.0.0:8787")
}

/// Finds what can be wrong with the options, before the world is touched.
pub fn prepare(living: &Living) -> anyhow::Result<Channels> {
    let web = |address: SocketAddr| {
        let listener = TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}. Give --web another port or address"))?;
        anyhow::Ok(WebSettings { listener, token: String::new(), hosts: living.web_host.clone() })
    };
    Ok(Channels {
        telegram: living.telegram.then(TelegramSettings::from_env).transpose()?,
        web: living.web.map(web).transpose()?,
    })
}

/// Opens the channels to a world that is about to run. The engine must report to the observer that this returns.
pub fn open(
    channels: &mut Channels,
    ledger: &Ledger,
    tempo: &watch::Sender<Tempo>,
    observer: Observer,
) -> anyhow::Result<(Option<Remote>, Observer)> {
    if channels.web.is_none() && channels.telegram.is_none() {
        return Ok((None, observer));
    }
    // A window may open one world after another, and its link holds for them all.
    if let Some(web) = channels.web.as_mut().filter(|web| web.token.is_empty()) {
        web.token = token_for(ledger.path())?;
        note(&format!("The web page is at {}", web.link()?));
    }
    let board = Exchange {
        inbox: Mutex::new(ledger.another_reader()?),
        tempo: tempo.clone(),
        observer: observer.clone(),
    };
    let remote = Remote::open(channels, Box::new(ledger.another_reader()?), Arc::new(board))?;
    let listener = remote.listener();
    let both = move |update| {
        listener(&update);
        observer(update);
    };
    Ok((Some(remote), Arc::new(both)))
}

/// Kept beside the world and not in it, so that a link outlives a restart and a world can be shared.
fn token_for(world: &Path) -> anyhow::Result<String> {
    let path = world.with_added_extension("token");
    let is_sound = |token: &String| {
        token.len() >= 2 * TOKEN_BYTES && token.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    if let Some(token) =
        std::fs::read_to_string(&path).ok().map(|token| token.trim().to_owned()).filter(is_sound)
    {
        return Ok(token);
    }
    let mut bytes = [0; TOKEN_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a token: {error}"))?;
    let token: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut options = std::fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let written = options
        .write(true)
        .create(true)
        .truncate(true)
        .open(&path)
        .and_then(|mut file| writeln!(file, "{token}"));
    written.with_context(|| format!("cannot write {}", path.display()))?;
    Ok(token)
}

struct Exchange {
    inbox: Mutex<Reader>,
    tempo: watch::Sender<Tempo>,
    observer: Observer,
}

impl Exchange {
    fn inbox(&self) -> MutexGuard<'_, Reader> {
        lock(&self.inbox)
    }
}

impl Switchboard for Exchange {
    fn command(&self, command: Command, source: Option<&str>) -> anyhow::Result<Option<Queued>> {
        let queued = self.inbox().enqueue_once(command, source)?;
        queued.iter().for_each(|queued| (self.observer)(Update::CommandedFromAfar(queued.clone())));
        Ok(queued)
    }

    fn claim(&self, source: &str) -> anyhow::Result<bool> {
        self.inbox().claim(source)
    }

    fn pending(&self, after: CommandId) -> anyhow::Result<Vec<Queued>> {
        self.inbox().commands_after(after)
    }

    fn control(&self, control: Control) {
        if let Control::Pause(paused) = control {
            (self.observer)(Update::PausedFromAfar(paused));
        }
        engine::serve_control(control, &self.inbox(), &self.tempo, &self.observer);
    }

    fn is_paused(&self) -> bool {
        self.tempo.borrow().paused
    }

    fn attend(&self, is_arriving: bool) {
        self.tempo.send_modify(|tempo| {
            tempo.attendants = tempo.attendants.saturating_add_signed(if is_arriving { 1 } else { -1 })
        });
    }

    fn notify(&self, notice: String) {
        (self.observer)(Update::Notice(notice));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_may_leave_out_its_host_or_its_port() {
        for (typed, meant) in [
            ("80", "127.0.0.1:80"),
            (":80", "127.0.0.1:80"),
            ("::1", "[::1]:8787"),
            ("[::1]:80", "[::1]:80"),
            ("0.0.0.0", "0.0.0.0:8787"),
        ] {
            assert_eq!(super::address(typed).unwrap().to_string(), meant);
        }
    }
}
