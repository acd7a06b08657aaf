//! What a logged-in `moorline` needs besides the tools: its token's facts, and whole notes.

use std::sync::Arc;

use axum::routing::post;
use axum::{Extension, Json, Router};
use moorline_memory::notes::team::Position;
use moorline_team::login::{
    ADD_PATH, CHANGES_PATH, ERASURES_PATH, JOURNAL_PATH, REFILL_PATH, REVISE_PATH, TOKEN_PATH,
};
use moorline_team::{Token, projects};
use moorline_tools::Call;

use super::{App, answer};
use crate::workers::Queue;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(
            TOKEN_PATH,
            post(async |Extension(token): Extension<Token>, _: axum::body::Bytes| Json(token)),
        )
        .route(
            CHANGES_PATH,
            answer(Queue::Reads, |call, since: Position| {
                call.memory()?.team_host().changes_since(&since)
            }),
        )
        .route(ADD_PATH, answer(Queue::Writes, Call::receive_note))
        .route(REVISE_PATH, answer(Queue::Writes, Call::receive_revision))
        .route(ERASURES_PATH, answer(Queue::Writes, |call, asked| call.receive_erasures(&asked)))
        .route(JOURNAL_PATH, answer(Queue::Reads, |call, offer| call.exchange(&offer)))
        .route(REFILL_PATH, answer(Queue::Writes, |call, offer| call.exchange(&offer)))
        .merge(project_routes())
}

fn project_routes() -> Router<Arc<App>> {
    let list = |call: &Call, (): ()| call.memory()?.registry().list_projects();
    let show =
        |call: &Call, name: Option<String>| call.memory()?.registry().show_project(name.as_deref());
    Router::new()
        .route(projects::LIST_PATH, answer(Queue::Reads, list))
        .route(projects::SHOW_PATH, answer(Queue::Reads, show))
        .route(
            projects::MERGE_PATH,
            answer(Queue::Writes, |call, asked| call.merge_projects(&asked)),
        )
}
