//! A year against a server that takes a fixed time, whatever it is asked.

use std::time::Duration;

use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::{Value, json};

use super::{Figure, Workshop, seated, seconds_a_year};
use crate::engine::Wishes;
use crate::world::Action;
use crate::world::scenario::BackendKind;

const LATENCY: Duration = Duration::from_millis(500);
const YEARS: u32 = 60;
const YEARS_IN_SERIES: u32 = 21;

pub async fn against_a_server(workshop: &Workshop) -> anyhow::Result<Vec<Figure>> {
    let mut calls = Vec::new();
    for (slots, years) in [(16, YEARS), (1, YEARS_IN_SERIES)] {
        // A server of its own for each, because a server's slots are settled once.
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let wishes = seated(BackendKind::Openai, Some(listener.local_addr()?.to_string()), "timer");
        let listing = get(async || Json(json!({ "data": [{ "id": "timer" }] })));
        let routes = Router::new().route("/v1/models", listing).route("/v1/chat/completions", post(answer));
        let server = tokio::spawn(axum::serve(listener, routes).into_future());
        let (_, commits) = workshop
            .live(&format!("{slots} slots"), Wishes { parallel: Some(slots), ..wishes }, years)
            .await?;
        server.abort();
        calls.push(seconds_a_year(&commits) / LATENCY.as_secs_f64());
    }
    Ok(vec![Figure {
        what: format!("A year against a server that takes {LATENCY:?} a call"),
        measured: format!("{:.2} calls' latency, with free slots", calls[0]),
        baseline: format!("{:.2} with the calls in series", calls[1]),
        target: "at most 1.15",
        is_met: calls[0] <= 1.15,
    }])
}

/// Every text is new, so that the meters work as hard as they would for a model.
async fn answer(Json(request): Json<Value>) -> Json<Value> {
    tokio::time::sleep(LATENCY).await;
    let seed = request["seed"].as_u64().unwrap_or(0) as usize;
    let words = |start: &str| {
        format!(
            "{start} the {} farms by the river, and keep faith with every village in the realm.",
            seed % 10_000
        )
    };
    let ruling = json!({ "decision": words("Look after"), "action": Action::ALL[seed % 6], "creed": words("A ruler should protect") });
    let content =
        if request["response_format"].is_object() { ruling.to_string() } else { words("They still work") };
    Json(json!({ "choices": [{ "message": { "content": content }, "finish_reason": "stop" }] }))
}
