//! Taking in notes that were written elsewhere, with their ids, times and history.

use std::collections::{HashMap, HashSet};

use moorline_index::Embed;
use moorline_store::Tx;
use moorline_store::notes::{self, Change};
use serde::{Deserialize, Serialize};

use super::indexing::IndexChanges;
use super::plan::Plan;
use super::{Event, Note, Scope, Status};
use crate::{Memory, Result};

/// A note with every state that it has had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Life {
    /// As it stands.
    #[serde(flatten)]
    pub note: Note,
    /// Its earlier states, oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub history: Vec<Note>,
}

/// What became of a record from elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adoption {
    /// It was new.
    Added,
    /// It was ahead of the store's.
    Updated,
    /// The store had it already.
    Unchanged,
    /// The store's has changed since, and stays.
    Outdated,
}

impl Life {
    /// A note with the history that the store holds of it.
    pub fn load(tx: &Tx<'_>, note: Note) -> Result<Self> {
        let history = if note.revision > 1 { notes::history(tx, &note.id)? } else { Vec::new() };
        Ok(Self { note, history })
    }

    /// Every state, oldest first.
    pub fn states(&self) -> impl Iterator<Item = &Note> {
        self.history.iter().chain([&self.note])
    }

    /// Every state, to be changed.
    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut Note> {
        self.history.iter_mut().chain([&mut self.note])
    }
}

impl From<Note> for Life {
    fn from(note: Note) -> Self {
        Self { note, history: Vec::new() }
    }
}

/// What a store makes of notes from elsewhere.
struct Intake<'a> {
    ids: &'a [String],
    held: HashMap<String, Life>,
    outcomes: Vec<Adoption>,
    added: Vec<&'a Life>,
    /// Each starts with the state that the store has.
    continued: Vec<Vec<Note>>,
}

impl<'a> Intake<'a> {
    fn plan(tx: &Tx<'_>, incoming: &'a [Life], ids: &'a [String]) -> Result<Self> {
        let load = |note: Note| Ok((note.id.clone(), Life::load(tx, note)?));
        let held: HashMap<String, Life> =
            notes::get_many(tx, ids)?.into_iter().map(load).collect::<Result<_>>()?;
        let (mut outcomes, mut added, mut continued) = (Vec::new(), Vec::new(), Vec::new());
        for life in incoming {
            outcomes.push(match held.get(&life.note.id).map(|ours| continuation(ours, life)) {
                None => {
                    added.push(life);
                    Adoption::Added
                }
                Some(Ok(states)) => {
                    continued.push(states);
                    Adoption::Updated
                }
                Some(Err(outcome)) => outcome,
            });
        }
        Ok(Self { ids, held, outcomes, added, continued })
    }

    /// The states of each note that changes, oldest first.
    fn lives(&self) -> impl Iterator<Item = Vec<&Note>> {
        let added = self.added.iter().map(|life| life.states().collect());
        added.chain(self.continued.iter().map(|states| states.iter().collect()))
    }
}

impl Plan for Intake<'_> {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        for states in self.lives() {
            let held = states.first().and_then(|first| self.held.get(&first.id));
            index_states(&mut changes, held.map(|life| &life.note), &states);
        }
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        let now = notes::get_many(tx, self.ids)?;
        let is_as_read = |note: &Note| self.held.get(&note.id).is_some_and(|it| it.note == *note);
        Ok(now.len() == self.held.len() && now.iter().all(is_as_read))
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        let mut present = Vec::new();
        for states in self.lives() {
            for pair in states.windows(2) {
                notes::put_history(tx, pair[0], pair[1].change.at)?;
            }
            present.extend(states.last());
        }
        Ok(notes::put(tx, &present)?)
    }
}

impl Memory {
    /// Stores notes of distinct ids in one transaction; their vectors follow. A note that is here
    /// already is only ever added to, so neither side's edits are lost.
    pub fn adopt_notes(&self, incoming: &[Life], dry_run: bool) -> Result<Vec<Adoption>> {
        let ids: Vec<String> = incoming.iter().map(|life| life.note.id.clone()).collect();
        let plan = |tx: &Tx<'_>| Intake::plan(tx, incoming, &ids);
        let intake = self.read(plan)?;
        if dry_run || intake.lives().next().is_none() {
            return Ok(intake.outcomes);
        }
        Ok(self.carry_out(intake, Embed::Later, plan)?.0.outcomes)
    }
}

/// Indexes the last of `states`, and each other version that was ever believed.
pub(super) fn index_states(changes: &mut IndexChanges, indexed: Option<&Note>, states: &[&Note]) {
    let Some((present, past)) = states.split_last() else { return };
    let is_active = |note: &&Note| note.status == Status::Active;
    let mut versions: HashSet<u32> =
        indexed.into_iter().chain([*present]).filter(is_active).map(|it| it.version).collect();
    for state in past.iter().copied().filter(is_active) {
        if versions.insert(state.version) {
            changes.record_past(state);
        }
    }
    changes.record(indexed, present);
}

/// Our present state and those that follow it, or why none do.
fn continuation(ours: &Life, theirs: &Life) -> Result<Vec<Note>, Adoption> {
    let held = &ours.note;
    let is_held = |state: &&Note| {
        (state.revision, &state.change) == (held.revision, &held.change) && agrees(held, state)
    };
    let later: Vec<&Note> = theirs.states().skip_while(|it| !is_held(it)).skip(1).collect();
    let mut states = vec![held.clone()];
    if !later.is_empty() {
        states.extend(later.into_iter().map(|state| {
            let scope = if held.scope == Scope::Global { Scope::Global } else { state.scope };
            Note { project: held.project.clone(), scope, ..state.clone() }
        }));
        return Ok(states);
    }
    if agrees(held, &theirs.note) {
        return Err(Adoption::Unchanged);
    }
    let was_held = ours.history.iter().any(|state| agrees(state, &theirs.note));
    if was_held || theirs.note.updated_at < held.updated_at {
        return Err(Adoption::Outdated);
    }
    states.push(overlay(held, &theirs.note));
    Ok(states)
}

/// Whether `theirs` says nothing that `ours` does not. A source may lack what it cannot express.
fn agrees(ours: &Note, theirs: &Note) -> bool {
    let (one, other) = (&ours.text, &theirs.text);
    one.content.trim().lines().eq(other.content.trim().lines())
        && (one.title.trim(), one.kind, one.tier) == (other.title.trim(), other.kind, other.tier)
        && (&one.tags, &one.source_refs) == (&other.tags, &other.source_refs)
        && other.metadata.iter().all(|(key, value)| one.metadata.get(key) == Some(value))
        && (other.anchors.is_empty() || one.anchors == other.anchors)
        && (ours.status, ours.pinned) == (theirs.status, theirs.pinned)
        && (ours.scope == Scope::Global || theirs.scope == Scope::Project)
}

/// The state after `ours` that says what `theirs` does.
fn overlay(ours: &Note, theirs: &Note) -> Note {
    let mut next = ours.clone();
    next.text = theirs.text.clone();
    if theirs.text.anchors.is_empty() {
        next.text.anchors.clone_from(&ours.text.anchors);
    }
    next.text.metadata.clone_from(&ours.text.metadata);
    next.text.metadata.extend(theirs.text.metadata.clone());
    (next.status, next.pinned) = (theirs.status, theirs.pinned);
    next.superseded_by.clone_from(&theirs.superseded_by);
    next.reason.clone_from(&theirs.reason);
    if theirs.scope == Scope::Global {
        next.scope = Scope::Global;
    }
    let event = match theirs.status {
        status if status == ours.status => Event::Updated,
        Status::Active => Event::Restored,
        Status::Archived => Event::Archived,
        Status::Superseded => Event::Superseded,
    };
    next.change = Change { event, at: ours.change.at.next(), by: theirs.change.by.clone() };
    (next.updated_at, next.listed_at) = (theirs.updated_at, theirs.listed_at);
    next.revision = ours.revision.saturating_add(1);
    next.version = ours.version.saturating_add((next.text != ours.text).into());
    next
}
