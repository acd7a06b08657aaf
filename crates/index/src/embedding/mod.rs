//! How documents get their vectors, and which model those belong to.

mod chunks;
mod lease;
mod queue;
mod recorded;
mod refusal;

use std::time::Duration;

use moorline_db::Deadline;
use moorline_embed::Model;

pub(crate) use chunks::Unfinished;
pub use chunks::VectorCache;
pub use queue::Drained;
pub(crate) use recorded::Recorded;
pub(crate) use refusal::Refusal;

/// The model for a caller who can do without it: a server may use half of the time that is left.
pub(crate) fn hurried(model: &Model, deadline: &Deadline) -> Model {
    model.within(deadline.remaining().map_or(Duration::MAX, |left| left / 2))
}
