//! Notes by the code that they are moored to. Judging them takes a working tree, so is not done here.

use moorline_index::Embed;
use moorline_store::notes::{self, Anchor, AnchorQuery};

use super::plan::{keeps_changing, until_undisturbed};
use super::revise::require_active;
use super::{Edit, Event, Listing, Note, NoteText, ReadScope, Revised, Status, Tier};
use crate::paging::Page;
use crate::{Notes, Result};

/// Why a note's anchors change.
#[derive(Debug, Clone, Copy)]
pub enum Reanchoring<'a> {
    /// It is still true of today's code.
    Confirm,
    /// A confirmation is taken back.
    Unconfirm,
    /// It is moored to the code of the time when it was written.
    CatchUp,
    /// It gets a new version.
    Edit(&'a Edit),
}

impl Notes<'_> {
    /// The active notes that have been moored where the query says, most recently updated first.
    pub fn moored(&self, anchor_query: &AnchorQuery) -> Result<Vec<Note>> {
        let reach = self.reach(ReadScope::Project)?;
        let mut found =
            self.active_here(self.read(|tx| Ok(notes::moored(tx, &reach, anchor_query)?))?)?;
        if let Some(copy) = self.files_in(&reach) {
            found.extend(copy.moored(anchor_query, &self.deadline)?);
            found.sort_by(|one, other| {
                (other.position(), &other.id).cmp(&(one.position(), &one.id))
            });
        }
        Ok(found)
    }

    /// The files and folders that active notes are moored in.
    pub fn moored_paths(&self) -> Result<Vec<String>> {
        let reach = self.reach(ReadScope::Project)?;
        self.read(|tx| Ok(notes::moored_paths(tx, &reach)?))
    }

    /// Goes through the active notes that have anchors, most recently updated first, until `pick`
    /// has accepted a page of them.
    pub fn pick_anchored<T>(
        &self,
        (limit, cursor): (usize, Option<&str>),
        mut pick: impl FnMut(Note) -> Result<Option<T>>,
    ) -> Result<Page<T>> {
        let after = cursor.map(super::recall::read_position).transpose()?;
        let listing =
            Listing { anchored_only: true, with_corrected: true, after, ..Listing::default() };
        self.scan(ReadScope::Hybrid, listing, limit, |_, note| {
            if note.status == Status::Active && !note.text.anchors.is_empty() {
                pick(note)
            } else {
                Ok(None)
            }
        })
    }

    /// The project's lasting notes that no change of code can make stale, most recently updated first.
    pub fn unmoored(&self, (limit, cursor): (usize, Option<&str>)) -> Result<Page<Note>> {
        let listing = Listing {
            statuses: vec![Status::Active],
            tiers: vec![Tier::Durable, Tier::Reference],
            after: cursor.map(super::recall::read_position).transpose()?,
            ..Listing::default()
        };
        self.scan(ReadScope::Project, listing, limit, |_, note| {
            Ok(note.text.anchors.is_empty().then_some(note))
        })
    }

    /// The project's active notes in the store that pass a test.
    pub fn pick_active(&self, test: impl Fn(&Note) -> bool) -> Result<Vec<Note>> {
        let listing = Listing { statuses: vec![Status::Active], ..Listing::default() };
        let page = self.scan_store(ReadScope::Project, listing, usize::MAX, |_, note| {
            Ok(test(&note).then_some(note))
        });
        Ok(page?.items)
    }

    /// Gives an active note the anchors that `moor` finds, and passes on whatever else it gives.
    /// `moor` reads the working tree, so it runs outside the lock, and again if the anchors change.
    pub fn reanchor<T>(
        &self,
        id: &str,
        occasion: Reanchoring<'_>,
        moor: impl Fn(&Note) -> Result<(Vec<Anchor>, T)>,
    ) -> Result<(Revised, T)> {
        // Whoever has lost once leaves its vectors to the queue, to be as quick as the others.
        let mut next_embed = Embed::Now;
        until_undisturbed(id, || {
            let seen = self.get(id)?;
            require_active(&seen)?;
            let (anchors, found) = moor(&seen)?;
            let is_correction = matches!(occasion, Reanchoring::Edit(_));
            let forms = is_correction.then(|| self.forms_after_correction(&seen)).transpose()?;
            let (mut is_outdated, mut warnings) = (false, Vec::new());
            let embed = std::mem::replace(&mut next_embed, Embed::Later);
            let revised = self.revise_embedding(id, embed, |note| {
                require_active(note)?;
                is_outdated = note.text.anchors != seen.text.anchors;
                note.text.anchors.clone_from(&anchors);
                match occasion {
                    _ if is_outdated => Err(keeps_changing(id)),
                    Reanchoring::Confirm => Ok(Event::Confirmed),
                    Reanchoring::Unconfirm => Ok(Event::Unconfirmed),
                    Reanchoring::CatchUp => Ok(Event::Moored),
                    Reanchoring::Edit(edit) => {
                        warnings = Vec::from_iter(self.apply_edit(edit, note)?);
                        // Whoever sends the same words back has corrected nothing.
                        if (&note.text.content, &note.text.anchors)
                            != (&seen.text.content, &seen.text.anchors)
                        {
                            note.earlier_forms = forms.clone().unwrap_or_default();
                        }
                        Ok(Event::Updated)
                    }
                }
            });
            if is_outdated { Ok(None) } else { Ok(Some((revised?.warned(warnings), found))) }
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
