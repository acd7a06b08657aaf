//! Giving a note a file: a new note, or one of the store's.

use moorline_atomic_file::Draft as FileDraft;
use moorline_index::Embed;
use moorline_note_file::{Page, note_file_name};
use moorline_store::{marks, notes};
use moorline_tree::WorkLock;

use super::read::HAS_SHARED;
use super::{NOTES_FOLDER, WorkingCopy};
use crate::notes::indexing::document;
use crate::notes::moored::say_the_same;
use crate::notes::revise::require_active;
use crate::notes::{
    Draft, Kind, Listing, Note, ReadScope, Remembered, Scope, Status, Tier, Withholder,
};
use crate::{Code, Error, Notes, Result, quote};

/// What came of sharing some notes.
#[derive(Debug, Default)]
pub struct Sharing {
    /// The notes that have a file now.
    pub shared: Vec<Shared>,
    /// How many handoffs, global notes and notes with a `user_id` were passed over.
    pub left_out: usize,
    /// What the user should know.
    pub warnings: Vec<String>,
}

/// One note that has a file.
#[derive(Debug)]
pub struct Shared {
    /// As the file has it.
    pub note: Note,
    /// Whether the file was written just now.
    pub is_written: bool,
}

/// Whether a note may be shared without being named.
fn is_for_everyone(kind: Kind, scope: Scope, user_id: Option<&String>) -> bool {
    kind != Kind::Handoff && scope == Scope::Project && user_id.is_none()
}

impl WorkingCopy {
    /// Waits for the turn to change a file, and looks at the files anew.
    pub(super) fn take_turn(&self, notes: &Notes<'_>) -> Result<WorkLock> {
        self.files.index.with(|_| Ok(()))?;
        let turn = self.files.writers.lock(&notes.deadline)?;
        self.refresh(&notes.deadline).map(|()| turn)
    }

    /// Gives the warning if it masked credentials.
    fn write_new_file(
        &self,
        mut note: Note,
        commit: fn(FileDraft) -> std::io::Result<()>,
    ) -> Result<Option<String>> {
        let warning = self.files.make_portable(&mut note);
        let path = format!("{NOTES_FOLDER}/{}", note_file_name(&note.text.title, &note.id));
        if self.files.location(&path)?.exists() {
            let message =
                format!("{path} is there already, and cannot be read as note {}", quote(&note.id));
            return Err(
                Error::new(Code::Conflict, message).with_hint("Mend the file, or remove it.")
            );
        }
        self.files.write(&path, &super::revise::checked(&Page::new(&note))?, commit)?;
        self.code.keep_sources(&note.text.anchors);
        Ok(warning)
    }

    fn is_ignored(&self, note: &Note) -> Option<String> {
        self.files.ask_git(&["check-ignore", "--", note.here.file.as_ref()?])?;
        Some(format!("Git ignores the files in {NOTES_FOLDER}, so no clone will get them."))
    }
}

impl Notes<'_> {
    pub(super) fn require_working_copy(&self) -> Result<&WorkingCopy> {
        self.working_copy().ok_or_else(|| {
            Error::invalid(
                "a shared note is a file of the project, and there is no working tree here",
            )
            .with_hint("Share it from a checkout of the project. Nothing was stored.")
        })
    }

    /// Whether a new note is to have a file.
    pub(in crate::notes) fn wants_file(&self, draft: &Draft) -> Result<bool> {
        let Draft { text, scope, user_id, .. } = draft;
        match draft.shared {
            Some(true) if *scope == Scope::Global => {
                Err(Error::invalid("a note cannot be both `shared` and global")
                    .with_hint("A shared note is a file of one project. Leave out one of the two."))
            }
            Some(true) => self.require_working_copy().map(|_| true),
            Some(false) => Ok(false),
            None => Ok(text.tier == Tier::Durable
                && is_for_everyone(text.kind, *scope, user_id.as_ref())
                && self.working_copy().is_some_and(|it| it.files.shares_always())),
        }
    }

    /// The shared note that says exactly what `new` would.
    pub(in crate::notes) fn repeat_in_files(
        &self,
        new: &Note,
        supersedes: &[String],
    ) -> Result<Option<Note>> {
        let Some(copy) = self.note_files()?.filter(|_| new.scope == Scope::Project) else {
            return Ok(None);
        };
        let mut wanted = new.clone();
        copy.files.make_portable(&mut wanted);
        let Ok(page) = Page::read(&Page::new(&wanted).write(), "", new.created_at) else {
            return Ok(None);
        };
        wanted.text = crate::notes::NoteText { anchors: wanted.text.anchors, ..page.note.text };
        let mut alike =
            copy.notes(&self.deadline, |tx| notes::possible_repeats(tx, &wanted))?.into_iter();
        Ok(alike.find(|old| {
            say_the_same(&old.text, &wanted.text)
                && old.origin.user_id == wanted.origin.user_id
                && !supersedes.contains(&old.id)
        }))
    }

    /// Writes a new note's file, unless a file or the store has that note already.
    pub(in crate::notes) fn remember_in_file(
        &self,
        new: &Note,
        supersedes: &[String],
    ) -> Result<Remembered> {
        let copy = self.require_working_copy()?;
        let prepared = self.prepare(vec![document(new, new.id.clone())], Embed::Now);
        let turn = copy.take_turn(self)?;
        let mut warnings = Vec::new();
        let (note, is_repeat) = if let Some(repeat) = self.repeat_in_files(new, supersedes)? {
            (repeat, true)
        } else {
            let stored = self.stored_repeat(new, supersedes)?;
            if stored.is_some() {
                self.mark_sharing()?;
            }
            let note = stored.unwrap_or_else(|| new.clone());
            warnings.extend(copy.write_new_file(note.clone(), FileDraft::commit_new)?);
            copy.refresh(&self.deadline)?;
            (self.get_shared(copy, &note.id)?, false)
        };
        drop(turn);
        warnings.extend(copy.is_ignored(&note));
        let mut similar = if is_repeat {
            Vec::new()
        } else {
            self.similar_to(&note, &prepared).unwrap_or_default()
        };
        similar.retain(|it| it.note.id != note.id && !supersedes.contains(&it.note.id));
        Ok(Remembered {
            note,
            is_repeat,
            is_queued: false,
            superseded: Vec::new(),
            similar,
            warnings,
        })
    }

    /// Gives each of these notes a file. Nothing is written unless all of them can have one.
    pub fn share(&self, ids: &[String]) -> Result<Sharing> {
        let projects = self.reach(ReadScope::Project)?.projects;
        let mut named: Vec<Note> = Vec::new();
        for id in ids {
            let note = match self.file_of(id)? {
                Some(copy) => self.get_shared(copy, id)?,
                None => self.with_earlier_form(self.read(|tx| Self::load(tx, id))?)?,
            };
            require_active(&note)?;
            if note.here.file.is_none()
                && !note.project.is_empty()
                && !projects.contains(&note.project)
            {
                let message = format!("note {} belongs to another project", quote(id));
                return Err(
                    Error::invalid(message).with_hint("Share it from a checkout of that project.")
                );
            }
            named.extend(named.iter().all(|it| it.id != note.id).then_some(note));
        }
        self.give_files(named)
    }

    /// The same for all the project's active notes, but those that are one person's or one task's.
    pub fn share_all(&self) -> Result<Sharing> {
        let projects = self.reach(ReadScope::Project)?.projects;
        let listing =
            Listing { statuses: vec![Status::Active], with_corrected: true, ..Listing::default() };
        let own = self.scan(ReadScope::Project, listing, usize::MAX, |_, note| {
            let is_own = note.here.file.is_some() || projects.contains(&note.project);
            Ok((is_own && note.status == Status::Active).then_some(note))
        })?;
        let (wanted, others): (Vec<_>, Vec<_>) = own.items.into_iter().partition(|it| {
            it.here.file.is_some()
                || is_for_everyone(it.text.kind, it.scope, it.origin.user_id.as_ref())
        });
        Ok(Sharing { left_out: others.len(), ..self.give_files(wanted)? })
    }

    fn give_files(&self, notes: Vec<Note>) -> Result<Sharing> {
        let copy = self.require_working_copy()?;
        let _turn = copy.take_turn(self)?;
        if notes.iter().any(|it| it.here.file.is_none()) {
            self.mark_sharing()?;
        }
        let (mut sharing, mut withholder, mut written) =
            (Sharing::default(), Withholder::new(self), Vec::new());
        let ids: Vec<String> = notes.iter().map(|it| it.id.clone()).collect();
        for mut note in notes {
            self.deadline.check()?;
            let id = note.id.clone();
            if self.file_of(&id)?.is_some() {
                written.extend(self.write_down_anchors(copy, &note)?.then_some(id));
            } else {
                withholder.strip_state(&mut note);
                // The store keeps the note, so its file need not wait for the disk.
                sharing.warnings.extend(copy.write_new_file(note, FileDraft::commit_unsynced)?);
                written.push(id);
            }
        }
        copy.refresh(&self.deadline)?;
        written.sort_unstable();
        for note in copy.notes(&self.deadline, |tx| notes::get_many(tx, &ids))? {
            sharing
                .shared
                .push(Shared { is_written: written.binary_search(&note.id).is_ok(), note });
        }
        sharing.shared.sort_by(|a, b| a.note.here.file.cmp(&b.note.here.file));
        sharing.warnings.extend(sharing.shared.first().and_then(|it| copy.is_ignored(&it.note)));
        sharing.warnings.dedup();
        Ok(sharing)
    }

    /// Records that the store has a note which also has a file.
    pub(in crate::notes) fn mark_sharing(&self) -> Result<()> {
        if self.read(|tx| Ok(marks::get(tx, HAS_SHARED)?))?.is_some() {
            return Ok(());
        }
        self.write(|tx| Ok(marks::set(tx, HAS_SHARED, "1")?))
    }
}
