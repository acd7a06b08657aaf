//! Writing a new note.

use moorline_index::{Embed, Filter};
use moorline_store::links::{self, Link};
use moorline_store::{Time, Tx, new_id, notes};
use serde::{Deserialize, Serialize};

use super::indexing::{self, IndexChanges, PreparedChanges};
use super::plan::Plan;
use super::revise::{Transition, retire};
use super::{
    Kind, Note, NoteText, Origin, Provenance, Reach, ReadScope, Scope, Status, no_such_note,
};
use crate::links::{check_ends, is_uri};
use crate::{Code, Error, Memory, Place, Result};

const MOST_SIMILAR: usize = 4;
/// How close two notes must be to have one subject, and to say nearly the same. Closeness runs
/// from 0 for unrelated texts to 1, whatever the model.
const SAME_SUBJECT: f32 = 0.6;
const NEARLY_THE_SAME: f32 = 0.8;

/// A note that is yet to be written.
#[derive(Debug, Clone)]
pub struct Draft {
    /// What it says.
    pub text: NoteText,
    /// Who should see it.
    pub scope: Scope,
    /// Where the knowledge came from.
    pub provenance: Provenance,
    /// The person whose data it is.
    pub user_id: Option<String>,
    /// The notes that it retires.
    pub supersedes: Vec<String>,
}

impl Draft {
    /// An agent's note that replaces nothing.
    pub fn new(text: NoteText, scope: Scope) -> Self {
        Self { text, scope, provenance: Provenance::Agent, user_id: None, supersedes: Vec::new() }
    }
}

/// The outcome of a write.
#[derive(Debug, Serialize, Deserialize)]
pub struct Remembered {
    /// The note as stored.
    pub note: Note,
    /// Whether exactly this note was there already.
    pub is_repeat: bool,
    /// Whether it waits here for the team's server.
    #[serde(skip)]
    pub is_queued: bool,
    /// The notes that it replaces.
    pub superseded: Vec<String>,
    /// Active notes that it may duplicate or contradict.
    pub similar: Vec<Similar>,
    /// What the writer should know.
    pub warnings: Vec<String>,
}

/// A note that is close in meaning to another.
#[derive(Debug, Serialize, Deserialize)]
pub struct Similar {
    /// The note.
    pub note: Note,
    /// From 0 for unrelated notes to 1.
    pub closeness: f32,
    /// Whether it is so close that the new note probably replaces it.
    pub likely_replaced: bool,
}

/// Which of the notes that a new one supersedes must be retired.
#[derive(Clone, Copy)]
pub(super) enum Retiring {
    /// One that is gone or retired fails the write.
    All,
    StillActive,
}

impl Retiring {
    fn load(self, tx: &Tx<'_>, ids: &[String]) -> Result<Vec<Note>> {
        match self {
            Self::All => ids.iter().map(|id| Memory::load(tx, id)).collect(),
            Self::StillActive => {
                let named = notes::get_many(tx, ids)?.into_iter();
                Ok(named.filter(|note| note.status == Status::Active).collect())
            }
        }
    }
}

/// A new note, and what it retires.
struct Arrival<'a> {
    new: &'a Note,
    supersedes: &'a [String],
    repeat: Option<Note>,
    replaced: Vec<String>,
    retirements: Vec<Transition>,
}

impl Arrival<'_> {
    fn note(&self) -> &Note {
        self.repeat.as_ref().unwrap_or(self.new)
    }
}

impl Plan for Arrival<'_> {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        if self.repeat.is_none() {
            changes.record(None, self.new);
        }
        for retirement in &self.retirements {
            changes.record(Some(&retirement.before), &retirement.after);
        }
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        for Transition { before, .. } in &self.retirements {
            if notes::get(tx, &before.id)?.is_none_or(|now| now.revision != before.revision) {
                return Ok(false);
            }
        }
        Ok(find_repeat(tx, self.new, self.supersedes)? == self.repeat)
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        // A repeat is written too: its first commit may not have reached a standby.
        notes::put(tx, &[self.note()])?;
        link_sources(tx, self.note())?;
        self.retirements.iter().try_for_each(|it| it.store(tx))
    }
}

impl Memory {
    /// Stores a note and retires those that it supersedes, in one transaction.
    /// An exact repeat stores nothing, so a retry is safe.
    pub fn remember(&self, draft: Draft) -> Result<Remembered> {
        let Draft { mut text, scope, provenance, user_id, supersedes } = draft;
        let mut warnings: Vec<String> = self.mask(&mut text)?.into_iter().collect();
        if scope == Scope::Project && matches!(self.place, Place::Nowhere) {
            let warning = "This folder is no project, so the note is global. Start Moorline in \
                           a project, or with --project DIR.";
            warnings.push(warning.to_owned());
        }
        let project = if scope == Scope::Project { self.home_project()? } else { None };
        let project = project.map(|project| project.id).unwrap_or_default();
        let mut note =
            Note::new(new_id(), project, text, self.origin(provenance, user_id), Time::now());
        self.list_first(&mut note)?;
        if let Some(mut remembered) = self.remember_for_team(&note, &supersedes)? {
            remembered.warnings.extend(warnings);
            return Ok(remembered);
        }
        Ok(Remembered { warnings, ..self.store_new(&note, &supersedes, Retiring::All)? })
    }

    fn origin(&self, provenance: Provenance, user_id: Option<String>) -> Origin {
        let (branch, worktree) = self.whereabouts();
        Origin { provenance, author: self.author.clone(), user_id, branch, worktree }
    }

    /// Stores a note that is ready, unless it is a repeat.
    pub(super) fn store_new(
        &self,
        new: &Note,
        supersedes: &[String],
        retiring: Retiring,
    ) -> Result<Remembered> {
        let reach =
            if supersedes.is_empty() { Reach::default() } else { self.reach(ReadScope::Hybrid)? };
        let plan = |tx: &Tx<'_>| {
            let repeat = find_repeat(tx, new, supersedes)?;
            let mut arrival =
                Arrival { new, supersedes, repeat, replaced: Vec::new(), retirements: Vec::new() };
            let (successor, at) = (arrival.note().id.clone(), arrival.note().change.at);
            for old in retiring.load(tx, supersedes)? {
                let is_done = old.superseded_by.as_ref() == Some(&successor)
                    || arrival.replaced.contains(&old.id);
                arrival.replaced.push(old.id.clone());
                if !is_done {
                    let change = |note: &mut Note| retire(note, Some(&successor), None);
                    arrival.retirements.push(self.transition(tx, &reach, old, change)?.at(at));
                }
            }
            Ok(arrival)
        };
        let (arrival, changes) = self.carry_out(self.read(plan)?, Embed::Now, plan)?;
        Ok(Remembered {
            // The note is committed, so a failure to look around must not be reported as a failed write.
            similar: self.similar_to(arrival.note(), &changes).unwrap_or_default(),
            note: arrival.note().clone(),
            is_repeat: arrival.repeat.is_some(),
            is_queued: false,
            superseded: arrival.replaced,
            warnings: Vec::new(),
        })
    }

    fn similar_to(&self, note: &Note, changes: &PreparedChanges) -> Result<Vec<Similar>> {
        let Some(prepared) = changes.added_to(&indexing::collection(note)) else {
            return Ok(Vec::new());
        };
        let reach = Reach { projects: vec![note.project.clone()], global: true };
        self.read(|tx| {
            let collections = indexing::collections(&reach);
            let mut similar = Vec::new();
            let all = Filter::default();
            for near in self.store.index.similar(tx, &collections, &all, prepared, MOST_SIMILAR)? {
                if near.similarity < SAME_SUBJECT {
                    continue;
                }
                let other = Self::load(tx, &near.key)?;
                let likely_replaced =
                    near.similarity >= NEARLY_THE_SAME && other.text.kind == note.text.kind;
                similar.push(Similar { note: other, closeness: near.similarity, likely_replaced });
            }
            Ok(similar)
        })
    }
}

/// What has become of a note that is sent again. One that was erased stays erased.
pub(super) fn arrived_before(tx: &Tx<'_>, sent: &Note) -> Result<Option<Note>> {
    match notes::get(tx, &sent.id)? {
        Some(note) if note.project == sent.project => Ok(Some(note)),
        Some(_) => Err(Error::new(Code::Conflict, "another project has a note with this id")),
        None if notes::changes::project_of(tx, &sent.id)?.is_some() => Err(no_such_note(&sent.id)),
        None => Ok(None),
    }
}

/// The active note that says exactly what `new` does, in the same place and for the same person.
fn find_repeat(tx: &Tx<'_>, new: &Note, supersedes: &[String]) -> Result<Option<Note>> {
    if let Some(itself) = arrived_before(tx, new)? {
        return Ok(Some(itself));
    }
    Ok(notes::possible_repeats(tx, new)?.into_iter().find(|old| {
        let same_place = match new.scope {
            Scope::Project => old.project == new.project,
            Scope::Global => old.scope == Scope::Global,
        };
        // Two agents may leave the same handoff, and each must find its own.
        let same_task = new.text.kind != Kind::Handoff || old.origin == new.origin;
        old.status == Status::Active
            && super::moored::say_the_same(&old.text, &new.text)
            && old.origin.user_id == new.origin.user_id
            && same_place
            && same_task
            && !supersedes.iter().any(|id| super::bare_id(id) == old.id)
    }))
}

fn link_sources(tx: &Tx<'_>, note: &Note) -> Result<()> {
    // `src/cart.py:10` has the form of a URI, and is none.
    for target in note.text.source_refs.iter().filter(|it| it.contains("://") && is_uri(it)) {
        let (source, target, relation) = (note.uri(), target.clone(), "references".to_owned());
        // A reference that is too long for a link stays in the note all the same.
        if check_ends(&source, &target, &relation).is_ok() {
            let link = Link { source, target, relation, created_at: note.created_at };
            links::add(tx, &note.project, &link)?;
        }
    }
    Ok(())
}
