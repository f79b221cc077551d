//! Handles the JSON routes for state, events and commands.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{BytesRejection, QueryRejection};
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use gilded_void_core::history::deep_mind::GoalId;
use gilded_void_core::history::{
    self, Command, CommandId, CommandKind, EngineControl, GoalVerdict, NumberedEvent,
};
use gilded_void_core::world::{ArchitectAct, Proposal};
use serde::Deserialize;
use serde_json::{Value, json};

use super::WebState;
use super::access_control::IsArchitect;
use crate::{RemoteState, blocking};

const MAX_EVENTS: usize = 200;
const MAX_KEY_BYTES: usize = 100;

pub struct ApiError(pub StatusCode, pub String);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<anyhow::Error> for ApiError {
    fn from(error: anyhow::Error) -> Self {
        let is_client_error = error.is::<history::CommandError>();
        Self(
            if is_client_error { StatusCode::BAD_REQUEST } else { StatusCode::INTERNAL_SERVER_ERROR },
            format!("{error:#}"),
        )
    }
}

pub async fn state(State(server): State<Arc<WebState>>) -> Result<Json<Value>, ApiError> {
    Ok(Json(blocking(&server.remote, super::state_json::of).await?))
}

/// Reading needs no token on loopback, so a page cannot otherwise tell that its token is wrong.
pub async fn access(Extension(IsArchitect(may_command)): Extension<IsArchitect>) -> Json<Value> {
    Json(json!({ "may_command": may_command }))
}

#[derive(Deserialize)]
pub struct EventsQuery {
    #[serde(default)]
    since: u64,
    limit: Option<usize>,
}

pub async fn events(
    State(server): State<Arc<WebState>>,
    query: Result<Query<EventsQuery>, QueryRejection>,
) -> Result<Json<Value>, ApiError> {
    let Query(EventsQuery { since, limit }) = query.map_err(|_| {
        ApiError(StatusCode::BAD_REQUEST, "`since` and `limit` must be whole numbers.".into())
    })?;
    let limit = limit.unwrap_or(MAX_EVENTS).min(MAX_EVENTS);
    let read = move |remote: &RemoteState| {
        let events = remote.follower.lock().event_log().events_after(since.min(i64::MAX as u64), limit)?;
        let next = events.last().map_or(since, |(seq, _)| *seq);
        let events: Vec<NumberedEvent> =
            events.into_iter().map(|(seq, event)| NumberedEvent { seq, event }).collect();
        Ok(json!({ "events": events, "next": next }))
    };
    Ok(Json(blocking(&server.remote, read).await?))
}

#[derive(Deserialize)]
struct KeyedRequest {
    /// A second request with the same key does nothing.
    key: Option<String>,
    #[serde(flatten)]
    request: CommandRequest,
}

#[derive(Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
enum CommandRequest {
    Decree {
        to: String,
        text: String,
    },
    Repeal {
        law: CommandId,
        /// Every realm, if it is left out.
        to: Option<String>,
    },
    Act {
        to: String,
        act: ArchitectAct,
    },
    Say {
        to: String,
        text: String,
    },
    Forge {
        from: String,
        to: String,
        #[serde(default)]
        proposal: Proposal,
        text: String,
    },
    Intercept {
        to: String,
    },
    Approve {
        goal: GoalId,
    },
    Reject {
        goal: GoalId,
    },
    Pause,
    Resume,
    Silence,
}

pub async fn command(
    State(server): State<Arc<WebState>>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>, ApiError> {
    let body = body.map_err(|rejection| {
        ApiError(rejection.status(), "The body must arrive whole, and be under 16 KiB.".into())
    })?;
    let KeyedRequest { key, request } = serde_json::from_slice(&body)
        .map_err(|error| ApiError(StatusCode::BAD_REQUEST, format!("That is not a command: {error}.")))?;
    if key.as_ref().is_some_and(|key| key.is_empty() || key.len() > MAX_KEY_BYTES) {
        return Err(ApiError(StatusCode::BAD_REQUEST, format!("A key is 1 to {MAX_KEY_BYTES} bytes long.")));
    }
    let source = key.map(|key| format!("web:{key}"));
    Ok(Json(blocking(&server.remote, move |remote| execute(remote, request, source.as_deref())).await?))
}

fn execute(remote: &RemoteState, request: CommandRequest, source: Option<&str>) -> anyhow::Result<Value> {
    let repeat = || json!({ "message": "That has already arrived.", "repeat": true });
    let control = |control, message: &str| {
        if !source.map_or(Ok(true), |source| remote.engine.claim(source))? {
            return Ok(repeat());
        }
        remote.engine.control(control);
        Ok(json!({ "message": message }))
    };
    let scenario = remote.follower.lock().scenario().clone();
    let (to, kind) = match request {
        CommandRequest::Pause => {
            return control(EngineControl::Pause(true), "The world pauses once this year is over.");
        }
        CommandRequest::Resume => return control(EngineControl::Pause(false), "The world goes on."),
        CommandRequest::Silence => return control(EngineControl::Silence(None), "You stay silent."),
        CommandRequest::Decree { to, text } => (to, CommandKind::Decree(text)),
        CommandRequest::Repeal { law, to } => (to.unwrap_or("all".into()), CommandKind::Repeal(law)),
        CommandRequest::Act { to, act } => (to, CommandKind::Act(act)),
        CommandRequest::Say { to, text } => (to, CommandKind::Say(text)),
        CommandRequest::Forge { from, to, proposal, text } => {
            (to, CommandKind::Forge { from: history::realm_named(&scenario, &from)?, proposal, text })
        }
        CommandRequest::Intercept { to } => (to, CommandKind::Intercept),
        CommandRequest::Approve { goal } => ("all".into(), CommandKind::Judge(goal, GoalVerdict::Approve)),
        CommandRequest::Reject { goal } => ("all".into(), CommandKind::Judge(goal, GoalVerdict::Reject)),
    };
    let queued = remote.engine.command(Command::addressed(&scenario, &to, kind)?, source)?;
    Ok(queued.map_or_else(repeat, |queued| json!({ "id": queued.id, "message": queued.receipt(&scenario) })))
}
