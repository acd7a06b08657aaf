//! How documents get their vectors, and which model those belong to.

mod chunks;
mod lease;
mod queue;
mod recorded;

use std::time::Duration;

use moorline_db::Deadline;
use moorline_embed::Model;

pub use chunks::VectorCache;
pub(crate) use chunks::{Refusal, Unfinished};
pub use queue::Drained;
pub(crate) use recorded::Recorded;

/// The model for a caller who can do without it: a server may use half of the time that is left.
pub(crate) fn hurried(model: &Model, deadline: &Deadline) -> Model {
    model.within(deadline.remaining().map_or(Duration::MAX, |left| left / 2))
}
