//! The functions that anchored code calls: a note can go wrong through them while its own code stands.

use moorline_resolve::Relation;
use moorline_store::notes::{Anchor, AnchorKind, Callee, CodeSnapshot, Hash};
use moorline_syntax::ClaimScope;

use super::CodeSpan;
use crate::Result;
use crate::tree_view::TreeView;

const MOST_CALLEES: usize = 32;

impl TreeView {
    /// The project's functions that a span calls, apart from those inside it.
    pub(crate) fn callees(&self, kind: AnchorKind, span: &CodeSpan) -> Result<Vec<Callee>> {
        let mut callees: Vec<Callee> = Vec::new();
        let inside = span.lines.0..=span.lines.1;
        let record = span.document.record().filter(|_| kind != AnchorKind::File);
        if !record.is_some_and(|it| it.references.iter().any(|it| inside.contains(&it.line))) {
            return Ok(callees);
        }
        for link in &self.nearby_links(&span.document.path, span.document.excerpt(span.lines))?.uses
        {
            if link.relation != Relation::Calls || !link.lines.iter().any(|it| inside.contains(it))
            {
                continue;
            }
            let Some(document) = self.document(&link.path) else { continue };
            let Some(symbol) = document.symbol(link.to) else { continue };
            let is_inside = link.path == span.document.path && inside.contains(&symbol.name_line);
            let callee = Callee {
                path: link.path.to_string(),
                qualname: symbol.qualname.clone(),
                fingerprint: Hash(symbol.fingerprints.whole.0),
                file: document.hash(),
            };
            if symbol.scope() == ClaimScope::Function && !is_inside && !callees.contains(&callee) {
                callees.push(callee);
            }
        }
        callees.truncate(MOST_CALLEES);
        Ok(callees)
    }

    /// The callees that are as they were at no snapshot of the anchor.
    pub(crate) fn changed_callees(&self, anchor: &Anchor) -> Result<Vec<String>> {
        let mut fewest: Option<Vec<String>> = None;
        for seen in anchor.snapshots().rev() {
            let mut changed = Vec::new();
            for callee in &seen.callees {
                if self.has_changed(callee, seen)? && !changed.contains(&callee.qualname) {
                    changed.push(callee.qualname.clone());
                }
            }
            // An older snapshot vouches only for code that is otherwise the same.
            let is_peer =
                seen.fingerprint == anchor.latest().fingerprint || self.holds(anchor.kind, seen);
            if fewest.as_ref().is_none_or(|fewest| is_peer && changed.len() < fewest.len()) {
                fewest = Some(changed);
            }
            if fewest.as_ref().is_some_and(Vec::is_empty) {
                break;
            }
        }
        Ok(fewest.unwrap_or_default())
    }

    fn holds(&self, kind: AnchorKind, seen: &CodeSnapshot) -> bool {
        self.document(&seen.path).map(|it| it.as_for(seen)).is_some_and(|document| match kind {
            AnchorKind::Lines => super::lines::intact(&document, seen).is_some(),
            _ => CodeSpan::of_namesake(&document, seen).1,
        })
    }

    fn has_changed(&self, callee: &Callee, seen: &CodeSnapshot) -> Result<bool> {
        if let Some(document) = self.document(&callee.path).map(|it| it.as_for(seen)) {
            if document.is_exactly(callee.file) || document.record().is_none() {
                return Ok(false);
            }
            let mut namesakes =
                document.declared().iter().filter(|it| it.qualname == callee.qualname).peekable();
            if namesakes.peek().is_some() {
                return Ok(namesakes.all(|it| it.fingerprints.whole.0 != callee.fingerprint.0));
            }
        }
        if self.heirs(&callee.path)?.iter().any(|it| {
            it.is_exactly(callee.file)
                || it
                    .as_for(seen)
                    .declared()
                    .iter()
                    .any(|it| it.fingerprints.whole.0 == callee.fingerprint.0)
        }) {
            return Ok(false);
        }
        let elsewhere = self.declarations(&callee.qualname)?;
        Ok(elsewhere.iter().all(|it| it.fingerprint != callee.fingerprint))
    }
}
