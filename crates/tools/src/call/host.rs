//! The server's side of a login. Whole notes arrive outside the catalog, under the same roles.

use moorline_memory::notes::Note;
use moorline_memory::notes::team::{
    Authority, Delivery, Erasures, JournalPage, Offer, Receipt, Revision, Unerased,
};
use moorline_memory::project::{MergeRequest, Merged};

use crate::{Call, Result, Role, Spec};

const ADD: Spec = Spec::writes("remember_note");
const REVISE: Spec = Spec::writes("update_note");
/// It cannot be undone, so it takes the role of an erasure. Nothing is lost, so no gate applies.
const MERGE: Spec = Spec::erases("project merge");

impl Call {
    /// As a team's server, makes one project of two.
    pub fn merge_projects(&self, request: &MergeRequest) -> Result<Merged> {
        self.authorise(&MERGE)?;
        self.memory()?
            .registry()
            .merge_projects(request)
            .inspect(|_| self.service.leave_chores(self))
    }

    /// As a team's server, stores what it lacks of a member's note.
    pub fn receive_note(&self, delivery: Delivery) -> Result<Receipt> {
        self.authorise(&ADD)?;
        self.memory()?.team_host().receive(delivery).inspect(|_| self.service.leave_chores(self))
    }

    /// As a team's server, stores a note's next state.
    pub fn receive_revision(&self, next: Revision) -> Result<Note> {
        self.authorise(&REVISE)?;
        self.memory()?
            .team_host()
            .receive_revision(next)
            .inspect(|_| self.service.leave_chores(self))
    }

    /// As a team's server, hears of erasures that it may have forgotten.
    pub fn receive_erasures(&self, erasures: &Erasures) -> Result<Unerased> {
        let unerased = self.memory()?.team_host().receive_erasures(erasures, self.authority()?);
        unerased.inspect(|_| self.service.leave_chores(self))
    }

    /// As a team's server, lists the changes to anything but notes, or takes them back.
    pub fn exchange(&self, offer: &Offer) -> Result<JournalPage> {
        let page = self.memory()?.team_host().exchange(offer, self.authority()?)?;
        if !offer.changes.is_empty() {
            self.service.leave_chores(self);
        }
        Ok(page)
    }

    fn authority(&self) -> Result<Authority> {
        Ok(match self.caller.role {
            Role::Admin if self.service.gate_is_open(&self.deadline)? => Authority::Erase,
            Role::Admin | Role::Member => Authority::Write,
            Role::Viewer => Authority::Read,
        })
    }
}
