//! Recognising a checkout that has been seen before, though it was moved, restored or cloned anew.

use std::path::Path;

use moorline_store::projects::AliasKind;
use moorline_store::projects::checkouts::CheckoutRecord;
use moorline_tree::{Kinship, folder_id};

use super::{Known, Observation};

impl Known {
    /// What was known of this very checkout, by the surest sign first.
    pub(super) fn earlier(&self, seen: &Observation) -> Option<&CheckoutRecord> {
        let now = &seen.record;
        let recorded = || self.records.iter().filter(|it| !it.project.is_empty());
        let is_same_repository = |it: &&CheckoutRecord| {
            it.repository_id.is_some() && it.repository_id == now.repository_id
        };
        recorded()
            .find(is_same_repository)
            .or_else(|| recorded().find(|it| seen.is_in_folder_of(it)))
            .or_else(|| self.unrecorded.iter().find(|it| self.is_in_unrecorded_folder(seen, it)))
            .or_else(|| self.placed().find(|it| seen.has_moved_from(it)))
    }

    /// Of such a folder only the path is known, and the ids of all its project's folders.
    fn is_in_unrecorded_folder(&self, seen: &Observation, folder: &CheckoutRecord) -> bool {
        let (now, before) = (&seen.record, &folder.identity);
        let Some(profile) = self.profile(&folder.project) else { return false };
        let is_known = |id: &String| profile.has(AliasKind::FolderId, id);
        let has_id = now.folder_id.as_ref().is_some_and(is_known);
        let has_moved = || !folder_id(Path::new(&folder.folder)).as_ref().is_some_and(is_known);
        let is_in_place = folder.folder == now.folder;
        if !(is_in_place || (has_id && has_moved())) {
            return false;
        }
        let may_be_it = has_id || now.folder_id.is_none() || !profile.has_any(AliasKind::FolderId);
        let has_two_remotes = !before.origins.is_empty() && !now.identity.origins.is_empty();
        match seen.kinship(before) {
            Kinship::Same | Kinship::Copy => true,
            Kinship::Fork => may_be_it,
            Kinship::Unknown if before.first_commits.is_empty() => {
                has_id
                    || (may_be_it && !has_two_remotes)
                    || (before.is_empty() && now.identity.is_empty())
            }
            // Its history was rewritten, if notes were saved here after this repository was made.
            Kinship::Unknown | Kinship::Unrelated => {
                let made = now.repository_id.as_ref().or(now.folder_id.as_ref());
                let made = made.and_then(|id| id.rsplit('@').next()?.parse::<i64>().ok());
                let written = self.last_change.get(&folder.project).copied();
                has_id
                    && now.repository_id.is_some()
                    && made.zip(written).is_some_and(|(made, written)| made / 1000 < written)
            }
        }
    }
}

impl Observation {
    /// Whether it carries on what was in its folder, though it has not the same git folder.
    fn is_in_folder_of(&self, before: &CheckoutRecord) -> bool {
        let now = &self.record;
        let has_same_id = before.folder_id == now.folder_id;
        if before.folder != now.folder && !(has_same_id && now.folder_id.is_some()) {
            return false;
        }
        let kept = before.names.iter().filter(|it| self.names.binary_search(it).is_ok()).count();
        match self.kinship(&before.identity) {
            Kinship::Same => true,
            Kinship::Copy => self.has_work_of(before),
            // Some file systems have no ids, and there a new remote looks like a new clone.
            Kinship::Fork => before.repository_id.is_none() && now.repository_id.is_none(),
            Kinship::Unrelated => false,
            Kinship::Unknown if !before.identity.is_empty() => false,
            Kinship::Unknown if has_same_id => kept > 0 || before.names.is_empty(),
            Kinship::Unknown => now.identity.is_empty() && kept * 2 > before.names.len(),
        }
    }

    /// Whether a repository without a remote has come here from another disk, or by way of one.
    fn has_moved_from(&self, before: &CheckoutRecord) -> bool {
        before.identity.origins.is_empty()
            && self.kinship(&before.identity) == Kinship::Copy
            && self.has_work_of(before)
            && !Path::new(&before.folder).exists()
    }

    /// Two clones of a starter begin alike, but lack each other's commits.
    fn has_work_of(&self, before: &CheckoutRecord) -> bool {
        let mut commits = self.held_commits.iter().chain(&self.record.identity.first_commits);
        before.latest_commit.as_ref().is_none_or(|latest| commits.any(|it| it == latest))
    }
}
