//! What became of the things that a page names, between the day that it named them and today.

mod declarations;
mod headings;
mod moves;
mod names;
mod origins;
mod paths;
mod scan;
mod target;

use moorline_anchors::{Anchor, Commit, Conflict, Excerpt, Severity, State, TreeView};
use moorline_memory::notes::{Kind as NoteKind, NoteText};
use serde::{Deserialize, Serialize};

pub(crate) use self::declarations::Subjects;
pub(crate) use self::names::Name;
pub(crate) use self::origins::{Origins, is_imported_from_elsewhere};
pub(crate) use self::scan::{Holder, Wanted};
pub(crate) use self::target::Target;
use crate::history::{History, Id, Step};
use crate::today::Today;

type Result<T> = moorline_anchors::Result<T>;

/// The two ends that a statement is judged between.
#[derive(Clone, Copy)]
pub(crate) struct Judge<'a> {
    pub(crate) tree: &'a TreeView,
    pub(crate) today: &'a Today,
    pub(crate) history: &'a History,
}

/// What happened to something that was there when a page named it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Fate {
    /// The name that it concerns, where a whole sentence was judged.
    pub(crate) name: String,
    /// Its file or folder then.
    pub(crate) file: String,
    pub(crate) state: State,
    pub(crate) severity: Severity,
    pub(crate) moved_to: Option<String>,
    /// Its new spelling, if that is certain.
    pub(crate) replacement: Option<String>,
    pub(crate) message: String,
    pub(crate) conflicts: Vec<Conflict>,
    pub(crate) is_certain: bool,
    pub(crate) step: Step,
    pub(crate) changed_by: Option<Commit>,
}

impl Fate {
    /// As for a note whose subject is gone.
    fn gone(file: &str, message: String, step: Step, changed_by: Option<Commit>) -> Self {
        Self {
            name: String::new(),
            file: file.to_owned(),
            state: State::Missing,
            severity: Severity::Suspect,
            moved_to: None,
            replacement: None,
            message,
            conflicts: Vec::new(),
            is_certain: true,
            step,
            changed_by,
        }
    }

    /// As for a note that gives a name which the code has given up for another.
    fn moved(self, to: &str, message: String) -> Self {
        let (state, severity) = (State::Moved, Severity::Contradicted);
        Self { state, severity, moved_to: Some(to.to_owned()), message, ..self }
    }

    /// Makes it only suspect, and no longer something to fix.
    pub(crate) fn doubt(&mut self) {
        (self.is_certain, self.severity, self.replacement) = (false, Severity::Suspect, None);
    }

    pub(crate) fn doubted(mut self, is_doubtful: bool) -> Self {
        if is_doubtful {
            self.doubt();
        }
        self
    }
}

impl Judge<'_> {
    /// A tree of some versions of files, each under the path that is given for it.
    fn excerpt<'p>(&self, files: impl IntoIterator<Item = (&'p str, Id)>) -> Result<Excerpt> {
        let files: Vec<_> =
            files.into_iter().map(|it| (it.0, self.history.bytes(it.0, it.1))).collect();
        self.tree.of_files(files.iter().map(|it| (it.0, it.1.as_slice())))
    }
}

/// Some words as a note, moored to what they named in a tree of the past.
fn moor(then: &Excerpt, words: &str) -> Result<NoteText> {
    let mut note = NoteText::new(String::new(), words.to_owned(), NoteKind::Fact);
    note.anchors = then.tree_view.moor_mentions(&note)?.anchors;
    Ok(note)
}

/// The last part of an anchor's dotted name.
fn own_name(anchor: &Anchor) -> &str {
    anchor.written.qualname.rsplit('.').next().unwrap_or_default().trim_end_matches(['?', '!'])
}
