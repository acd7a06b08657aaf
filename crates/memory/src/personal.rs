//! Everything that is held under one person: to hand over, or to erase.

use std::collections::HashSet;
use std::time::Duration;

use moorline_store::journal::kept;
use moorline_store::notes::mirror::{self, SyncState};
use moorline_store::{Org, Time, Tx, chat, episodes, links, notes, personal};
use serde::Serialize;

use crate::chat::Turn;
use crate::episodes::Episode;
use crate::links::Link;
use crate::namespaces::Entry;
use crate::notes::Withholder;
use crate::notes::{Note, NoteWithHistory};
use crate::tasks::Task;
use crate::{Error, Memory, PersonalData, Result};

/// How long a plan to erase may be confirmed.
const PLAN_TERM: Duration = Duration::from_mins(15);

/// A person's data, in every project of the organisation.
#[derive(Debug)]
pub struct Holdings {
    /// Notes of any status, with their history.
    pub notes: Vec<NoteWithHistory>,
    /// The links that start or end at those notes.
    pub links: Vec<Link>,
    /// Turns of conversations.
    pub turns: Vec<Turn>,
    /// Entries whose metadata names the person, each with its namespace.
    pub entries: Vec<(String, Entry)>,
    /// Tasks whose metadata names the person.
    pub tasks: Vec<Task>,
    /// Episodes of the person's sessions on this machine.
    pub episodes: Vec<Episode>,
}

/// How much of each kind a person has.
#[derive(Debug, Clone, Copy, Serialize)]
#[allow(missing_docs, reason = "each counts what its name says")]
pub struct Counts {
    pub notes: usize,
    pub earlier_states: usize,
    pub links: usize,
    pub chat_turns: usize,
    pub namespace_entries: usize,
    pub tasks: usize,
    pub episodes: usize,
}

impl Counts {
    /// The records, without their history and links.
    pub fn items(&self) -> usize {
        self.notes + self.chat_turns + self.namespace_entries + self.tasks + self.episodes
    }
}

/// Whose data, and which of it.
#[derive(Debug, Clone, Copy)]
pub struct Subject<'a> {
    /// The person.
    pub user_id: &'a str,
    /// Only the records with these ids.
    pub only: Option<&'a [String]>,
}

impl Holdings {
    fn load(
        memory: &Memory,
        tx: &Tx<'_>,
        Subject { user_id, only }: Subject<'_>,
        shared: &[Note],
    ) -> Result<Self> {
        let wanted = |id: &String| only.is_none_or(|ids| ids.contains(id));
        let notes = notes::of_user(tx, user_id)?.into_iter().filter(|note| wanted(&note.id));
        let mut notes: Vec<NoteWithHistory> =
            notes.map(|note| NoteWithHistory::load(tx, note)).collect::<Result<_>>()?;
        for note in shared.iter().cloned() {
            let stored =
                notes.iter().position(|it| it.note.id == note.id).map(|at| notes.remove(at));
            notes.push(NoteWithHistory::continued(stored, note));
        }
        let uris: Vec<String> = notes.iter().map(|it| it.note.uri()).collect();
        let projects = moorline_store::projects::all(tx)?.into_iter().map(|project| project.id);
        let owners: Vec<String> = projects.chain([String::new()]).collect();
        let mut holdings = Self {
            notes,
            links: links::touching(tx, &owners, &uris)?,
            turns: chat::of_user(tx, user_id)?,
            entries: personal::entries(tx, user_id)?,
            tasks: personal::tasks(tx, user_id)?,
            episodes: episodes::of_user(tx, user_id)?,
        };
        holdings.episodes.retain(|it| memory.episodes().are_visible() && wanted(&it.id));
        holdings.turns.retain(|turn| wanted(&turn.id));
        holdings.entries.retain(|(_, entry)| wanted(&entry.id));
        holdings.tasks.retain(|task| wanted(&task.id));
        Ok(holdings)
    }

    /// How much there is.
    pub fn counts(&self) -> Counts {
        Counts {
            notes: self.notes.len(),
            earlier_states: self.notes.iter().map(|it| it.history.len()).sum(),
            links: self.links.len(),
            chat_turns: self.turns.len(),
            namespace_entries: self.entries.len(),
            tasks: self.tasks.len(),
            episodes: self.episodes.len(),
        }
    }
}

impl PersonalData<'_> {
    /// What is held under a person.
    pub fn holdings(&self, subject: Subject<'_>) -> Result<Holdings> {
        let shared = self.shared(subject)?;
        self.read(|tx| {
            let (mut held, mut withholder) =
                (Holdings::load(self, tx, subject, &shared)?, Withholder::new(self));
            held.notes.iter_mut().for_each(|note| withholder.strip(note));
            self.leave_out_copies(tx, &mut held).map(|()| held)
        })
    }

    /// The person's notes that are files of the caller's project.
    fn shared(&self, Subject { user_id, only }: Subject<'_>) -> Result<Vec<Note>> {
        let mut notes = self.notes().shared_of_user(user_id)?;
        notes.retain(|note| only.is_none_or(|ids| ids.contains(&note.id)));
        Ok(notes)
    }

    /// Leaves out what the caller's server has, and so answers for.
    fn leave_out_copies(&self, tx: &Tx<'_>, held: &mut Holdings) -> Result<()> {
        let ids: Vec<String> = held.notes.iter().map(|it| it.note.id.clone()).collect();
        let mut on_server = HashSet::new();
        for (id, record) in mirror::get_many(tx, &ids)? {
            if record.state == SyncState::Mirrored && self.notes().is_on_own_server(tx, &record)? {
                on_server.insert(id);
            }
        }
        held.notes.retain(|it| !on_server.contains(&it.note.id));
        Ok(())
    }

    /// Erases what is held under a person, in one transaction.
    /// Gives how much that was, and a warning if a file or a team's server may still have some.
    pub fn forget(&self, subject: Subject<'_>) -> Result<(Counts, Option<String>)> {
        let shared = self.shared(subject)?;
        let in_git = self.notes().erase_files(&shared)?;
        let ((counts, elsewhere), warning) = self.erase(|tx| {
            let mut doomed = Holdings::load(self, tx, subject, &shared)?;
            let notes: Vec<Note> = doomed.notes.iter().map(|it| it.note.clone()).collect();
            self.leave_out_copies(tx, &mut doomed)?;
            let elsewhere = self.notes().erase_notes(tx, &notes)?;
            self.chat().erase_turns(tx, &doomed.turns)?;
            self.episodes().erase_episodes(tx, &doomed.episodes)?;
            for run in doomed.entries.chunk_by(|one, other| one.0 == other.0) {
                let ids: Vec<String> = run.iter().map(|(_, entry)| entry.id.clone()).collect();
                self.namespaces().erase_entries(tx, &run[0].0, &ids)?;
            }
            doomed.tasks.iter().try_for_each(|task| personal::delete_task(tx, &task.id))?;
            if subject.only.is_none() {
                kept::delete_of_user(tx, subject.user_id)?;
            }
            Ok((doomed.counts(), elsewhere))
        })?;
        let copies = (elsewhere > 0).then(|| {
            format!(
                "Of the notes, {elsewhere} were copies from a team's server, which may still have \
                 them: call this in their project too, logged in."
            )
        });
        Ok((
            counts,
            [in_git, warning, copies].into_iter().flatten().reduce(|all, next| all + " " + &next),
        ))
    }
}

impl Subject<'_> {
    /// A token that confirms this erasure and no other, and when it lapses. It guards against a
    /// slip, not against a caller, so it needs no secret and any process can check it.
    pub fn plan(self, org: &Org) -> (String, Time) {
        let lapses = Time::now().plus(PLAN_TERM);
        (self.token(org, lapses), lapses)
    }

    /// Refuses a token that [`Self::plan`] did not lately give for this subject.
    pub fn confirm(self, org: &Org, token: &str) -> Result<()> {
        let lapses = token.split('-').nth(1).and_then(|it| i64::from_str_radix(it, 16).ok());
        let fault = match lapses.map(Time).filter(|lapses| self.token(org, *lapses) == token) {
            Some(lapses) if lapses.is_pending(Time::now(), PLAN_TERM) => return Ok(()),
            Some(_) => "has lapsed",
            None => "is not the token that was given for this user",
        };
        Err(Error::invalid(format!("`confirm` {fault}; nothing was erased"))
            .with_hint("Call again without `confirm`, and send back the `token` of the answer."))
    }

    fn token(self, org: &Org, Time(lapses): Time) -> String {
        let plan = serde_json::json!([org.as_str(), self.user_id, self.only, lapses]);
        format!("forget-{lapses:x}-{}", &blake3::hash(plan.to_string().as_bytes()).to_hex()[..16])
    }
}
