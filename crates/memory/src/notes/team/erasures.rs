//! Erasures that outlast a restore of the server.
//!
//! Members remember each erasure, and repeat it to a server that has forgotten it. That must not
//! let a member erase what it likes, so the server lists each erasure with a proof that only it can
//! make. It lists each note with the hash of that proof, and a member that refills a new server
//! passes the hash on, so that the new server can check the old one's proofs.

use moorline_store::notes::mirror::{self, SyncState, TeamNote};
use moorline_store::notes::{self, changes, erasure_keys};
use moorline_store::{Tx, journal};

use super::copy::CopyState;
use super::{Erasures, TeamCopy, Unerased};
use crate::limits::{TextLimit, check_size};
use crate::notes::{Note, Status};
use crate::{Notes, Result, TeamHost, quote};

const AT_ONCE: usize = 500;
/// Each server that a note has been on adds two.
const MOST_KEYS: usize = 200;

/// What a caller may do to a note without a proof.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Authority {
    /// Nothing.
    Read,
    /// Retire it.
    Write,
    /// Erase it.
    Erase,
}

pub(super) fn proof(secret: &str, id: &str) -> String {
    let key = blake3::hash(secret.as_bytes());
    blake3::keyed_hash(key.as_bytes(), id.as_bytes()).to_hex()[..32].to_owned()
}

pub(super) fn hash(proof: &str) -> String {
    blake3::hash(proof.as_bytes()).to_hex()[..32].to_owned()
}

/// What members are given for a note: earlier servers' keys, and this one's proof or its hash.
pub(super) fn keys_of(tx: &Tx<'_>, secret: &str, id: &str, is_erased: bool) -> Result<Vec<String>> {
    let mut keys = erasure_keys::get(tx, &[id.to_owned()])?.remove(id).unwrap_or_default();
    keys.push(if is_erased { proof(secret, id) } else { hash(&proof(secret, id)) });
    Ok(keys)
}

pub(super) fn check_keys(keys: &[String]) -> Result<()> {
    check_size("keys", keys.len(), MOST_KEYS, "items")?;
    keys.iter().try_for_each(|key| TextLimit::Name.check("keys", key))
}

impl TeamHost<'_> {
    /// Only a member asks for it, so from then on the journal is kept too.
    pub(super) fn erasure_secret(&self) -> Result<String> {
        match self.read(|tx| Ok((erasure_keys::secret(tx)?, journal::is_on(tx)?)))? {
            (Some(secret), true) => Ok(secret),
            _ => self.write(|tx| {
                journal::switch_on(tx)?;
                Ok(erasure_keys::ensure_secret(tx)?)
            }),
        }
    }

    /// Erases notes that a member knows to have been erased. One that comes
    /// without a proof is treated as `authority` allows.
    pub fn receive_erasures(&self, erasures: &Erasures, authority: Authority) -> Result<Unerased> {
        check_size("proofs", erasures.proofs.len(), AT_ONCE, "items")?;
        for (id, proofs) in &erasures.proofs {
            TextLimit::Name.check("an id", id)?;
            check_keys(proofs)?;
        }
        let project = match authority {
            Authority::Read => self.projects()?.into_iter().next(),
            Authority::Write | Authority::Erase => self.home_project()?,
        };
        let Some(project) = project.map(|it| it.id) else { return Ok(Unerased::default()) };
        let ids: Vec<String> = erasures.proofs.keys().cloned().collect();
        let (unerased, _) = self.erase(|tx| {
            let (secret, known) = (erasure_keys::ensure_secret(tx)?, erasure_keys::get(tx, &ids)?);
            let (mut doomed, mut unerased) = (Vec::new(), Unerased::default());
            for (id, proofs) in &erasures.proofs {
                if changes::project_of(tx, id)?.is_some_and(|owner| owner != project) {
                    unerased.elsewhere.push(id.clone());
                    continue;
                }
                let is_proof = |it: &String| {
                    *it == proof(&secret, id)
                        || known.get(id).is_some_and(|k| k.contains(&hash(it)))
                };
                let is_proven = authority == Authority::Erase || proofs.iter().any(is_proof);
                match notes::get(tx, id)? {
                    _ if !is_proven && authority == Authority::Read => continue,
                    Some(note) if is_proven => doomed.push(note),
                    Some(_) => {
                        unerased.retired.push(id.clone());
                        continue;
                    }
                    None => changes::record(tx, [(project.as_str(), id.as_str())].into_iter())?,
                }
                erasure_keys::add(tx, id, proofs)?;
            }
            self.notes().erase_notes(tx, &doomed).map(|_| unerased)
        })?;
        for id in &unerased.retired {
            if self.notes().get(id)?.status == Status::Active {
                let reason = "A member has it as erased. An admin can erase it here too.";
                self.notes().deprecate(id, None, Some(reason.to_owned()))?;
            }
        }
        Ok(unerased)
    }
}

impl Notes<'_> {
    /// Records that a team's notes are erased here. The server hears of those that it never
    /// confirmed, and under a login, of all of its own. Other copies return with the next login,
    /// and are counted.
    pub(in crate::notes) fn record_team_erasures(
        &self,
        tx: &Tx<'_>,
        doomed: &[Note],
    ) -> Result<usize> {
        let mut elsewhere = 0;
        let ids: Vec<String> = doomed.iter().map(|note| note.id.clone()).collect();
        for (id, record) in mirror::get_many(tx, &ids)? {
            if record.state == SyncState::Unsent || self.is_on_own_server(tx, &record)? {
                mirror::mark_erased(tx, &[id])?;
            } else {
                mirror::remove(tx, &[id])?;
                // No server knows this number, so the next pull starts over.
                CopyState::change(tx, &record.project, |state| state.position.change = -1)?;
                elsewhere += 1;
            }
        }
        Ok(elsewhere)
    }

    /// Whether a note is a copy from the server that the caller is logged in to.
    pub(crate) fn is_on_own_server(&self, tx: &Tx<'_>, record: &TeamNote) -> Result<bool> {
        let Some(server) = self.team.as_deref() else { return Ok(false) };
        let team = CopyState::load(tx, &record.project)?.team;
        Ok(record.state != SyncState::Unsent
            && !record.is_former
            && team.is_some_and(|it| it.url == server.url() && it.project == server.project()))
    }
}

impl TeamCopy<'_> {
    pub(super) fn send_erasures(&self) -> Result<()> {
        let memory = self.memory;
        for ids in
            memory.read(|tx| Ok(mirror::waiting_erasures(tx, &self.project)?))?.chunks(AT_ONCE)
        {
            let mut proofs = memory.read(|tx| Ok(erasure_keys::get(tx, ids)?))?;
            for id in ids {
                proofs.entry(id.clone()).or_default();
            }
            let erasures = Erasures { proofs };
            let Unerased { retired, elsewhere } =
                self.ask(|| self.server.repeat_erasures(&erasures, &memory.deadline))?;
            if retired.is_empty() && elsewhere.is_empty() {
                continue;
            }
            memory.write(|tx| {
                let settled = TeamNote { is_erased: true, ..self.record(SyncState::Mirrored) };
                for id in retired.iter().chain(&elsewhere) {
                    mirror::put(tx, id, &settled, false)?;
                }
                CopyState::change(tx, &self.project, |state| {
                    for id in &retired {
                        state.tell(format!(
                            "Note {} was erased, but the team's server still has it. It is \
                             retired there; an admin must erase it with `delete_note`.",
                            quote(id)
                        ));
                    }
                })
            })?;
        }
        Ok(())
    }
}
