//! A route that takes one JSON value from an admitted caller, and gives one.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::routing::{MethodRouter, post};
use axum::{Extension, Json};
use moorline_tools::{Call, Caller, Result};
use moorline_tree::Checkout;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{App, body};
use crate::workers::Queue;

pub(crate) fn answer<Asked, Answer>(
    queue: Queue,
    work: fn(&Call, Asked) -> Result<Answer>,
) -> MethodRouter<Arc<App>>
where
    Asked: DeserializeOwned + 'static,
    Answer: Serialize + Send + 'static,
{
    post(
        move |State(app): State<Arc<App>>,
              Extension(caller): Extension<Caller>,
              chosen: Option<Extension<Checkout>>,
              body: Body| {
            let call = app.call(caller, chosen);
            body::with_parsed(queue, body, move |asked| work(&call, asked).map(Json))
        },
    )
}
