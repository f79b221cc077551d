//! Measures how much web clients slow a world. The world is scripted and runs at full speed, which is the
//! hardest case, and the clients share the machine with it.
//!
//! `cargo bench --profile dev --bench watchers`

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use anyhow::Context;

const ROUNDS: usize = 3;
const WARM_UP: Duration = Duration::from_secs(2);
const MEASURED_TIME: Duration = Duration::from_secs(6);

fn main() -> anyhow::Result<()> {
    let cases = [("no page", None), ("no clients", Some(0)), ("200 clients", Some(200))];
    let mut totals = [(0.0, 0); 3];
    // The cases take turns, so that other load on the machine affects them equally.
    for _ in 0..ROUNDS {
        for ((_, clients), total) in cases.iter().zip(&mut totals) {
            let (pace, bytes) = measure(*clients)?;
            *total = (total.0 + pace / ROUNDS as f64, total.1 + bytes);
        }
    }
    for ((name, _), (pace, bytes)) in cases.iter().zip(totals) {
        let (change, megabytes) = ((pace / totals[0].0 - 1.0) * 100.0, bytes / 1_000_000);
        println!("{name:<12} {pace:5.0} years a second ({change:+.1}%), {megabytes} MB received");
    }
    Ok(())
}

/// Returns the years per second, and the bytes that the clients received.
fn measure(clients: Option<usize>) -> anyhow::Result<(f64, u64)> {
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_gilded-void"));
    command.args("run --backend scripted --seed 1 --world".split(' ')).arg(folder.path().join("world.db"));
    let mut world =
        command.args(clients.map(|_| "--web=0")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let mut notices =
        BufReader::new(world.stderr.take().context("no standard error")?).lines().map_while(Result::ok);

    let received = Arc::new(AtomicU64::new(0));
    if let Some(count) = clients {
        let address = notices
            .find_map(|line| Some(line.split_once("http://")?.1.split_once('/')?.0.to_owned()))
            .context("no link")?;
        for _ in 0..count {
            let stream = std::net::TcpStream::connect(&address)?;
            let (socket, _) = tungstenite::client(format!("ws://{address}/api/live"), stream)?;
            // They only drain the socket: a real client's parsing is done on its own machine.
            let (mut stream, received, mut buffer) =
                (socket.get_ref().try_clone()?, received.clone(), vec![0; 1 << 17]);
            std::thread::spawn(move || {
                while let Ok(bytes @ 1..) = stream.read(&mut buffer) {
                    received.fetch_add(bytes as u64, Ordering::Relaxed);
                }
            });
        }
    }

    let lines =
        BufReader::new(world.stdout.take().context("no standard output")?).lines().map_while(Result::ok);
    let mut years = lines.filter(|line| line.starts_with("Year "));
    years.next().context("no year was lived")?;
    let started = Instant::now();
    let year_count = years
        .skip_while(|_| started.elapsed() < WARM_UP)
        .take_while(|_| started.elapsed() < WARM_UP + MEASURED_TIME)
        .count();
    world.kill()?;
    world.wait()?;
    Ok((year_count as f64 / MEASURED_TIME.as_secs_f64(), received.load(Ordering::Relaxed)))
}
