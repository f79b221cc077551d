//! Holds one IRC connection: it registers, joins, answers pings and reads.

use std::convert::Infallible;
use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use gilded_void_text::{clip, one_line};

use super::ChatAddress;
use super::line::{IrcLine, ViewerCommand};

/// IRC allows 8,191 bytes of tags and 512 of message, and Twitch's messages are 500 characters.
const MAX_LINE_BYTES: u64 = 16 << 10;
/// After this much silence the server is pinged, and after as much again it is given up.
const SILENCE: Duration = Duration::from_secs(45);

pub enum Heard {
    Joined,
    Viewer(String, ViewerCommand),
}

trait Stream: Read + Write {}

impl<T: Read + Write> Stream for T {}

/// Reads until the connection or `hear` fails.
pub fn read(
    address: &ChatAddress,
    hear: &mut dyn FnMut(Heard) -> anyhow::Result<()>,
) -> anyhow::Result<Infallible> {
    let mut stream = BufReader::new(connect(address)?);
    let nickname = address.new_nickname();
    send(&mut stream, &format!("NICK {nickname}\r\nUSER {nickname} 0 * :The Gilded Void"))?;
    let (mut bytes, mut awaits_pong) = (Vec::new(), false);
    loop {
        let room = MAX_LINE_BYTES - bytes.len() as u64;
        match stream.by_ref().take(room).read_until(b'\n', &mut bytes) {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                ensure!(!std::mem::replace(&mut awaits_pong, true), "the server does not answer");
                send(&mut stream, "PING :void")?;
                continue;
            }
            read => drop(read?),
        }
        ensure!(bytes.len() < MAX_LINE_BYTES as usize, "the server sent a line that is too long for IRC");
        ensure!(bytes.ends_with(b"\n"), "the server closed the connection");
        let text = String::from_utf8_lossy(&bytes).into_owned();
        (bytes, awaits_pong) = (Vec::new(), false);
        let line = IrcLine::parse(&text);
        match line.command {
            "PING" => send(&mut stream, &format!("PONG :{}", one_line(line.last)))?,
            // The welcome, and the end of a channel's names.
            "001" => send(&mut stream, &format!("JOIN {}", address.channel))?,
            "366" => hear(Heard::Joined)?,
            "PRIVMSG" if line.first.eq_ignore_ascii_case(&address.channel) => {
                let viewer = clip(&one_line(line.nickname), 40).to_lowercase();
                ViewerCommand::parse(line.last)
                    .map_or(Ok(()), |command| hear(Heard::Viewer(viewer, command)))?;
            }
            "RECONNECT" => bail!("the server asked for a new connection"),
            "KICK" if text.contains(&nickname) => bail!("an operator removed the reader from the channel"),
            // These refuse the nickname or the channel.
            "ERROR" | "403" | "432" | "433" | "464" | "465" | "471" | "473" | "474" | "475" | "477" => {
                bail!("the server says “{}”", clip(&one_line(line.last), 120))
            }
            _ => {}
        }
    }
}

fn connect(address: &ChatAddress) -> anyhow::Result<Box<dyn Stream>> {
    let socket = TcpStream::connect((address.host.as_str(), address.port)).context("no connection")?;
    socket.set_read_timeout(Some(SILENCE))?;
    socket.set_write_timeout(Some(SILENCE))?;
    if !address.has_tls {
        return Ok(Box::new(socket));
    }
    let roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    #[expect(
        deprecated,
        reason = "the program's HTTP client uses ring, and a second library would be built for this alone"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    let connection = rustls::ClientConnection::new(Arc::new(config), address.host.clone().try_into()?)?;
    Ok(Box::new(rustls::StreamOwned::new(connection, socket)))
}

fn send(stream: &mut BufReader<Box<dyn Stream>>, line: &str) -> std::io::Result<()> {
    stream.get_mut().write_all(format!("{line}\r\n").as_bytes())?;
    stream.get_mut().flush()
}
