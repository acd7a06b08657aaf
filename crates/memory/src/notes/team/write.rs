//! Where a member's writes turn off to the team's server.

use moorline_index::Embed;
use moorline_store::notes;
use moorline_store::notes::mirror::{self, Tie};

use super::Delivery;
use crate::notes::indexing::IndexChanges;
use crate::notes::revise::Transition;
use crate::notes::{Event, Note, Remembered, Scope, bare_id};
use crate::{Code, Error, Memory, Result, quote};

impl Memory {
    /// Whether a team's server has this note.
    pub fn is_mirrored(&self, id: &str) -> Result<bool> {
        Ok(self.tie(bare_id(id))? == Some(Tie::Mirrored))
    }

    fn tie(&self, id: &str) -> Result<Option<Tie>> {
        self.read(|tx| Ok(mirror::tie(tx, id)?))
    }

    /// Sends a new note to the team. Gives `None` for one that belongs on this machine.
    pub(in crate::notes) fn remember_for_team(
        &self,
        note: &Note,
        supersedes: &[String],
    ) -> Result<Option<Remembered>> {
        let server = self.team.as_deref().filter(|_| note.scope == Scope::Project);
        let mut replaced = Vec::new();
        for id in supersedes {
            let old = self.note(id)?;
            if self.tie(&old.id)?.is_some() != server.is_some() {
                let message = format!(
                    "of this note and {}, only one would be on the team's server",
                    quote(id)
                );
                return Err(Error::invalid(message)
                    .with_hint("Leave `supersedes` out, and use `deprecate_note`."));
            }
            replaced.push(old.id);
        }
        let Some(server) = server else { return Ok(None) };
        let life = note.clone().into();
        let delivery = Delivery { life, supersedes: replaced, late: false };
        match server.add(&delivery, &self.deadline) {
            Ok(mut stored) => {
                // The note is stored, so a failed pull must not read as a failed write.
                let _ = self.pull();
                stored.note.project.clone_from(&note.project);
                Ok(Some(stored))
            }
            Err(away) if away.code == Code::Unavailable => {
                self.queue(note, &delivery.supersedes, away).map(Some)
            }
            Err(refusal) => Err(refusal),
        }
    }

    /// Whether a note may change only by way of a team's server.
    pub(in crate::notes) fn is_teams(&self, note: &Note) -> Result<bool> {
        Ok(self.tie(&note.id)?.is_some())
    }

    /// Has the server store a change. Gives `None` if a teammate's came first and is now here.
    pub(in crate::notes) fn revise_for_team(&self, transition: Transition) -> Result<Option<Note>> {
        let Transition { before, after } = transition;
        let is_here = self.projects()?.iter().any(|project| project.id == before.project);
        let Some(server) = self.team.as_deref().filter(|_| is_here) else {
            let message = format!("note {} is a copy of a team's", quote(&before.id));
            return Err(Error::new(Code::Forbidden, message)
                .with_hint("Change it in its own project, logged in."));
        };
        if self.tie(&before.id)? == Some(Tie::Queued) {
            let message = format!("note {} waits for the team's server", quote(&before.id));
            return Err(Error::new(Code::Unavailable, message)
                .with_hint("Change it once it has been sent."));
        }
        if after.change.event == Event::Promoted {
            return Ok(self.promote_copy(&before)?.then_some(after));
        }
        match server.revise(&after, &self.deadline) {
            Ok(stored) => {
                let _ = self.pull();
                Ok(Some(Note { project: after.project, scope: after.scope, ..stored }))
            }
            Err(conflict) if conflict.code == Code::Conflict => {
                self.pull()?;
                if self.note(&before.id)?.revision == before.revision {
                    Err(conflict)
                } else {
                    Ok(None)
                }
            }
            Err(error) => Err(error),
        }
    }

    /// Global notes stay on this machine, so the team's note and its history are left alone.
    fn promote_copy(&self, copy: &Note) -> Result<bool> {
        let global = Note { scope: Scope::Global, ..copy.clone() };
        let mut changes = IndexChanges::default();
        changes.record(Some(copy), &global);
        let changes = changes.prepare(self, Embed::Now);
        self.write(|tx| {
            if Self::load(tx, &copy.id)? != *copy {
                return Ok(false);
            }
            notes::put(tx, &[&global])?;
            changes.apply(self, tx).map(|()| true)
        })
    }
}
