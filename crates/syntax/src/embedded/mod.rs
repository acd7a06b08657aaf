//! Code inside other files: the scripts of a component, and the cells of a notebook.
//!
//! Each is given to its language's own parser and extractor, so that it is resolved like any other.

mod component;
mod notebook;
mod template;

use std::borrow::Cow;
use std::ops::Range;

use self::component::Framework;
use self::template::Template;
pub use self::template::component_name;
use crate::parse::Lines;
use crate::record::{FileRecord, SymbolId};
use crate::recorder::Recorder;
use crate::{Language, Skip};

/// A file that holds code among other things.
pub(crate) struct Host<'a> {
    pub(crate) language: Language,
    /// What tokens are read from: all of a component, and the code of a notebook.
    pub(crate) text: Cow<'a, str>,
    /// The same with all but the code blanked, for the parser.
    pub(crate) stand_in: String,
    /// The parts of `text` that name nothing, in order.
    pub(crate) inert: Vec<Range<u32>>,
    layout: Layout,
}

enum Layout {
    Component(Template),
    Notebook(notebook::Places),
}

/// Whether the file at `path` is a component, which others use by its file's name.
pub fn is_component(path: &str) -> bool {
    Framework::of(&ending(path)).is_some()
}

fn ending(path: &str) -> String {
    path.rsplit_once('.').map_or("", |(_, ending)| ending).to_ascii_lowercase()
}

impl<'a> Host<'a> {
    /// `None` for a file that is code from start to end.
    pub(crate) fn of(path: &str, text: &'a str) -> Result<Option<Self>, Skip> {
        let ending = ending(path);
        match Framework::of(&ending) {
            Some(framework) => Ok(Some(component::read(framework, text))),
            None => (ending == "ipynb").then(|| notebook::read(text)).transpose(),
        }
    }

    /// The file's line for each offset in `text`.
    pub(crate) fn lines(&self) -> Lines {
        match &self.layout {
            Layout::Component(_) => Lines::new(&self.text),
            Layout::Notebook(places) => places.lines(),
        }
    }

    /// Records what the rest of the file uses, once the code has been walked.
    pub(crate) fn record_uses(&self, out: &mut Recorder) {
        if let Layout::Component(template) = &self.layout {
            template.record(&self.text, out);
        }
    }

    /// Puts the symbols of a finished record where they stand in `file`.
    pub(crate) fn place(&self, record: &mut FileRecord, file: &str) {
        if let Layout::Notebook(places) = &self.layout {
            for symbol in &mut record.symbols {
                symbol.bytes = places.in_file(&symbol.bytes);
            }
            let whole = &mut record[SymbolId::FILE];
            (whole.bytes, whole.line_start) = (0..file.len() as u32, 1);
            whole.line_end = file.lines().count().max(1) as u32;
        }
    }
}

/// The words and marks of the text around the code, each with its offset. Layout is left out.
pub(crate) fn pieces(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_inside_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..]
            .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, ';' | '\u{feff}'));
        let word = rest.len() - rest.trim_start_matches(is_inside_word).len();
        let (start, length) = (text.len() - rest.len(), word.max(rest.chars().next()?.len_utf8()));
        at = start + length;
        Some((start, &rest[..length]))
    })
}
