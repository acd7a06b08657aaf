//! `POST /v1/tools/NAME`: the catalog as plain JSON.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use moorline_store::Deadline;
use moorline_tools::{Caller, catalog};
use moorline_tree::Checkout;
use serde_json::{Map, Value};

use super::observe::ToolName;
use super::{App, Problem, body, problem};
use crate::workers::Queue;

/// Stops the work when its client has gone.
struct CancelOnDrop(Deadline);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

pub(super) async fn call(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    chosen: Option<Extension<Checkout>>,
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Problem> {
    let entry = catalog::find(&name)?;
    let tool = entry.spec.name;
    let call = app.call(caller, chosen);
    let _work = CancelOnDrop(call.deadline.clone());
    let arguments =
        body::with_parsed(Queue::Reads, body, |it: Map<_, _>| Ok(Value::Object(it))).await?;
    super::blocking(Queue::of(entry, &arguments), move || {
        let reply = call.invoke(tool, arguments);
        let status = reply.error.map_or(StatusCode::OK, problem::status_of);
        Ok((status, Extension(ToolName(tool)), Json(reply.body)).into_response())
    })
    .await
}
