//! Which writes a task or an entry has been through. They keep no history, so this is how an
//! import or a refill tells a later state from one that was written apart.

use serde::{Deserialize, Serialize};

use crate::Time;

const MOST_KEPT: usize = 50;

/// The times of the latest writes by tools, oldest first. What only other products' data or
/// release 0.1.0 has written has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Writes(Vec<Time>);

/// How one state of a record stands to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Descent {
    /// It follows the other.
    Ahead,
    /// The other follows it.
    Behind,
    /// Neither is known to have seen the other.
    Apart,
}

impl Writes {
    /// Whether no tool has written it.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether earlier writes may have been left out.
    pub fn is_full(&self) -> bool {
        self.0.len() >= MOST_KEPT
    }

    /// These, and then one more.
    pub fn and(&self, at: Time) -> Self {
        let kept = &self.0[self.0.len().saturating_sub(MOST_KEPT - 1)..];
        Self([kept, &[at]].concat())
    }

    /// How a state with these writes, dated `at`, stands to another.
    pub fn descent(&self, at: Time, other: &Self, other_at: Time) -> Descent {
        let has_seen =
            |one: &Self, other: &Self| other.0.last().is_some_and(|it| one.0.contains(it));
        match (has_seen(self, other), has_seen(other, self)) {
            (true, false) => Descent::Ahead,
            (true, true) if at >= other_at => Descent::Ahead,
            (_, true) => Descent::Behind,
            _ if other.is_empty() && at >= other_at => Descent::Ahead,
            _ if at < other_at && (self.is_empty() || other.is_full()) => Descent::Behind,
            _ => Descent::Apart,
        }
    }
}
