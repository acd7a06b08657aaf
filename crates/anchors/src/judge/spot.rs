//! A piece of today's code.

use std::sync::Arc;

use moorline_store::notes::{AnchorKind, Hash, Run, Sighting};
use moorline_syntax::Symbol;

use crate::survey::Document;

/// Its fields mean what a [`Sighting`]'s do.
#[derive(Clone)]
pub(crate) struct Spot {
    pub(crate) document: Arc<Document>,
    pub(crate) qualname: String,
    pub(crate) key: String,
    pub(crate) lines: (u32, u32),
    pub(crate) fingerprint: Hash,
    pub(crate) body: Hash,
    pub(crate) run: Option<Run>,
}

impl Spot {
    pub(crate) fn of_file(document: &Arc<Document>) -> Self {
        let fingerprint = document.fingerprint();
        Self {
            document: Arc::clone(document),
            qualname: String::new(),
            key: String::new(),
            lines: (1, document.line_count()),
            fingerprint,
            body: fingerprint,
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
            run: None,
        }
    }

    /// The symbol that `seen` names in its own file, and whether it is unchanged.
    ///
    /// Symbols of one name are numbered in order, so a new one can take another's key.
    pub(super) fn of_namesake(document: &Arc<Document>, seen: &Sighting) -> (Option<Self>, bool) {
        let same: Vec<_> = twins(document, &seen.qualname, seen.fingerprint).collect();
        let by_key = same.iter().find(|it| it.key == seen.key);
        match by_key.or(same.get(seen.copies as usize)) {
            Some(symbol) => (Some(Self::of_symbol(document, symbol)), true),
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
            None => twins(&self.document, &self.qualname, self.fingerprint).count(),
        };
        all.saturating_sub(1) as u32
    }

    pub(crate) fn reference(&self, kind: AnchorKind) -> String {
        kind.reference(&self.document.path, &self.qualname, self.lines)
    }

    /// Its whole lines, with the same line ends on every system.
    pub(crate) fn text(&self) -> String {
        self.document.excerpt(self.lines).lines().collect::<Vec<_>>().join("\n")
    }
}

fn twins<'d>(
    document: &'d Document,
    qualname: &'d str,
    fingerprint: Hash,
) -> impl Iterator<Item = &'d Symbol> {
    let symbols = document.declared().iter();
    symbols.filter(move |it| it.fingerprints.whole.0 == fingerprint.0 && it.qualname == qualname)
}
