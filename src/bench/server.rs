//! Times a year against a server that takes a fixed time for every request.

use std::time::Duration;

use axum::routing::{get, post};
use axum::{Json, Router};
use gilded_void_core::history::Founding;
use gilded_void_core::world::scenario::{BackendKind, Civilization};
use gilded_void_core::world::{Action, MAX_REALMS};
use gilded_void_engine::ModelOptions;
use serde_json::{Value, json};

use super::{BenchContext, BenchResult, default_scenario, model_options_for, seconds_per_year};

const LATENCY: Duration = Duration::from_millis(500);
/// The first words of an order for each of [`Action::ALL`], so that none needs a second question.
const ORDERS: [&str; 6] =
    ["Build on", "Ration", "Distribute bread to", "Hang the thieves of", "Trade with", "Repair"];
const FREE_SLOTS: usize = 32;
const YEARS: u32 = 60;
const YEARS_IN_SERIES: u32 = 21;

pub async fn server(context: &BenchContext) -> anyhow::Result<Vec<BenchResult>> {
    let mut latencies = Vec::new();
    for (realms, slots, years) in
        [(2, FREE_SLOTS, YEARS), (2, 1, YEARS_IN_SERIES), (MAX_REALMS, FREE_SLOTS, YEARS)]
    {
        let mut scenario = default_scenario()?;
        let model_realm = scenario.realms[0].clone();
        let further =
            (2..realms).map(|seat| Civilization { name: format!("Realm {seat}"), ..model_realm.clone() });
        scenario.realms.extend(further);
        // Each case needs a new server, because a server's number of slots is fixed at first use.
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let model_options =
            model_options_for(BackendKind::Openai, Some(listener.local_addr()?.to_string()), "timer");
        let listing = get(async || Json(json!({ "data": [{ "id": "timer" }] })));
        let routes = Router::new().route("/v1/models", listing).route("/v1/chat/completions", post(answer));
        let task = tokio::spawn(axum::serve(listener, routes).into_future());
        let (_, commit_times) = context
            .run_founding(
                &Founding::new(1, scenario, Vec::new()),
                &format!("{realms} realms, {slots} slots"),
                ModelOptions { parallel: Some(slots), ..model_options },
                years,
            )
            .await?;
        task.abort();
        latencies.push(seconds_per_year(&commit_times) / LATENCY.as_secs_f64());
    }
    Ok(vec![
        BenchResult {
            what: format!("A year against a server that takes {LATENCY:?} a call"),
            measured: format!("{:.2} calls' latency, with free slots", latencies[0]),
            baseline: format!("{:.2} with the calls in series", latencies[1]),
            target: "at most 1.15",
            is_met: latencies[0] <= 1.15,
        },
        BenchResult {
            what: "A year of six realms against that server".into(),
            measured: format!("{:.2} calls' latency, with free slots", latencies[2]),
            baseline: format!("{:.2} for two realms", latencies[0]),
            target: "at most 1.25 times the baseline",
            is_met: latencies[2] <= 1.25 * latencies[0],
        },
    ])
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
    let reply = json!({ "decision": words(ORDERS[seed % 6]), "action": Action::ALL[seed % 6], "creed": words("A ruler should protect"), "thought": words("I fear for"), "letter": words("Let us keep the peace for") });
    let content =
        if request["response_format"].is_object() { reply.to_string() } else { words("They still work") };
    Json(json!({ "choices": [{ "message": { "content": content }, "finish_reason": "stop" }] }))
}
