//! Changing a note. No change overwrites: the state before it goes into the note's history.

use moorline_index::Embed;
use moorline_secrets::Redactor;
use moorline_store::notes::{self, Change, mirror};
use moorline_store::{Time, Tx};

use super::indexing::IndexChanges;
use super::plan::{Plan, until_undisturbed};
use super::team::Routed;
use super::{Event, Kind, Note, Scope, Status, Tier, bare_id};
use crate::{Code, Error, Notes, Result, quote};

/// New values for parts of a note.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs, reason = "each is the field of `NoteText` with its name")]
pub struct Edit {
    pub title: Option<String>,
    pub content: Option<String>,
    pub kind: Option<Kind>,
    pub tier: Option<Tier>,
    pub tags: Option<Vec<String>>,
    pub metadata: Option<crate::namespaces::Metadata>,
    /// Refuse the edit unless the note is at this version.
    pub if_version: Option<u32>,
}

/// The outcome of a change.
#[derive(Debug)]
pub struct Revised {
    /// The note as it now stands.
    pub note: Note,
    /// `false` if it stood so already.
    pub changed: bool,
    /// What the writer should know.
    pub warnings: Vec<String>,
}

impl Revised {
    pub(super) fn warned(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

/// One state of a note and the next, or the same again if nothing changes.
pub(super) struct Transition {
    pub(super) before: Note,
    pub(super) after: Note,
}

impl Transition {
    /// Moves it back to the instant of its cause, so that `as_of` never sees both or neither.
    pub(super) fn at(mut self, instant: Time) -> Self {
        if instant > self.before.change.at {
            (self.after.change.at, self.after.updated_at) = (instant, instant);
        }
        self
    }

    fn is_change(&self) -> bool {
        self.after.revision != self.before.revision
    }

    fn outcome(self) -> Revised {
        Revised { changed: self.is_change(), note: self.after, warnings: Vec::new() }
    }
}

impl Plan for Transition {
    fn index_changes(&self) -> IndexChanges {
        let mut changes = IndexChanges::default();
        changes.record(Some(&self.before), &self.after);
        changes
    }

    fn is_current(&self, tx: &Tx<'_>) -> Result<bool> {
        Ok(Notes::load(tx, &self.before.id)?.revision == self.before.revision)
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        let Self { before, after } = self;
        if !self.is_change() {
            return Ok(());
        }
        mirror::mark_changed(tx, std::slice::from_ref(&before.id))?;
        // Two notes retired in favour of each other would both leave the search.
        if after.superseded_by != before.superseded_by
            && let Some(successor) = &after.superseded_by
        {
            notes::get(tx, successor)?.iter().try_for_each(require_active)?;
        }
        notes::put_history(tx, before, after.change.at)?;
        Ok(notes::put(tx, &[after])?)
    }
}

impl Notes<'_> {
    /// Applies `change` to a note's latest state, so that no writer loses another's work. `change`
    /// names what it did. It may run again under the store's lock, so it must be quick.
    pub fn revise(
        &self,
        id: &str,
        change: impl FnMut(&mut Note) -> Result<Event>,
    ) -> Result<Revised> {
        self.revise_embedding(id, Embed::Now, change)
    }

    pub(super) fn revise_embedding(
        &self,
        id: &str,
        embed: Embed,
        mut change: impl FnMut(&mut Note) -> Result<Event>,
    ) -> Result<Revised> {
        if let Some(copy) = self.file_of(id)? {
            return self.revise_file(copy, id, change);
        }
        self.refuse_lost_file(id)?;
        let mut plan = |tx: &Tx<'_>| self.transition(Self::load(tx, id)?, &mut change);
        until_undisturbed(id, || {
            let transition = self.read(&mut plan)?;
            if !transition.is_change() {
                return Ok(Some(transition.outcome()));
            }
            Ok(match self.revise_for_team(transition)? {
                Routed::Here(it) => Some(self.commit_plan(*it, embed, &mut plan)?.0.outcome()),
                Routed::Done(it) => {
                    Some(Revised { note: *it, changed: true, warnings: Vec::new() })
                }
                Routed::Overtaken => None,
            })
        })
    }

    /// The state that `change` leads to, numbered and dated.
    pub(super) fn transition(
        &self,
        before: Note,
        change: impl FnOnce(&mut Note) -> Result<Event>,
    ) -> Result<Transition> {
        self.seen.iter().try_for_each(|seen| seen.require(&before))?;
        let mut after = before.clone();
        let event = change(&mut after)?;
        // A confirmation is worth recording even if the code is as it was.
        if after == before && event != Event::Confirmed {
            return Ok(Transition { before, after });
        }
        after.change = Change { event, at: before.change.at.next(), by: self.author.clone() };
        after.revision += 1;
        let is_new_version = after.text != before.text && !event.keeps_version();
        if is_new_version {
            after.version += 1;
        }
        if is_new_version || after.status != before.status {
            after.updated_at = after.change.at;
        }
        Ok(Transition { before, after })
    }

    /// Makes a new version under the same id.
    pub fn update(&self, id: &str, edit: &Edit) -> Result<Revised> {
        let mut warning = None;
        let revised = self.revise(id, |note| {
            warning = self.apply_edit(edit, note)?;
            Ok(Event::Updated)
        })?;
        Ok(revised.warned(warning))
    }

    /// Edits a note in memory. Gives the warning if it has masked credentials.
    pub fn apply_edit(&self, edit: &Edit, note: &mut Note) -> Result<Option<String>> {
        require_active(note)?;
        if let Some(expected) = edit.if_version.filter(|expected| *expected != note.version) {
            let message =
                format!("`if_version` is {expected}, but the note is at version {}", note.version);
            let hint = "Read it with `hydrate`, merge your change, and send the new version.";
            return Err(Error::new(Code::Conflict, message).with_hint(hint));
        }
        let (text, edit) = (&mut note.text, edit.clone());
        if let Some(kind) = edit.kind {
            // A tier that came with the old kind goes with it.
            if text.tier == text.kind.default_tier() {
                text.tier = kind.default_tier();
            }
            text.kind = kind;
        }
        text.tier = edit.tier.unwrap_or(text.tier);
        // A title that was only the start of the content would go on saying what was corrected.
        let is_derived = text.title == super::title_for(&text.content, self.redact);
        let derived = edit
            .content
            .as_deref()
            .filter(|_| is_derived)
            .map(|it| super::title_for(it, self.redact));
        text.title = edit.title.or(derived).unwrap_or_else(|| text.title.clone());
        text.content = edit.content.unwrap_or_else(|| text.content.clone());
        text.tags = edit.tags.unwrap_or_else(|| text.tags.clone());
        text.metadata = edit.metadata.unwrap_or_else(|| text.metadata.clone());
        self.mask(text)
    }

    /// Retires a note, in favour of another or of none.
    pub fn deprecate(
        &self,
        id: &str,
        replacement: Option<&str>,
        mut reason: Option<String>,
    ) -> Result<Revised> {
        let replacement = replacement.map(|id| self.get(id)).transpose()?;
        if let Some(replacement) = &replacement {
            if replacement.id == bare_id(id) {
                return Err(Error::invalid(
                    "`replacement_note_id` must be another note than `note_id`",
                ));
            }
            require_active(replacement)?;
        }
        let mut redactor = Redactor::new(self.redact);
        if let Some(reason) = &mut reason {
            redactor.mask(reason);
        }
        let successor = replacement.as_ref().map(|note| note.id.as_str());
        Ok(self.retire_here(id, successor, reason.as_deref())?.warned(redactor.warning()))
    }

    /// Retires a note, except where it is retired for a change of code that has not arrived.
    pub(super) fn retire_here(
        &self,
        id: &str,
        successor: Option<&str>,
        reason: Option<&str>,
    ) -> Result<Revised> {
        let seen = self.get(id)?;
        let forms = self.forms_after_correction(&seen)?;
        // It was retired elsewhere, and lived on here in an earlier form.
        let was_shown = forms.len() < seen.earlier_forms.len();
        self.revise(id, |note| {
            note.earlier_forms.clone_from(&forms);
            if was_shown {
                note.status = Status::Active;
            }
            retire(note, successor, reason.map(str::to_owned))
        })
    }

    /// Makes a note global. Its own project still finds it.
    pub fn promote(&self, id: &str) -> Result<Revised> {
        if let Some(copy) = self.file_of(id)? {
            return self.promote_file(copy, id);
        }
        self.revise(id, |note| {
            require_active(note)?;
            note.scope = Scope::Global;
            Ok(Event::Promoted)
        })
    }

    /// Pins a note to the start of every session, or unpins it.
    pub fn pin(&self, id: &str, pinned: bool) -> Result<Revised> {
        self.revise(id, |note| {
            if pinned {
                require_active(note)?;
            }
            note.pinned = pinned;
            Ok(if pinned { Event::Pinned } else { Event::Unpinned })
        })
    }

    /// Makes a note active again, with the text of an earlier version if one is named.
    pub fn restore(&self, id: &str, version: Option<u32>) -> Result<Revised> {
        let earlier = version.map(|version| self.note_version(id, version)).transpose()?;
        self.revise(id, |note| {
            if let Some(earlier) = &earlier {
                note.text = earlier.text.clone();
                note.earlier_forms.clear();
            }
            (note.status, note.superseded_by, note.reason) = (Status::Active, None, None);
            let present = super::earlier_forms::digest(note);
            note.earlier_forms.retain(|it| it.digest != present);
            Ok(Event::Restored)
        })
    }

    fn note_version(&self, id: &str, version: u32) -> Result<Note> {
        let mut states = self.history(id)?;
        let latest = states.last().map_or(1, |note| note.version);
        states.retain(|note| note.version == version);
        states.pop().ok_or_else(|| {
            let message =
                format!("`version` is {version}, but the note has versions 1 to {latest}");
            Error::new(Code::NotFound, message).with_hint("`note_history` lists them.")
        })
    }
}

pub(super) fn retire(
    note: &mut Note,
    successor: Option<&str>,
    reason: Option<String>,
) -> Result<Event> {
    require_active(note)?;
    note.superseded_by = successor.map(str::to_owned);
    note.reason = reason;
    let (status, event) = match successor {
        Some(_) => (Status::Superseded, Event::Superseded),
        None => (Status::Archived, Event::Archived),
    };
    note.status = status;
    Ok(event)
}

/// Refuses a note that has been retired.
pub(crate) fn require_active(note: &Note) -> Result<()> {
    if note.status == Status::Active {
        return Ok(());
    }
    let hint = match &note.superseded_by {
        Some(successor) => format!("Use its replacement, {successor}, or `restore_note`."),
        None => "`restore_note` makes it active again.".to_owned(),
    };
    let message =
        format!("note {} is {}, and this needs an active note", quote(&note.id), note.status);
    Err(Error::new(Code::Conflict, message).with_hint(hint))
}
