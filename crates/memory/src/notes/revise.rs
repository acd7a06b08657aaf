//! Changing a note. No change overwrites: the state before it goes into the note's history.

use moorline_index::Embed;
use moorline_store::notes::{self, Change, mirror};
use moorline_store::{Time, Tx};

use super::indexing::IndexChanges;
use super::plan::{Plan, until_undisturbed};
use super::{Anchor, Event, Kind, Note, Reach, ReadScope, Scope, Status, Tier, bare_id};
use crate::clock::list_first;
use crate::redaction::Redactor;
use crate::{Code, Error, Memory, Result, quote};

/// New values for parts of a note.
#[derive(Debug, Clone, Default)]
#[allow(missing_docs, reason = "each is the field of `NoteText` with its name")]
pub struct Edit {
    pub title: Option<String>,
    pub content: Option<String>,
    pub kind: Option<Kind>,
    pub tier: Option<Tier>,
    pub tags: Option<Vec<String>>,
    pub anchors: Option<Vec<Anchor>>,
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
        Ok(Memory::load(tx, &self.before.id)?.revision == self.before.revision)
    }

    fn store(&self, tx: &Tx<'_>) -> Result<()> {
        let Self { before, after } = self;
        if !self.is_change() {
            return Ok(());
        }
        if mirror::tie(tx, &before.id)?.is_some() {
            let message = format!("note {} has just been shared with a team", quote(&before.id));
            return Err(Error::new(Code::Conflict, message).with_hint("Send the change again."));
        }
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

impl Memory {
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
        let reach = self.reach(ReadScope::Hybrid)?;
        let mut plan = |tx: &Tx<'_>| self.transition(tx, &reach, Self::load(tx, id)?, &mut change);
        until_undisturbed(id, || {
            let transition = self.read(&mut plan)?;
            if !transition.is_change() {
                return Ok(Some(transition.outcome()));
            }
            if self.is_teams(&transition.before)? {
                let stored = self.revise_for_team(transition)?;
                return Ok(stored.map(|note| Revised {
                    note,
                    changed: true,
                    warnings: Vec::new(),
                }));
            }
            Ok(Some(self.carry_out(transition, embed, &mut plan)?.0.outcome()))
        })
    }

    /// The state that `change` leads to, numbered, dated and listed first within `reach`.
    pub(super) fn transition(
        &self,
        tx: &Tx<'_>,
        reach: &Reach,
        before: Note,
        change: impl FnOnce(&mut Note) -> Result<Event>,
    ) -> Result<Transition> {
        let mut after = before.clone();
        let event = change(&mut after)?;
        // A confirmation is worth recording even if the code is as it was.
        if after == before && event != Event::Confirmed {
            return Ok(Transition { before, after });
        }
        after.change = Change { event, at: before.change.at.next(), by: self.author.clone() };
        after.revision += 1;
        let is_new_version = after.text != before.text && event != Event::Confirmed;
        if is_new_version {
            after.version += 1;
        }
        if is_new_version || after.status != before.status {
            after.updated_at = after.change.at;
            list_first(tx, reach, &mut after)?;
        }
        Ok(Transition { before, after })
    }

    /// Makes a new version under the same id.
    pub fn update_note(&self, id: &str, edit: &Edit) -> Result<Revised> {
        let mut warning = None;
        let revised = self.revise(id, |note| {
            warning = self.apply_edit(edit, note)?;
            Ok(Event::Updated)
        })?;
        Ok(Revised { warnings: warning.into_iter().collect(), ..revised })
    }

    /// Gives the warning if it has masked credentials.
    pub(super) fn apply_edit(&self, edit: &Edit, note: &mut Note) -> Result<Option<String>> {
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
        text.title = edit.title.unwrap_or_else(|| text.title.clone());
        text.content = edit.content.unwrap_or_else(|| text.content.clone());
        text.tags = edit.tags.unwrap_or_else(|| text.tags.clone());
        text.anchors = edit.anchors.unwrap_or_else(|| text.anchors.clone());
        self.mask(text)
    }

    /// Retires a note, in favour of another or of none.
    pub fn deprecate_note(
        &self,
        id: &str,
        replacement: Option<&str>,
        mut reason: Option<String>,
    ) -> Result<Revised> {
        let replacement = replacement.map(|id| self.note(id)).transpose()?;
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
        let revised = self.revise(id, |note| retire(note, successor, reason.clone()))?;
        Ok(Revised { warnings: redactor.warning().into_iter().collect(), ..revised })
    }

    /// Makes a note global. Its own project still finds it.
    pub fn promote_note(&self, id: &str) -> Result<Revised> {
        self.revise(id, |note| {
            require_active(note)?;
            note.scope = Scope::Global;
            Ok(Event::Promoted)
        })
    }

    /// Pins a note to the start of every session, or unpins it.
    pub fn pin_note(&self, id: &str, pinned: bool) -> Result<Revised> {
        self.revise(id, |note| {
            if pinned {
                require_active(note)?;
            }
            note.pinned = pinned;
            Ok(if pinned { Event::Pinned } else { Event::Unpinned })
        })
    }

    /// Makes a note active again, with the text of an earlier version if one is named.
    pub fn restore_note(&self, id: &str, version: Option<u32>) -> Result<Revised> {
        let earlier = version.map(|version| self.note_version(id, version)).transpose()?;
        self.revise(id, |note| {
            if let Some(earlier) = &earlier {
                note.text = earlier.text.clone();
            }
            (note.status, note.superseded_by, note.reason) = (Status::Active, None, None);
            Ok(Event::Restored)
        })
    }

    fn note_version(&self, id: &str, version: u32) -> Result<Note> {
        let mut states = self.note_history(id)?;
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
