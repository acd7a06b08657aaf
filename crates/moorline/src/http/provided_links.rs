//! `GET /v1/provided-links`: the links that others read through, with their audit. For admins.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use moorline_team::links::{Overview, Provider};
use moorline_tools::{Call, Caller, Role};
use serde_json::{Value, json};

use super::{App, Problem, blocking};

const LATEST_EVENTS: usize = 50;

pub(super) async fn list(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
) -> Result<Json<Value>, Problem> {
    blocking(move || {
        let mut links = Vec::new();
        if caller.role == Role::Admin {
            let memory = Call::new(Arc::clone(&app.service), caller).memory()?;
            for link in Provider(&memory).links()? {
                let events = Provider(&memory).audit(&link.link_id, LATEST_EVENTS)?;
                let mut shown = json!(Overview::from(link));
                shown["events"] = json!(events);
                links.push(shown);
            }
        }
        Ok(Json(json!({ "links": links })))
    })
    .await
}
