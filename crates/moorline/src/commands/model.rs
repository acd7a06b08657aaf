//! `model`.

use clap::Subcommand;
use moorline_embed::Error;
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::line;

#[derive(Subcommand)]
pub(super) enum Model {
    /// Download the embedding model now, and not on first use
    Fetch {
        /// Download the reranking model instead
        #[arg(long)]
        rerank: bool,
    },
    /// Move a shared store to the model of `embedding.model`, dropping its other vectors
    Adopt {
        /// A store of the settings, if not the main one
        #[arg(long)]
        store: Option<String>,
    },
}

impl Model {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let options = &session.service.options;
        let (fetched, name) = match self {
            Self::Fetch { rerank: true } => (session.await_reranker(), options.reranker.model_id()),
            _ => (session.await_model(), options.embedder.model_id()),
        };
        fetched.map_err(|error| {
            let check = match error {
                Error::Download { .. } | Error::Offline { .. } => {
                    "the network, HF_ENDPOINT and HF_HUB_OFFLINE"
                }
                _ => "the model's settings in `moorline config list`",
            };
            Failure::unavailable(error, &format!("Check {check}. Meanwhile search is by keyword."))
        })?;
        let mut result = json!({ "status": "ok", "model": { "name": name, "ready": true } });
        let mut outcome = "is ready.";
        if let Self::Adopt { store } = self {
            let changed = session.call().adopt_model(store.as_deref())?;
            result["changed"] = changed.into();
            outcome = if changed {
                "is now the store's model. A server or `moorline index` will embed it again."
            } else {
                "is the store's model already."
            };
        }
        session.show(&result, |result| format!("{} {outcome}", line(&result["model"]["name"])))
    }
}
