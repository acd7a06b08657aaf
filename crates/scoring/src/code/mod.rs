//! Questions about code, from one name to a whole bug report, and where a text answers them.

mod places;
mod question;
mod scan;

pub use places::Place;
pub use question::{Question, Sought};
pub use scan::{Line, NameMatch, Scanner};

/// BM25's factor for `count` occurrences in a text that is `length` times as long as is usual.
/// Repeats go on counting for longer under a higher `k`, and length matters more under a higher `b`.
pub fn saturation(count: u32, length: f32, (k, b): (f32, f32)) -> f32 {
    let count = count as f32;
    count * (k + 1.0) / (count + k * (1.0 - b + b * length))
}
