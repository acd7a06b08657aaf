//! The questions that tools ask, each as a method of [`Reader`](crate::Reader).

mod callers;
mod diff;
mod fragment;
mod gaps;
mod implicit;
mod leads;
mod naming;
mod set_up;
mod slice;

pub use callers::Callers;
pub use diff::unified_diff;
pub use fragment::{Boundaries, Fragment, Hop, Stop, Walk};
pub use gaps::{Gap, GapReason};
pub use leads::Leads;
pub use naming::dotted_name;
pub use slice::{ReadReason, Slice};
