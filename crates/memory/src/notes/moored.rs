//! Notes by the code that they are moored to. Judging them takes a working tree, so is not done here.

use moorline_store::notes::{self, Anchor, Vicinity};

use super::plan::{keeps_changing, until_undisturbed};
use super::revise::require_active;
use super::{Event, Listing, Note, NoteText, ReadScope, Revised};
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
        mut accept: impl FnMut(&Note) -> Result<Vec<Anchor>>,
    ) -> Result<Revised> {
        until_undisturbed(id, || {
            let seen = self.note(id)?;
            require_active(&seen)?;
            let (accepted, mut is_outdated) = (accept(&seen)?, false);
            let revised = self.revise(id, |note| {
                require_active(note)?;
                is_outdated = note.text.anchors != seen.text.anchors;
                note.text.anchors.clone_from(&accepted);
                if is_outdated { Err(keeps_changing(id)) } else { Ok(Event::Confirmed) }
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
