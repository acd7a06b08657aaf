//! How much a line has to do with a note.

use super::Change;
use crate::code::Line;
use crate::words::fold;
use crate::{TermSet, Terms};

/// How much each term tells of where in some code the note's subject is.
pub(super) struct Weights {
    each: Vec<f32>,
    /// All but the code's own name, and the numbers that any code has.
    pub(super) telling: TermSet,
}

impl Weights {
    /// A term weighs less the more lines have it.
    pub(super) fn of(terms: &Terms, change: &Change<'_>, lines: &[Line]) -> Self {
        let own = fold(change.name);
        let weight = |at: usize| {
            let kind = match terms.get(at) {
                term if fold(&term.text) == own => 0.0,
                term if term.is_commonplace() => 0.3,
                term if term.is_distinctive() => 1.0,
                _ => 0.5,
            };
            kind / (lines.iter().filter(|it| it.terms.has(at)).count().max(1) as f32).sqrt()
        };
        Self {
            each: terms.select(|_| true).places().map(weight).collect(),
            telling: terms.select(|it| fold(&it.text) != own && !it.is_commonplace()),
        }
    }

    pub(super) fn sum(&self, terms: TermSet) -> f32 {
        terms.places().map(|at| self.each[at]).sum()
    }

    pub(super) fn line(&self, line: &Line) -> f32 {
        self.sum(line.terms) + 0.5 * self.sum(line.comment_terms - line.terms)
    }

    /// That of all lines but a function's head.
    pub(super) fn of_body(&self, lines: &[Line]) -> f32 {
        lines.iter().skip(usize::from(lines.len() > 1)).map(|it| self.line(it)).sum()
    }

    /// That of a line, of the block that it stands in, and of the lines that it is the condition of.
    pub(super) fn governing(&self, lines: &[Line], at: usize) -> f32 {
        let line = &lines[at];
        let block = line.parent.filter(|it| *it > 0).map(|it| lines[it].terms).unwrap_or_default();
        let inside =
            lines[at + 1..].iter().take(4).take_while(|it| it.parent == Some(at) && at > 0);
        let inside: TermSet = inside.map(|it| it.terms).collect();
        self.line(line) + 0.3 * self.sum(block - line.terms) + 0.5 * self.sum(inside - line.terms)
    }
}
