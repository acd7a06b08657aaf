//! How documents get their vectors, and which model those belong to.

mod chunks;
mod lease;
mod queue;
mod refusal;
mod stored_model;

use std::time::Duration;

use moorline_embed::Model;
use moorline_sql::Deadline;

pub(crate) use chunks::PartialVectors;
pub use chunks::VectorCache;
pub use queue::Drained;
pub(crate) use refusal::Refusal;
pub(crate) use stored_model::StoredModel;

/// The model for a caller who can do without it: a server may use half of the time that is left.
pub(crate) fn with_timeout(model: &Model, deadline: &Deadline) -> Model {
    model.within(deadline.remaining().map_or(Duration::MAX, |left| left / 2))
}
