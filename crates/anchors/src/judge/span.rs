//! A piece of today's code.

use std::sync::Arc;

use moorline_store::notes::{AnchorKind, CodeSnapshot, Hash, Run};
use moorline_syntax::{Context, Symbol};

use crate::tree_view::Document;

/// Its fields mean what a [`CodeSnapshot`]'s do.
#[derive(Clone)]
pub(crate) struct CodeSpan {
    pub(crate) document: Arc<Document>,
    pub(crate) qualname: String,
    pub(crate) key: String,
    pub(crate) lines: (u32, u32),
    pub(crate) fingerprint: Hash,
    pub(crate) body: Hash,
    pub(crate) context: Hash,
    pub(crate) context_lines: Vec<(u32, u32)>,
    pub(crate) run: Option<Run>,
}

impl CodeSpan {
    pub(crate) fn of_file(document: &Arc<Document>) -> Self {
        let (fingerprint, lines) = (document.fingerprint(), (1, document.line_count()));
        let context = document.symbols().first().map(|file| file.context.clone());
        Self {
            document: Arc::clone(document),
            qualname: String::new(),
            key: String::new(),
            lines,
            fingerprint,
            body: fingerprint,
            context: document.context_hash(&context.unwrap_or_default(), lines),
            context_lines: Vec::new(),
            run: None,
        }
    }

    pub(crate) fn of_symbol(document: &Arc<Document>, symbol: &Symbol) -> Self {
        Self {
            document: Arc::clone(document),
            qualname: symbol.qualname.clone(),
            key: symbol.key.clone(),
            lines: (symbol.line_start, symbol.line_end),
            fingerprint: Hash(symbol.fingerprints.whole.0),
            body: Hash(symbol.fingerprints.body.0),
            context: document.context_hash(&symbol.context, (symbol.line_start, symbol.line_end)),
            context_lines: symbol.context.lines.clone(),
            run: None,
        }
    }

    /// The code of `seen` in a file that has the bytes of its own, without parsing.
    pub(super) fn as_seen(document: &Arc<Document>, seen: &CodeSnapshot) -> Self {
        let CodeSnapshot { lines, fingerprint, body, context, run, .. } = *seen;
        let (qualname, key, context_lines) =
            (seen.qualname.clone(), seen.key.clone(), seen.context_lines.clone());
        Self {
            document: Arc::clone(document),
            qualname,
            key,
            lines,
            fingerprint,
            body,
            context,
            context_lines,
            run,
        }
    }

    /// The code of this kind that a key or some lines name.
    pub(crate) fn at(
        document: &Arc<Document>,
        kind: AnchorKind,
        key: &str,
        qualname: &str,
        lines: (u32, u32),
    ) -> Option<Self> {
        // Namesakes that 0.1.0 numbered may be one symbol now.
        let by_name = || document.declared().iter().find(|it| it.qualname == qualname);
        match kind {
            AnchorKind::Folder => None,
            AnchorKind::File => Some(Self::of_file(document)),
            AnchorKind::Lines => Self::of_lines(document, lines),
            AnchorKind::Symbol => {
                document.symbol_by_key(key).or_else(by_name).map(|it| Self::of_symbol(document, it))
            }
        }
    }

    /// Whether `other` sets or defines the same name again, and so is judged with it.
    pub(crate) fn covers_namesake(&self, other: &Self) -> bool {
        let has_lines =
            |(first, last): &(u32, u32)| *first <= other.lines.0 && other.lines.1 <= *last;
        self.document.path == other.document.path
            && other.key.strip_prefix(&self.key).is_some_and(|it| it.starts_with('#'))
            && self.context_lines.iter().any(has_lines)
    }

    /// One hash of all that it is judged by.
    pub(crate) fn state(&self) -> Hash {
        Hash(self.fingerprint.0 ^ self.context.0.rotate_left(1))
    }

    /// Whether it has the tokens and the context of `seen`.
    pub(crate) fn is_as(&self, seen: &CodeSnapshot) -> bool {
        (self.fingerprint, self.context) == (seen.fingerprint, seen.context)
    }

    /// The symbol that `seen` names in its own file, and whether it is unchanged.
    ///
    /// Symbols of one name are numbered in order, so a new one can take another's key.
    pub(super) fn of_namesake(
        document: &Arc<Document>,
        seen: &CodeSnapshot,
    ) -> (Option<Self>, bool) {
        let same: Vec<_> = identical_symbols(document, &seen.qualname, seen.fingerprint).collect();
        let by_key = same.iter().find(|it| it.key == seen.key);
        let renumbered = same.iter().skip(seen.copies as usize);
        let mut spans =
            by_key.into_iter().chain(renumbered).map(|it| Self::of_symbol(document, it));
        match spans.find(|span| span.is_as(seen)) {
            Some(span) => (Some(span), true),
            None => {
                (document.symbol_by_key(&seen.key).map(|it| Self::of_symbol(document, it)), false)
            }
        }
    }

    /// How many others in its file cannot be told from it by name and tokens.
    pub(crate) fn copies(&self) -> u32 {
        let all = match self.run {
            Some(run) => {
                super::lines::matches(&self.document, run, self.body, self.fingerprint).len()
            }
            None => identical_symbols(&self.document, &self.qualname, self.fingerprint).count(),
        };
        all.saturating_sub(1) as u32
    }

    pub(crate) fn reference(&self, kind: AnchorKind) -> String {
        kind.reference(&self.document.path, &self.qualname, self.lines)
    }

    /// The lines of all that it is judged by, in order.
    pub(crate) fn all_lines(&self) -> Vec<(u32, u32)> {
        Context::joined([&self.context_lines[..], &[self.lines]].concat())
    }

    /// Its whole lines and those of its context, with the same line ends on every system.
    pub(crate) fn text(&self) -> String {
        let ranges = self.all_lines().into_iter();
        ranges.flat_map(|lines| self.document.excerpt(lines).lines()).collect::<Vec<_>>().join("\n")
    }

    /// The same without its context.
    pub(crate) fn own_text(&self) -> String {
        self.document.excerpt(self.lines).lines().collect::<Vec<_>>().join("\n")
    }
}

fn identical_symbols<'d>(
    document: &'d Document,
    qualname: &'d str,
    fingerprint: Hash,
) -> impl Iterator<Item = &'d Symbol> {
    let symbols = document.declared().iter();
    symbols.filter(move |it| it.fingerprints.whole.0 == fingerprint.0 && it.qualname == qualname)
}
