//! What waits for the team's server. It is stored and found like any other note meanwhile.

use moorline_store::Tx;
use moorline_store::notes::erasure_keys;
use moorline_store::notes::mirror::{self, SyncState, TeamNote};

use super::copy::CopyState;
use super::pull::Source;
use super::{Delivery, Team, TeamCopy};
use crate::notes::remember::Retiring;
use crate::notes::{NoteWithHistory, Remembered, Withholder};
use crate::{Code, Error, Result, quote};

impl TeamCopy<'_> {
    /// Pulls, and sends the outbox while `go_on` says so after each note. Only a failure to pull
    /// is an error; gives what stopped the sending, if anything did.
    pub fn sync(&self, go_on: impl FnMut() -> bool) -> Result<Option<Error>> {
        // First, since the server may be another team's, or have erased what waits here.
        let team = self.pull()?;
        if self.is_outbox_empty()? {
            return Ok(None);
        }
        let sent = self.send_erasures().and_then(|()| self.send_notes(&team, go_on));
        Ok(sent.err().or(self.pull().err()))
    }

    /// Whether no note and no erasure waits.
    pub fn is_outbox_empty(&self) -> Result<bool> {
        self.memory.read(|tx| {
            Ok(mirror::waiting(tx, &self.project)?.is_empty()
                && mirror::waiting_erasures(tx, &self.project)?.is_empty())
        })
    }

    /// How many notes wait.
    pub fn count_waiting(&self) -> Result<usize> {
        self.memory.read(|tx| Ok(mirror::waiting(tx, &self.project)?.len()))
    }

    /// The notes that the server would not take, each with its reason.
    pub fn refused(&self) -> Result<Vec<(String, String)>> {
        self.memory.read(|tx| Ok(mirror::refused(tx, &self.project)?))
    }

    /// Stores a new note here, to be sent later. `away` says why it cannot be sent now.
    pub(super) fn queue(&self, delivery: Delivery, away: Error) -> Result<Remembered> {
        let Delivery { note: NoteWithHistory { note, .. }, supersedes, seen, .. } = delivery;
        let record = TeamNote { supersedes, seen, ..self.record(SyncState::Unsent) };
        // First, so that no kill can leave a note that would never be sent.
        self.memory.write(|tx| match mirror::get(tx, &note.id)? {
            None => Ok(mirror::put(tx, &note.id, &record, true)?),
            Some(_) => Ok(()),
        })?;
        let mut stored = self.memory.notes().store_new(&note, &[], Retiring::default())?;
        if stored.is_repeat && stored.note.id == note.id {
            // Only the server's answer was lost, and another process has pulled the note since.
            return Ok(Remembered { is_repeat: false, superseded: record.supersedes, ..stored });
        } else if stored.is_repeat {
            self.memory.write(|tx| Ok(mirror::remove(tx, std::slice::from_ref(&note.id))?))?;
            return if record.supersedes.is_empty() { Ok(stored) } else { Err(away) };
        }
        let then =
            if record.supersedes.is_empty() { "" } else { "; only then does it retire the others" };
        stored.warnings.push(format!("{away}. The note is kept here, and sent later{then}."));
        Ok(Remembered { is_queued: true, ..stored })
    }

    fn send_notes(&self, team: &Team, mut go_on: impl FnMut() -> bool) -> Result<()> {
        let mut withholder = Withholder::new(self.memory);
        for id in self.memory.read(|tx| Ok(mirror::waiting(tx, &self.project)?))? {
            let Some(delivery) = self.memory.read(|tx| self.delivery(tx, team, &id))? else {
                continue;
            };
            let mut sent = delivery.clone();
            withholder.withhold(&mut sent.note)?;
            match self.ask(|| self.server.add(&sent, &self.memory.deadline)) {
                Ok(receipt) => {
                    let warnings = receipt.outcome.warnings;
                    if !warnings.is_empty() {
                        let about = |warning| format!("Note {} was sent. {warning}", quote(&id));
                        self.change_state(|it| warnings.iter().for_each(|w| it.tell(about(w))))?;
                    }
                    self.take(&receipt.notes, Source::Answer(&delivery.note, &receipt.keys))?;
                }
                // These are about the server or the token, and not about the note.
                Err(error)
                    if matches!(error.code, Code::Unavailable | Code::Timeout | Code::Forbidden) =>
                {
                    return Err(error);
                }
                Err(Error { message, .. }) => self.memory.write(|tx| {
                    mirror::mark_refused(tx, &id, &message)?;
                    let notice = format!(
                        "The team's server refused note {}, which stays on this machine: {message}.",
                        quote(&id)
                    );
                    CopyState::change(tx, &self.project, |state| state.tell(notice))
                })?,
            }
            if !go_on() {
                break;
            }
        }
        Ok(())
    }

    /// Nothing if the note was erased or sent meanwhile, or the project has changed its team.
    fn delivery(&self, tx: &Tx<'_>, team: &Team, id: &String) -> Result<Option<Delivery>> {
        let ids = std::slice::from_ref(id);
        let record = mirror::get(tx, id)?.filter(|it| it.state != SyncState::Mirrored);
        let note = NoteWithHistory::load_many(tx, ids)?.remove(id);
        let (Some(TeamNote { supersedes, seen, state, .. }), Some(note)) = (record, note) else {
            return Ok(None);
        };
        let is_copy = state == SyncState::Ahead;
        let keys = erasure_keys::get(tx, ids)?.remove(id).filter(|_| is_copy).unwrap_or_default();
        let is_same_team = CopyState::load(tx, &self.project)?.team.as_ref() == Some(team);
        Ok(is_same_team.then_some(Delivery { note, supersedes, seen, late: true, is_copy, keys }))
    }
}
