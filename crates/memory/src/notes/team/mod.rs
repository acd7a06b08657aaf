//! A project's notes on a team's server.
//!
//! The server's store is the truth. A member's store keeps a mirror of the project's notes, so
//! that every read, with its Markdown, global notes and verdicts, is the usual local one. A write
//! is worked out against the mirror and the working tree, decided by the server, and pulled back.

mod host;
mod mirror;
mod outbox;
mod write;

use moorline_store::Deadline;
use serde::{Deserialize, Serialize};

use super::{Life, Note, Remembered};
use crate::Result;
use crate::paging::Page;
use crate::tasks::Task;

/// A team's server, for one project. It fails with `unavailable` while it is away.
pub trait TeamServer: Send + Sync {
    /// What has changed since a position.
    fn changes(&self, since: &Position, deadline: &Deadline) -> Result<Changes>;
    /// Stores a new note, once however often it is sent.
    fn add(&self, delivery: &Delivery, deadline: &Deadline) -> Result<Remembered>;
    /// Stores a note's next state; `conflict` if another state came first.
    fn revise(&self, next: &Note, deadline: &Deadline) -> Result<Note>;
    /// The newest tasks that still want work. Tasks are not mirrored.
    fn open_tasks(&self, limit: usize, deadline: &Deadline) -> Result<Page<Task>>;
}

/// How far a mirror has come.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// The project's id on the server, which tells one team's notes from another's.
    pub source: String,
    /// The number of the last change that it has.
    pub change: i64,
}

impl Position {
    fn has_reached(&self, goal: &Self) -> bool {
        self.source == goal.source && self.change >= goal.change
    }
}

/// A page of changes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    /// Whether the position meant nothing to the server, so that the page starts from the first.
    pub restart: bool,
    /// The notes that changed.
    pub notes: Vec<Life>,
    /// The ids of those that were erased.
    pub erased: Vec<String>,
    /// The position after them.
    pub position: Position,
    /// Whether another page follows.
    pub more: bool,
}

/// A note on its way to the server.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Delivery {
    /// The note, under the id that its writer was told.
    pub life: Life,
    /// The notes that it retires.
    pub supersedes: Vec<String>,
    /// Whether it comes from an outbox. It then keeps its times, and retires what it still can.
    pub late: bool,
}
