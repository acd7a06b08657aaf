//! A history for a note whose source kept only dates, so that `as_of` answers for it too.

use moorline_memory::notes::{Event, Note, NoteText, NoteWithHistory, Origin, Provenance, Status};
use moorline_store::Time;

/// The first state of a note from elsewhere.
pub(super) fn begin(id: String, project: String, text: NoteText, at: Time) -> NoteWithHistory {
    let provenance = Provenance::Agent;
    let origin = Origin { provenance, author: None, user_id: None, branch: None, worktree: None };
    Note::new(id, project, text, origin, at).into()
}

/// Moves the note to a new state at an instant, and gives that state to be filled in.
pub(super) fn advance(life: &mut NoteWithHistory, event: Event, at: Time) -> &mut Note {
    life.history.push(life.note.clone());
    let note = &mut life.note;
    note.revision += 1;
    (note.change.event, note.change.at) = (event, at.max(note.change.at));
    note.updated_at = note.change.at;
    note
}

/// Gives the note the status that it has had since an instant.
pub(super) fn settle(life: &mut NoteWithHistory, status: Status, at: Time) -> &mut Note {
    let event = match status {
        Status::Archived => Event::Archived,
        Status::Superseded => Event::Superseded,
        Status::Active => {
            life.note.updated_at = at.max(life.note.updated_at);
            return &mut life.note;
        }
    };
    let note = advance(life, event, at);
    note.status = status;
    note
}
