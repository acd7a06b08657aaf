//! The notes that a change touches.

use std::collections::HashSet;

use moorline_anchors::{Anchor, AnchorKind, Change, ChangeKind, Impact, Verdict};
use moorline_graph::Claim;
use moorline_memory::notes::Vicinity;
use moorline_store::notes::Hash;

use super::Judged;
use super::nearby::{folders_around, overlap};
use crate::notes::view::Item;
use crate::{Call, Result};

/// How a change bears on an anchor, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bearing {
    Stale,
    OnTheCode,
    OnACaller,
    OnTheFile,
    OnTheFolder,
}

struct Touched<'a> {
    changes: &'a [Change],
    paths: HashSet<&'a str>,
    folders: HashSet<String>,
}

/// A changed symbol as it was and as it is.
pub(super) fn claims_of(change: &Change) -> impl Iterator<Item = &Claim> {
    change.before.iter().chain([&change.claim])
}

/// The notes on what changed or on what calls it.
pub(super) fn notes_on(call: &Call, changes: &[Change], impact: &Impact) -> Result<Vec<Item>> {
    if changes.is_empty() || !call.has_store() {
        return Ok(Vec::new());
    }
    let paths: HashSet<&str> = changes.iter().flat_map(claims_of).map(|it| &*it.path).collect();
    let folders = paths.iter().flat_map(|path| folders_around(path)).collect();
    let touched = Touched { changes, paths, folders };
    let callers = impact.callers.iter().chain(&impact.tests).filter(|it| it.depth == 1);
    let files = touched.paths.iter().copied().chain(callers.map(|it| &*it.by.claim.path));
    let vicinity = Vicinity {
        paths: files.map(str::to_owned).chain(touched.folders.iter().cloned()).collect(),
        bodies: touched.claims().map(|it| Hash(it.fingerprints.body.0)).collect(),
        folders: Vec::new(),
    };
    let weigh = |judged: Judged| {
        let bearings =
            judged.anchors().filter_map(|(anchor, verdict)| touched.bearing(anchor, verdict));
        let bearing = bearings.min()?;
        Some((bearing, judged))
    };
    let surveyor = call.surveyor()?;
    let mut ranked: Vec<_> = surveyor.moored(&vicinity)?.into_iter().filter_map(weigh).collect();
    ranked.sort_by_key(|(bearing, _)| *bearing);
    Ok(surveyor.list(ranked.into_iter().map(|(_, judged)| judged)))
}

impl Touched<'_> {
    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.changes.iter().flat_map(claims_of)
    }

    fn bearing(&self, anchor: &Anchor, verdict: &Verdict) -> Option<Bearing> {
        let is_in_changed_file =
            anchor.sightings().any(|seen| self.paths.contains(seen.path.as_str()));
        let is_on_code = || self.changes.iter().any(|change| is_on(anchor, verdict, change));
        let is_stale = verdict.state.is_stale();
        match anchor.kind {
            AnchorKind::Folder => {
                self.folders.contains(&anchor.latest().path).then_some(Bearing::OnTheFolder)
            }
            AnchorKind::File | AnchorKind::Lines if is_stale && is_in_changed_file => {
                Some(Bearing::Stale)
            }
            AnchorKind::File => is_in_changed_file.then_some(Bearing::OnTheFile),
            _ if is_on_code() => Some(if is_stale { Bearing::Stale } else { Bearing::OnTheCode }),
            _ => self
                .claims()
                .any(|it| verdict.callees_changed.contains(&it.qualname))
                .then_some(Bearing::OnACaller),
        }
    }
}

/// Whether the anchor is to the changed symbol, or to code inside or around it.
fn is_on(anchor: &Anchor, verdict: &Verdict, change: &Change) -> bool {
    let held_it = change.before.as_ref().is_some_and(|old| {
        anchor.sightings().any(|seen| {
            let is_around =
                old.qualname.strip_prefix(&seen.qualname).is_some_and(|it| it.starts_with('.'));
            seen.path == *old.path && (seen.key == old.key || is_around)
        })
    });
    let today = &change.claim;
    let stands = change.kind != ChangeKind::Removed && today.parent.is_some();
    let lines = verdict
        .place
        .as_ref()
        .filter(|it| stands && it.path == *today.path)
        .and_then(|it| it.lines);
    held_it || lines.is_some_and(|lines| overlap(lines, (today.line_start, today.line_end)))
}
