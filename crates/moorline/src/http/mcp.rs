//! `/mcp`: Streamable HTTP without sessions, so that any replica can answer any request.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use moorline_tools::{Caller, catalog};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::observe::ToolName;
use super::{App, Problem, body};
use crate::mcp::Server;

const PARSE_ERROR: i32 = -32700;

/// As much of a message as the log needs.
#[derive(Deserialize)]
struct Outline {
    params: Parameters,
}

#[derive(Deserialize)]
struct Parameters {
    name: String,
}

pub(super) async fn serve(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    request: Request,
) -> Result<Response, Problem> {
    let (mut head, body) = request.into_parts();
    let bytes = body::read(body, body::MOST_BYTES).await?;
    let outline = serde_json::from_slice::<Outline>(&bytes).ok();
    if head.method == Method::POST
        && outline.is_none()
        && let Err(error) = serde_json::from_slice::<IgnoredAny>(&bytes)
    {
        let error =
            json!({ "code": PARSE_ERROR, "message": format!("the body is not JSON: {error}") });
        let reply = json!({ "jsonrpc": "2.0", "id": null, "error": error });
        return Ok((StatusCode::BAD_REQUEST, Json(reply)).into_response());
    }
    // Only a call that asks for progress is answered with a stream, so no client needs refusing.
    head.headers
        .insert(header::ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));

    // `Host` and `Origin` have been checked for every route alike.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(body::MOST_BYTES)
        .disable_allowed_hosts();
    let server = Server::new(Arc::clone(&app.service), caller, app.listed.clone());
    let sessions = Arc::new(NeverSessionManager::default());
    let transport = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
    let mut response = transport.handle(Request::from_parts(head, Body::from(bytes))).await;
    if let Some(entry) = outline.and_then(|it| catalog::find(&it.params.name).ok()) {
        response.extensions_mut().insert(ToolName(entry.spec.name));
    }
    Ok(response.into_response())
}
