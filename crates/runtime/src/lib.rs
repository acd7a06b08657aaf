//! What a process keeps between calls, and the [`Context`] through which one caller reaches it.
//! Everything is opened on first use.

mod background;
mod caller;
mod context;
mod gate;
mod model_change;
mod stores;
mod team;
mod workspace;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

pub use caller::{Caller, Channel, Role};
pub use context::{Context, Progress};
use moorline_embed::{Embedder, Reranker};
use moorline_memory::{Memory, Result};
use moorline_store::Store;
use moorline_team::login::Login;
use moorline_tree::Checkout;
use parking_lot::Mutex;
pub use stores::StoreLocation;
pub use team::sync_for_a_turn;
pub use workspace::Workspace;

/// How a process is set up. The binary reads these from its flags, environment and settings.
pub struct Options {
    /// The folder of all data.
    pub home: PathBuf,
    /// What `~` stands for in a path.
    pub user_home: Option<PathBuf>,
    /// Reads PDF and other documents in a process of their own.
    pub document_reader: moorline_formats::document::Worker,
    /// The project's working tree, if there is one.
    pub checkout: Option<Checkout>,
    /// The main store.
    pub store: StoreLocation,
    /// The other stores, by name.
    pub stores: BTreeMap<String, StoreLocation>,
    /// The embedding model.
    pub embedder: Embedder,
    /// The model that the settings name now, which may have changed since the start.
    pub model_setting: Box<dyn Fn() -> Option<String> + Send + Sync>,
    /// The model behind `rerank`.
    pub reranker: Reranker,
    /// How working trees are read.
    pub tree: moorline_tree::Options,
    /// Whether credentials are masked before they are stored.
    pub redact: bool,
    /// Whether destructive tools may run. Asked on each such call, so that no restart is needed.
    pub allow_destructive: Box<dyn Fn() -> bool + Send + Sync>,
    /// The team's server of the project. Asked on each call, for the same reason.
    pub login: Box<FindLogin>,
}

/// Finds a checkout's login, with a way to open the store as that checkout sees it.
pub type FindLogin =
    dyn Fn(Option<&Checkout>, &dyn Fn() -> Result<Memory>) -> Result<Option<Login>> + Send + Sync;

/// The stores, working trees and model of one process.
pub struct Service {
    /// How it is set up.
    pub options: Options,
    stores: Mutex<HashMap<StoreLocation, Store>>,
    workspaces: Mutex<Vec<Arc<Workspace>>>,
    background: background::Queue,
}

impl Service {
    /// A service that has opened nothing yet.
    pub fn new(options: Options) -> Arc<Self> {
        let (stores, workspaces, background) = Default::default();
        Arc::new(Self { options, stores, workspaces, background })
    }
}
