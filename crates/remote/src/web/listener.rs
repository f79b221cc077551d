//! Accepts TCP connections, limits how many are open, and closes idle ones.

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

const MAX_CONNECTIONS: usize = 512;
const MAX_CONNECTIONS_PER_PEER: usize = 64;
/// A connection is closed after this long without a write. That catches a request that never finishes
/// and a client that has stopped reading.
const IDLE_TIMEOUT: Duration = Duration::from_secs(45);

pub struct LimitedListener {
    listener: TcpListener,
    /// One entry for each connection, which holds the `Arc` until it closes.
    peers: Vec<Weak<IpAddr>>,
}

impl LimitedListener {
    pub fn new(listener: TcpListener) -> Self {
        Self { listener, peers: Vec::new() }
    }
}

impl Listener for LimitedListener {
    type Io = TimedConnection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TimedConnection, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.listener).await;
            let peer = Arc::new(address.ip());
            self.peers.retain(|other| other.strong_count() > 0);
            let from_peer =
                self.peers.iter().filter_map(Weak::upgrade).filter(|other| *other == peer).count();
            // Behind a proxy or a tunnel, everyone comes from loopback.
            if self.peers.len() < MAX_CONNECTIONS
                && (from_peer < MAX_CONNECTIONS_PER_PEER || peer.is_loopback())
            {
                self.peers.push(Arc::downgrade(&peer));
                return (
                    TimedConnection {
                        stream,
                        deadline: Box::pin(tokio::time::sleep(IDLE_TIMEOUT)),
                        _peer: peer,
                    },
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
pub struct PeerAddress(pub IpAddr);

impl Connected<IncomingStream<'_, LimitedListener>> for PeerAddress {
    fn connect_info(stream: IncomingStream<'_, LimitedListener>) -> Self {
        Self(stream.remote_addr().ip())
    }
}

pub struct TimedConnection {
    stream: TcpStream,
    deadline: Pin<Box<Sleep>>,
    _peer: Arc<IpAddr>,
}

impl TimedConnection {
    fn check_deadline(&mut self, context: &mut Context<'_>) -> io::Result<()> {
        if self.deadline.as_mut().poll(context).is_ready() {
            Err(io::ErrorKind::TimedOut.into())
        } else {
            Ok(())
        }
    }
}

impl AsyncRead for TimedConnection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.check_deadline(context)?;
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl AsyncWrite for TimedConnection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.check_deadline(context)?;
        let written = ready!(Pin::new(&mut self.stream).poll_write(context, bytes));
        self.deadline.as_mut().reset(Instant::now() + IDLE_TIMEOUT);
        Poll::Ready(written)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
