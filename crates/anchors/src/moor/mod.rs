//! Making anchors, and bringing them up to today's code.

mod names;
mod namesakes;
mod spelling;

use moorline_store::notes::{Anchor, AnchorKind, CodeSnapshot};

pub(crate) use self::names::{named_in, nearest};
pub(crate) use self::spelling::{find_symbol, split_lines};
use crate::judge::{CodeSpan, Outcome, is_unresolved, own_name};
use crate::private::is_withheld;
use crate::tree_view::{TreeView, words};
use crate::{Error, Result, State};

/// Longer code is judged by its fingerprint, without a diff.
const MOST_SOURCE_BYTES: usize = 64 << 10;
/// Older confirmations keep their fingerprints and give up their text.
const CONFIRMATIONS_WITH_TEXT: usize = 3;

/// What an anchor's spelling names.
pub(crate) enum Target {
    Folder(String),
    Code(AnchorKind, CodeSpan),
}

impl Error {
    pub(crate) fn bad_anchor(problem: impl Into<String>) -> Self {
        Self::BadAnchor { problem: problem.into(), candidates: Vec::new() }
    }
}

/// An anchor that is only its spelling, for where there is no working tree. It is `unchecked` until
/// a confirmation or an update resolves it.
pub fn as_given(spelling: &str) -> Anchor {
    let written = CodeSnapshot { path: spelling.to_owned(), ..CodeSnapshot::default() };
    Anchor { kind: AnchorKind::File, mentioned: false, written, confirmed: Vec::new() }
}

impl TreeView {
    /// The anchor that a person or an agent spelled out.
    pub fn moor(&self, spelling: &str) -> Result<Anchor> {
        self.anchor(&self.target(spelling)?, false)
    }

    /// Fails as [`TreeView::moor`] would, at less cost.
    pub fn check(&self, spelling: &str) -> Result<()> {
        self.target(spelling).map(drop)
    }

    fn target(&self, spelling: &str) -> Result<Target> {
        let target = self.find(spelling, true)?;
        if let Target::Code(_, span) = &target
            && let Some(obstacle) = span.document.obstacle()
        {
            return Err(Error::bad_anchor(format!("cannot be read: {obstacle}")));
        }
        Ok(target)
    }

    /// The anchor with today's code as its only snapshot; `None` if that code is gone. One that
    /// cannot be checked stays as it is.
    pub fn renew(&self, anchor: &Anchor) -> Result<Option<Anchor>> {
        if is_unresolved(anchor) {
            return Ok(Some(self.moor(&anchor.written.path).unwrap_or_else(|_| anchor.clone())));
        }
        let known = self.with_private_snapshots(anchor);
        let target = match self.locate(&known)? {
            Outcome::Unreadable(_) if is_withheld(&known) => self.target(&anchor.reference()).ok(),
            Outcome::Gone => return Ok(None),
            Outcome::Unreadable(_) => None,
            Outcome::Found(_, span, _) | Outcome::Intact(_, Some(span)) => {
                Some(Target::Code(anchor.kind, span))
            }
            Outcome::Intact(seen, None) => self.unchanged(anchor.kind, seen),
        };
        let Some(target) = target else { return Ok(Some(anchor.clone())) };
        let mut renewed = self.anchor(&target, anchor.mentioned)?;
        renewed.written.lacks =
            self.still_lacking(&renewed.written.path, &anchor.latest().lacks)?;
        Ok(Some(renewed))
    }

    /// The anchor with today's code accepted besides all that was before. Code that is gone or
    /// cannot be read is not accepted.
    pub fn confirm(&self, anchor: &Anchor) -> Result<Anchor> {
        let verdict = self.judge(anchor)?;
        let lacks = &anchor.latest().lacks;
        let is_unchanged = self.still_lacking(&anchor.latest().path, lacks)? == *lacks;
        if verdict.state == State::Fresh && verdict.callees_changed.is_empty() && is_unchanged {
            return Ok(anchor.clone());
        }
        let mut confirmed = anchor.clone();
        match self.renew(anchor)?.filter(|today| today != anchor) {
            Some(today) if is_unresolved(anchor) => return Ok(today),
            Some(today) => confirmed.confirmed.push(today.written),
            None => {}
        }
        for old in confirmed.confirmed.iter_mut().rev().skip(CONFIRMATIONS_WITH_TEXT) {
            old.source = None;
        }
        Ok(confirmed)
    }

    /// The target of a snapshot whose file is as it was, or need only exist.
    fn unchanged(&self, kind: AnchorKind, seen: &CodeSnapshot) -> Option<Target> {
        if kind == AnchorKind::Folder {
            return Some(Target::Folder(seen.path.clone()));
        }
        let document = self.document(&seen.path)?;
        let span = CodeSpan::at(&document, kind, &seen.key, &seen.qualname, seen.lines)?;
        Some(Target::Code(kind, span))
    }

    pub(crate) fn anchor(&self, target: &Target, mentioned: bool) -> Result<Anchor> {
        let (kind, written) = match target {
            Target::Folder(path) => {
                (AnchorKind::Folder, CodeSnapshot { path: path.clone(), ..CodeSnapshot::default() })
            }
            Target::Code(kind, span) => (*kind, self.snapshot(*kind, span)?),
        };
        let mut anchor = Anchor { kind, mentioned, written, confirmed: Vec::new() };
        if anchor.is_judged_on_existence() {
            anchor.written.source = None;
        }
        self.note_lookalikes(kind, &mut anchor.written)?;
        if let Target::Code(_, span) = target
            && self.is_private(&span.document)?
        {
            anchor.written = self.withhold(anchor.written)?;
        }
        Ok(anchor)
    }

    fn snapshot(&self, kind: AnchorKind, span: &CodeSpan) -> Result<CodeSnapshot> {
        let (document, path) = (&span.document, &*span.document.path);
        let text = if self.is_private(document)? { None } else { self.shown_text(span) };
        let word_hashes = match &text {
            _ if document.is_config() => {
                let keys = document
                    .declared()
                    .iter()
                    .filter(|it| (span.lines.0..=span.lines.1).contains(&it.line_start));
                words::word_hashes(
                    &keys.map(|key| key.qualname.as_str()).collect::<Vec<_>>().join(" "),
                    "",
                )
            }
            Some(text) if span.context_lines.is_empty() => {
                words::word_hashes(text, own_name(&span.qualname))
            }
            Some(_) => {
                let own = self.shown_own_text(span);
                words::word_hashes(&own.unwrap_or_default(), own_name(&span.qualname))
            }
            None => Vec::new(),
        };
        Ok(CodeSnapshot {
            path: path.to_owned(),
            qualname: span.qualname.clone(),
            key: span.key.clone(),
            lines: span.lines,
            fingerprint: span.fingerprint,
            body: span.body,
            context: span.context,
            context_lines: span.context_lines.clone(),
            edition: u8::from(!document.is_first_edition()),
            conflicts: document.conflicts(),
            file: document.hash(),
            source: text.filter(|text| text.len() <= MOST_SOURCE_BYTES),
            had_errors: document.has_errors(),
            copies: span.copies(),
            close_copies: span.close_copies(),
            run: span.run,
            word_hashes,
            callees: self.callees(kind, span)?,
            ..CodeSnapshot::default()
        })
    }
}
