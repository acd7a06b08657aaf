//! Reading shared notes, and which of the store's they hide.

use std::collections::HashMap;
use std::sync::Arc;

use moorline_index::{Filter, Index, Source};
use moorline_note_file::id_in_name;
use moorline_sql::params;
use moorline_store::notes::{self, Here};
use moorline_store::{Deadline, Time, Tx, marks};
use moorline_tree::{FileProblem, Ledger, file_name};

use super::files::Held;
use super::{NOTES_FOLDER, State, WorkingCopy, index};
use crate::notes::{AnchorQuery, Listing, Note, Reach, bare_id, no_such_note};
use crate::{Code, Error, Notes, Result, quote};

/// The mark of a store that has had any of its notes shared.
pub(super) const HAS_SHARED: &str = "notes.shared";

/// One snapshot of the index.
pub(in crate::notes) struct FileReader<'a> {
    pub(in crate::notes) index: &'a Index,
    pub(in crate::notes) tx: &'a Tx<'a>,
}

impl<'a> FileReader<'a> {
    /// The active notes as a source for a search.
    pub(in crate::notes) fn source(&self, filter: Filter) -> Source<'a> {
        Source { index: self.index, tx: self.tx, collections: vec![index::collection()], filter }
    }

    /// A note with its file. It may be yet to be moored.
    pub(in crate::notes) fn get(&self, id: &str) -> moorline_sql::Result<Option<Note>> {
        let sql = "SELECT path FROM note_files WHERE org = :org AND note = ?1 AND is_home = 1";
        let here = Here {
            file: self.tx.query_one(sql, params![id], |row| row.get(0))?,
            ..Here::default()
        };
        Ok(notes::get(self.tx, id)?.map(|note| Note { here, ..note }))
    }
}

/// What covers all notes of the index.
pub(in crate::notes) fn everything() -> Reach {
    Reach { projects: vec![String::new()], ..Reach::default() }
}

impl WorkingCopy {
    /// Looks at the files, once in an answer. If they cannot be indexed, the store is still read.
    fn state(&self, deadline: &Deadline) -> Result<Arc<State>> {
        let mut state = self.state.lock();
        if let Some(state) = &*state {
            return Ok(Arc::clone(state));
        }
        let found = match self.look(deadline) {
            Err(error) if error.code != Code::Timeout => {
                let fault = FileProblem { path: NOTES_FOLDER.to_owned(), reason: error.message };
                State { fault: Some(fault), ..State::default() }
            }
            found => found?,
        };
        Ok(Arc::clone(state.insert(found.into())))
    }

    fn look(&self, deadline: &Deadline) -> Result<State> {
        let files = &self.files;
        if !files.exist() {
            return Ok(State::default());
        }
        files.location(NOTES_FOLDER)?;
        Ok(files.index.with(|open| {
            let is_in_use = files.sync(open, deadline)?;
            files.follow_history(open, deadline)?;
            Ok(State { is_in_use, ids: open.read(deadline, index::ids)?, fault: None })
        })?)
    }

    /// Looks at the files again, and fails if they cannot be indexed.
    pub(super) fn refresh(&self, deadline: &Deadline) -> Result<()> {
        *self.state.lock() = Some(self.look(deadline)?.into());
        Ok(())
    }

    /// Runs `work` on one snapshot, and again if that finds the index damaged.
    pub(in crate::notes) fn read<T>(
        &self,
        deadline: &Deadline,
        mut work: impl FnMut(&FileReader<'_>) -> moorline_tree::Result<T>,
    ) -> Result<T> {
        Ok(self.files.index.with(|open| {
            if open.read(deadline, |tx| Ok(Ledger::generation(tx)?))? == 0 {
                self.files.sync(open, deadline)?;
            }
            open.read(deadline, |tx| work(&FileReader { index: &open.search, tx }))
        })?)
    }

    /// The notes that `find` gives, each moored and with its file.
    pub(in crate::notes) fn notes(
        &self,
        deadline: &Deadline,
        find: impl Fn(&Tx<'_>) -> moorline_sql::Result<Vec<Note>>,
    ) -> Result<Vec<Note>> {
        let read = || {
            self.read(deadline, |FileReader { tx, .. }| {
                let mut notes = find(tx)?;
                let ids: Vec<String> = notes.iter().map(|it| it.id.clone()).collect();
                let sql = "SELECT f.note, f.path, m.note IS NOT NULL AND m.source IS NULL,
                                  coalesce(m.is_undated AND NOT m.is_confirmed, 0)
                           FROM note_files f LEFT JOIN moorings m ON m.org = f.org AND m.note = f.note
                           WHERE f.org = :org AND f.note = ANY(?1) AND f.is_home = 1";
                let (mut places, mut waiting) = (HashMap::new(), Vec::new());
                tx.for_each(sql, params![ids], |row| {
                    let id: String = row.get(0)?;
                    waiting.extend(row.get::<bool>(2)?.then(|| id.clone()));
                    places.insert(id, Here { file: row.get(1)?, is_undated: row.get(3)?, correction: None });
                    Ok(())
                })?;
                for note in &mut notes {
                    note.here = places.remove(&note.id).unwrap_or_default();
                }
                Ok((notes, waiting))
            })
        };
        let (notes, waiting) = read()?;
        if waiting.is_empty() {
            return Ok(notes);
        }
        self.moor(&waiting, deadline)?;
        Ok(read()?.0)
    }

    /// The note files that cannot be read, in whole or in part.
    pub fn problems(&self, deadline: &Deadline) -> Result<Vec<FileProblem>> {
        let state = self.state(deadline)?;
        if state.is_in_use {
            self.read(deadline, |it| index::problems(it.tx))
        } else {
            Ok(Vec::from_iter(state.fault.clone()))
        }
    }

    /// A note's files as they are on disk.
    pub(super) fn held(&self, id: &str, deadline: &Deadline) -> Result<Option<Held>> {
        let paths = self.read(deadline, |it| index::paths_of(it.tx, id))?;
        Ok(Held::of(self.files.contents(id, paths)))
    }

    pub(in crate::notes) fn list(
        &self,
        listing: &Listing,
        limit: usize,
        deadline: &Deadline,
    ) -> Result<Vec<Note>> {
        if listing.anchored_only {
            self.moor(&self.waiting(deadline)?, deadline)?;
        }
        self.notes(deadline, |tx| notes::list(tx, &everything(), listing, limit))
    }

    pub(in crate::notes) fn moored(
        &self,
        query: &AnchorQuery,
        deadline: &Deadline,
    ) -> Result<Vec<Note>> {
        let is_folder = |it: &String| self.files.root().join(it).is_dir();
        if query.folders.iter().any(is_folder) {
            self.moor(&self.waiting(deadline)?, deadline)?;
        } else {
            self.moor_near(&query.paths, deadline)?;
        }
        self.notes(deadline, |tx| notes::moored(tx, &everything(), query))
    }
}

impl Notes<'_> {
    /// The working copy, if it has any note files.
    pub(in crate::notes) fn note_files(&self) -> Result<Option<&WorkingCopy>> {
        let Some(copy) = self.working_copy() else { return Ok(None) };
        Ok(copy.state(&self.deadline)?.is_in_use.then_some(copy))
    }

    /// The same, if a reach covers them.
    pub(in crate::notes) fn files_in(&self, reach: &Reach) -> Option<&WorkingCopy> {
        self.working_copy().filter(|_| reach.has_files)
    }

    /// The same, if one of them is this note.
    pub(in crate::notes) fn file_of(&self, id: &str) -> Result<Option<&WorkingCopy>> {
        let Some(copy) = self.working_copy() else { return Ok(None) };
        let ids = &copy.state(&self.deadline)?.ids;
        Ok(ids.binary_search_by(|it| it.as_str().cmp(bare_id(id))).is_ok().then_some(copy))
    }

    /// A shared note of any status.
    pub(in crate::notes) fn get_shared(&self, copy: &WorkingCopy, id: &str) -> Result<Note> {
        let found =
            copy.notes(&self.deadline, |tx| Ok(Vec::from_iter(notes::get(tx, bare_id(id))?)));
        found?.pop().ok_or_else(|| no_such_note(id))
    }

    /// The ids of the store's notes that this checkout has a file for, or has removed the file of.
    /// Where a note's file has yet to arrive, the store still speaks for it.
    pub(in crate::notes) fn hidden_ids(&self) -> Result<Vec<String>> {
        let Some(copy) = self.working_copy() else { return Ok(Vec::new()) };
        Ok([&copy.state(&self.deadline)?.ids[..], self.removed_ids(copy)?].concat())
    }

    fn removed_ids<'c>(&self, copy: &'c WorkingCopy) -> Result<&'c [String]> {
        if let Some(removed) = copy.removed.get() {
            return Ok(removed);
        }
        let state = copy.state(&self.deadline)?;
        let has_shared =
            state.fault.is_none() && self.read(|tx| Ok(marks::get(tx, HAS_SHARED)?))?.is_some();
        let ever = has_shared.then(|| copy.files.ids_ever_committed()).into_iter().flatten();
        Ok(copy
            .removed
            .get_or_init(|| ever.filter(|id| state.ids.binary_search(id).is_err()).collect()))
    }

    /// The same for a question about the past, which a file answers only from its last change on.
    pub(in crate::notes) fn reach_as_of(
        &self,
        reach: Reach,
        instant: Option<Time>,
    ) -> Result<Reach> {
        let Some(instant) = instant else { return Ok(reach) };
        let sql = "SELECT id FROM notes WHERE org = :org AND changed_at <= ?1";
        let ids = |it: &FileReader<'_>| Ok(it.tx.query(sql, params![instant], |row| row.get(0))?);
        let hidden =
            self.files_in(&reach).map(|copy| copy.read(&self.deadline, ids)).transpose()?;
        Ok(Reach { hidden: hidden.unwrap_or_default(), ..reach })
    }

    /// Refuses a note whose file is broken or was removed.
    pub(in crate::notes) fn refuse_lost_file(&self, id: &str) -> Result<()> {
        let (Some(copy), id) = (self.working_copy(), bare_id(id)) else { return Ok(()) };
        let is_its_file =
            |it: &FileProblem| id_in_name(file_name(&it.path)).is_some_and(|it| it == id);
        if let Some(FileProblem { path, reason }) =
            self.file_problems()?.into_iter().find(is_its_file)
        {
            let message = format!("note {} cannot be read from {path}: {reason}", quote(id));
            return Err(Error::new(Code::Conflict, message).with_hint("Mend the file."));
        }
        if self.removed_ids(copy)?.iter().any(|it| it == id) {
            let message = format!("the file of note {} was removed from this checkout", quote(id));
            return Err(Error::new(Code::NotFound, message).with_hint("Git's history has it."));
        }
        Ok(())
    }

    /// The note files that cannot be read, in whole or in part.
    pub fn file_problems(&self) -> Result<Vec<FileProblem>> {
        self.working_copy().map_or(Ok(Vec::new()), |copy| copy.problems(&self.deadline))
    }
}
