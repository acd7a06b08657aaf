//! A project's notes on a team's server.
//!
//! A member's store keeps a copy of the project's notes, so that every read, with its Markdown,
//! global notes and verdicts, is the usual local one. A write is worked out against the copy and
//! the working tree, decided by the server, and pulled back.
//!
//! The copy is data, since the server may be restored from a back-up or made anew. Two rules keep it:
//!
//! - Only an erasure that the server lists takes a note out of the copy.
//! - A note or an erasure leaves the outbox only when a pull shows that the server has it. A server
//!   that does not know how far the copy has come puts all of them back there.

mod copy;
mod erasures;
mod host;
mod keeping;
mod outbox;
mod protocol;
mod pull;
mod records;
mod refill;
mod write;

pub(crate) use copy::move_copy;
pub use copy::{LocalOnly, Team, TeamCopy};
pub use erasures::Authority;
use moorline_store::Deadline;
pub use protocol::{
    Changes, Delivery, Erasures, JournalPage, JournalPosition, Offer, Position, Receipt, Revision,
    Unerased,
};
pub(super) use write::Routed;

use super::Note;
use crate::Result;
use crate::paging::Page;
use crate::tasks::Task;

/// A team's server, for one project. It fails with `unavailable` while it cannot be used.
pub trait TeamServer: Send + Sync {
    /// Its address.
    fn url(&self) -> &str;
    /// What it calls the project.
    fn project(&self) -> &str;
    /// Whether a person chose that name, and not the checkout.
    fn is_named(&self) -> bool;
    /// What has changed since a position.
    fn changes(&self, since: &Position, deadline: &Deadline) -> Result<Changes>;
    /// Stores what it lacks of a note, once however often that is sent.
    fn add(&self, delivery: &Delivery, deadline: &Deadline) -> Result<Receipt>;
    /// Stores a note's next state; `conflict` if another state came first.
    fn revise(&self, revision: &Revision, deadline: &Deadline) -> Result<Note>;
    /// Repeats erasures that it may not know of.
    fn repeat_erasures(&self, erasures: &Erasures, deadline: &Deadline) -> Result<Unerased>;
    /// Takes back other records than notes, or if none is offered, lists their next changes.
    fn exchange(&self, offer: &Offer, deadline: &Deadline) -> Result<JournalPage>;
    /// The newest tasks that still want work.
    fn open_tasks(&self, limit: usize, deadline: &Deadline) -> Result<Page<Task>>;
}
