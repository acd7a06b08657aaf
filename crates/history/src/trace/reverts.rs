//! Pairing each revert with what it undid.

use moorline_sql::Deadline;

use super::{Change, Deed, Undone};
use crate::StillThere;
use crate::git::{Log, Repository, Row};

/// Takes the changes that were undone out of the list, and into those that undid them.
pub(super) fn pair(changes: &mut Vec<Change>, repository: &Repository) {
    // Oldest first, so that a revert is known for one by the time that it is taken back itself.
    let mut at = changes.len();
    while let Some(next) = at.checked_sub(1) {
        at = next;
        let undone = undone_by(&changes[at], &changes[at + 1..]).map(|it| at + 1 + it);
        match undone {
            Some(undone) if changes[undone].deed == Deed::Reverted => {
                changes[at].deed = Deed::Reapplied;
            }
            Some(undone) => {
                let Change { commit, still_there, .. } = changes.remove(undone);
                (changes[at].deed, changes[at].undid) =
                    (Deed::Reverted, Some(Undone { commit, still_there }));
            }
            None if changes[at].commit.message.is_revert() => {
                changes[at].deed = Deed::Reverted;
                changes[at].undid = named_by(&changes[at], repository);
            }
            None => {}
        }
    }
}

/// The earlier change that one names, or else the one whose work it exactly undoes.
fn undone_by(change: &Change, earlier: &[Change]) -> Option<usize> {
    let (message, (before, after)) = (&change.commit.message, change.digests);
    let is_named = |it: &Change| message.reverts_commit(&it.commit);
    let is_mirror = |it: &Change| {
        change.deed != Deed::Removed && before != after && it.digests == (after, before)
    };
    // A revert of a merge names none of the commits that it undoes.
    let led_here = |it: &Change| message.is_revert() && it.digests.0 == after;
    let find = |test: &dyn Fn(&Change) -> bool| earlier.iter().position(test);
    let mirror = || earlier.first().is_some_and(is_mirror).then_some(0);
    find(&is_named).or_else(mirror).or_else(|| find(&led_here))
}

/// The commit that a revert names, where that is not among the code's changes.
fn named_by(revert: &Change, repository: &Repository) -> Option<Undone> {
    let mut log = Log::of_commits(repository, revert.commit.message.reverts.get(..1)?).ok()?;
    let Row::Commit(commit) = log.next(&Deadline::none()).ok()?? else { return None };
    let still_there = match revert.still_there {
        StillThere::Yes => StillThere::No,
        StillThere::Partly | StillThere::No => StillThere::Partly,
    };
    (commit.parents.len() == 1 && !commit.is_by_bot)
        .then_some(Undone { commit: *commit, still_there })
}
