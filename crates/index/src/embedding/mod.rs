//! How documents get their vectors, and which model those belong to.

mod chunks;
mod lease;
mod queue;
mod recorded;

pub(crate) use chunks::Unfinished;
pub use chunks::VectorCache;
pub use queue::Drained;
pub(crate) use recorded::Recorded;
