//! Reading a request's body, within limits of size and time.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use futures_util::StreamExt;
use moorline_formats::{Encoding, decode_exactly};
use moorline_memory::limits::check_json_parts;
use moorline_tools::{Code, Error};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::Problem;
use crate::workers::Queue;

/// One protocol message.
pub(super) const MOST_BYTES: usize = 16 << 20;
const TIME_LIMIT: Duration = Duration::from_mins(1);
const DISCARD_LIMIT: Duration = Duration::from_secs(10);

pub(super) async fn read(body: Body, most_bytes: usize) -> Result<Vec<u8>, Problem> {
    let mut is_oversized = body.size_hint().lower() > most_bytes as u64;
    let (mut chunks, mut bytes) = (body.into_data_stream(), Vec::new());
    let reading = async {
        while !is_oversized && let Some(chunk) = chunks.next().await {
            bytes.extend_from_slice(&chunk?);
            is_oversized = bytes.len() > most_bytes;
        }
        Ok::<_, axum::Error>(())
    };
    let late =
        |_| Problem::new(StatusCode::REQUEST_TIMEOUT, Code::Timeout, "the body came too slowly");
    let broken = |error| Error::invalid(format!("the body cannot be read: {error}"));
    timeout(TIME_LIMIT, reading).await.map_err(late)?.map_err(broken)?;
    if is_oversized {
        // A client that is still sending would see a broken connection instead of the answer.
        let _ =
            timeout(DISCARD_LIMIT, async { while let Some(Ok(_)) = chunks.next().await {} }).await;
        let message = format!("the body is over the limit of {most_bytes} bytes");
        return Err(Error::new(Code::LimitExceeded, message).into());
    }
    check_json_parts(&bytes)?;
    Ok(bytes)
}

/// A JSON body. An empty one is an empty object.
pub(super) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("the body is not the JSON object that is expected: {cause}"))
    };
    let text = decode_exactly(bytes, Encoding::default()).map_err(|error| refuse(&error))?;
    serde_json::from_str(if text.trim().is_empty() { "{}" } else { &text })
        .map_err(|it| refuse(&it))
}

/// The same for a request that has passed admission, off the threads that serve connections.
pub(super) async fn with_parsed<T: DeserializeOwned, U: Send + 'static>(
    queue: Queue,
    body: Body,
    work: impl FnOnce(T) -> Result<U, Error> + Send + 'static,
) -> Result<U, Problem> {
    let bytes = read(body, MOST_BYTES).await?;
    super::blocking(queue, move || Ok(work(parse(&bytes)?)?)).await
}
