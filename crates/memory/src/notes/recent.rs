//! What an agent needs in order to resume: its own handoff, the pinned notes, the latest notes.

use std::collections::HashSet;

use moorline_store::Tx;

use super::{Kind, Listing, Note, Reach, ReadScope, Scope, Status, Tier};
use crate::{Notes, Place, Result};

/// Handoffs older than this many others are history, not a task to resume.
const HANDOFFS_CONSIDERED: usize = 200;
const MOST_PINNED: usize = 100;

impl Notes<'_> {
    /// The latest `limit` active notes, led by this worktree's handoff, every pinned note and the
    /// global preferences. With no `scope`, the others are the project's.
    pub fn recent(
        &self,
        scope: Option<ReadScope>,
        tiers: &[Tier],
        limit: usize,
    ) -> Result<Vec<Note>> {
        let reach = self.reach(scope.unwrap_or_default())?;
        let with_neighbours = self.reach_with_neighbours(scope.unwrap_or_default())?;
        // A pin means every session, so a pinned global note shows in any scope.
        let with_global = Reach { global: true, ..reach.clone() };
        let latest = Listing {
            statuses: vec![Status::Active],
            tiers: tiers.to_vec(),
            with_corrected: true,
            ..Listing::default()
        };
        let handoffs = Listing { kinds: vec![Kind::Handoff], ..latest.clone() };
        let pinned = Listing { pinned_only: true, ..latest.clone() };
        let preferences = Listing { kinds: vec![Kind::Preference], ..latest.clone() };
        let everywhere = Reach { global: scope != Some(ReadScope::Project), ..Reach::default() };
        self.read(|tx| {
            let list = |reach: &Reach, listing: &Listing, limit: usize| {
                self.active(tx, reach, listing, limit)
            };
            let handoff = self.own_handoff(list(&reach, &handoffs, HANDOFFS_CONSIDERED)?);
            let mut seen = HashSet::new();
            let mut items: Vec<Note> = (handoff.into_iter())
                .chain(list(&with_global, &pinned, MOST_PINNED)?)
                .filter(|note| seen.insert(note.id.clone()))
                .collect();
            // However old, they hold in every session, but leave half of the room to the news.
            let room = limit.saturating_sub(items.len()) / 2;
            let preferences = list(&everywhere, &preferences, limit)?.into_iter();
            items.extend(preferences.filter(|note| seen.insert(note.id.clone())).take(room));
            let room = limit.saturating_sub(items.len());
            let others = list(&with_neighbours, &latest, limit)?.into_iter();
            // A handoff is of work in its own project.
            let others = others.filter(|it| {
                it.text.kind != Kind::Handoff
                    || it.scope == Scope::Global
                    || it.here.file.is_some()
                    || reach.projects.contains(&it.project)
            });
            items.extend(others.filter(|note| !seen.contains(&note.id)).take(room));
            Ok(items)
        })
    }

    /// Up to `limit` notes of a listing that are active here.
    fn active(
        &self,
        tx: &Tx<'_>,
        reach: &Reach,
        listing: &Listing,
        limit: usize,
    ) -> Result<Vec<Note>> {
        let (mut found, mut listing) = (Vec::new(), listing.clone());
        while found.len() < limit {
            let batch = self.listed(tx, reach, &listing, limit)?;
            let is_last = batch.len() < limit;
            listing.after = batch.last().map(|it| (it.position(), it.id.clone()));
            found.extend(self.active_here(batch)?);
            if is_last {
                break;
            }
        }
        found.truncate(limit);
        Ok(found)
    }

    /// Whether a handoff was left in another worktree and on another branch than the caller's.
    pub fn is_anothers_handoff(&self, note: &Note) -> bool {
        let (branch, worktree) = self.whereabouts();
        let origin = &note.origin;
        note.text.kind == Kind::Handoff
            && origin.worktree.is_some()
            && origin.worktree != worktree
            && (branch.is_none() || origin.branch != branch)
    }

    fn own_handoff(&self, mut newest_first: Vec<Note>) -> Option<Note> {
        let (branch, worktree) = self.whereabouts();
        let here = |note: &Note| {
            worktree.is_some()
                && note.origin.worktree == worktree
                && note.origin.author == self.author
        };
        let on_branch = |note: &Note| branch.is_some() && note.origin.branch == branch;
        let position = newest_first
            .iter()
            .position(here)
            .or_else(|| newest_first.iter().position(on_branch))?;
        Some(newest_first.swap_remove(position))
    }

    /// The caller's branch and worktree.
    pub(super) fn whereabouts(&self) -> (Option<String>, Option<String>) {
        match &self.place {
            Place::Checkout(checkout) => {
                (checkout.branch(), Some(checkout.root().to_string_lossy().into_owned()))
            }
            Place::Named(_) | Place::Member(_) | Place::Nowhere => (None, None),
        }
    }
}
