//! Making anchors, and bringing them up to today's code.

mod mentions;
mod names;
mod spelling;

use moorline_store::notes::{Anchor, AnchorKind, Sighting};

pub(crate) use self::mentions::code_spans;
use crate::judge::{Outcome, Spot, is_judged_on_existence, is_unresolved, own_name};
use crate::survey::{Survey, may_hold_secrets, words};
use crate::{Error, Result, State};

/// Longer code is judged by its fingerprint, without a diff.
const MOST_SOURCE_BYTES: usize = 64 << 10;
/// Older confirmations keep their fingerprints and give up their text.
const CONFIRMATIONS_WITH_TEXT: usize = 3;

/// What an anchor's spelling names.
pub(crate) enum Target {
    Folder(String),
    Code(AnchorKind, Spot),
}

impl Error {
    pub(crate) fn bad_anchor(problem: impl Into<String>) -> Self {
        Self::BadAnchor { problem: problem.into(), candidates: Vec::new() }
    }
}

/// An anchor that is only its spelling, for where there is no working tree. It is `unchecked` until
/// a confirmation or an update resolves it.
pub fn as_given(spelling: &str) -> Anchor {
    let written = Sighting { path: spelling.to_owned(), ..Sighting::default() };
    Anchor { kind: AnchorKind::File, mentioned: false, written, confirmed: Vec::new() }
}

impl Survey {
    /// The anchor that a person or an agent spelled out.
    pub fn moor(&self, spelling: &str) -> Result<Anchor> {
        self.anchor(&self.target(spelling)?, false)
    }

    /// Fails as [`Survey::moor`] would, at less cost.
    pub fn check(&self, spelling: &str) -> Result<()> {
        self.target(spelling).map(drop)
    }

    fn target(&self, spelling: &str) -> Result<Target> {
        let target = self.find(spelling, true)?;
        if let Target::Code(_, spot) = &target
            && let Some(obstacle) = spot.document.obstacle()
        {
            return Err(Error::bad_anchor(format!("cannot be read: {obstacle}")));
        }
        Ok(target)
    }

    /// The anchor with today's code as its only sighting; `None` if that code is gone. One that
    /// cannot be checked stays as it is.
    pub fn renew(&self, anchor: &Anchor) -> Result<Option<Anchor>> {
        if is_unresolved(anchor) {
            return Ok(Some(self.moor(&anchor.written.path).unwrap_or_else(|_| anchor.clone())));
        }
        let target = match self.locate(anchor)? {
            Outcome::Gone => return Ok(None),
            Outcome::Unreadable(_) => None,
            Outcome::Found(_, spot, _) | Outcome::Intact(_, Some(spot)) => {
                Some(Target::Code(anchor.kind, spot))
            }
            Outcome::Intact(seen, None) => self.unchanged(anchor.kind, seen),
        };
        target.map_or_else(|| Ok(anchor.clone()), |it| self.anchor(&it, anchor.mentioned)).map(Some)
    }

    /// The anchor with today's code accepted besides all that was before. Code that is gone or
    /// cannot be read is not accepted.
    pub fn confirm(&self, anchor: &Anchor) -> Result<Anchor> {
        let verdict = self.judge(anchor)?;
        if verdict.state == State::Fresh && verdict.callees_changed.is_empty() {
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

    /// The target of a sighting whose file is as it was, or need only exist.
    fn unchanged(&self, kind: AnchorKind, seen: &Sighting) -> Option<Target> {
        let document = || self.document(&seen.path);
        let spot = match kind {
            AnchorKind::Folder => return Some(Target::Folder(seen.path.clone())),
            AnchorKind::File => Spot::of_file(&document()?),
            AnchorKind::Lines => Spot::of_lines(&document()?, seen.lines)?,
            AnchorKind::Symbol => {
                let document = document()?;
                Spot::of_symbol(&document, document.symbol_by_key(&seen.key)?)
            }
        };
        Some(Target::Code(kind, spot))
    }

    fn anchor(&self, target: &Target, mentioned: bool) -> Result<Anchor> {
        let (kind, written) = match target {
            Target::Folder(path) => {
                (AnchorKind::Folder, Sighting { path: path.clone(), ..Sighting::default() })
            }
            Target::Code(kind, spot) => (*kind, self.sight(*kind, spot)?),
        };
        let mut anchor = Anchor { kind, mentioned, written, confirmed: Vec::new() };
        if is_judged_on_existence(&anchor) {
            anchor.written.source = None;
        }
        self.note_lookalikes(kind, &mut anchor.written)?;
        Ok(anchor)
    }

    fn sight(&self, kind: AnchorKind, spot: &Spot) -> Result<Sighting> {
        let (document, path) = (&spot.document, &*spot.document.path);
        // What is ignored by git is often ignored because it is secret.
        let is_public = !may_hold_secrets(path) && self.files_like(path)?.contains_key(path);
        let text = if is_public { self.shown_text(spot) } else { None };
        let clues = match &text {
            Some(text) => words::clues(text, own_name(&spot.qualname)),
            None if document.is_config() => {
                let keys = document
                    .declared()
                    .iter()
                    .filter(|it| (spot.lines.0..=spot.lines.1).contains(&it.line_start));
                words::clues(
                    &keys.map(|key| key.qualname.as_str()).collect::<Vec<_>>().join(" "),
                    "",
                )
            }
            None => Vec::new(),
        };
        Ok(Sighting {
            path: path.to_owned(),
            qualname: spot.qualname.clone(),
            key: spot.key.clone(),
            lines: spot.lines,
            fingerprint: spot.fingerprint,
            body: spot.body,
            file: document.hash(),
            source: text.filter(|text| text.len() <= MOST_SOURCE_BYTES),
            had_errors: document.has_errors(),
            copies: spot.copies(),
            run: spot.run,
            clues,
            callees: self.callees(kind, spot)?,
            ..Sighting::default()
        })
    }
}
