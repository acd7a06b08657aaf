//! `model`.

use clap::Subcommand;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::line;

#[derive(Subcommand)]
pub(super) enum Model {
    /// Download the embedding model now, and not on first use
    Fetch,
}

impl Model {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let Self::Fetch = self;
        let hint =
            "Check the network, HF_ENDPOINT and HF_HUB_OFFLINE. Meanwhile search is by keyword.";
        session.await_model().map_err(|error| Failure::unavailable(error, hint))?;
        let name = session.service.options.embedder.model_id();
        let result = json!({ "status": "ok", "model": { "name": name, "ready": true } });
        session.show(&result, |result| format!("{} is ready.", line(&result["model"]["name"])))
    }
}
