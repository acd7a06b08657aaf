//! Strings whose contents one file alone tells: literals, its own constants, and their sums.

use crate::record::{Expr, ExprId};
use crate::recorder::Recorder;

/// How many names are followed on the way to a literal.
const MAX_ALIASES: usize = 4;

impl Recorder {
    /// The contents of `value`, if it is a literal or a name already bound to one.
    pub(crate) fn known_text(&self, mut value: ExprId) -> Option<&str> {
        let record = &self.record;
        for _ in 0..MAX_ALIASES {
            value = match record[value] {
                Expr::Text(text) => return Some(&record[text]),
                Expr::Name { name, scope, at, .. } => {
                    let mut bindings =
                        record.scope_chain(scope).filter_map(|it| self.bound_in(it, &record[name]));
                    bindings.find(|binding| binding.at <= at)?.value
                }
                _ => return None,
            };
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
