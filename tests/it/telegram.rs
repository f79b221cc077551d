//! Tests the bot against an independent emulator of the Bot API, and against a mock for its faults.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::http::call;
use crate::mock::{Mock, Request, closed_port, respond, ruler_reply};
use crate::support::{FRAIL, PATIENT, Running, World, assert_says, prompt, wait_until};

const TOKEN: &str = "123456:AAHsecretsecretsecretsecretsecret000";
const ADMIN: i64 = 42;
const STRANGER: i64 = 7;
const PRAYER: &str = "Spare us_ *Architect [grain < 5 & falling]!";

fn world_with_bot(api: &str) -> World {
    let world = World::new();
    world.write(
        ".env",
        format!("TELEGRAM_TOKEN={TOKEN}\r\nTELEGRAM_ADMIN_ID={ADMIN}\r\nTELEGRAM_API_URL={api}\r\n"),
    );
    world.write("frail.toml", FRAIL);
    world
}

fn message(from: i64, text: &str) -> Value {
    let user = json!({ "id": from, "first_name": "A", "is_bot": false });
    json!({ "message_id": 1, "date": 1_700_000_000, "from": user, "chat": { "id": from, "type": "private" }, "text": text })
}

fn button_press(from: i64, data: &Value) -> Value {
    json!({ "id": "1", "from": message(from, "")["from"], "message": message(from, "x"), "chat_instance": "1", "data": data })
}

fn assert_token_is_nowhere(world: &World) {
    let secret = TOKEN.split_once(':').unwrap().1.as_bytes();
    for file in
        world.beside("").read_dir().unwrap().map(Result::unwrap).filter(|file| file.file_name() != ".env")
    {
        assert!(
            !std::fs::read(file.path()).unwrap().windows(secret.len()).any(|bytes| bytes == secret),
            "{file:?}"
        );
    }
    assert!(!world.ok("export --format jsonl").contains("secretsecret"));
}

/// npm's `telegram-test-api`.
struct Emulator {
    url: String,
    unread: Vec<Value>,
    _server: Running,
}

impl Emulator {
    fn start() -> Self {
        let port = closed_port();
        let script = format!(
            "new (require('telegram-test-api'))({{ host: '127.0.0.1', port: {port}, storeTimeout: 600 }}).start()"
        );
        let mut server = Running(
            Command::new("node")
                .args(["-e", &script])
                .spawn()
                .expect("node is missing; tests/run installs it"),
        );
        wait_until("the emulator listens", || {
            assert!(server.0.try_wait().unwrap().is_none(), "the emulator is missing; tests/run installs it");
            std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
        });
        Self { url: format!("http://127.0.0.1:{port}"), unread: Vec::new(), _server: server }
    }

    fn post(&self, path: &str, mut body: Value) -> Value {
        body["botToken"] = TOKEN.into();
        call("POST", &format!("{}/{path}", self.url), &[], &body.to_string()).1
    }

    /// The first unread message to the admin that has this text in it.
    fn receive(&mut self, text: &str) -> Value {
        let has_text = |message: &Value| message["text"].as_str().unwrap().contains(text);
        wait_until(&format!("the bot says `{text}`"), || {
            let fresh = self.post("getUpdates", json!({ "token": TOKEN, "chatId": ADMIN }));
            self.unread
                .extend(fresh["result"].as_array().unwrap().iter().map(|update| update["message"].clone()));
            self.unread.iter().any(has_text)
        });
        self.unread.remove(self.unread.iter().position(has_text).unwrap())
    }

    fn exchange(&mut self, typed: &str, answer: &str) -> String {
        self.post("sendMessage", message(ADMIN, typed));
        self.receive(answer)["text"].as_str().unwrap().into()
    }
}

#[test]
fn the_admin_is_obeyed_in_every_command_and_a_stranger_in_none() {
    let mut telegram = Emulator::start();
    let world = world_with_bot(&telegram.url);
    world.write("plenty.toml", "[harvest]\nlabour_yield = 2\nisland_yield = 1e6");
    let mut program = world.spawn(
        &mut world.command("run --telegram --backend scripted --scenario plenty.toml --seed 1 --pace 0.1"),
    );
    telegram.post("sendMessage", message(STRANGER, "/decree all Obey the stranger."));
    telegram.exchange("/start", "/prosperity");
    telegram.exchange("/pause", "pauses");
    wait_until("the world is paused", || telegram.exchange("/status", "holds the throne").contains("Paused"));
    telegram.exchange("/decree\nSORRETH Plant <b>orchards</b>_", "Law 1 is saved. It reaches Sorreth");
    telegram.exchange("/decree", "The text is empty");
    telegram.exchange("/famine atlantis", "Valdris and Sorreth");
    for act in ["famine", "prosperity", "plague", "reset"] {
        telegram.exchange(&format!("/{act} valdris"), &format!("The {act} strikes Valdris"));
    }
    telegram.exchange("/repeal 9", "Law 9 does not stand");
    telegram.exchange("hello", "/help");
    assert_says(&telegram.exchange("/status", "Year"), &["Law 1: Plant <b>orchards</b>_", "no model"]);
    telegram.exchange("/resume", "goes on");
    telegram.receive("Valdris falls to the Architect's hand");
    let follow_up = telegram.receive("Ten years after law 1 in Sorreth");
    assert_says(follow_up["text"].as_str().unwrap(), &["Stability", "Most often", "Drift", "[scripted]"]);
    program.interrupt();
    assert!(
        follow_up["parse_mode"].is_null() && !world.ok("export --format jsonl").contains("Obey the stranger")
    );
    assert_eq!(
        telegram.post("getUpdates", json!({ "token": TOKEN, "chatId": STRANGER }))["result"],
        json!([])
    );
    assert_token_is_nowhere(&world);
}

#[test]
fn a_prayer_comes_in_the_rulers_words_and_holds_the_world_for_one_button() {
    let mut telegram = Emulator::start();
    let world = world_with_bot(&telegram.url);
    let model = Mock::with(|request| {
        let decision = ruler_reply("Ask the architect for rain.", "MAINTAIN");
        request
            .path()
            .ends_with("completions")
            .then(|| request.reply(if request.is_for_a_decision() { &decision } else { PRAYER }))
    });
    let mut program = world.spawn(&mut world.command(&format!(
        "run --telegram --scenario frail.toml --seed 1 --pace 1000 {}",
        model.options("openai")
    )));
    let buttons = telegram.receive(PRAYER)["reply_markup"]["inline_keyboard"].clone();
    assert_eq!(buttons[3][0]["text"], "Stay silent");
    telegram.post("sendCallback", button_press(STRANGER, &buttons[2][0]["callback_data"]));
    telegram.exchange("/status", "Waiting for your answer");
    for button in 0..2 {
        telegram.post("sendCallback", button_press(ADMIN, &buttons[button][0]["callback_data"]));
    }
    telegram.receive("Law 1 is saved");
    telegram.receive("has had its answer");
    wait_until("the prayer no longer holds the world", || {
        !telegram.exchange("/status", "Year 1").contains("Waiting")
    });
    program.interrupt();
    world.ok("run --until 2");
    assert!(
        world.years()[1]["commands"].as_array().unwrap().len() == 1
            && prompt(&world.years()[1], 0).contains("Share the grain")
    );

    let _restarted =
        world.spawn(&mut world.command("run --telegram --reset --scenario calm --seed 1 --until 3"));
    telegram.receive("Esoteric Breakthrough:\n\nAsk the architect for rain.\n\nAsk");
}

fn is_method(request: &Request, method: &str) -> bool {
    request.path().to_lowercase().ends_with(&method.to_lowercase())
}

fn ok(result: Value) -> Vec<u8> {
    respond(200, json!({ "ok": true, "result": result }))
}

fn error_response(code: u16, description: &str, retry_after: Option<u32>) -> Vec<u8> {
    let mut body = json!({ "ok": false, "error_code": code, "description": description });
    retry_after.into_iter().for_each(|seconds| body["parameters"] = json!({ "retry_after": seconds }));
    respond(code, body)
}

fn sent_texts(server: &Mock) -> Vec<String> {
    server
        .requests()
        .iter()
        .filter(|request| is_method(request, "sendMessage"))
        .map(|request| request.body["text"].as_str().unwrap().into())
        .collect()
}

#[test]
fn an_update_takes_effect_once_across_repeats_dropped_connections_and_kills() {
    let polls = Arc::new(AtomicUsize::new(0));
    let poll_counter = polls.clone();
    // It never forgets an update, whatever the offset, and hangs up on every other poll.
    let server = Mock::with(move |request| {
        let updates =
            ["/decree valdris Be kind.", "/decree@SomeOtherBot Be cruel.", "/famine@OURBOT all", "/chart"]
                .into_iter()
                .zip(500..);
        Some(match () {
            () if is_method(request, "getMe") => ok(
                json!({ "id": 1, "is_bot": true, "first_name": "B", "username": "OurBot", "can_join_groups": false,
                "can_read_all_group_messages": false, "supports_inline_queries": false, "has_main_web_app": false }),
            ),
            () if !is_method(request, "getUpdates") => ok(message(ADMIN, "sent")),
            () if poll_counter.fetch_add(1, Ordering::SeqCst) % 2 == 1 => Vec::new(),
            () => ok(updates
                .map(|(text, id)| json!({ "update_id": id, "message": message(ADMIN, text) }))
                .collect()),
        })
    });
    let world = world_with_bot(&server.url());
    for _ in 0..2 {
        let _killed =
            world.spawn(&mut world.command("run --telegram --backend scripted --seed 1 --pace 1000"));
        let before = polls.load(Ordering::SeqCst);
        wait_until("the updates come again", || {
            polls.load(Ordering::SeqCst) > before + 4
                && server.requests().iter().any(|request| is_method(request, "sendPhoto"))
        });
    }
    world.ok("run --until 4");
    let commands: Vec<Value> = world
        .years()
        .iter()
        .flat_map(|year| year["commands"].as_array().unwrap().clone())
        .map(|it| it["command"]["will"].clone())
        .collect();
    assert_eq!(commands, [json!({ "decree": "Be kind." }), json!({ "act": "famine" })]);
    let photos: Vec<_> =
        server.requests().into_iter().filter(|request| is_method(request, "sendPhoto")).collect();
    assert!(
        sent_texts(&server).len() == 2
            && photos.len() == 1
            && photos[0].bytes.windows(4).any(|bytes| bytes == b"\x89PNG")
    );
    assert!(server.requests().iter().any(|request| request.body["offset"] == 504));
}

#[test]
fn no_fault_stops_the_world_or_shows_the_token_and_each_is_reported_once() {
    let conflict =
        "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";
    let failing_polls = |reply: Vec<u8>| {
        Mock::with(move |request| {
            Some(if is_method(request, "getUpdates") { reply.clone() } else { ok(message(ADMIN, "sent")) })
        })
    };
    let failing_sends = |reply: Vec<u8>| {
        Mock::with(move |request| {
            Some(if is_method(request, "getUpdates") { ok(json!([])) } else { reply.clone() })
        })
    };
    for (server, report) in [
        (None, "Telegram cannot be reached"),
        (
            Some(failing_polls(respond(200, format!("<html>no route to /bot{TOKEN}</html>")))),
            "Telegram cannot be reached",
        ),
        (Some(Mock::with(|_| Some(error_response(401, "Unauthorized", None)))), "check TELEGRAM_TOKEN"),
        (Some(failing_polls(error_response(409, conflict, None))), "Another program is polling"),
        (
            Some(failing_polls(error_response(
                409,
                "Conflict: can't use getUpdates method while webhook is active",
                None,
            ))),
            "webhook",
        ),
        (Some(failing_sends(error_response(429, "slow down", Some(9_000)))), "flood control"),
        (
            Some(failing_sends(error_response(400, &format!("Bad Request: no chat for {TOKEN}"), None))),
            "Send /start",
        ),
    ] {
        let world =
            world_with_bot(&server.as_ref().map_or(format!("http://127.0.0.1:{}", closed_port()), Mock::url));
        // The ruler prays every other year, so the test would time out if each prayer held the world.
        world.spawn(&mut world.command("run --telegram --backend scripted --model maintain --scenario frail.toml --seed 1 --pace 0.1 --until 20")).succeeds();
        assert_eq!(world.log().matches(report).count(), 1, "{}", world.log());
        assert!(world.years().iter().filter(|year| year["realms"][0]["prayer"].is_object()).count() > 3);
        assert_token_is_nowhere(&world);
    }
    assert_says(&World::new().fails("run --telegram", 1), &["TELEGRAM_TOKEN", "@BotFather"]);
}

#[test]
fn after_flood_control_messages_arrive_once_and_in_order() {
    let delivered = Arc::new(Mutex::new(Vec::new()));
    let (record, attempts) = (delivered.clone(), AtomicUsize::new(0));
    let server = Mock::with(move |request| {
        let updates = ["/pause", "/resume"]
            .into_iter()
            .zip(1..)
            .map(|(text, id)| json!({ "update_id": id, "message": message(ADMIN, text) }));
        Some(match () {
            () if is_method(request, "getUpdates") => ok(updates.collect()),
            () if attempts.fetch_add(1, Ordering::SeqCst) == 0 => error_response(429, "slow down", Some(2)),
            () => {
                (record.lock().unwrap().push(request.body["text"].to_string()), ok(message(ADMIN, "sent"))).1
            }
        })
    });
    let world = world_with_bot(&server.url());
    let mut program =
        world.spawn(&mut world.command("run --telegram --backend scripted --seed 1 --pace 1000"));
    wait_until("both are delivered", || delivered.lock().unwrap().len() >= 2);
    program.interrupt();
    assert!(
        matches!(&delivered.lock().unwrap()[..], [first, second] if first.contains("pauses") && second.contains("goes on"))
    );
}

#[test]
fn a_deep_ruler_answers_and_its_goal_is_approved_with_a_button() {
    let mut telegram = Emulator::start();
    let world = world_with_bot(&telegram.url);
    world.write("patient.toml", PATIENT);
    let run = "run --telegram --backend scripted --scenario patient.toml --review --seed 1 --pace 1";
    let mut program = world.spawn(&mut world.command(run));
    telegram.exchange("/say Feed the people before you build", "heard in Valdris");
    telegram.exchange("/say sorreth Hello", "The ruler of Sorreth answers");
    telegram.receive("It shall be my goal. [scripted]");
    let proposal =
        telegram.receive("(proposed; directive): Feed the people before you build (DISTRIBUTE, until");
    assert_says(&telegram.exchange("/mind", "Mood"), &["survival", "proposed; directive"]);
    let approve = button_press(ADMIN, &proposal["reply_markup"]["inline_keyboard"][0][0]["callback_data"]);
    telegram.post("sendCallback", approve.clone());
    telegram.receive("is approved when the next year begins");
    telegram.receive("(done; directive)");
    telegram.exchange("/reject 999", "does not wait");

    // A world with the same seed numbers its goals alike, and the old button must not approve one.
    program.interrupt();
    let _successor = world.spawn(&mut world.command(&format!("{run} --reset")));
    telegram.exchange("/say Feed the poor first", "heard in Valdris");
    telegram.receive("(proposed; directive): Feed the poor first");
    telegram.post("sendCallback", approve);
    telegram.receive("No living ruler of this world has that goal");
}
