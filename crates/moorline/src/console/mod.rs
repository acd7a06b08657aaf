//! The console: a web page inside the binary, which calls the catalog like any other client.

pub(crate) mod api;
mod sign_in;
mod visits;

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
pub(crate) use sign_in::LocalAccess;

use crate::http::App;

/// Scripts and styles come from this server alone, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),+] };
}

const FILES: &[(&str, &str)] = files![
    "api.js",
    "dom.js",
    "frame.js",
    "icon.svg",
    "index.html",
    "keys.js",
    "main.js",
    "place.js",
    "session.js",
    "words.js",
    "parts/batch-panel.js",
    "parts/button.js",
    "parts/dialog.js",
    "parts/drafts.js",
    "parts/editor.js",
    "parts/evidence.js",
    "parts/excerpt.js",
    "parts/filters.js",
    "parts/finding-panel.js",
    "parts/graph.js",
    "parts/items.js",
    "parts/list.js",
    "parts/listing.js",
    "parts/load.js",
    "parts/markdown.js",
    "parts/marks.js",
    "parts/note-actions.js",
    "parts/note-panel.js",
    "parts/pickers.js",
    "parts/queue.js",
    "parts/toasts.js",
    "parts/undo.js",
    "parts/versions.js",
    "styles/base.css",
    "styles/frame.css",
    "styles/parts.css",
    "styles/text.css",
    "styles/views.css",
    "vendor/marked.LICENSE",
    "vendor/marked.js",
    "views/code.js",
    "views/conversation.js",
    "views/episode.js",
    "views/health.js",
    "views/history.js",
    "views/links.js",
    "views/namespaces.js",
    "views/note.js",
    "views/notes.js",
    "views/overview.js",
    "views/passage.js",
    "views/projects.js",
    "views/review.js",
    "views/search.js",
    "views/sign-in.js",
    "views/task.js",
];

/// The page holds no data, so it is served without a token.
pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/console", get(async || Redirect::permanent("console/")))
        .route("/console/", get(async || file("index.html")))
        .route("/console/session", get(sign_in::describe).post(sign_in::redeem))
        .route("/console/{*name}", get(async |Path(name): Path<String>| file(&name)))
}

fn file(name: &str) -> Response {
    let Some((_, content)) = FILES.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("js") => "text/javascript; charset=utf-8",
        _ => "text/plain; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    (headers, *content).into_response()
}
