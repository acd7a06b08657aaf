//! What a logged-in `moorline` needs besides the tools: its token's facts, and whole notes.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::routing::{MethodRouter, post};
use axum::{Extension, Json, Router};
use moorline_memory::notes::team::Position;
use moorline_team::Token;
use moorline_team::login::{ADD_PATH, CHANGES_PATH, REVISE_PATH, TOKEN_PATH};
use moorline_tools::{Call, Caller, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{App, body};

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(
            TOKEN_PATH,
            post(async |Extension(token): Extension<Token>, _: axum::body::Bytes| Json(token)),
        )
        .route(CHANGES_PATH, answer(|call, since: Position| call.memory()?.changes_since(&since)))
        .route(ADD_PATH, answer(Call::receive_note))
        .route(REVISE_PATH, answer(Call::receive_revision))
}

fn answer<Asked, Answer>(work: fn(&Call, Asked) -> Result<Answer>) -> MethodRouter<Arc<App>>
where
    Asked: DeserializeOwned + 'static,
    Answer: Serialize + Send + 'static,
{
    post(move |State(app): State<Arc<App>>, Extension(caller): Extension<Caller>, body: Body| {
        let call = Call::new(Arc::clone(&app.service), caller);
        body::with_parsed(body, move |asked| work(&call, asked).map(Json))
    })
}
