//! Where other servers read what their links share.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use moorline_store::{Deadline, Org};
use moorline_team::links::{self, Refusal, Reply, Request};
use moorline_tools::Call;

use super::{App, Problem, admission, blocking, body, onlooker};
use crate::workers::Queue;

/// The body is read before its sender is known, so it may hold little more than one question.
const MOST_BYTES: usize = 64 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub(super) async fn answer(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    body: Body,
) -> Result<(StatusCode, Json<Reply>), Problem> {
    let secret = admission::bearer(&headers)?;
    let request: Request = body::parse(&body::read(body, MOST_BYTES).await?)?;
    blocking(Queue::Writes, move || {
        let mut call = Call::new(Arc::clone(&app.service), onlooker(Org::local()));
        call.deadline = Deadline::after(TIME_LIMIT);
        let memory = call.memory()?;
        if !links::is_authentic(&memory, &request, &secret)? {
            return Ok((StatusCode::UNAUTHORIZED, Json(Reply::Refused(Refusal::unknown_link()))));
        }
        app.rate_limit.admit(&request.link_id)?;
        Ok((StatusCode::OK, Json(links::answer(&memory, &request, &secret)?)))
    })
    .await
}
