//! Corrections that keep to their branch.
//!
//! A store serves every checkout, and they have different code. When a note is updated or retired
//! in one where its code has changed, its new state names what it said as an *earlier form*. A
//! checkout in which that form still holds is shown it in the correction's place.

use std::collections::BTreeSet;

use moorline_store::notes::{self, EarlierForm};

use super::shared::{CodeView, Fit};
use super::{Event, Note, Status};
use crate::{Notes, Result};

/// A note that was corrected more often is on no branch that anyone still has.
const MOST_FORMS: usize = 8;

/// Tells one wording of a note, on some code, from its others.
pub(super) fn digest(state: &Note) -> String {
    let code =
        state.text.anchors.iter().map(|it| (&it.written.path, &it.written.key, it.written.lines));
    let form = serde_json::json!([state.text.content, code.collect::<Vec<_>>()]).to_string();
    blake3::hash(form.as_bytes()).to_hex()[..16].to_owned()
}

impl Notes<'_> {
    /// The caller's code, if a note of the store is about it.
    fn code_of(&self, note: &Note) -> Result<Option<&dyn CodeView>> {
        let Some(copy) = self.working_copy().filter(|_| note.here.file.is_none()) else {
            return Ok(None);
        };
        Ok(self.projects()?.iter().any(|it| it.id == note.project).then_some(&*copy.code))
    }

    /// The earlier forms that a note is to have once the caller has corrected it.
    pub(super) fn forms_after_correction(&self, note: &Note) -> Result<Vec<EarlierForm>> {
        let mut forms = note.earlier_forms.clone();
        let Some(code) = self.code_of(note)? else { return Ok(forms) };
        // A form that holds here is what the caller was shown, and so what it corrects.
        for (form, state) in self.own_forms(note)? {
            if code.fit(&state.text) == Fit::Holds {
                forms.retain(|it| it != form);
            }
        }
        let fit = code.fit(&note.text);
        if note.status == Status::Active && matches!(fit, Fit::Alarm | Fit::Incidental) {
            let snapshots = note.text.anchors.iter().flat_map(notes::Anchor::snapshots);
            let paths: BTreeSet<String> = snapshots.map(|it| it.path.clone()).collect();
            let (note, digest, paths) = (note.id.clone(), digest(note), Vec::from_iter(paths));
            forms.push(EarlierForm { note, digest, paths, was_incidental: fit == Fit::Incidental });
        }
        Ok(forms.split_off(forms.len().saturating_sub(MOST_FORMS)))
    }

    /// Each of a note's own earlier forms, newest first, with the last state that had it.
    fn own_forms<'n>(&self, note: &'n Note) -> Result<Vec<(&'n EarlierForm, Note)>> {
        let mut forms = note.earlier_forms.iter().rev().filter(|it| it.note == note.id).peekable();
        if forms.peek().is_none() {
            return Ok(Vec::new());
        }
        let history = self.read(|tx| Ok(notes::history(tx, &note.id)?))?;
        let state = |form: &EarlierForm| {
            history
                .iter()
                .rfind(|it| it.status == Status::Active && digest(it) == form.digest)
                .cloned()
        };
        Ok(forms.filter_map(|form| Some((form, state(form)?))).collect())
    }

    /// What a note said before a correction whose code this checkout lacks.
    pub(super) fn earlier_form(&self, note: &Note) -> Result<Option<Note>> {
        let forms = self.own_forms(note)?;
        let Some(code) = forms.first().map(|_| self.code_of(note)).transpose()?.flatten() else {
            return Ok(None);
        };
        let correction = match &note.superseded_by {
            Some(successor) => self.read(|tx| Ok(notes::get(tx, successor)?))?,
            None => Some(note.clone()).filter(|it| it.status == Status::Active),
        };
        let is_wrong_here =
            || correction.as_ref().is_some_and(|it| code.fit(&it.text) == Fit::Alarm);
        let mut holding = forms.into_iter().filter(|it| code.fit(&it.1.text) == Fit::Holds);
        let Some((_, mut state)) = holding.find(|it| !it.0.was_incidental || is_wrong_here())
        else {
            return Ok(None);
        };
        state.here.correction = Some(match note.status {
            Status::Active => Event::Updated,
            Status::Archived => Event::Archived,
            Status::Superseded => Event::Superseded,
        });
        // It keeps the note's place in lists, and whatever is not about its words.
        (state.listed_at, state.pinned, state.scope) =
            (Some(note.position()), note.pinned, note.scope);
        state.project.clone_from(&note.project);
        Ok(Some(state))
    }

    /// A note in the form that holds here.
    pub(super) fn with_earlier_form(&self, note: Note) -> Result<Note> {
        Ok(self.earlier_form(&note)?.unwrap_or(note))
    }

    /// The same for a list, which leaves out a note that is ahead of this checkout's code if it
    /// shows the one that was replaced.
    pub(super) fn as_listed_here(&self, note: Note) -> Result<Option<Note>> {
        let note = self.with_earlier_form(note)?;
        let replaced: BTreeSet<&String> =
            note.earlier_forms.iter().map(|it| &it.note).filter(|it| **it != note.id).collect();
        let replaced: Vec<String> = replaced.into_iter().cloned().collect();
        let code = replaced.first().map(|_| self.code_of(&note)).transpose()?.flatten();
        if code.is_some_and(|code| code.fit(&note.text) != Fit::Holds) {
            for old in self.read(|tx| Ok(notes::get_many(tx, &replaced)?))? {
                if self.earlier_form(&old)?.is_some() {
                    return Ok(None);
                }
            }
        }
        Ok(Some(note))
    }

    /// The same for several notes, of which only the active are wanted.
    pub(super) fn active_here(&self, notes: Vec<Note>) -> Result<Vec<Note>> {
        let listed = notes.into_iter().filter_map(|it| self.as_listed_here(it).transpose());
        listed.filter(|it| !it.as_ref().is_ok_and(|it| it.status != Status::Active)).collect()
    }
}
