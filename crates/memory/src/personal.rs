//! Everything that is held under one person: to hand over, or to erase.

use std::time::Duration;

use moorline_store::{Org, Time, Tx, chat, links, notes, personal};
use serde::Serialize;

use crate::chat::Turn;
use crate::links::Link;
use crate::namespaces::Entry;
use crate::notes::{Life, Note};
use crate::tasks::Task;
use crate::{Error, Memory, Result};

/// How long a plan to erase may be confirmed.
const PLAN_TERM: Duration = Duration::from_mins(15);

/// A person's data, in every project of the organisation.
#[derive(Debug)]
pub struct Holdings {
    /// Notes of any status, with their history.
    pub notes: Vec<Life>,
    /// The links that start or end at those notes.
    pub links: Vec<Link>,
    /// Turns of conversations.
    pub turns: Vec<Turn>,
    /// Entries whose metadata names the person, each with its namespace.
    pub entries: Vec<(String, Entry)>,
    /// Tasks whose metadata names the person.
    pub tasks: Vec<Task>,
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
}

impl Counts {
    /// The records, without their history and links.
    pub fn items(&self) -> usize {
        self.notes + self.chat_turns + self.namespace_entries + self.tasks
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
    fn load(tx: &Tx<'_>, Subject { user_id, only }: Subject<'_>) -> Result<Self> {
        let wanted = |id: &String| only.is_none_or(|ids| ids.contains(id));
        let notes = notes::of_user(tx, user_id)?.into_iter().filter(|note| wanted(&note.id));
        let notes: Vec<Life> = notes.map(|note| Life::load(tx, note)).collect::<Result<_>>()?;
        let uris: Vec<String> = notes.iter().map(|life| life.note.uri()).collect();
        let projects = moorline_store::projects::all(tx)?.into_iter().map(|project| project.id);
        let owners: Vec<String> = projects.chain([String::new()]).collect();
        let mut holdings = Self {
            notes,
            links: links::touching(tx, &owners, &uris)?,
            turns: chat::of_user(tx, user_id)?,
            entries: personal::entries(tx, user_id)?,
            tasks: personal::tasks(tx, user_id)?,
        };
        holdings.turns.retain(|turn| wanted(&turn.id));
        holdings.entries.retain(|(_, entry)| wanted(&entry.id));
        holdings.tasks.retain(|task| wanted(&task.id));
        Ok(holdings)
    }

    /// How much there is.
    pub fn counts(&self) -> Counts {
        Counts {
            notes: self.notes.len(),
            earlier_states: self.notes.iter().map(|life| life.history.len()).sum(),
            links: self.links.len(),
            chat_turns: self.turns.len(),
            namespace_entries: self.entries.len(),
            tasks: self.tasks.len(),
        }
    }
}

impl Memory {
    /// What is held under a person.
    pub fn holdings(&self, subject: Subject<'_>) -> Result<Holdings> {
        self.read(|tx| Holdings::load(tx, subject))
    }

    /// Erases what is held under a person, in one transaction.
    /// Gives how much that was, and a warning if a file still has the bytes.
    pub fn forget(&self, subject: Subject<'_>) -> Result<(Counts, Option<String>)> {
        self.erase(|tx| {
            let doomed = Holdings::load(tx, subject)?;
            let counts = doomed.counts();
            self.erase_notes(
                tx,
                &doomed.notes.into_iter().map(|it| it.note).collect::<Vec<Note>>(),
            )?;
            self.erase_turns(tx, &doomed.turns)?;
            for run in doomed.entries.chunk_by(|one, other| one.0 == other.0) {
                let ids: Vec<String> = run.iter().map(|(_, entry)| entry.id.clone()).collect();
                self.erase_entries(tx, &run[0].0, &ids)?;
            }
            doomed.tasks.iter().try_for_each(|task| personal::delete_task(tx, &task.id))?;
            Ok(counts)
        })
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
