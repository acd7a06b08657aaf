//! The earlier states of shared notes.

use moorline_store::notes::{self, Change};

use super::WorkingCopy;
use super::files::Held;
use crate::notes::{Event, Listing, Note, NoteWithHistory, no_such_note};
use crate::{Notes, Result};

impl Notes<'_> {
    /// Every shared note, in order of id, with the history that the store has of it.
    pub fn shared_notes(&self) -> Result<Vec<NoteWithHistory>> {
        let Some(copy) = self.note_files()? else { return Ok(Vec::new()) };
        let mut notes = copy.list(&Listing::default(), u32::MAX as usize, &self.deadline)?;
        notes.sort_by(|a, b| a.id.cmp(&b.id));
        let ids: Vec<String> = notes.iter().map(|it| it.id.clone()).collect();
        let mut stored = self.read(|tx| NoteWithHistory::load_many(tx, &ids))?;
        Ok(notes
            .into_iter()
            .map(|it| NoteWithHistory::continued(stored.remove(&it.id), it))
            .collect())
    }

    /// A shared note's states: what the store, git and this worktree's own writes know of it.
    pub(in crate::notes) fn shared_history(
        &self,
        copy: &WorkingCopy,
        id: &str,
    ) -> Result<Vec<Note>> {
        let present = self.get_shared(copy, id)?;
        let held = copy.held(&present.id, &self.deadline)?.ok_or_else(|| no_such_note(id))?;
        let stored =
            self.read(|tx| NoteWithHistory::load_many(tx, std::slice::from_ref(&present.id)))?;
        let mut states: Vec<Note> =
            stored.values().flat_map(NoteWithHistory::states).cloned().collect();
        for (at, page) in copy.files.committed_pages(&held.path) {
            let anchors = page.anchors.moored.clone();
            let mut state =
                Held { page, confirmations: Vec::new(), copies: Vec::new(), path: String::new() }
                    .note(anchors, self.redact);
            state.change.at =
                if state.change.event == Event::Created { state.created_at } else { at };
            states.push(state);
        }
        let mut uncommitted =
            copy.read(&self.deadline, |it| Ok(notes::history(it.tx, &present.id)?))?;
        uncommitted.retain(|it| {
            it.version < present.version && states.iter().all(|other| other.version != it.version)
        });
        states.extend(uncommitted);
        states.sort_by_key(|it| it.version);
        states.push(present.clone());
        let said = |it: &Note| {
            (it.text.title.clone(), it.text.content.trim().to_owned(), it.text.tags.clone())
        };
        states.dedup_by(|later, first| {
            !later.change.event.keeps_version()
                && (said(later), later.status, later.pinned)
                    == (said(first), first.status, first.pinned)
        });
        // An edit by hand counts no version.
        for at in 1..states.len() {
            let is_new = said(&states[at]) != said(&states[at - 1]);
            states[at].version = states[at].version.max(states[at - 1].version + u32::from(is_new));
            if states[at].change.event == Event::Created {
                states[at].change.event = Event::Updated;
            }
        }
        let version = states.last().map_or(present.version, |it| it.version);
        states.extend(held.standing().into_iter().map(|(_, it)| {
            let change = Change { event: Event::Confirmed, at: it.at, by: it.by.clone() };
            Note { change, version, ..present.clone() }
        }));
        Ok(states)
    }
}

impl NoteWithHistory {
    /// The store's note, if it has one, and after it what its file has come to say.
    pub(crate) fn continued(stored: Option<Self>, shared: Note) -> Self {
        let Some(mut all) = stored else { return shared.into() };
        let stored = &all.note;
        let said = |it: &Note| {
            let anchors = moorline_note_file::AnchorList::of(&it.text);
            (
                it.text.title.clone(),
                it.text.content.trim().to_owned(),
                it.text.tags.clone(),
                anchors,
                it.status,
                it.pinned,
            )
        };
        if said(stored) != said(&shared) {
            let event = if shared.change.event == Event::Created {
                Event::Updated
            } else {
                shared.change.event
            };
            let at = shared.change.at.max(stored.change.at.just_after());
            let version = shared.version.max(stored.version + 1);
            all.push(Note {
                project: stored.project.clone(),
                scope: stored.scope,
                version,
                revision: version.max(stored.revision + 1),
                change: Change { event, at, by: None },
                ..shared
            });
        }
        all
    }
}
