//! Giving a note its anchors.

use moorline_anchors::{Anchor, as_given};
use moorline_memory::notes::{Note, NoteText, Scope};

use super::{Surveyor, failure, refusal};
use crate::arguments::{Labels, Phrase};
use crate::{Call, Error, Result};

const SPELLINGS: &str = "An anchor is a claim id, a folder, a file, file::Name, file:10-20, or a \
                         name that is unique in the project. Nothing was stored.";

fn refuse(spelling: &str, error: moorline_anchors::Error) -> Error {
    let is_spelling = matches!(error, moorline_anchors::Error::BadAnchor { .. });
    let error = refusal("anchors", spelling, error);
    if is_spelling { error.with_hint(SPELLINGS) } else { error }
}

impl Call {
    /// Refuses anchors that name nothing, or several things, without opening the store.
    pub(crate) fn check_anchors(&self, given: &Labels<Phrase>) -> Result<()> {
        let given = given.clone().into_strings();
        let Some(workspace) = self.workspace().filter(|_| !given.is_empty()) else { return Ok(()) };
        let survey = workspace.moorings.survey(&self.deadline);
        given
            .iter()
            .try_for_each(|spelling| survey.check(spelling).map_err(|it| refuse(spelling, it)))
    }
}

impl Surveyor {
    /// The anchors that were spelled out. Without a working tree they are kept as given.
    pub(crate) fn moor(&self, given: &[String]) -> Result<Vec<Anchor>> {
        let mut anchors: Vec<Anchor> = Vec::new();
        for spelling in given {
            let anchor = match &self.tree {
                Some((_, survey)) => survey.moor(spelling).map_err(|it| refuse(spelling, it))?,
                None => as_given(spelling),
            };
            add(&mut anchors, anchor);
        }
        Ok(anchors)
    }

    /// The anchors of a note that was given none. A global note is about no one project's code.
    pub(crate) fn moor_mentions(&self, text: &NoteText, scope: Scope) -> Result<Vec<Anchor>> {
        match self.tree.as_ref().filter(|_| scope == Scope::Project) {
            Some((_, survey)) => survey.moor_mentions(text).map_err(failure),
            None => Ok(Vec::new()),
        }
    }

    /// The anchors of `note` once it says `text`, all at today's code, and a warning for each
    /// given one whose code is gone.
    pub(crate) fn moor_again(
        &self,
        note: &Note,
        text: &NoteText,
    ) -> Result<(Vec<Anchor>, Vec<String>)> {
        let old = &note.text.anchors;
        let Ok(survey) = self.survey_for(note) else { return Ok((old.clone(), Vec::new())) };
        let (mut anchors, mut warnings) = (Vec::new(), Vec::new());
        if old.iter().all(|anchor| anchor.mentioned) && !note.project.is_empty() {
            anchors = survey.moor_mentions(text).map_err(failure)?;
        }
        // A text that names nothing is still about the same code.
        if anchors.is_empty() {
            for anchor in old {
                match survey.renew(anchor).map_err(failure)? {
                    Some(renewed) => add(&mut anchors, renewed),
                    None => warnings.push(format!(
                        "{} is gone, so the note is no longer moored to it.",
                        anchor.reference()
                    )),
                }
            }
        }
        Ok((anchors, warnings))
    }
}

fn add(anchors: &mut Vec<Anchor>, anchor: Anchor) {
    let is_same =
        |other: &Anchor| other.covers(&anchor) && other.latest().key == anchor.latest().key;
    if !anchors.iter().any(is_same) {
        anchors.push(anchor);
    }
}
