//! The server's side of a login. Whole notes arrive outside the catalog, under the same roles.

use moorline_memory::notes::team::Delivery;
use moorline_memory::notes::{Note, Remembered};

use crate::{Call, Result, Spec};

const ADD: Spec = Spec::writes("remember_note");
const REVISE: Spec = Spec::writes("update_note");

impl Call {
    /// As a team's server, stores a member's new note.
    pub fn receive_note(&self, delivery: Delivery) -> Result<Remembered> {
        self.authorise(&ADD)?;
        self.memory()?.receive(delivery).inspect(|_| self.service.leave_chores(self))
    }

    /// As a team's server, stores a note's next state.
    pub fn receive_revision(&self, next: Note) -> Result<Note> {
        self.authorise(&REVISE)?;
        self.memory()?.receive_revision(next).inspect(|_| self.service.leave_chores(self))
    }
}
