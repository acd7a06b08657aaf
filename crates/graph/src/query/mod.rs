//! The questions that tools ask, each as a method of [`Reader`](crate::Reader).

mod callers;
mod diff;
mod fragment;
mod gaps;
mod naming;
mod retrieve;
mod slice;

pub use callers::Callers;
pub use diff::unified_diff;
pub use fragment::{Boundaries, Fragment, Hop, Stop, Walk};
pub use gaps::{Gap, GapReason};
pub use naming::dotted_name;
pub use retrieve::{Found, Retrieved};
pub use slice::{ReadReason, Slice};
