//! The console: a web page inside the binary, which calls the catalog like any other client.

mod sign_in;

use std::sync::Arc;

use axum::Router;
use axum::extract::Path;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
pub(crate) use sign_in::LocalAccess;

use crate::http::App;

/// Scripts and styles come from this server alone, and no string can become markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("page/", $name)))),+] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "style.css",
    "api.js",
    "dom.js",
    "items.js",
    "main.js",
    "views/graph.js",
    "views/drawing.js",
    "views/health.js",
    "views/links.js",
    "views/namespaces.js",
    "views/note.js",
    "views/notes.js",
    "views/review.js",
    "views/search.js",
    "views/sign-in.js",
];

/// The page holds no data, so it is served without a token.
pub(crate) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/console", get(async || Redirect::permanent("console/")))
        .route("/console/", get(async || file("index.html")))
        .route("/console/session", post(sign_in::redeem))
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
        _ => "text/javascript; charset=utf-8",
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
