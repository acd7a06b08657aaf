//! `POST /v1/tools/NAME`: the catalog as plain JSON.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use moorline_store::Deadline;
use moorline_tools::{Call, Caller, catalog};
use serde_json::{Map, Value};

use super::observe::ToolName;
use super::{App, Problem, body, problem};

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
    Path(name): Path<String>,
    body: Body,
) -> Result<Response, Problem> {
    let tool = catalog::find(&name)?.spec.name;
    let call = Call::new(Arc::clone(&app.service), caller);
    let _work = CancelOnDrop(call.deadline.clone());
    body::with_parsed(body, move |arguments: Map<String, Value>| {
        let reply = call.invoke(tool, arguments.into());
        let status = reply.error.map_or(StatusCode::OK, problem::status_of);
        Ok((status, Extension(ToolName(tool)), Json(reply.body)).into_response())
    })
    .await
}
