//! State, events and commands, as JSON.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Server;
use crate::history::psyche::GoalId;
use crate::history::{self, Command, CommandId, Control, Logged, Verdict, Will};
use crate::remote::{Station, blocking};
use crate::sync::lock;
use crate::world::Act;

const MOST_EVENTS: usize = 200;

pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<anyhow::Error> for Refusal {
    fn from(error: anyhow::Error) -> Self {
        let is_the_askers = error.is::<history::Refusal>();
        Self(
            if is_the_askers { StatusCode::BAD_REQUEST } else { StatusCode::INTERNAL_SERVER_ERROR },
            format!("{error:#}"),
        )
    }
}

pub async fn state(State(server): State<Arc<Server>>) -> Result<Json<Value>, Refusal> {
    Ok(Json(blocking(&server.station, super::state::of).await?))
}

#[derive(Deserialize)]
pub struct Page {
    #[serde(default)]
    since: u64,
    limit: Option<usize>,
}

pub async fn events(
    State(server): State<Arc<Server>>,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Value>, Refusal> {
    let Query(Page { since, limit }) = page
        .map_err(|_| Refusal(StatusCode::BAD_REQUEST, "`since` and `limit` must be whole numbers.".into()))?;
    let limit = limit.unwrap_or(MOST_EVENTS).min(MOST_EVENTS);
    let read = move |station: &Station| {
        let events = lock(&station.mirror).timeline().events_after(since.min(i64::MAX as u64), limit)?;
        let next = events.last().map_or(since, |(seq, _)| *seq);
        let events: Vec<Logged> = events.into_iter().map(|(seq, event)| Logged { seq, event }).collect();
        Ok(json!({ "events": events, "next": next }))
    };
    Ok(Json(blocking(&server.station, read).await?))
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum Order {
    Decree { to: String, text: String },
    Repeal { law: CommandId },
    Act { to: String, act: Act },
    Say { to: String, text: String },
    Approve { goal: GoalId },
    Reject { goal: GoalId },
    Pause,
    Resume,
    Silence,
}

pub async fn command(
    State(server): State<Arc<Server>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, Refusal> {
    let body = body.map_err(|rejection| {
        Refusal(rejection.status(), "The body must arrive whole, and be under 16 KiB.".into())
    })?;
    let order = serde_json::from_slice(&body)
        .map_err(|error| Refusal(StatusCode::BAD_REQUEST, format!("That is not a command: {error}.")))?;
    Ok(Json(blocking(&server.station, |station| obey(station, order)).await?))
}

fn obey(station: &Station, order: Order) -> anyhow::Result<Value> {
    let control = |control, message: &str| {
        station.board.control(control);
        Ok(json!({ "message": message }))
    };
    let (to, will) = match order {
        Order::Pause => return control(Control::Pause(true), "The world pauses once this year is over."),
        Order::Resume => return control(Control::Pause(false), "The world goes on."),
        Order::Silence => return control(Control::Silence(None), "You stay silent."),
        Order::Decree { to, text } => (to, Will::Decree(text)),
        Order::Repeal { law } => ("all".into(), Will::Repeal(law)),
        Order::Act { to, act } => (to, Will::Act(act)),
        Order::Say { to, text } => (to, Will::Say(text)),
        Order::Approve { goal } => ("all".into(), Will::Judge(goal, Verdict::Approve)),
        Order::Reject { goal } => ("all".into(), Will::Judge(goal, Verdict::Reject)),
    };
    let scenario = lock(&station.mirror).scenario().clone();
    let queued = station.board.command(Command::addressed(&scenario, &to, will)?, None)?;
    Ok(queued.map_or(Value::Null, |queued| json!({ "id": queued.id, "message": queued.receipt(&scenario) })))
}
