//! Runs a world with `--web`, and calls its API.

use std::process::Command;

use serde_json::Value;

use crate::http::call;
use crate::support::{Running, World, wait_until};

pub struct Site {
    pub base: String,
    pub token: String,
    pub program: Running,
}

impl Site {
    pub fn serve(world: &World, options: &str) -> Self {
        Self::serve_with(world, &mut world.command(&format!("run {options}")))
    }

    pub fn serve_with(world: &World, command: &mut Command) -> Self {
        let program = world.spawn(command);
        let link = || {
            world.log().lines().find_map(|line| Some(line.strip_prefix("The web page is at ")?.to_owned()))
        };
        wait_until("the link is printed", || link().is_some());
        let (base, token) =
            link().unwrap().split_once("/#token=").map(|(base, token)| (base.into(), token.into())).unwrap();
        Self { base, token, program }
    }

    pub fn link(&self) -> String {
        format!("{}/#token={}", self.base, self.token)
    }

    pub fn get(&self, path: &str, headers: &[(&str, &str)]) -> (u16, Value) {
        call("GET", &format!("{}{path}", self.base), headers, "")
    }

    pub fn command(&self, body: impl ToString) -> (u16, Value) {
        let token = format!("Bearer {}", self.token);
        call("POST", &format!("{}/api/commands", self.base), &[("authorization", &token)], &body.to_string())
    }
}
