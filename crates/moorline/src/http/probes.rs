//! `/healthz` and `/readyz`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use moorline_tools::{Code, Error};
use serde_json::{Value, json};

use super::{App, Problem, blocking};
use crate::workers::Queue;

/// The process answers.
pub(super) async fn alive() -> Json<Value> {
    Json(json!({ "status": "ok" }))
}

/// The store answers too. The model is not waited for, since search works without it.
pub(super) async fn ready(State(app): State<Arc<App>>) -> Result<Json<Value>, Problem> {
    blocking(Queue::Reads, move || {
        app.directory().and_then(|directory| directory.organisations()).map_err(|error| {
            // Anyone may ask, so the cause goes to the log alone.
            tracing::warn!(%error, "the store does not answer");
            Error::new(Code::Unavailable, "the store does not answer")
                .with_hint("See the server's log.")
        })?;
        Ok(Json(json!({ "status": "ok", "model_ready": app.service.options.embedder.is_ready() })))
    })
    .await
}
