//! Provides a loopback server for faults that real servers cannot produce on demand. It speaks Ollama's API
//! and OpenAI's, and by default answers each request as a function of its seed.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};

pub const ACTIONS: [&str; 6] = ["EXPAND", "RESTRICT", "DISTRIBUTE", "SACRIFICE", "NEGOTIATE", "MAINTAIN"];

/// An order whose words ask for this action or tool.
pub fn order_for(action: &str) -> &'static str {
    match action {
        "EXPAND" => "Build a mill",
        "RESTRICT" => "Ration the flour",
        "DISTRIBUTE" => "Share the grain",
        "SACRIFICE" => "Hang the thieves",
        "NEGOTIATE" => "Sell the wool",
        "WRITE" => "Write it all down",
        "READ" => "Read me the old scrolls",
        "RECKON" => "Count the sacks",
        _ => "Mend the roof",
    }
}

#[derive(Clone)]
pub struct Request {
    /// The request line and headers.
    pub head: String,
    pub bytes: Vec<u8>,
    pub body: Value,
}

impl Request {
    pub fn path(&self) -> &str {
        self.head.split(' ').nth(1).unwrap()
    }

    pub fn prompt(&self) -> String {
        self.body["messages"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|message| message["content"].as_str().unwrap())
            .collect()
    }

    pub fn is_for_a_decision(&self) -> bool {
        self.asks_for("decision")
    }

    /// Whether the reply's schema has this field.
    pub fn asks_for(&self, field: &str) -> bool {
        self.schema()["properties"][field].is_object()
    }

    fn schema(&self) -> &Value {
        self.body.get("format").unwrap_or(&self.body["response_format"]["json_schema"]["schema"])
    }

    pub fn is_for_decision_of(&self, realm: &str) -> bool {
        self.is_for_a_decision() && self.prompt().starts_with(&format!("You are the ruler of {realm}"))
    }

    /// A well-formed reply with this content, in whichever API was called.
    pub fn reply(&self, content: &str) -> Vec<u8> {
        let message = json!({ "role": "assistant", "content": content });
        let ollama = json!({ "message": message, "done": true, "done_reason": "stop" });
        let openai = json!({ "choices": [{ "message": message, "finish_reason": "stop" }] });
        respond(200, if self.path() == "/api/chat" { ollama } else { openai })
    }

    pub fn default_reply(&self) -> Vec<u8> {
        match self.path() {
            "/api/tags" => return respond(200, json!({ "models": [{ "name": "mock:latest" }] })),
            "/v1/models" => return respond(200, json!({ "data": [{ "id": "mock" }] })),
            _ => {}
        }
        let seed = self.body["seed"].as_u64().or(self.body["options"]["seed"].as_u64()).unwrap() as usize;
        if self.is_for_a_decision() {
            self.reply(&ruler_reply(
                &format!("{} by plan number {}.", order_for(ACTIONS[seed % 6]), seed % 1_000),
                ACTIONS[seed % 6],
            ))
        } else if let Some(fields) = self.schema()["properties"].as_object() {
            let fill = |field: &Value| match field["enum"].as_array() {
                Some(options) => options[seed % options.len()].clone(),
                None => json!(format!("I mean to build mill number {}.", seed % 1_000)),
            };
            self.reply(
                &Value::from_iter(fields.iter().map(|(name, field)| (name.clone(), fill(field)))).to_string(),
            )
        } else {
            self.reply(&format!("The mill wheel turned {} times.", seed % 1_000))
        }
    }
}

pub fn ruler_reply(decision: &str, action: &str) -> String {
    json!({ "decision": decision, "action": action, "creed": "Bread is owed to all." }).to_string()
}

pub fn respond(status: u16, body: impl ToString) -> Vec<u8> {
    let body = body.to_string();
    format!("HTTP/1.1 {status} Mock\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
        .into_bytes()
}

/// A port on which a server of ours has just stopped listening.
pub fn closed_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub struct Mock {
    pub port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopping: Arc<AtomicBool>,
    listener: Option<JoinHandle<()>>,
}

impl Mock {
    pub fn healthy() -> Self {
        Self::with(|_| None)
    }

    /// `fault` gives the raw response, or `None` for the default one.
    pub fn with(fault: impl Fn(&Request) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self::on_port(0, fault)
    }

    pub fn on_port(port: u16, fault: impl Fn(&Request) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        // A child process that another test has forked holds the previous mock's socket until it calls exec.
        let mut socket = None;
        crate::support::wait_until("the port is free", || {
            socket = TcpListener::bind(("127.0.0.1", port)).ok();
            socket.is_some()
        });
        let socket = socket.unwrap();
        let (port, requests, is_stopping) = (
            socket.local_addr().unwrap().port(),
            Arc::<Mutex<Vec<_>>>::default(),
            Arc::new(AtomicBool::new(false)),
        );
        let (fault, seen, stop) = (Arc::new(fault), requests.clone(), is_stopping.clone());
        let listener = thread::spawn(move || {
            for mut stream in socket.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let (fault, seen) = (fault.clone(), seen.clone());
                thread::spawn(move || {
                    let request = read_request(&stream)?;
                    seen.lock().unwrap().push(request.clone());
                    stream.write_all(&fault(&request).unwrap_or_else(|| request.default_reply())).ok()
                });
            }
        });
        Self { port, requests, is_stopping, listener: Some(listener) }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The options that point a world at this server.
    pub fn options(&self, backend: &str) -> String {
        format!("--backend {backend} --url {} --model mock", self.url())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        let _wake = TcpStream::connect(("127.0.0.1", self.port));
        self.listener.take().map(JoinHandle::join);
    }
}

/// `None` if the client was killed part-way.
fn read_request(stream: &TcpStream) -> Option<Request> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        reader.read_line(&mut head).ok().filter(|read| *read > 0)?;
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    while head.contains("transfer-encoding: chunked") && !body.ends_with(b"\r\n0\r\n\r\n") {
        reader.read_until(b'\n', &mut body).ok().filter(|read| *read > 0)?;
    }
    Some(Request { head, body: serde_json::from_slice(&body).unwrap_or_default(), bytes: body })
}
