//! `GET /v1/provided-links`: the links that others read through, with their audit, and the terms of
//! those that this organisation reads. For admins.

use std::sync::Arc;

use axum::extract::{Query, State};
use axum::{Extension, Json};
use moorline_team::links::{Overview, Provider, Reader};
use moorline_tools::{Call, Caller, Role};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{App, Problem, blocking};
use crate::workers::Queue;

const LATEST_EVENTS: usize = 50;

#[derive(Deserialize)]
pub(super) struct Asked {
    /// How many of each link's latest events to give.
    events: Option<u32>,
}

pub(super) async fn list(
    State(app): State<Arc<App>>,
    Extension(caller): Extension<Caller>,
    Query(asked): Query<Asked>,
) -> Result<Json<Value>, Problem> {
    blocking(Queue::Reads, move || {
        let (mut links, mut read) = (Vec::new(), Vec::new());
        let most = asked.events.map_or(LATEST_EVENTS, |it| it as usize);
        if caller.role == Role::Admin {
            let memory = Call::new(Arc::clone(&app.service), caller).memory()?;
            for link in Provider(&memory).links()? {
                let events = Provider(&memory).audit(&link.link_id, most + 1)?;
                let mut shown = json!(Overview::from(link));
                shown["events"] = json!(events[events.len().saturating_sub(most)..]);
                shown["has_earlier_events"] = json!(events.len() > most);
                links.push(shown);
            }
            read.extend(Reader(&memory).links()?.into_iter().map(Overview::from));
        }
        Ok(Json(json!({ "links": links, "read": read })))
    })
    .await
}
