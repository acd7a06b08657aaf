//! What Moorline remembers, and the rules by which it changes.
//!
//! [`Memory`] binds a store to one caller, and each kind of record has a part of it, such as
//! [`Notes`] or [`Tasks`]. Text is analysed and embedded before a write transaction begins, and a
//! record and its index entries are committed together, so what is acknowledged is both durable
//! and findable.

pub mod chat;
pub mod credentials;
pub mod domains;
pub mod episodes;
pub mod files;
pub mod handoffs;
pub mod limits;
pub mod links;
pub mod namespaces;
pub mod notes;
pub mod paging;
pub mod personal;
pub mod project;
pub mod tasks;
pub mod when;

mod erasure;
mod error;
mod parts;
mod project_cache;
mod store_copy;

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

pub use error::{Code, DAMAGED_STORE_HINT, Error, Result, quote};
pub use moorline_index::Mode;
use moorline_index::{Document, Embed, Prepared, Query};
use moorline_store::notes::private::PrivateSnapshots;
use moorline_store::{Deadline, Org, Store, Tx};
pub use parts::{
    Chat, Domains, Episodes, Files, Handoffs, Links, Namespaces, Notes, PersonalData, Registry,
    Tasks, TeamHost,
};
pub use project::Place;
pub use project_cache::ProjectCache;
pub use store_copy::copy_store;

/// How long a write waits for a model that is on disk.
const MODEL_PATIENCE: Duration = Duration::from_secs(2);

/// A store, as one caller sees it during one call.
#[derive(Clone)]
pub struct Memory {
    /// Where everything is kept.
    pub store: Store,
    /// The only organisation that the caller can reach.
    pub org: Org,
    /// Where the caller works, which decides the project.
    pub place: Place,
    /// The team member who calls.
    pub author: Option<String>,
    /// When the work must stop.
    pub deadline: Deadline,
    /// Whether credentials are masked before they are stored.
    pub redact: bool,
    /// The server that holds the project's notes, if the caller is logged in to one.
    pub team: Option<Arc<dyn notes::team::TeamServer>>,
    /// Where this machine keeps the snapshots of ignored and secret files.
    pub private_snapshots: Option<PrivateSnapshots>,
    /// The caller's note files and code, if it has a working tree on this machine.
    pub working_copy: Option<Arc<notes::shared::WorkingCopy>>,
    /// Spares identifying the project again.
    pub project_cache: ProjectCache,
    /// A note that may be changed only while it is as the caller saw it.
    pub seen: Option<notes::Seen>,
}

impl Memory {
    /// For this machine's user, with no time limit and no team.
    pub fn local(store: Store, place: Place) -> Self {
        let (author, team, private_snapshots, project_cache) = Default::default();
        let (org, deadline) = (Org::local(), Deadline::none());
        Self {
            store,
            org,
            place,
            author,
            deadline,
            redact: true,
            team,
            private_snapshots,
            working_copy: None,
            project_cache,
            seen: None,
        }
    }

    /// Runs `work` on one snapshot.
    pub fn read<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.store.db.read(&self.org, &self.deadline, work)
    }

    /// Runs `work` in one durable transaction.
    pub fn write<T>(&self, work: impl FnOnce(&Tx<'_>) -> Result<T>) -> Result<T> {
        self.store.db.write(&self.org, &self.deadline, work)
    }

    /// Analyses documents, and embeds them if asked to and the model is there.
    fn prepare(&self, documents: Vec<Document>, embed: Embed) -> Prepared {
        // Otherwise the write goes on, and its vectors follow from the queue.
        let can_embed = embed == Embed::Now
            && self.store.index.embedder().model(self.deadline.cap(MODEL_PATIENCE)).is_ok()
            && self.model_conflict().is_none();
        let embed = if can_embed { Embed::Now } else { Embed::Later };
        self.store.index.prepare(documents, embed, &self.deadline)
    }

    fn model_conflict(&self) -> Option<String> {
        self.read(|tx| Ok(self.store.index.model_conflict(tx)?)).unwrap_or_default()
    }

    /// Why this process cannot give what it writes a vector just now, if that is so.
    pub fn why_unembedded(&self) -> Vec<String> {
        let later =
            |reason: &dyn Display| format!("by keyword only until vectors follow: {reason}");
        Vec::from_iter(match self.store.index.embedder().model(Duration::ZERO) {
            Ok(model) => self
                .model_conflict()
                .or_else(|| Some(later(&model.within(self.deadline.cap(MODEL_PATIENCE)).fault()?))),
            Err(reason) => Some(later(&reason)),
        })
    }

    /// The width of the store's vectors; 0 until it has one.
    pub fn dimensions(&self) -> usize {
        self.read(|tx| Ok(self.store.index.dimensions(tx)?)).ok().flatten().unwrap_or(0)
    }

    /// Analyses and embeds a question.
    pub fn query(&self, text: &str, mode: Mode, limit: usize) -> Query {
        Query::new(text, mode, limit, self.store.index.embedder(), &self.deadline)
    }
}
