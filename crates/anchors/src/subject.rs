//! The code that a question is about, without the cost of making an anchor.

use moorline_statement::Statement;
use moorline_syntax::Symbol;
use moorline_tree::file_name;

use crate::judge::CodeSpan;
use crate::moor::Target;
use crate::tree_view::TreeView;
use crate::{AnchorKind, Place, Result};

/// A folder, a file, a symbol or some lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    /// As an anchor to it is written.
    pub reference: String,
    /// Where it is. Only a symbol's place has a key.
    pub place: Place,
    /// The dotted names of a symbol, of the innermost symbols on some lines, or of all in a file.
    pub symbols: Vec<String>,
}

impl TreeView {
    /// What a spelling names.
    pub fn subject(&self, spelling: &str) -> Result<Subject> {
        Ok(match self.find(spelling, true)? {
            Target::Code(kind, span) => Subject::of(kind, &span),
            Target::Folder(path) => {
                let place = Place { path: path.clone(), key: String::new(), lines: None };
                Subject { reference: path, place, symbols: Vec::new() }
            }
        })
    }

    /// The symbols and files that a text calls by their names.
    pub fn subjects_in(&self, text: &str) -> Result<Vec<Subject>> {
        let mut subjects = Vec::new();
        for CodeSpan { document, key, .. } in self.spoken_of(&Statement::of("", text))? {
            let symbol = document.symbol_by_key(&key).filter(|_| !key.is_empty());
            let subject = match symbol.filter(|it| text.contains(it.name.as_str())) {
                Some(symbol) => {
                    Subject::of(AnchorKind::Symbol, &CodeSpan::of_symbol(&document, symbol))
                }
                None if text.contains(file_name(&document.path)) => {
                    Subject::of(AnchorKind::File, &CodeSpan::of_file(&document))
                }
                None => continue,
            };
            subjects.extend((!subjects.contains(&subject)).then_some(subject));
        }
        Ok(subjects)
    }
}

impl Subject {
    fn of(kind: AnchorKind, span: &CodeSpan) -> Self {
        let (first, last) = span.lines;
        let overlaps = |it: &&Symbol| it.line_start <= last && first <= it.line_end;
        let here = || span.document.declared().iter().filter(overlaps);
        let is_innermost = |outer: &&Symbol| {
            let is_member = |it: &Symbol| {
                it.parent
                    .and_then(|id| span.document.symbol(id))
                    .is_some_and(|it| it.key == outer.key)
            };
            kind == AnchorKind::File || !here().any(is_member)
        };
        let (key, symbols) = match kind {
            AnchorKind::Symbol => (span.key.clone(), vec![span.qualname.clone()]),
            _ => {
                (String::new(), here().filter(is_innermost).map(|it| it.qualname.clone()).collect())
            }
        };
        let lines = (kind != AnchorKind::File).then_some(span.lines);
        let place = Place { path: span.document.path.to_string(), key, lines };
        Self { reference: span.reference(kind), place, symbols }
    }
}
