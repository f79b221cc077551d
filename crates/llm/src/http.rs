//! Implements the HTTP client of the server back ends. It limits reply sizes and keeps the key out of errors.

use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::{Client, RequestBuilder, Response, redirect};
use serde_json::Value;

use super::refusal::{HttpError, Refusal, error_message};
use super::{BackendError, ServerUrl, TextListener, stream};

/// A server that is up lists its models at once.
const LISTING_TIMEOUT: Duration = Duration::from_secs(4);
/// Covers queueing and loading the model, on a slow machine.
const REPLY_TIMEOUT: Duration = Duration::from_secs(600);
const MAX_BODY_BYTES: usize = 1 << 20;
/// Each token of a stream comes in an envelope of a few hundred bytes.
const MAX_STREAM_BYTES: usize = 8 << 20;
const MAX_FAILED_STREAMS: u32 = 3;

/// The key for one server.
#[derive(Clone, Default)]
pub struct ApiKey {
    pub secret: Option<String>,
    /// What to do if the server wants another key, or wants one and got none.
    pub remedy: String,
}

/// A client for one server's JSON API.
pub(super) struct JsonClient {
    client: Client,
    base: String,
    key: Option<String>,
    /// Streams in a row that failed where a whole reply did not.
    failed_streams: AtomicU32,
}

impl JsonClient {
    pub fn new(url: &ServerUrl, base: String, key: Option<String>) -> Result<Self, BackendError> {
        // A redirect would send prompts to a host that nobody configured.
        let builder = Client::builder().connect_timeout(LISTING_TIMEOUT).redirect(redirect::Policy::none());
        let builder = if url.is_loopback() { builder.no_proxy() } else { builder };
        let client = builder.build().map_err(|error| BackendError::Misconfigured(root_cause(&error)))?;
        Ok(Self { client, base, key, failed_streams: AtomicU32::new(0) })
    }

    pub async fn get(&self, path: &str) -> Result<Value, HttpError> {
        let request = self.client.get(format!("{}{path}", self.base)).timeout(LISTING_TIMEOUT);
        self.read_json(self.send(request).await?).await
    }

    /// `expected` is a key that any reply from a model has.
    async fn post(&self, path: &str, body: &Value, expected: &str) -> Result<Value, HttpError> {
        let request = self.post_request(path, body).timeout(REPLY_TIMEOUT);
        expect_key(self.read_json(self.send(request).await?).await, expected)
    }

    /// Like `post`, but with `stream_fields` added to the body if there is a listener. `content` is the JSON
    /// pointer to the reply's text. A stream that fails is asked for again whole, because only a whole reply
    /// has the status that says what went wrong.
    pub async fn post_chat(
        &self,
        (path, content): (&str, &str),
        body: &Value,
        stream_fields: &[(&str, Value)],
        listener: Option<&TextListener>,
    ) -> Result<Value, HttpError> {
        let expected = content.split('/').nth(1).unwrap_or_default();
        let Some(listener) =
            listener.filter(|_| self.failed_streams.load(Ordering::Relaxed) < MAX_FAILED_STREAMS)
        else {
            return self.post(path, body, expected).await;
        };
        let mut streamed = body.clone();
        stream_fields.iter().for_each(|(name, value)| streamed[name] = value.clone());
        if let Ok(reply) = expect_key(self.post_streaming(path, &streamed, content, listener).await, expected)
        {
            self.failed_streams.store(0, Ordering::Relaxed);
            return Ok(reply);
        }
        self.post(path, body, expected)
            .await
            .inspect(|_| _ = self.failed_streams.fetch_add(1, Ordering::Relaxed))
    }

    async fn post_streaming(
        &self,
        path: &str,
        body: &Value,
        content: &str,
        listener: &TextListener,
    ) -> Result<Value, HttpError> {
        let request = self.post_request(path, body).timeout(REPLY_TIMEOUT);
        let (response, mut reply) = (self.send(request).await?, Value::Null);
        let content_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        match content_type.is_some_and(|it| it.starts_with("application/json")) {
            true => self.read_json(response).await,
            false => {
                let add = |chunk| stream::add_chunk(&mut reply, chunk, content, listener);
                self.read_lines(response, MAX_STREAM_BYTES, add).await.map(|()| reply)
            }
        }
    }

    /// Passes each line of a streamed reply to `on_line`, for as long as lines keep coming.
    pub async fn post_for_lines(
        &self,
        path: &str,
        body: &Value,
        on_line: impl FnMut(Value),
    ) -> Result<(), HttpError> {
        let response = self.send(self.post_request(path, body)).await?;
        self.read_lines(response, usize::MAX, on_line).await
    }

    /// Reads JSON Lines, or server-sent events that each hold a line of JSON.
    async fn read_lines(
        &self,
        mut response: Response,
        mut bytes_left: usize,
        mut on_line: impl FnMut(Value),
    ) -> Result<(), HttpError> {
        if !response.status().is_success() {
            return self.read_json(response).await.map(drop);
        }
        let (mut pending, stalled) = (Vec::new(), |_| HttpError::Unreachable("timed out".into()));
        loop {
            let chunk = tokio::time::timeout(REPLY_TIMEOUT, response.chunk()).await.map_err(stalled)?;
            let chunk = chunk.map_err(unreachable)?;
            let bytes = chunk.as_deref().unwrap_or(b"\n");
            bytes_left = bytes_left.checked_sub(bytes.len()).ok_or(HttpError::Oversized)?;
            pending.extend_from_slice(bytes);
            while let Some(end) = pending.iter().position(|byte| *byte == b'\n') {
                let line: Vec<u8> = pending.drain(..=end).collect();
                let line =
                    serde_json::from_slice(line.strip_prefix(b"data:").unwrap_or(&line)).unwrap_or_default();
                match error_message(&line) {
                    Some(message) => return Err(self.refusal(&response, &message)),
                    None if line.is_object() => on_line(line),
                    None => {}
                }
            }
            if pending.len() > MAX_BODY_BYTES {
                return Err(HttpError::Oversized);
            }
            if chunk.is_none() {
                return Ok(());
            }
        }
    }

    fn post_request(&self, path: &str, body: &Value) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.base)).json(body)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, HttpError> {
        let request = match &self.key {
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        request.send().await.map_err(unreachable)
    }

    async fn read_json(&self, mut response: Response) -> Result<Value, HttpError> {
        let (is_success, mut body) = (response.status().is_success(), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err(if is_success { HttpError::Oversized } else { self.refusal(&response, "") });
            }
        }
        let body = String::from_utf8_lossy(&body);
        // A server that streams despite being told not to puts any error on its last line.
        let json = serde_json::from_str::<Value>(&body).ok();
        let last_line = || serde_json::from_str::<Value>(body.trim_end().lines().last()?).ok();
        match json.clone().or_else(last_line).as_ref().and_then(error_message) {
            None if is_success && body.lines().any(|line| line.starts_with("data:")) => {
                Err(HttpError::Streamed)
            }
            None if is_success => json.ok_or(HttpError::NotJson),
            message => Err(self.refusal(&response, message.as_deref().unwrap_or(&body))),
        }
    }

    fn refusal(&self, response: &Response, message: &str) -> HttpError {
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| {
            let value = value.to_str().ok()?.trim();
            match value.parse() {
                Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
                Err(_) => {
                    httpdate::parse_http_date(value).ok()?.duration_since(std::time::SystemTime::now()).ok()
                }
            }
        });
        // Some servers echo the key back.
        let message =
            self.key.as_ref().map_or_else(|| message.to_owned(), |key| message.replace(key, "[key]"));
        HttpError::Refused(Refusal { status: response.status().as_u16(), message, retry_after })
    }
}

fn expect_key(reply: Result<Value, HttpError>, expected: &str) -> Result<Value, HttpError> {
    match reply {
        Ok(reply) if reply.get(expected).is_some() => Ok(reply),
        // The server has answered before, so this is a transient proxy error, not a wrong address.
        Ok(_) | Err(HttpError::NotJson) => {
            Err(HttpError::Unreachable("it sent something other than a reply".into()))
        }
        error => error,
    }
}

fn unreachable(error: reqwest::Error) -> HttpError {
    HttpError::Unreachable(if error.is_timeout() { "timed out".into() } else { root_cause(&error) })
}

/// The innermost cause, which is the informative one and never holds a URL.
pub fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
