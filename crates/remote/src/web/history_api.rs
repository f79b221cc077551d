//! Handles the routes that give the past: the pieces for the 3D viewer, and what the state leaves out.

use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use gilded_void_core::history::{HistoryIndex, HistoryPiece, chronicle_lines};
use gilded_void_core::world::Tick;
use serde::Deserialize;
use serde_json::{Value, json};

use super::WebState;
use super::api::ApiError;
use super::state_json::{MAX_ANCESTORS, ancestor, chronicle_line};
use crate::{RemoteState, blocking};

const YEARS_PER_PAGE: u32 = 10;

pub async fn index(State(server): State<Arc<WebState>>) -> Result<Json<HistoryIndex>, ApiError> {
    let read = |remote: &RemoteState| {
        let follower = remote.follower.lock();
        let (founding, overview) = (follower.founding.clone(), follower.overview.clone());
        Ok(HistoryIndex { founding, last: follower.year_view.tick(), overview })
    };
    Ok(Json(blocking(&server.remote, read).await?))
}

pub async fn piece(
    State(server): State<Arc<WebState>>,
    number: Result<Path<u32>, PathRejection>,
) -> Result<Json<HistoryPiece>, ApiError> {
    let missing = || ApiError(StatusCode::NOT_FOUND, "The history has no such piece.".into());
    let Path(number) = number.map_err(|_| missing())?;
    let piece = blocking(&server.remote, move |remote| {
        HistoryPiece::read(remote.follower.lock().event_log(), number)
    });
    piece.await?.map(Json).ok_or_else(missing)
}

#[derive(Deserialize)]
pub struct PageQuery {
    before: u32,
}

fn before(query: Result<Query<PageQuery>, QueryRejection>) -> Result<u32, ApiError> {
    query
        .map(|query| query.before)
        .map_err(|_| ApiError(StatusCode::BAD_REQUEST, "Give `before`, a whole number.".into()))
}

pub async fn chronicle(
    State(server): State<Arc<WebState>>,
    query: Result<Query<PageQuery>, QueryRejection>,
) -> Result<Json<Value>, ApiError> {
    let before = Tick(before(query)?);
    let read = move |remote: &RemoteState| {
        let follower = remote.follower.lock();
        let events = follower.event_log().events_between(before.minus(YEARS_PER_PAGE), before.minus(1))?;
        let lines = events.iter().flat_map(|(_, event)| chronicle_lines(follower.scenario(), event));
        Ok(json!({ "chronicle": lines.map(|line| chronicle_line(&line)).collect::<Vec<_>>() }))
    };
    Ok(Json(blocking(&server.remote, read).await?))
}

pub async fn ancestors(
    State(server): State<Arc<WebState>>,
    query: Result<Query<PageQuery>, QueryRejection>,
) -> Result<Json<Value>, ApiError> {
    let before = before(query)? as usize;
    let read = move |remote: &RemoteState| {
        let follower = remote.follower.lock();
        let older =
            (0..follower.overview.ancestors.len().min(before.saturating_sub(1))).rev().take(MAX_ANCESTORS);
        Ok(json!({ "ancestors": older.map(|at| ancestor(&follower, at)).collect::<Vec<_>>() }))
    };
    Ok(Json(blocking(&server.remote, read).await?))
}
