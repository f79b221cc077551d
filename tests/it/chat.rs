//! Tests a stream's votes in the real window, against a real IRC server.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use crate::mock::closed_port;
use crate::picture::Region;
use crate::support::{FRAIL, Running, World, assert_says, prompt, wait_until};
use crate::xvfb::Window;

const BALLOT: Region = (914..1270, 12..420);
const MARKUP: &str = "Plant <b>pears</b> & {{figs}}; DROP TABLE events";

struct IrcServer {
    port: u16,
    _process: Running,
}

impl IrcServer {
    fn start(world: &World, port: u16) -> Self {
        let config = format!(
            "[Global]\nName = irc.test\nInfo = test\nListen = 127.0.0.1\nPorts = {port}\n\
             [Limits]\nMaxConnectionsIP = 0\nMaxPenaltyTime = 0\n[Options]\nDNS = no\nIdent = no\nPAM = no\n"
        );
        world.write("ngircd.conf", config);
        let mut ngircd = Command::new("ngircd");
        let process = ngircd
            .args(["--nodaemon", "--config"])
            .arg(world.beside("ngircd.conf"))
            .stdout(Stdio::null())
            .spawn();
        let server =
            Self { port, _process: Running(process.expect("ngircd is missing; tests/run installs it")) };
        wait_until("ngircd listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    /// Joins as a viewer, says each line, and returns once the server has passed them all on.
    fn say(&self, viewer: &str, lines: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let mut socket = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let mut replies = BufReader::new(socket.try_clone().unwrap()).split(b'\n');
        let mut expect =
            |word: &str| assert!(replies.any(|line| String::from_utf8_lossy(&line.unwrap()).contains(word)));
        write!(socket, "NICK {viewer}\r\nUSER {viewer} 0 * :{viewer}\r\n").unwrap();
        expect(" 001 ");
        let lines = lines.into_iter().flat_map(|line| [b"PRIVMSG #show :", line.as_ref(), b"\r\n"].concat());
        socket
            .write_all(&[b"JOIN #show\r\n".to_vec(), lines.collect(), b"QUIT\r\n".to_vec()].concat())
            .unwrap();
        expect("ERROR");
    }
}

#[test]
fn viewers_vote_once_each_on_a_law_that_the_host_approved_and_a_lost_chat_holds_nothing_up() {
    let (world, port) = (World::scripted("steward", 1, 1), closed_port());
    let server = IrcServer::start(&world, port);
    let options = format!(
        "watch --stream --web 0 --pace 2 --chat irc://127.0.0.1:{port}/show --vote-every 1 --vote-seconds 12"
    );
    let mut window = Window::start_with(&world, world.command(&options).stdin(Stdio::piped()));
    window.wait_to_read(&BALLOT, "which law shall valdris get");
    server.say("troll", [&b"!law Insult everyone"[..], b"!law Again", b"\xff\xfe \x1b[2J", b"0", b"77"]);
    server.say("ann", [format!("!law {MARKUP}")]);
    wait_until("the host is asked", || {
        world.log().contains(&format!("Type 2 to approve, or -2 to drop, this law from ann: {MARKUP}"))
    });
    assert!(!window.read(&BALLOT).contains("pears") && !world.log().contains("Again"));
    writeln!(window.program.0.stdin.as_ref().unwrap(), "2").unwrap();

    window.wait_to_read(&BALLOT, "pears");
    // A pause stops the ballot's clock, however slow the test is.
    window.input("search --name Gilded windowfocus key space");
    server
        .say("flood", (0..3_000).map(|line| if line % 2 == 0 { "2".into() } else { format!("spam {line}") }));
    server.say("ann", ["3", "1"]);
    server.say("bob", ["#1"]);
    window.wait_to_read(&BALLOT, "3 votes");
    assert!(!window.read(&BALLOT).contains("insult"));

    drop(server);
    window.wait_to_read(&BALLOT, "not connected");
    window.input("key space");
    let decreed = || world.years().into_iter().find(|year| year["commands"][0].is_object());
    wait_until("the law is given with no chat", || decreed().is_some());
    assert_eq!(decreed().unwrap()["commands"][0]["command"]["will"]["decree"], MARKUP);
    assert!(!world.ok("export --format jsonl").contains("Insult"));

    let _server = IrcServer::start(&world, port);
    window.wait_to_read(&BALLOT, "type a number");
    window.program.interrupt();
    assert_says(&world.log(), &["Cannot read the chat of #show", "The world goes on", "Its token is in"]);
    assert!(!world.log().contains("#token="));
}

#[test]
fn viewers_answer_a_prayer() {
    let (world, port) = (World::new(), closed_port());
    world.write("frail.toml", FRAIL);
    let server = IrcServer::start(&world, port);
    let options = format!(
        "--scenario frail.toml --seed 1 --backend scripted --model maintain --pace 0 --until 2 --stream \
         --chat irc://127.0.0.1:{port}/show --vote-seconds 15"
    );
    let window = Window::start(&world, &options);
    window.wait_to_read(&BALLOT, "what is the");
    server.say("ann", ["2"]);
    wait_until("the world goes on", || world.years().len() == 2);
    let year = &world.years()[1];
    assert!(prompt(year, 0).contains(year["commands"][0]["command"]["will"]["decree"].as_str().unwrap()));
    assert_says(&world.fails("run --chat twitch:show", 2), &["need the window"]);
    assert_says(&world.fails("watch --chat show", 2), &["twitch:CHANNEL"]);
}
