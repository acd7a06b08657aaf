//! What an agent needs in order to resume: its own handoff, the pinned notes, the latest notes.

use std::collections::HashSet;

use moorline_store::notes;

use super::{Kind, Listing, Note, Reach, ReadScope, Status, Tier};
use crate::{Memory, Place, Result};

/// Handoffs older than this many others are history, not a task to resume.
const HANDOFFS_CONSIDERED: usize = 200;
const MOST_PINNED: usize = 100;

impl Memory {
    /// The latest `limit` active notes, led by this worktree's handoff and every pinned note.
    pub fn recent_notes(
        &self,
        scope: ReadScope,
        tiers: &[Tier],
        limit: usize,
    ) -> Result<Vec<Note>> {
        let reach = self.reach(scope)?;
        // A pin means every session, so a pinned global note shows in any scope.
        let with_global = Reach { global: true, ..reach.clone() };
        let latest =
            Listing { statuses: vec![Status::Active], tiers: tiers.to_vec(), ..Listing::default() };
        let handoffs = Listing { kinds: vec![Kind::Handoff], ..latest.clone() };
        let pinned = Listing { pinned_only: true, ..latest.clone() };
        self.read(|tx| {
            let handoff =
                self.own_handoff(notes::list(tx, &reach, &handoffs, HANDOFFS_CONSIDERED)?);
            let mut seen = HashSet::new();
            let mut items: Vec<Note> = (handoff.into_iter())
                .chain(notes::list(tx, &with_global, &pinned, MOST_PINNED)?)
                .filter(|note| seen.insert(note.id.clone()))
                .collect();
            let room = limit.saturating_sub(items.len());
            let others = notes::list(tx, &reach, &latest, limit)?.into_iter();
            items.extend(others.filter(|note| !seen.contains(&note.id)).take(room));
            Ok(items)
        })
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
            Place::Named(_) | Place::Nowhere => (None, None),
        }
    }
}
