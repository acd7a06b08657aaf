//! Notes that wait for the team's server. They are stored and found like any other meanwhile.

use moorline_store::notes;
use moorline_store::notes::mirror::{self, Tie};

use super::Delivery;
use crate::notes::remember::Retiring;
use crate::notes::{Life, Note, Remembered};
use crate::{Code, Error, Memory, Result, quote};

const READ_AT_ONCE: usize = 100;

impl Memory {
    /// Stores a new note here, to be sent later. `away` says why it cannot be sent now.
    pub(super) fn queue(
        &self,
        note: &Note,
        supersedes: &[String],
        away: Error,
    ) -> Result<Remembered> {
        // First, so that no kill can leave a note that would never be sent.
        self.write(|tx| Ok(mirror::queue(tx, &note.project, &note.id, supersedes)?))?;
        let mut stored = self.store_new(note, &[], Retiring::All)?;
        if stored.is_repeat && stored.note.id == note.id {
            // Only the server's answer was lost, and another process has pulled the note since.
            return Ok(Remembered { is_repeat: false, superseded: supersedes.to_vec(), ..stored });
        } else if stored.is_repeat {
            self.write(|tx| Ok(mirror::untie(tx, std::slice::from_ref(&note.id))?))?;
            return if supersedes.is_empty() { Ok(stored) } else { Err(away) };
        }
        let then = if supersedes.is_empty() { "" } else { "; only then does it retire the others" };
        stored
            .warnings
            .push(format!("{away}. The note is kept here, and sent when it is back{then}."));
        Ok(Remembered { is_queued: true, ..stored })
    }

    /// How many of the project's notes are only on this machine, and in no outbox.
    pub fn count_unshared(&self) -> Result<u64> {
        let projects = self.projects()?;
        self.read(|tx| projects.iter().map(|it| Ok(mirror::count_untied(tx, &it.id)?)).sum())
    }

    /// Puts those notes in the outbox, and counts them.
    pub fn queue_unshared(&self) -> Result<u64> {
        let (Some((_, home)), projects) = (self.mirror()?, self.projects()?) else { return Ok(0) };
        self.write(|tx| {
            projects.iter().map(|it| Ok(mirror::queue_untied(tx, &it.id, &home)?)).sum()
        })
    }

    /// How many notes wait in the outbox.
    pub fn count_waiting(&self) -> Result<u64> {
        let Some((_, project)) = self.mirror()? else { return Ok(0) };
        self.read(|tx| Ok(mirror::count_waiting(tx, &project)?))
    }

    /// Sends the outbox, oldest first, while `go_on` says so after each note. Gives a warning for
    /// each note that the server will never take, which stays here, or that was erased too late.
    pub fn send_outbox(&self, mut go_on: impl FnMut() -> bool) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let Some((server, project)) = self.mirror()? else { return Ok(warnings) };
        loop {
            let waiting = self.read(|tx| Ok(mirror::waiting(tx, &project, READ_AT_ONCE)?))?;
            if waiting.is_empty() {
                return Ok(warnings);
            }
            for (note, supersedes) in waiting {
                // It may have been erased, or sent by another process, while the others were sent.
                let life = self.read(|tx| match mirror::tie(tx, &note.id)? {
                    Some(Tie::Queued) => Life::load(tx, note).map(Some),
                    _ => Ok(None),
                })?;
                let Some(life) = life else { continue };
                let delivery = Delivery { life, supersedes, late: true };
                let sent = std::slice::from_ref(&delivery.life.note);
                let id = &sent[0].id;
                match server.add(&delivery, &self.deadline) {
                    Ok(stored) if stored.note.id == *id => {
                        let was_erased = self.write(|tx| {
                            mirror::mark(tx, &project, id, false)?;
                            Ok(notes::get(tx, id)?.is_none())
                        })?;
                        warnings.extend(was_erased.then(|| {
                            format!("note {} reached the team as it was erased here", quote(id))
                        }));
                    }
                    // The server has the same note under another id.
                    Ok(_) => drop(self.erase(|tx| self.erase_notes(tx, sent))?),
                    Err(Error {
                        code:
                            Code::InvalidArgs | Code::LimitExceeded | Code::Conflict | Code::NotFound,
                        message,
                        ..
                    }) => {
                        self.write(|tx| Ok(mirror::untie(tx, std::slice::from_ref(id))?))?;
                        warnings
                            .push(format!("note {} stays on this machine: {message}", quote(id)));
                    }
                    Err(error) => return Err(error),
                }
                if !go_on() {
                    return Ok(warnings);
                }
            }
        }
    }
}
