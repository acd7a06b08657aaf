//! The constants and functions that named code uses, where the rest of a note may be.

use std::sync::Arc;

use moorline_statement::words::{occurrences, subwords};
use moorline_statement::{Denial, TermKind, TermSet, lines};
use moorline_store::notes::AnchorKind;
use moorline_syntax::SymbolKind;

use super::file_roles::is_aside;
use super::namesakes::declarations;
use super::parts::is_class;
use super::search::Search;
use crate::Result;
use crate::judge::CodeSpan;
use crate::moor::named_in;
use crate::tree_view::{Document, words};

/// How many of the names that the code uses are looked for in other files.
const MOST_NAMES: usize = 24;
/// A name that more files declare could be any of them.
const MOST_NAMESAKES: usize = 2;

impl Search<'_> {
    /// A stated value or name may sit in a constant or helper that the named code uses.
    pub(super) fn follow_into_helpers(&mut self) -> Result<()> {
        let named = self.parts.len();
        let mut next = 0;
        while let Some(span) = self.parts.get(next).map(|it| it.span.clone()) {
            self.view.deadline.check()?;
            if !span.document.is_config() {
                self.follow_in_own_file(&span);
                if next < named.min(3) {
                    self.follow_into_other_files(&span)?;
                }
            }
            next += 1;
        }
        Ok(())
    }

    fn follow_in_own_file(&mut self, span: &CodeSpan) {
        let (document, text) = (&span.document, span.document.excerpt(span.lines));
        for symbol in document.declared() {
            let is_outside = symbol.line_end < span.lines.0 || symbol.line_start > span.lines.1;
            if is_outside
                && !symbol.name.is_empty()
                && occurrences(text, &symbol.name).next().is_some()
            {
                self.add_if_spoken_of(CodeSpan::of_symbol(document, symbol));
            }
        }
    }

    fn follow_into_other_files(&mut self, span: &CodeSpan) -> Result<()> {
        let stated = self.statement.terms.select(|it| it.kind == TermKind::Value || it.is_stated());
        let text = span.document.excerpt(span.lines);
        // A function of a few lines only hands its work on.
        if (stated - self.covered()).is_empty() && text.lines().count() > 6 {
            return Ok(());
        }
        let is_own = |name: &str| span.document.declared().iter().any(|it| it.name == name);
        let mut names: Vec<&str> = words::split(text)
            .filter(|it| subwords(it).count() > 1 || !it.contains(char::is_lowercase))
            .filter(|it| it.len() > 3 && !it.starts_with(char::is_numeric))
            .collect();
        // Constants first.
        names.sort_unstable_by_key(|it| (it.contains(char::is_lowercase), *it));
        names.dedup();
        for name in names.into_iter().filter(|it| !is_own(it)).take(MOST_NAMES) {
            self.view.deadline.check()?;
            for document in self.declaring(name)? {
                let is_worth_parsing = declarations(document.text().unwrap_or_default(), name)
                    .take(4)
                    .any(|it| self.is_spoken_of(self.statement.terms.held_by(it), true));
                if is_worth_parsing && let [helper] = &named_in(&document, name)[..] {
                    self.add_if_spoken_of(helper.clone());
                }
            }
        }
        Ok(())
    }

    fn declaring(&self, name: &str) -> Result<Vec<Arc<Document>>> {
        let hash = words::hash(name);
        let files = self.files()?.iter().filter(|it| it.declares(hash) && !is_aside(&it.path));
        let mut files: Vec<_> = files.take(MOST_NAMESAKES + 1).collect();
        files.truncate(if files.len() > MOST_NAMESAKES { 0 } else { MOST_NAMESAKES });
        Ok(files.iter().filter_map(|it| self.view.document(&it.path)).collect())
    }

    fn add_if_spoken_of(&mut self, helper: CodeSpan) {
        let document = &helper.document;
        let Some(symbol) = document.symbol_by_key(&helper.key).filter(|it| !is_class(it)) else {
            return;
        };
        let lines = lines(&document.path, document.excerpt(helper.lines), &self.statement.terms);
        let held = lines.iter().map(|it| it.terms).collect();
        if self.is_spoken_of(held, symbol.kind == SymbolKind::Variable) {
            self.add(AnchorKind::Symbol, helper);
        }
    }

    /// Whether code holds a name or value of the note, or several words, that are nowhere else yet.
    fn is_spoken_of(&self, held: TermSet, is_constant: bool) -> bool {
        let (terms, new) = (&self.statement.terms, held - self.covered());
        let hard = terms.select(|it| {
            it.kind != TermKind::Word
                && it.denial != Denial::Direct
                && (is_constant || !it.is_commonplace())
        });
        !(new & hard).is_empty() || new.len() >= if is_constant { 2 } else { 3 }
    }
}
