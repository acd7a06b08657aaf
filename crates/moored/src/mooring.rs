//! Giving a note its anchors, when it is written and when it is edited.

use moorline_anchors::{Anchor, Conflict, TreeView, as_given};
use moorline_memory::notes::{
    Draft, Edit, Note, NoteText, Reanchoring, Remembered, Revised, Scope,
};
use moorline_memory::{Error, Result};

use crate::error::{failure, refusal};
use crate::{MooredNotes, Unmoored, is_unreadable, judge};

const SPELLINGS: &str = "An anchor is a claim id, a folder, a file, file::Name, file:10-20, or a \
                         name that is unique in the project. Nothing was stored.";

fn refuse(spelling: &str, error: moorline_anchors::Error) -> Error {
    let is_spelling = matches!(error, moorline_anchors::Error::BadAnchor { .. });
    let error = refusal("anchors", spelling, error);
    if is_spelling { error.with_hint(SPELLINGS) } else { error }
}

/// What a text was moored to.
#[derive(Debug, Default)]
pub struct Mooring {
    /// At today's code.
    pub anchors: Vec<Anchor>,
    /// What the writer should know.
    pub warnings: Vec<String>,
    /// The names that led to no anchor.
    pub unmoored: Vec<moorline_anchors::Unmoored>,
}

/// Moors a note's text to the anchors that were `given`, or without any, to the code that it
/// mentions. With no tree, given anchors are kept as they were spelled.
pub fn moor(tree: Option<&TreeView>, text: &NoteText, given: &[String]) -> Result<Mooring> {
    let mut mooring = Mooring::default();
    for spelling in given {
        mooring.add(match tree {
            Some(tree) => tree.moor(spelling).map_err(|it| refuse(spelling, it))?,
            None => as_given(spelling),
        });
    }
    if let Some(tree) = tree.filter(|_| given.is_empty()) {
        let found = tree.moor_mentions(text).map_err(failure)?;
        (mooring.anchors, mooring.unmoored) = (found.anchors, found.unmoored);
    }
    Ok(mooring)
}

/// Refuses anchors that name nothing, or several things, without opening the store.
pub fn check_anchors(tree: &TreeView, given: &[String]) -> Result<()> {
    given.iter().try_for_each(|spelling| tree.check(spelling).map_err(|it| refuse(spelling, it)))
}

impl MooredNotes {
    /// Moors a new note and stores it.
    pub fn remember(
        &self,
        mut draft: Draft,
        given: &[String],
    ) -> Result<(Remembered, Vec<Unmoored>)> {
        // What a global note mentions is no one project's code.
        let has_code = draft.scope == Scope::Project || !given.is_empty();
        let mooring = moor(self.tree.as_deref().filter(|_| has_code), &draft.text, given)?;
        draft.text.anchors = mooring.anchors;
        let mut remembered = self.memory.notes().remember(draft)?;
        remembered.warnings.extend(mooring.warnings);
        let unmoored = Unmoored::all(&remembered.note, mooring.unmoored);
        Ok((remembered, unmoored))
    }

    /// Makes a new version of a note. Only new words in its content, or other anchors, moor it to
    /// today's code: whatever else is edited, a stale note stays stale.
    pub fn update(
        &self,
        id: &str,
        edit: &Edit,
        given: Option<&[String]>,
    ) -> Result<(Revised, Vec<Unmoored>)> {
        if edit.content.is_none() && given.is_none() {
            return Ok((self.memory.notes().update(id, edit)?, Vec::new()));
        }
        let (mut revised, mooring) =
            self.memory.notes().reanchor(id, Reanchoring::Edit(edit), |note| {
                let mut edited = note.clone();
                self.memory.notes().apply_edit(edit, &mut edited)?;
                let mut mooring = self.moor_again(note, &edited.text, given)?;
                Ok((std::mem::take(&mut mooring.anchors), mooring))
            })?;
        revised.warnings.extend(mooring.warnings);
        let unmoored = Unmoored::all(&revised.note, mooring.unmoored);
        Ok((revised, unmoored))
    }

    /// The anchors of `note` once it says `text`.
    fn moor_again(
        &self,
        note: &Note,
        text: &NoteText,
        given: Option<&[String]>,
    ) -> Result<Mooring> {
        let old = &note.text;
        let has_new_words = !old.content.split_whitespace().eq(text.content.split_whitespace());
        match (given, self.tree_of(note)) {
            (Some([]), _) => Ok(Mooring::default()),
            (Some(given), tree) => {
                let mut mooring = moor(tree.ok().or(self.tree.as_deref()), text, given)?;
                if let (false, Ok(tree)) = (has_new_words, tree) {
                    mooring.keep_stale(tree, old);
                }
                Ok(mooring)
            }
            (None, Ok(tree)) if has_new_words => {
                let old = NoteText { anchors: tree.with_sources(&old.anchors), ..old.clone() };
                moor_new_words(
                    tree,
                    &old,
                    text,
                    !note.project.is_empty() || note.here.file.is_some(),
                )
            }
            (None, _) => Ok(Mooring { anchors: old.anchors.clone(), ..Mooring::default() }),
        }
    }
}

/// New words vouch for today's code. They cannot vouch for code that is gone, so such an anchor
/// stays until the writer gives others or, if it was only mentioned, no longer mentions it.
pub(crate) fn moor_new_words(
    tree: &TreeView,
    old: &NoteText,
    text: &NoteText,
    seeks_mentions: bool,
) -> Result<Mooring> {
    let follows_text = old.anchors.iter().all(|it| it.mentioned) && seeks_mentions;
    let mut mooring = moor(Some(tree).filter(|_| follows_text), text, &[])?;
    let against_old_code = NoteText { anchors: old.anchors.clone(), ..text.clone() };
    let assessments = judge(tree, &against_old_code).into_iter().filter_map(|it| it.assessment);
    for Conflict { note_says, code_says } in assessments.flat_map(|it| it.conflicts).take(1) {
        mooring.warnings.push(format!(
            "Its title or text still says {note_says}, and the code says {code_says}."
        ));
    }
    // A text that names nothing is still about the same code.
    let keeps_all = mooring.anchors.is_empty();
    for (anchor, verdict) in old.anchors.iter().zip(judge(tree, old)) {
        let is_wanted = !anchor.mentioned || is_named_in(text, anchor);
        match tree.renew(anchor).map_err(failure)? {
            Some(renewed) if keeps_all || (is_wanted && is_unreadable(&verdict)) => {
                mooring.add(renewed);
            }
            Some(_) => {}
            None if is_wanted => {
                mooring.add(anchor.clone());
                mooring.warnings.push(format!(
                    "{} is gone, so the note is still stale. Give `anchors` to moor it elsewhere.",
                    anchor.reference()
                ));
            }
            None => mooring.warnings.push(format!(
                "{} is gone and no longer mentioned, so the note is no longer moored to it.",
                anchor.reference()
            )),
        }
    }
    Ok(mooring)
}

fn is_named_in(text: &NoteText, anchor: &Anchor) -> bool {
    let seen = anchor.latest();
    let name = if seen.qualname.is_empty() {
        seen.path.trim_end_matches('/').rsplit('/').next()
    } else {
        seen.qualname.rsplit('.').next()
    };
    let name = name.unwrap_or_default();
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    [&text.title, &text.content].into_iter().chain(&text.source_refs).any(|part| {
        part.match_indices(name).any(|(at, _)| {
            !part[..at].ends_with(is_letter) && !part[at + name.len()..].starts_with(is_letter)
        })
    })
}

impl Mooring {
    pub(crate) fn add(&mut self, anchor: Anchor) {
        let is_same =
            |other: &Anchor| other.covers(&anchor) && other.latest().key == anchor.latest().key;
        if !self.anchors.iter().any(is_same) {
            self.anchors.push(anchor);
        }
    }

    /// An agent that sends a whole note back to change a tag has not looked at its code.
    fn keep_stale(&mut self, tree: &TreeView, old: &NoteText) {
        let judged = old.anchors.iter().zip(judge(tree, old));
        for (stale, _) in judged.filter(|(_, verdict)| verdict.state.is_stale()) {
            if let Some(again) = self.anchors.iter_mut().find(|it| stale.covers(it)) {
                *again = Anchor { mentioned: false, ..stale.clone() };
            }
        }
    }
}
