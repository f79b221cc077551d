//! Drives headless Chromium over WebDriver.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::http::call;
use crate::mock::closed_port;
use crate::support::{Running, succeeds, wait_until};

pub struct Browser {
    session: String,
    _driver: Running,
}

impl Browser {
    pub fn open(width: u32, height: u32) -> Self {
        let port = closed_port();
        let driver = Command::new("chromedriver").arg(format!("--port={port}")).stdout(Stdio::null()).spawn();
        let driver = Running(driver.expect("chromedriver is missing; tests/run installs it"));
        wait_until("chromedriver listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        let mut flags: Vec<String> =
            flags.split(' ').map(String::from).chain([format!("--window-size={width},{height}")]).collect();
        // Chromium will not start as root with its sandbox.
        flags.extend((succeeds(Command::new("id").arg("-u")).trim() == "0").then(|| "--no-sandbox".into()));
        let capabilities =
            json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } });
        let sessions = format!("http://127.0.0.1:{port}/session");
        let (_, opened) = call("POST", &sessions, &[], &capabilities.to_string());
        let id = opened["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{opened}"));
        Self { session: format!("{sessions}/{id}"), _driver: driver }
    }

    fn send(&self, path: &str, body: Value) -> Value {
        let (status, reply) = call("POST", &format!("{}/{path}", self.session), &[], &body.to_string());
        assert_eq!(status, 200, "{path} {body}: {reply}");
        reply["value"].clone()
    }

    pub fn visit(&self, url: &str) {
        self.send("url", json!({ "url": url }));
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.send("execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    fn element_action(&self, selector: &str, action: &str, body: Value) {
        let found = self.send("element", json!({ "using": "css selector", "value": selector }));
        let element = found.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.send(&format!("element/{element}/{action}"), body);
    }

    pub fn click(&self, selector: &str) {
        self.element_action(selector, "click", json!({}));
    }

    pub fn type_into(&self, selector: &str, text: &str) {
        self.element_action(selector, "value", json!({ "text": text }));
    }

    pub fn wait_for(&self, selector: &str, text: &str) {
        let condition =
            format!("document.querySelector({})?.textContent.includes({})", json!(selector), json!(text));
        wait_until(&format!("{selector} shows `{text}`"), || self.evaluate(&condition) == true);
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        call("DELETE", &self.session, &[], "");
    }
}
