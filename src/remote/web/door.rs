//! Accepting connections: only so many at once, and none that sits there doing nothing.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::extract::connect_info::Connected;
use axum::serve::{IncomingStream, Listener};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, Sleep};

const MOST_CONNECTIONS: usize = 512;
const MOST_FROM_ONE_PEER: usize = 64;
/// A connection ends once nothing could be written to it for this long. That is a request that
/// never finishes, or a client that has stopped reading.
const PATIENCE: Duration = Duration::from_secs(45);

pub struct Door {
    listener: TcpListener,
    /// Each connection holds its peer's address for as long as it lasts.
    guests: Vec<Weak<IpAddr>>,
}

impl Door {
    pub fn new(listener: TcpListener) -> Self {
        Self { listener, guests: Vec::new() }
    }
}

impl Listener for Door {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            let peer = Arc::new(address.ip());
            self.guests.retain(|guest| guest.strong_count() > 0);
            let its_own = self.guests.iter().filter_map(Weak::upgrade).filter(|guest| *guest == peer).count();
            // Behind a proxy or a tunnel, everyone comes from loopback.
            if self.guests.len() < MOST_CONNECTIONS && (its_own < MOST_FROM_ONE_PEER || peer.is_loopback()) {
                self.guests.push(Arc::downgrade(&peer));
                return (
                    Connection { stream, deadline: Box::pin(tokio::time::sleep(PATIENCE)), _peer: peer },
                    address,
                );
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

impl Connected<IncomingStream<'_, Door>> for Peer {
    fn connect_info(stream: IncomingStream<'_, Door>) -> Self {
        Self(stream.remote_addr().ip())
    }
}

pub struct Connection {
    stream: TcpStream,
    deadline: Pin<Box<Sleep>>,
    _peer: Arc<IpAddr>,
}

impl Connection {
    fn check_deadline(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if self.deadline.as_mut().poll(context).is_ready() {
            Err(io::ErrorKind::TimedOut.into())
        } else {
            Ok(())
        }
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.check_deadline(context)?;
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.check_deadline(context)?;
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes));
        self.deadline.as_mut().reset(Instant::now() + PATIENCE);
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
