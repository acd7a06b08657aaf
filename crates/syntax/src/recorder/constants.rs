//! Strings whose contents one file alone tells: literals, its own constants, and their sums.

use super::Recorder;
use crate::record::{Expr, ExprId};

/// How many names are followed on the way to a literal.
const MAX_ALIASES: usize = 4;

impl Recorder {
    /// The contents of `value`, if it is a literal or a name already bound to one.
    pub(crate) fn known_text(&self, mut value: ExprId) -> Option<&str> {
        for _ in 0..MAX_ALIASES {
            if let Expr::Text(text) = self.record[value] {
                return Some(&self.record[text]);
            }
            value = self.bound_value(value)?;
        }
        None
    }

    /// `left + right`: the joined string if both are known, or else some other value of `left`'s type.
    pub(crate) fn sum(&mut self, left: ExprId, right: ExprId) -> ExprId {
        match (self.known_text(left), self.known_text(right)) {
            (Some(left), Some(right)) if !left.is_empty() && !right.is_empty() => {
                self.text(&[left, right].concat())
            }
            (None, None) => self.wrap(Expr::Like, left),
            _ => self.text(""),
        }
    }
}
