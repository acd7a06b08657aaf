//! Notes by the code that they are moored to. Judging them takes a working tree, so is not done here.

use moorline_index::Embed;
use moorline_store::notes::{self, Anchor, Vicinity};

use super::plan::{keeps_changing, until_undisturbed};
use super::revise::require_active;
use super::{Edit, Event, Listing, Note, NoteText, ReadScope, Revised};
use crate::paging::Page;
use crate::{Memory, Result};

impl Memory {
    /// The active notes that have been moored in `vicinity`, most recently updated first.
    pub fn moored_notes(&self, vicinity: &Vicinity) -> Result<Vec<Note>> {
        let reach = self.reach(ReadScope::Project)?;
        self.read(|tx| Ok(notes::moored(tx, &reach, vicinity)?))
    }

    /// Goes through the active notes that have anchors, most recently updated first, until `pick`
    /// has accepted a page of them.
    pub fn pick_anchored<T>(
        &self,
        (limit, cursor): (usize, Option<&str>),
        mut pick: impl FnMut(Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let after = cursor.map(super::recall::read_position).transpose()?;
        let listing = Listing { anchored_only: true, after, ..Listing::default() };
        self.scan_notes(ReadScope::Hybrid, listing, limit, |_, note| pick(note))
    }

    /// Records that a note is still true. `accept` gives its anchors with today's code added.
    pub fn confirm_note(
        &self,
        id: &str,
        accept: impl FnMut(&Note) -> Result<Vec<Anchor>>,
    ) -> Result<Revised> {
        self.revise_anchors(id, accept, |_| Ok(Event::Confirmed))
    }

    /// Makes a new version whose anchors `moor_again` works out from the note as it stands.
    pub fn rewrite_note(
        &self,
        id: &str,
        edit: &Edit,
        moor_again: impl FnMut(&Note) -> Result<Vec<Anchor>>,
    ) -> Result<Revised> {
        let mut warning = None;
        let revised = self.revise_anchors(id, moor_again, |note| {
            warning = self.apply_edit(edit, note)?;
            Ok(Event::Updated)
        })?;
        Ok(Revised { warnings: warning.into_iter().collect(), ..revised })
    }

    /// Gives an active note the anchors that `moor` finds, and then applies `change`. `moor` reads
    /// the working tree, so it runs outside the lock, and again if the note's anchors change.
    fn revise_anchors(
        &self,
        id: &str,
        mut moor: impl FnMut(&Note) -> Result<Vec<Anchor>>,
        mut change: impl FnMut(&mut Note) -> Result<Event>,
    ) -> Result<Revised> {
        // Whoever has lost once leaves its vectors to the queue, to be as quick as the others.
        let mut next_embed = Embed::Now;
        until_undisturbed(id, || {
            let seen = self.note(id)?;
            require_active(&seen)?;
            let (anchors, mut is_outdated) = (moor(&seen)?, false);
            let embed = std::mem::replace(&mut next_embed, Embed::Later);
            let revised = self.revise_embedding(id, embed, |note| {
                require_active(note)?;
                is_outdated = note.text.anchors != seen.text.anchors;
                note.text.anchors.clone_from(&anchors);
                if is_outdated { Err(keeps_changing(id)) } else { change(note) }
            });
            if is_outdated { Ok(None) } else { revised.map(Some) }
        })
    }
}

/// Whether two texts come from the same arguments, whatever the code was like at each time.
pub(super) fn say_the_same(old: &NoteText, new: &NoteText) -> bool {
    fn given(text: &NoteText) -> Vec<&Anchor> {
        text.anchors.iter().filter(|anchor| !anchor.mentioned).collect()
    }
    let words = |text: &NoteText| NoteText { anchors: Vec::new(), ..text.clone() };
    let (held, wanted) = (given(old), given(new));
    words(old) == words(new)
        && held.len() == wanted.len()
        && wanted.iter().all(|anchor| held.iter().any(|it| it.covers(anchor)))
}
