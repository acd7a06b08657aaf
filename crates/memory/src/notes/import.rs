//! Taking in notes that were written elsewhere, with their ids, times and history.

use std::collections::HashMap;

use moorline_index::Embed;
use moorline_note_file::AnchorList;
use moorline_store::Tx;
use moorline_store::notes::{self, Change, mirror};

use super::history::Replacement;
use super::indexing::IndexChanges;
use super::merge::{Merged, status_event};
use super::plan::Plan;
use super::{Anchor, Event, Note, NoteText, NoteWithHistory, Scope};
use crate::{Notes, Result};

/// What became of a record from elsewhere.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImportOutcome {
    /// It was new.
    Added,
    /// It was ahead of the store's.
    Updated,
    /// Both had changed. One text stands, and the other is in the note's history.
    Conflict,
    /// The store had it already.
    Unchanged,
    /// The store's has changed since, and stays.
    Outdated,
}

/// Where the histories of imported notes come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Histories {
    /// From a Moorline store, so a state that both have is known as such.
    Recorded,
    /// From the dates of a page or of another product's record.
    Inferred,
}

/// What a store makes of notes from elsewhere.
struct ImportPlan<'a> {
    ids: &'a [String],
    /// The present state of each that the store had.
    held: HashMap<String, Note>,
    outcomes: Vec<ImportOutcome>,
    replacements: Vec<Replacement>,
}

impl Plan for ImportPlan<'_> {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        self.replacements.iter().for_each(|it| it.index(&mut changes));
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        let now = notes::get_many(tx, self.ids)?;
        Ok(now.len() == self.held.len() && now.iter().all(|it| self.held.get(&it.id) == Some(it)))
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        let changed: Vec<_> = self.replacements.iter().map(|it| it.after.note.id.clone()).collect();
        mirror::mark_changed(tx, &changed)?;
        Replacement::store_all(tx, &self.replacements)
    }
}

impl Notes<'_> {
    /// Stores notes of distinct ids in one transaction; their vectors follow. A note that is here
    /// already is only ever added to, so neither side's edits are lost.
    pub fn import(
        &self,
        incoming: &[NoteWithHistory],
        histories: Histories,
        dry_run: bool,
    ) -> Result<Vec<ImportOutcome>> {
        let (mut of_files, mut for_store) = (Vec::new(), Vec::new());
        for theirs in incoming {
            let is_shared = self.file_of(&theirs.note.id)?.is_some();
            // A page has no history for the store to keep, so it speaks to the file.
            let is_for_file = is_shared && histories == Histories::Inferred;
            of_files.push(
                is_for_file.then(|| self.import_into_file(&theirs.note, dry_run)).transpose()?,
            );
            for_store.extend((!is_for_file).then(|| theirs.clone()));
            if is_shared && !is_for_file && !dry_run {
                self.mark_sharing()?;
            }
        }
        let mut stored = self.import_into_store(&for_store, histories, dry_run)?.into_iter();
        Ok(of_files.into_iter().filter_map(|outcome| outcome.or_else(|| stored.next())).collect())
    }

    fn import_into_file(&self, theirs: &Note, dry_run: bool) -> Result<ImportOutcome> {
        let ours = self.get(&theirs.id)?;
        // Anchors are the file's to say.
        let theirs = Note {
            text: NoteText { anchors: Vec::new(), ..theirs.text.clone() },
            ..theirs.clone()
        };
        if agrees(&ours, &theirs) {
            return Ok(ImportOutcome::Unchanged);
        } else if theirs.updated_at < ours.updated_at {
            return Ok(ImportOutcome::Outdated);
        } else if !dry_run {
            self.revise(&ours.id, |note| {
                *note = Note {
                    version: note.version,
                    revision: note.revision,
                    ..overlay(note, &theirs)
                };
                Ok(note.change.event)
            })?;
        }
        Ok(ImportOutcome::Updated)
    }

    fn import_into_store(
        &self,
        incoming: &[NoteWithHistory],
        histories: Histories,
        dry_run: bool,
    ) -> Result<Vec<ImportOutcome>> {
        let ids: Vec<String> = incoming.iter().map(|it| it.note.id.clone()).collect();
        let plan = |tx: &Tx<'_>| {
            let mut ours = NoteWithHistory::load_many(tx, &ids)?;
            let held = ours.iter().map(|(id, it)| (id.clone(), it.note.clone())).collect();
            let (mut outcomes, mut replacements) = (Vec::new(), Vec::new());
            for theirs in incoming {
                let before = ours.remove(&theirs.note.id);
                let (outcome, after) = match &before {
                    None => (ImportOutcome::Added, Some(theirs.clone())),
                    Some(ours) => combine(ours, theirs, histories),
                };
                outcomes.push(outcome);
                replacements.extend(after.map(|after| Replacement { before, after }));
            }
            Ok(ImportPlan { ids: &ids, held, outcomes, replacements })
        };
        let first = self.read(plan)?;
        if dry_run || first.replacements.is_empty() {
            return Ok(first.outcomes);
        }
        Ok(self.commit_plan(first, Embed::Later, plan)?.0.outcomes)
    }
}

/// What becomes of a note that both have, and its new form if it changes.
fn combine(
    ours: &NoteWithHistory,
    theirs: &NoteWithHistory,
    histories: Histories,
) -> (ImportOutcome, Option<NoteWithHistory>) {
    let is_recorded = histories == Histories::Recorded && ours.last_shared(theirs).is_some();
    let Merged { note, is_conflict } = if is_recorded && !ours.includes(theirs) {
        ours.merge(theirs)
    } else if let Some(note) = continuation(ours, theirs) {
        Merged { note, is_conflict: false }
    } else if agrees(&ours.note, &theirs.note) {
        return (ImportOutcome::Unchanged, None);
    } else if let Some(merged) = merge_by_date(ours, theirs) {
        merged
    } else {
        return (ImportOutcome::Outdated, None);
    };
    (if is_conflict { ImportOutcome::Conflict } else { ImportOutcome::Updated }, Some(note))
}

/// Our note with the states that follow its present one in `theirs`, if there are any.
fn continuation(ours: &NoteWithHistory, theirs: &NoteWithHistory) -> Option<NoteWithHistory> {
    let held = &ours.note;
    let is_held = |state: &&Note| {
        (state.revision, &state.change) == (held.revision, &held.change) && agrees(held, state)
    };
    let mut later = theirs.states().skip_while(|it| !is_held(it)).skip(1).peekable();
    let mut note = later.peek().map(|_| ours.clone())?;
    for state in later {
        let scope = if held.scope == Scope::Global { Scope::Global } else { state.scope };
        note.push(Note { project: held.project.clone(), scope, ..state.clone() });
    }
    Some(note)
}

/// Takes `theirs` as an edit of the state that we had at its date, unless it is old news.
fn merge_by_date(ours: &NoteWithHistory, theirs: &NoteWithHistory) -> Option<Merged> {
    let (date, held) = (theirs.note.updated_at, &ours.note);
    // Earlier words under the present date are a page that was set back by hand.
    let is_old_news = |state: &Note| {
        agrees(state, &theirs.note) && (date != held.updated_at || state.updated_at == date)
    };
    if ours.history.iter().any(is_old_news) {
        return None;
    }
    let mut edited = ours.clone();
    while edited.note.updated_at > date {
        edited.note = edited.history.pop()?;
    }
    let mut next = overlay(&edited.note, &theirs.note);
    if edited.history.len() < ours.history.len() {
        next.change.at = edited.note.change.at.just_after();
        edited.push(next);
        return Some(ours.merge(&edited));
    }
    // Only an edit made in this store is dated by its own change. A later source cannot know it.
    let is_edit_here = |it: &Note| it.version > 1 && it.change.at == held.updated_at;
    let is_conflict = date > held.updated_at
        && ours.states().any(is_edit_here)
        && theirs.states().all(|it| it.text.content.trim() != held.text.content.trim());
    edited.push(next);
    Some(Merged { note: edited, is_conflict })
}

/// Whether `theirs` says nothing that `ours` does not. A source may lack what it cannot express.
fn agrees(ours: &Note, theirs: &Note) -> bool {
    let (one, other) = (&ours.text, &theirs.text);
    one.content.trim().lines().eq(other.content.trim().lines())
        && (one.title.trim(), one.kind, one.tier) == (other.title.trim(), other.kind, other.tier)
        && (&one.tags, &one.source_refs) == (&other.tags, &other.source_refs)
        && other.metadata.iter().all(|(key, value)| one.metadata.get(key) == Some(value))
        && adds_no_anchors(one, other)
        && (ours.status, ours.pinned) == (theirs.status, theirs.pinned)
        && (ours.scope == Scope::Global || theirs.scope == Scope::Project)
}

/// Whether `theirs` has no anchors, or ours as a page gives them back.
fn adds_no_anchors(ours: &NoteText, theirs: &NoteText) -> bool {
    let is_from_page =
        theirs.anchors.iter().flat_map(Anchor::snapshots).all(|it| it.source.is_none());
    theirs.anchors.is_empty()
        || ours.anchors == theirs.anchors
        || (is_from_page && AnchorList::of(ours).moored == theirs.anchors)
}

/// The state after `ours` that says what `theirs` does.
fn overlay(ours: &Note, theirs: &Note) -> Note {
    let mut next = ours.clone();
    next.text = theirs.text.clone();
    if adds_no_anchors(&ours.text, &theirs.text) {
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
    let event =
        if theirs.status == ours.status { Event::Updated } else { status_event(theirs.status) };
    next.change = Change { event, at: ours.change.at.next(), by: theirs.change.by.clone() };
    (next.updated_at, next.listed_at) = (theirs.updated_at, theirs.listed_at);
    next.revision = ours.revision.saturating_add(1);
    next.version = ours.version.saturating_add((next.text != ours.text).into());
    next
}
