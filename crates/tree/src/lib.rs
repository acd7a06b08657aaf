//! A working tree: which checkout it is, which files it holds, and its Markdown index.
//!
//! Nothing here is believed without a look at the disk. Each answer starts from a [`Snapshot`] of
//! the files, which a [`Ledger`] compares with what an index holds. A watcher only makes the
//! snapshot cheap. Indexes live in the data folder and can always be rebuilt; nothing is ever
//! written inside the tree.

pub mod lint;
pub mod packing;

mod checkout;
mod data;
mod docs;
mod error;
mod files;
mod ledger;
mod tree;

pub use checkout::{Checkout, GitUnavailable, canonical, folder_id};
pub use data::{Cache, IndexFile, OpenIndex, WorkLock};
pub use docs::{
    Block, ClientFolders, ClientMemory, Docs, DocsReader, MARKDOWN_BYTES, Mode, Report,
    is_block_id, is_client_memory,
};
pub use error::{Error, PathProblem, Result};
pub use files::{
    ContentHash, File, Files, OWN_FOLDER, Selection, Skip, Snapshot, Version, batches, file_name,
    files_in, is_within, relative_path, user_ignore_file,
};
pub use ledger::{FileProblem, Ledger, Outcome, Plan, Tally};
pub use moorline_identity::{Identity, Kinship, is_same_origin, normalise_origin};
pub use tree::{Options, Progress, Tree};
