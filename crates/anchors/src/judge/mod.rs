//! Whether an anchor still holds.

mod callees;
mod lines;
mod moves;
mod spot;

use moorline_graph::unified_diff;
use moorline_store::notes::{Anchor, AnchorKind, Sighting};
use serde::{Deserialize, Serialize};

pub(crate) use self::lines::Units;
pub(crate) use self::moves::own_name;
pub(crate) use self::spot::Spot;
use crate::Result;
use crate::survey::{Document, Survey};

/// Lines of unchanged code around each change of a diff.
const DIFF_CONTEXT: usize = 2;

/// How an anchor stands, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// The same tokens as when it was written, or at any confirmation.
    Fresh,
    /// The same body under another name or path.
    Moved,
    /// It cannot be told.
    Unchecked,
    /// Edited.
    Changed,
    /// Gone.
    Missing,
}

impl State {
    /// Whether the note may no longer be true.
    pub fn is_stale(self) -> bool {
        self >= Self::Changed
    }

    /// Its word in answers.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Moved => "moved",
            Self::Unchecked => "unchecked",
            Self::Changed => "changed",
            Self::Missing => "missing",
        }
    }
}

/// Where anchored code is today.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// Its file or folder.
    pub path: String,
    /// The symbol's key; empty for anything else.
    pub key: String,
    /// Its first and last line; `None` for a whole file or folder.
    pub lines: Option<(u32, u32)>,
}

/// How an anchor stands, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verdict {
    /// The anchor as a person writes it. Lines that are intact have today's numbers.
    pub reference: String,
    /// How it stands.
    pub state: State,
    /// Its name today, if that is another.
    pub moved_to: Option<String>,
    /// From the code that was last accepted to today's.
    pub diff: Option<String>,
    /// Why it is unchecked, or has no diff.
    pub reason: Option<String>,
    /// The functions that it calls which have changed.
    pub callees_changed: Vec<String>,
    /// Where it is, unless that is unknown.
    pub place: Option<Place>,
}

impl Verdict {
    fn new(reference: String, state: State) -> Self {
        let (moved_to, diff, reason, callees_changed, place) = Default::default();
        Self { reference, state, moved_to, diff, reason, callees_changed, place }
    }

    /// The verdict on an anchor that cannot be judged.
    pub fn unchecked(anchor: &Anchor, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(anchor.reference(), State::Unchecked) }
    }
}

/// What became of an anchor's code.
pub(crate) enum Outcome<'a> {
    /// It is as at this sighting, where it was.
    Intact(&'a Sighting, Option<Spot>),
    /// The code of this sighting is there now, in the given state.
    Found(&'a Sighting, Spot, State),
    Unreadable(String),
    Gone,
}

impl Survey {
    /// Compares an anchor with the tree.
    pub fn judge(&self, anchor: &Anchor) -> Result<Verdict> {
        let kind = anchor.kind;
        let mut verdict = match self.locate(anchor)? {
            Outcome::Unreadable(reason) => return Ok(Verdict::unchecked(anchor, reason)),
            Outcome::Intact(seen, spot) => {
                let lines = spot.as_ref().map_or(seen.lines, |spot| spot.lines);
                let key = spot.as_ref().map_or(&seen.key, |spot| &spot.key);
                Verdict {
                    place: Some(place(kind, &seen.path, key, lines)),
                    ..Verdict::new(kind.reference(&seen.path, &seen.qualname, lines), State::Fresh)
                }
            }
            Outcome::Found(seen, spot, state) => {
                let is_elsewhere =
                    *spot.document.path != seen.path || spot.qualname != seen.qualname;
                let mut verdict = Verdict {
                    moved_to: is_elsewhere.then(|| spot.reference(kind)),
                    place: Some(place(kind, &spot.document.path, &spot.key, spot.lines)),
                    ..Verdict::new(seen.reference(kind), state)
                };
                if state == State::Changed {
                    verdict.diff = self.diff(seen, Some(&spot));
                    let why_no_diff = if has_same_text(seen, &spot) {
                        "its text is the same, but parses differently where it now stands"
                    } else {
                        "its text is not kept or shown, so there is no diff"
                    };
                    verdict.reason = verdict.diff.is_none().then(|| why_no_diff.to_owned());
                }
                verdict
            }
            Outcome::Gone => {
                let diff = self.diff(anchor.latest(), None).filter(|_| kind != AnchorKind::File);
                return Ok(Verdict { diff, ..Verdict::new(anchor.reference(), State::Missing) });
            }
        };
        verdict.callees_changed = self.changed_callees(anchor)?;
        Ok(verdict)
    }

    pub(crate) fn locate<'a>(&self, anchor: &'a Anchor) -> Result<Outcome<'a>> {
        self.deadline.check()?;
        if is_unresolved(anchor) {
            return Ok(Outcome::Unreadable("it was stored where there was no working tree".into()));
        }
        let (mut edited, mut unreadable) = (None, None);
        for seen in anchor.sightings().rev() {
            match self.in_own_file(anchor, seen) {
                Outcome::Gone => {}
                Outcome::Unreadable(reason) => {
                    unreadable.get_or_insert(reason);
                }
                Outcome::Found(seen, spot, _) => {
                    edited.get_or_insert((seen, spot));
                }
                intact @ Outcome::Intact(..) => return Ok(intact),
            }
        }
        // A name from one confirmation may meet the body from another.
        let is_accepted =
            |spot: &Spot| anchor.sightings().any(|seen| seen.fingerprint == spot.fingerprint);
        match (edited, unreadable) {
            (Some((seen, spot)), _) if anchor.kind != AnchorKind::Lines && is_accepted(&spot) => {
                return Ok(Outcome::Intact(seen, Some(spot)));
            }
            (Some((seen, spot)), _) => return Ok(Outcome::Found(seen, spot, State::Changed)),
            (None, Some(reason)) => return Ok(Outcome::Unreadable(reason)),
            (None, None) => {}
        }
        self.follow(anchor)
    }

    fn in_own_file<'a>(&self, anchor: &Anchor, seen: &'a Sighting) -> Outcome<'a> {
        if anchor.kind == AnchorKind::Folder {
            return if self.has_folder(&seen.path) {
                Outcome::Intact(seen, None)
            } else {
                Outcome::Gone
            };
        }
        let Some(document) = self.document(&seen.path) else { return Outcome::Gone };
        if is_judged_on_existence(anchor) || document.is_exactly(seen.file) {
            return Outcome::Intact(seen, None);
        }
        if let Some(obstacle) = document.obstacle() {
            return Outcome::Unreadable(format!("{}: {obstacle}", seen.path));
        }
        let (spot, is_intact) = match anchor.kind {
            AnchorKind::Lines => match lines::intact(&document, seen) {
                Some(spot) => (Some(spot), true),
                None => (lines::edited(&document, seen), false),
            },
            AnchorKind::Symbol => Spot::of_namesake(&document, seen),
            _ => (Some(Spot::of_file(&document)), document.fingerprint() == seen.fingerprint),
        };
        // Lines keep their text when they are commented out, so for them it is not enough.
        let reads_as_before = |spot: &Spot| {
            (anchor.kind != AnchorKind::Lines || lines::has_become_last_item(seen, spot))
                && has_same_text(seen, spot)
        };
        match spot {
            Some(spot) if is_intact || reads_as_before(&spot) => Outcome::Intact(seen, Some(spot)),
            _ if !is_parsed_as_before(anchor.kind, seen, &document) => {
                Outcome::Unreadable(format!("{} does not parse", seen.path))
            }
            Some(spot) => Outcome::Found(seen, spot, State::Changed),
            None => Outcome::Gone,
        }
    }

    fn diff(&self, seen: &Sighting, today: Option<&Spot>) -> Option<String> {
        let old = (seen.source.as_deref()?, seen.lines.0);
        let new = match today {
            Some(spot) => (self.shown_text(spot)?, spot.lines.0),
            None => (String::new(), seen.lines.0),
        };
        Some(unified_diff(old, (&new.0, new.1), DIFF_CONTEXT)).filter(|diff| !diff.is_empty())
    }

    /// A spot's text as it may be stored or shown.
    pub(crate) fn shown_text(&self, spot: &Spot) -> Option<String> {
        if crate::survey::may_hold_secrets(&spot.document.path) || spot.document.text().is_none() {
            return None;
        }
        let mut text = spot.text().replace('\0', "\u{fffd}");
        (self.moorings.mask)(&mut text);
        Some(text)
    }
}

/// False alarms teach agents to ignore the label, and a file that is merely named changes often.
pub(crate) fn is_judged_on_existence(anchor: &Anchor) -> bool {
    anchor.kind == AnchorKind::Folder || (anchor.kind == AnchorKind::File && anchor.mentioned)
}

/// Whether it is only the words that someone gave: see [`crate::as_given`].
pub(crate) fn is_unresolved(anchor: &Anchor) -> bool {
    anchor.kind == AnchorKind::File && anchor.written.file.0 == 0
}

/// Keeps a note fresh if a later Moorline hashes the same text differently. Stored text that was
/// masked never equals the file's.
fn has_same_text(seen: &Sighting, spot: &Spot) -> bool {
    seen.source.as_ref().is_some_and(|source| *source == spot.text())
}

/// A file that a grammar never wholly understood is judged as well as it was moored.
fn is_parsed_as_before(kind: AnchorKind, seen: &Sighting, document: &Document) -> bool {
    let needs_record = kind == AnchorKind::Symbol || seen.run.is_some_and(|run| run.of_tokens);
    if needs_record && document.record().is_none() {
        return false;
    }
    seen.had_errors || !document.has_errors()
}

fn place(kind: AnchorKind, path: &str, key: &str, lines: (u32, u32)) -> Place {
    Place {
        path: path.to_owned(),
        key: if kind == AnchorKind::Symbol { key.to_owned() } else { String::new() },
        lines: matches!(kind, AnchorKind::Symbol | AnchorKind::Lines).then_some(lines),
    }
}
