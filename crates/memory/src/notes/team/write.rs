//! Where a member's writes turn off to the team's server.

use moorline_index::Embed;
use moorline_store::notes;
use moorline_store::notes::mirror::{self, SyncState, TeamNote};

use super::pull::Source;
use super::{Delivery, Revision, TeamCopy};
use crate::notes::indexing::IndexChanges;
use crate::notes::remember::words_digest;
use crate::notes::revise::Transition;
use crate::notes::{Event, Note, NoteWithHistory, Remembered, Scope, Withholder, bare_id};
use crate::{Code, Error, Notes, Result, quote};

/// Who stores a change to a note.
pub(in crate::notes) enum Routed {
    /// This store is to. If the note is a team's, it then waits in the outbox.
    Here(Box<Transition>),
    /// It is stored.
    Done(Box<Note>),
    /// Another change came first and is now here.
    Overtaken,
}

impl Notes<'_> {
    fn team_note(&self, id: &str) -> Result<Option<TeamNote>> {
        self.read(|tx| Ok(mirror::get(tx, id)?))
    }

    /// Whether this store has a note that is no copy from the caller's server.
    pub fn is_only_here(&self, id: &str) -> Result<bool> {
        let is_shared = self.file_of(id)?.is_some();
        self.read(|tx| {
            let id = bare_id(id);
            let is_copy = mirror::get(tx, id)?.map(|it| self.is_on_own_server(tx, &it));
            Ok((is_shared || notes::get(tx, id)?.is_some()) && is_copy.transpose()? != Some(true))
        })
    }

    /// Sends a new note to the team. Gives `None` for one that this store is to take.
    pub(in crate::notes) fn remember_for_team(
        &self,
        note: &Note,
        supersedes: &[String],
    ) -> Result<Option<Remembered>> {
        let copy = if note.scope == Scope::Project { self.team_copy()? } else { None };
        let (seen, keys) = Default::default();
        let mut delivery = Delivery {
            note: note.clone().into(),
            supersedes: Vec::new(),
            seen,
            late: false,
            is_copy: false,
            keys,
        };
        let (mut retires_teams, mut retires_unsent) = (false, false);
        for id in supersedes {
            let old = self.get(id)?;
            let record = self.team_note(&old.id)?.filter(|it| !it.is_former);
            let is_for_same_team = record.as_ref().is_some_and(|it| it.project == note.project);
            if !is_for_same_team && (record.is_some() || copy.is_some()) {
                let message = format!(
                    "of this note and {}, only one would be on the team's server",
                    quote(id)
                );
                return Err(Error::invalid(message)
                    .with_hint("Leave `supersedes` out, and use `deprecate_note`."));
            }
            retires_teams |= is_for_same_team;
            retires_unsent |= record.is_some_and(|it| it.state != SyncState::Mirrored);
            delivery.seen.insert(old.id.clone(), words_digest(&old));
            delivery.supersedes.push(old.id);
        }
        let Some(copy) = copy else {
            // The team will hear that its note is retired, and so needs the one that replaces it.
            if retires_teams {
                let record = TeamNote::new(note.project.clone(), SyncState::Unsent);
                self.write(|tx| Ok(mirror::put(tx, &note.id, &record, true)?))?;
            }
            return Ok(None);
        };
        if retires_unsent {
            let why = Error::new(Code::Unavailable, "what it replaces is yet to reach the team");
            return copy.queue(delivery, why).map(Some);
        }
        Withholder::new(self).withhold(&mut delivery.note)?;
        match copy.ask(|| copy.server.add(&delivery, &self.deadline)) {
            Ok(mut receipt) => {
                copy.keep(&receipt.notes, Source::Answer(&delivery.note, &receipt.keys));
                receipt.outcome.note.project.clone_from(&note.project);
                Ok(Some(receipt.outcome))
            }
            Err(away) if away.code == Code::Unavailable => copy.queue(delivery, away).map(Some),
            Err(refusal) => Err(refusal),
        }
    }

    /// Has the server store a change, if the note is its own and the caller is logged in to it.
    pub(in crate::notes) fn revise_for_team(&self, transition: Transition) -> Result<Routed> {
        let Transition { before, after } = &transition;
        let Some(record) = self.team_note(&before.id)?.filter(|it| !it.is_former) else {
            return Ok(Routed::Here(transition.into()));
        };
        let stored = if after.change.event == Event::Promoted {
            self.promote_copy(before)?
        } else if let Some(copy) = self.team_copy()?.filter(|it| it.project == record.project)
            && record.state == SyncState::Mirrored
        {
            copy.revise(before, after)?
        } else {
            return Ok(Routed::Here(transition.into()));
        };
        Ok(stored.map_or(Routed::Overtaken, |note| Routed::Done(note.into())))
    }

    /// Global notes stay on this machine, so the team's note and its history are left alone.
    fn promote_copy(&self, copy: &Note) -> Result<Option<Note>> {
        let global = Note { scope: Scope::Global, ..copy.clone() };
        let mut changes = IndexChanges::default();
        changes.record(Some(copy), &global);
        let changes = changes.prepare(self, Embed::Now);
        self.write(|tx| {
            if Self::load(tx, &copy.id)? != *copy {
                return Ok(None);
            }
            notes::put(tx, &[&global])?;
            changes.apply(self, tx).map(|()| Some(global))
        })
    }
}

impl TeamCopy<'_> {
    fn revise(&self, before: &Note, after: &Note) -> Result<Option<Note>> {
        let memory = self.memory;
        let mut note = memory.read(|tx| NoteWithHistory::load(tx, Notes::load(tx, &before.id)?))?;
        if note.note != *before {
            return Ok(None);
        }
        let mut revision = Revision { next: after.clone(), follows: Some(before.change.at) };
        Withholder::new(memory).withhold_state(&mut revision.next)?;
        match self.ask(|| self.server.revise(&revision, &memory.deadline)) {
            Ok(stored) => {
                let stored = Note { project: after.project.clone(), scope: after.scope, ..stored };
                let sent = note.clone();
                if stored.revision > before.revision {
                    note.push(stored.clone());
                }
                self.keep(&[note], Source::Answer(&sent, &[]));
                Ok(Some(stored))
            }
            Err(error) if matches!(error.code, Code::Conflict | Code::NotFound) => {
                // A teammate was quicker, or the server has just been restored.
                self.pull()?;
                let is_mirrored = memory.notes().team_note(&before.id)?.map(|it| it.state);
                let is_same = memory.notes().get(&before.id)? == *before;
                if is_same && is_mirrored == Some(SyncState::Mirrored) {
                    Err(error)
                } else {
                    Ok(None)
                }
            }
            Err(error) => Err(error),
        }
    }

    /// Makes sure that the copy has what the server has acknowledged. That is stored, so a
    /// failure here must not read as a failed write.
    fn keep(&self, notes: &[NoteWithHistory], source: Source<'_>) {
        let _ = self.pull();
        let _ = self.take(notes, source);
    }
}
