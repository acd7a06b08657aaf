//! Namesakes that show to be none of the note's business once all its code is known.

use moorline_statement::words::{occurrences, subwords};
use moorline_statement::{Cue, Shape, TermKind};

use super::file_roles::is_aside;
use super::search::{Part, Search};
use crate::tree_view::own_name;

impl Search<'_> {
    pub(super) fn drop_coincidences(&mut self) {
        for at in (self.references..self.parts.len()).rev() {
            if self.is_coincidence(&self.parts[at]) {
                self.parts.remove(at);
            }
        }
    }

    /// Whether the note's other code spells the part's name, and the part is only a test's or a bare word.
    fn is_coincidence(&self, part: &Part) -> bool {
        let (path, name) = (&part.span.document.path, own_name(&part.span.qualname));
        if name.is_empty() || self.is_named(path) {
            return false;
        }
        let mut spelling = self.parts.iter().filter(|it| {
            let document = &it.span.document;
            document.path != *path
                && !is_aside(&document.path)
                && occurrences(document.excerpt(it.span.lines), name).next().is_some()
        });
        if is_aside(path) && !self.speaks_of_tests() {
            return spelling.next().is_some();
        }
        self.is_bare_word(part, name) && spelling.any(|it| it.terms.len() > part.terms.len() + 1)
    }

    /// A key or variable of one word, which holds next to nothing else of the note.
    fn is_bare_word(&self, part: &Part, name: &str) -> bool {
        let terms = &self.statement.terms;
        let others = part.terms - terms.held_by(&part.span.qualname);
        let mut mentions = self.statement.mentions.iter();
        subwords(name).count() == 1
            && !name.contains(char::is_uppercase)
            && part.span.lines.0 == part.span.lines.1
            && others.len() <= 1
            && (others & terms.of_kind(TermKind::Value)).is_empty()
            && mentions.any(|it| it.text == name && it.shape == Shape::Word && it.cue == Cue::None)
    }
}
