//! Letting this machine's user in, and nobody else who can reach the port.
//!
//! The address that `moorline console` prints carries a ticket, which the page trades for the
//! session's secret. A ticket works once, so one left in a browser's history is worth nothing.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use moorline_team::secret::{digest, generate};
use moorline_tools::{Caller, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::visits::Visits;
use crate::http::App;

pub(crate) struct LocalAccess {
    caller: Caller,
    session: String,
    /// The digest of the ticket that is still to be used.
    ticket: Mutex<Option<String>>,
    pub(crate) visits: Visits,
}

impl LocalAccess {
    pub(crate) fn new(caller: Caller) -> Result<Arc<Self>> {
        let (ticket, visits) = Default::default();
        Ok(Arc::new(Self { caller, session: generate("mlc_")?, ticket, visits }))
    }

    /// A new ticket, in place of any that is unused.
    pub(crate) fn issue_ticket(&self) -> Result<String> {
        generate("mlc_").inspect(|ticket| *self.ticket.lock() = Some(digest(ticket)))
    }

    /// The user, if `secret` is the session's.
    pub(crate) fn admit(&self, secret: &str) -> Option<Caller> {
        (digest(secret) == digest(&self.session)).then(|| self.caller.clone())
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Secret {
    token: String,
}

/// Tells a page without a token whether to ask for one, or for a new address.
pub(super) async fn describe(State(app): State<Arc<App>>) -> Json<Value> {
    Json(json!({ "is_local": app.local_access().is_some() }))
}

pub(super) async fn redeem(
    State(app): State<Arc<App>>,
    Json(ticket): Json<Secret>,
) -> Result<Json<Secret>, StatusCode> {
    let access = app.local_access().ok_or(StatusCode::NOT_FOUND)?;
    let spent = access.ticket.lock().take_if(|unused| *unused == digest(&ticket.token));
    spent.map(|_| Json(Secret { token: access.session.clone() })).ok_or(StatusCode::UNAUTHORIZED)
}
