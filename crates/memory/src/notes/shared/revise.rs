//! Changing and erasing a note's files.

use moorline_atomic_file::Draft;
use moorline_note_file::{AnchorList, Confirmation, Page};
use moorline_store::{Time, Tx, notes};

use super::files::Held;
use super::{NOTES_FOLDER, WorkingCopy, index};
use crate::notes::remember::Retiring;
use crate::notes::revise::{Transition, require_active};
use crate::notes::{Event, Note, NoteText, Revised, Scope, no_such_note};
use crate::{Error, Notes, Result, quote};

/// A page's text, unless it could not be read back.
pub(super) fn checked(page: &Page) -> Result<String> {
    let text = page.write();
    let decoded = moorline_formats::decode(text.as_bytes()).map_err(|it| it.to_string());
    match decoded.and_then(|it| Page::read(&it, "", Time::default()).map_err(|it| it.to_string())) {
        Ok(_) => Ok(text),
        Err(fault) => Err(Error::invalid(format!(
            "note {} cannot be kept as a file: {fault}",
            quote(&page.note.id)
        ))),
    }
}

impl Notes<'_> {
    fn held(&self, copy: &WorkingCopy, id: &str) -> Result<Held> {
        copy.held(id, &self.deadline)?.ok_or_else(|| no_such_note(id))
    }

    /// Applies `change` to what the note's files say now.
    pub(in crate::notes) fn revise_file(
        &self,
        copy: &WorkingCopy,
        id: &str,
        change: impl FnOnce(&mut Note) -> Result<Event>,
    ) -> Result<Revised> {
        let _turn = copy.take_turn(self)?;
        let Transition { before, mut after } =
            self.transition(self.get_shared(copy, id)?, change)?;
        if after.revision == before.revision {
            return Ok(Revised { note: before, changed: false, warnings: Vec::new() });
        }
        let warnings = Vec::from_iter(copy.files.make_portable(&mut after));
        let held = self.held(copy, &before.id)?;
        let has_other_anchors = AnchorList::of(&after.text) != AnchorList::of(&before.text);
        if after.change.event != Event::Confirmed {
            rewrite(copy, held, &after, has_other_anchors)?;
            // Git hears of a version only if it is committed.
            let past = Note { revision: before.version, ..before };
            let keep = |tx: &Tx<'_>| Ok(notes::put_history(tx, &past, after.change.at)?);
            copy.files.index.with(|open| open.write(&self.deadline, keep))?;
        } else if has_other_anchors || before.here.is_undated {
            // After the last one, whatever the clock of its maker said.
            let at = held.confirmations.last().map_or_else(Time::now, |it| it.1.at.next());
            let (name, text) = Confirmation::new(&held.page, &after.text, at, self.author.clone())
                .write(&after.text);
            copy.files.write(&format!("{NOTES_FOLDER}/{name}"), &text, Draft::commit)?;
            point_to_confirmations(copy, &held, true)?;
        }
        copy.code.keep_sources(&after.text.anchors);
        self.as_written(copy, &after, warnings)
    }

    fn as_written(
        &self,
        copy: &WorkingCopy,
        after: &Note,
        warnings: Vec<String>,
    ) -> Result<Revised> {
        copy.refresh(&self.deadline)?;
        let note = Note { change: after.change.clone(), ..self.get_shared(copy, &after.id)? };
        Ok(Revised { note, changed: true, warnings })
    }

    /// Takes back a shared note's last confirmation. `None` if it has none.
    pub fn unconfirm_file(&self, id: &str) -> Result<Option<Revised>> {
        let copy = self.require_working_copy()?;
        let _turn = copy.take_turn(self)?;
        let mut note = self.get_shared(copy, id)?;
        require_active(&note)?;
        let held = self.held(copy, &note.id)?;
        let Some((path, _)) = held.standing().pop() else { return Ok(None) };
        copy.files.remove(path)?;
        point_to_confirmations(copy, &held, held.standing().len() > 1)?;
        note.change.event = Event::Unconfirmed;
        self.as_written(copy, &note, Vec::new()).map(Some)
    }

    /// Puts the anchors of a note that was written by hand into its file, so that it needs no
    /// history. Says whether there was any need.
    pub(super) fn write_down_anchors(&self, copy: &WorkingCopy, note: &Note) -> Result<bool> {
        let (held, mut note) = (self.held(copy, &note.id)?, note.clone());
        let lacks_some = note.text.anchors.len() < held.page.anchors.spelled.len();
        let is_needed = held.page.needs_mooring() && !note.here.is_undated && !lacks_some;
        if is_needed {
            copy.files.make_portable(&mut note);
            rewrite(copy, held, &note, true)?;
            copy.code.keep_sources(&note.text.anchors);
        }
        Ok(is_needed)
    }

    /// Global notes are the store's, so it takes a copy.
    pub(in crate::notes) fn promote_file(&self, copy: &WorkingCopy, id: &str) -> Result<Revised> {
        let shared = self.get_shared(copy, id)?;
        require_active(&shared)?;
        self.mark_sharing()?;
        let memory = self.store_only();
        if self.read(|tx| Ok(notes::get(tx, &shared.id)?))?.is_none() {
            let project = self.home_project()?.map(|it| it.id).unwrap_or_default();
            let new = Note::new(
                shared.id.clone(),
                project,
                shared.text.clone(),
                shared.origin.clone(),
                Time::now(),
            );
            let stored = memory.notes().store_new(&new, &[], Retiring::default())?.note;
            return memory.notes().promote(&stored.id);
        }
        memory.notes().revise(id, |note| {
            (note.scope, note.status) = (Scope::Global, shared.status);
            note.text.clone_from(&shared.text);
            Ok(Event::Promoted)
        })
    }

    /// Removes the files of shared notes, and all that the index made of them. Gives what the
    /// user must know if there were any.
    pub(crate) fn erase_files(&self, doomed: &[Note]) -> Result<Option<String>> {
        let paths: Vec<&str> = doomed.iter().filter_map(|it| it.here.file.as_deref()).collect();
        let Some(copy) = self.working_copy().filter(|_| !paths.is_empty()) else { return Ok(None) };
        let _turn = copy.take_turn(self)?;
        for note in doomed {
            if let Some(Held { path, confirmations, .. }) = copy.held(&note.id, &self.deadline)? {
                confirmations.iter().try_for_each(|it| copy.files.remove(&it.0))?;
                copy.files.remove(&path)?;
            }
        }
        copy.refresh(&self.deadline)?;
        copy.files.index.with(|open| {
            open.write(&self.deadline, |tx| Ok(open.search.purge(tx, &index::collection())?))?;
            // An index does not overwrite what it frees.
            open.search.database().maintain(&["VACUUM".to_owned()])?;
            Ok(open.search.database().scrub(&self.deadline)?)
        })?;
        Ok(Some(format!(
            "Removed {}. If it was committed, git's history keeps it, and so does every other branch \
             and clone that has it.",
            paths.join(", ")
        )))
    }

    /// The shared notes of a person.
    pub(crate) fn shared_of_user(&self, user_id: &str) -> Result<Vec<Note>> {
        let found =
            self.note_files()?.map(|it| it.notes(&self.deadline, |tx| notes::of_user(tx, user_id)));
        Ok(found.transpose()?.unwrap_or_default())
    }
}

/// Writes a note's file anew. Confirmations of its earlier words and anchors no longer count, but
/// their files stay: git would take another note's new one for their rename, and merges would conflict.
fn rewrite(copy: &WorkingCopy, held: Held, after: &Note, has_other_anchors: bool) -> Result<()> {
    let Held { path, mut page, confirmations, .. } = held;
    let (claim, title) = (page.claim(), page.note.text.title.clone());
    let version = page.note.version;
    page.note =
        Note { text: NoteText { anchors: Vec::new(), ..after.text.clone() }, ..after.clone() };
    let is_moored_anew = has_other_anchors || page.claim() != claim;
    if is_moored_anew {
        page.moor(&after.text);
        page.names_confirmations = false;
    }
    if after.version > version && (is_moored_anew || title != after.text.title) {
        page.count_version(after.version, after.updated_at);
    }
    copy.files.write(&path, &checked(&page)?, Draft::commit)?;
    let claim = page.claim();
    let mut outdated = confirmations.iter().filter(|it| is_moored_anew && it.1.claim == claim);
    outdated.try_for_each(|it| copy.files.remove(&it.0))
}

/// Adds or removes that one line, so that two branches that do so make the same change.
fn point_to_confirmations(copy: &WorkingCopy, held: &Held, has_any: bool) -> Result<()> {
    let bytes = copy.files.find(&held.path).and_then(|it| it.read_bytes().1.ok());
    let text = bytes.and_then(|it| String::from_utf8(it).ok());
    match text.and_then(|it| held.page.with_confirmations_line(&it, has_any)) {
        Some(text) => copy.files.write(&held.path, &text, Draft::commit),
        None => Ok(()),
    }
}
