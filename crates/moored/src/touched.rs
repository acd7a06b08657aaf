//! The notes that a change touches.

use std::collections::{BTreeSet, HashSet};

use moorline_anchors::{Anchor, AnchorKind, Change, ChangeKind, Impact, State, Verdict};
use moorline_graph::Claim;
use moorline_memory::Result;
use moorline_memory::notes::AnchorQuery;
use moorline_store::notes::Hash;

use crate::nearby::{folders_around, overlap};
use crate::{Judged, MooredNotes, raises_alarm};

/// How a change bears on an anchor, the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Relevance {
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
pub fn claims_of(change: &Change) -> impl Iterator<Item = &Claim> {
    change.before.iter().chain([&change.claim])
}

impl MooredNotes {
    /// The notes on what changed or on what calls it.
    pub fn touched_by(&self, changes: &[Change], impact: &Impact) -> Result<Vec<Judged>> {
        let paths: HashSet<&str> = changes.iter().flat_map(claims_of).map(|it| &*it.path).collect();
        let folders = paths.iter().flat_map(|path| folders_around(path)).collect();
        let touched = Touched { changes, paths, folders };
        let callers = impact.callers.iter().chain(&impact.tests).filter(|it| it.depth == 1);
        let files = touched.paths.iter().copied().chain(callers.map(|it| &*it.by.claim.path));
        let anchor_query = AnchorQuery {
            paths: files.map(str::to_owned).chain(touched.folders.iter().cloned()).collect(),
            bodies: touched.claims().map(|it| Hash(it.fingerprints.body.0)).collect(),
            folders: Vec::new(),
        };
        let weigh = |judged: Judged| {
            let each =
                judged.anchors().filter_map(|(anchor, verdict)| touched.relevance(anchor, verdict));
            let relevance = each.min()?;
            Some((relevance, judged))
        };
        let mut ranked: Vec<_> =
            self.moored(&anchor_query)?.into_iter().filter_map(weigh).collect();
        ranked.sort_by_key(|(relevance, _)| *relevance);
        let mut found = ranked.into_iter().map(|(_, judged)| judged).collect();
        for path in touched.paths.iter().collect::<BTreeSet<_>>() {
            self.add_neighbours_notes(&mut found, path, |neighbour, path| {
                let on_file = neighbour.own_in_paths(&[path], false)?.into_iter();
                Ok(on_file.filter(|it| it.state().is_some_and(State::is_stale)).collect())
            })?;
        }
        Ok(found)
    }
}

impl Touched<'_> {
    fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.changes.iter().flat_map(claims_of)
    }

    fn relevance(&self, anchor: &Anchor, verdict: &Verdict) -> Option<Relevance> {
        let is_in_changed_file =
            anchor.snapshots().any(|seen| self.paths.contains(seen.path.as_str()));
        let is_on_code = || self.changes.iter().any(|change| is_on(anchor, verdict, change));
        let is_stale = verdict.state.is_stale();
        let stale = if raises_alarm(verdict) { Relevance::Stale } else { Relevance::OnTheCode };
        match anchor.kind {
            AnchorKind::Folder => {
                self.folders.contains(&anchor.latest().path).then_some(Relevance::OnTheFolder)
            }
            AnchorKind::File | AnchorKind::Lines if is_stale && is_in_changed_file => Some(stale),
            AnchorKind::File => is_in_changed_file.then_some(Relevance::OnTheFile),
            _ if is_on_code() => Some(stale),
            _ => self
                .claims()
                .any(|it| verdict.callees_changed.contains(&it.qualname))
                .then_some(Relevance::OnACaller),
        }
    }
}

/// Whether the anchor is to the changed symbol, or to code inside or around it.
fn is_on(anchor: &Anchor, verdict: &Verdict, change: &Change) -> bool {
    let held_it = change.before.as_ref().is_some_and(|old| {
        anchor.snapshots().any(|seen| {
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
