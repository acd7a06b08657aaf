//! Gathers a reader's headings and text into a document.

use super::{Document, Passage};
use crate::split_text;

/// Headings are repeated in every passage below them, so a runaway one is cut.
const HEADING_CHARS: usize = 200;

#[derive(Default)]
pub(super) struct Outline {
    document: Document,
    levels: Vec<usize>,
    heading_path: Vec<String>,
    /// What has been written since the last heading or page began.
    text: String,
    /// Whether `text` is only a heading, which a deeper one will repeat in its path.
    is_bare: bool,
    page: Option<u32>,
    /// The number of the line on which `text` starts, if it is the file's own text.
    line: Option<u32>,
}

impl Outline {
    /// For a reader that writes all of a file's text unchanged, so that lines can be cited.
    pub(super) fn with_lines() -> Self {
        Self { line: Some(1), ..Self::default() }
    }

    /// Starts a section. `written` is the heading as the document has it; a lower level is outer.
    pub(super) fn heading(&mut self, level: usize, title: &str, written: &str) {
        let title = one_line(title);
        if title.is_empty() {
            return self.write(written);
        }
        let outer = self.levels.partition_point(|above| *above < level);
        self.flush(self.is_bare && outer == self.levels.len());
        self.levels.splice(outer.., [level]);
        self.document.title.get_or_insert_with(|| title.clone());
        self.is_bare = title.chars().count() < HEADING_CHARS;
        self.heading_path.splice(outer.., [title]);
        self.text.push_str(written);
    }

    pub(super) fn write(&mut self, text: &str) {
        self.is_bare &= text.trim().is_empty();
        self.text.push_str(text);
    }

    pub(super) fn start_page(&mut self, page: u32) {
        self.flush(false);
        self.page = Some(page);
    }

    pub(super) fn finish(mut self, declared_title: Option<&str>) -> Document {
        self.flush(false);
        let declared = declared_title.map(one_line).filter(|title| !title.is_empty());
        Document { title: declared.or(self.document.title), ..self.document }
    }

    fn flush(&mut self, discard: bool) {
        let text = std::mem::take(&mut self.text);
        if !discard {
            self.document.passages.extend(split_text(&text, &self.heading_path).into_iter().map(
                |section| Passage {
                    lines: self.line.map(|first| {
                        (first + section.line_start - 1, first + section.line_end - 1)
                    }),
                    page: self.page,
                    ..section.into()
                },
            ));
        }
        self.line = self.line.map(|line| line + text.matches('\n').count() as u32);
        self.is_bare = false;
    }
}

fn one_line(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.flat_map(|word| [" ", word]).flat_map(str::chars).skip(1).take(HEADING_CHARS).collect()
}
