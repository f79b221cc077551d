//! Drives headless Chromium over WebDriver.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::http::call;
use crate::mock::closed_port;
use crate::support::{Running, is_root, succeeds, wait_until};

#[derive(Clone, Copy)]
pub struct Device {
    pub width: u32,
    pub height: u32,
    pub is_phone: bool,
}

pub struct Browser {
    session: String,
    is_phone: bool,
    _driver: Running,
}

impl Browser {
    /// With no WebGL.
    pub fn open(width: u32, height: u32) -> Self {
        Self::start("--disable-gpu --disable-3d-apis", Device { width, height, is_phone: false })
    }

    pub fn with_webgl(device: Device) -> Self {
        Self::start("--use-angle=swiftshader --enable-unsafe-swiftshader", device)
    }

    fn start(graphics: &str, Device { width, height, is_phone }: Device) -> Self {
        let port = closed_port();
        let driver = Command::new("chromedriver").arg(format!("--port={port}")).stdout(Stdio::null()).spawn();
        let driver = Running(driver.expect("chromedriver is missing; tests/run installs it"));
        wait_until("chromedriver listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok());
        let flags = "--headless --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        let mut flags: Vec<String> = flags.split(' ').chain(graphics.split(' ')).map(String::from).collect();
        // Chromium will not start as root with its sandbox.
        flags.extend(is_root().then(|| "--no-sandbox".into()));
        let screen = json!({ "width": width, "height": height, "pixelRatio": if is_phone { 1.5 } else { 1.0 }, "touch": is_phone, "mobile": is_phone });
        let options = json!({ "args": flags, "mobileEmulation": { "deviceMetrics": screen } });
        let capabilities = json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": options } } });
        let sessions = format!("http://127.0.0.1:{port}/session");
        let (_, opened) = call("POST", &sessions, &[], &capabilities.to_string());
        let id = opened["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{opened}"));
        Self { session: format!("{sessions}/{id}"), is_phone, _driver: driver }
    }

    fn send(&self, path: &str, body: Value) -> Value {
        let (status, reply) = call("POST", &format!("{}/{path}", self.session), &[], &body.to_string());
        assert_eq!(status, 200, "{path} {body}: {reply}");
        reply["value"].clone()
    }

    pub fn visit(&self, url: &str) {
        self.send("url", json!({ "url": url }));
    }

    pub fn visit_file(&self, path: &Path) {
        self.visit(reqwest::Url::from_file_path(path).unwrap().as_str());
    }

    pub fn reload(&self) {
        self.send("refresh", json!({}));
    }

    /// Presses at the first point, moves through the rest and lets go, slowly enough for a software rasterizer.
    pub fn drag(&self, points: &[(u32, u32)]) {
        let to = |(x, y): &(u32, u32)| {
            [json!({ "type": "pointerMove", "x": x, "y": y }), json!({ "type": "pause", "duration": 500 })]
        };
        let button =
            |kind: &str| [json!({ "type": kind, "button": 0 }), json!({ "type": "pause", "duration": 50 })];
        let steps = [to(&points[0]), button("pointerDown")].into_iter().chain(points[1..].iter().map(to));
        let steps: Vec<Value> = steps.chain([button("pointerUp")]).flatten().collect();
        let kind = json!({ "pointerType": if self.is_phone { "touch" } else { "mouse" } });
        self.send("actions", json!({ "actions": [{ "type": "pointer", "id": "pointer", "parameters": kind, "actions": steps }] }));
    }

    pub fn press(&self, keys: &str) {
        let steps: Vec<Value> = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })))
            .collect();
        self.send("actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }));
    }

    /// Saves the page as a PNG file.
    pub fn screenshot(&self, out: &Path) {
        let (_, reply) = call("GET", &format!("{}/screenshot", self.session), &[], "");
        std::fs::write(out, format!("data:image/png;base64,{}", reply["value"].as_str().unwrap())).unwrap();
        succeeds(Command::new("convert").arg(format!("inline:{}", out.display())).arg(out));
    }

    pub fn wait_until(&self, condition: &str) {
        wait_until(condition, || self.evaluate(condition) == true);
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
