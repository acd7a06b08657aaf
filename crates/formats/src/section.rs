//! The unit in which documents are searched, and how long text is cut into it.

use std::ops::Range;

/// No section is longer than this many characters.
pub const SECTION_CHARS: usize = 1500;

/// A stretch of a document under one heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// The headings above it, outermost first. Empty before the first heading.
    pub heading_path: Vec<String>,
    /// The document's own text, with the heading's line if the section starts there.
    pub text: String,
    /// The first line, counted from 1.
    pub line_start: u32,
    /// The last line that is not blank.
    pub line_end: u32,
}

/// Cuts plain text into sections under `heading_path`, at paragraphs where it can.
pub fn split_text(text: &str, heading_path: &[String]) -> Vec<Section> {
    Lines::new(text).sections(0..text.len(), &[], heading_path)
}

/// A text with the offsets of its line ends.
pub(crate) struct Lines<'a> {
    text: &'a str,
    ends: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { text, ends }
    }

    /// The number of the line that holds the byte at `offset`.
    pub(crate) fn number(&self, offset: usize) -> u32 {
        self.ends.partition_point(|end| *end < offset) as u32 + 1
    }

    /// Where the line that holds the byte at `offset` starts.
    pub(crate) fn start(&self, offset: usize) -> usize {
        let before = self.ends.partition_point(|end| *end < offset);
        before.checked_sub(1).map_or(0, |line| self.ends[line] + 1)
    }

    /// Cuts `range` into sections, by preference at the ascending offsets in `block_starts`.
    pub(crate) fn sections(
        &self,
        range: Range<usize>,
        block_starts: &[usize],
        heading_path: &[String],
    ) -> Vec<Section> {
        let mut sections = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let end = self.cut(start..range.end, block_starts);
            let piece = self.text[start..end].trim_end();
            if !piece.is_empty() {
                let blank = &piece[..piece.len() - piece.trim_start().len()];
                let skipped = blank.rfind('\n').map_or(0, |at| at + 1);
                sections.push(Section {
                    heading_path: heading_path.to_vec(),
                    text: piece[skipped..].to_owned(),
                    line_start: self.number(start + skipped),
                    line_end: self.number(start + piece.len() - 1),
                });
            }
            start = end;
        }
        sections
    }

    /// Where the section that begins `range` ends.
    fn cut(&self, range: Range<usize>, block_starts: &[usize]) -> usize {
        let rest = &self.text[range.clone()];
        let Some((length, _)) = rest.char_indices().nth(SECTION_CHARS) else {
            return range.end;
        };
        // An earlier cut would leave a heading or a lead-in without its text.
        let is_late_enough = |at: &usize| *at > length / 5;
        let blocks =
            &block_starts[..block_starts.partition_point(|at| *at <= range.start + length)];
        let block = blocks.last().and_then(|at| at.checked_sub(range.start));
        let separator = || {
            ["\n\n", "\n", ". ", "。", " "].iter().find_map(|mark| {
                let after = rest[..length].rfind(mark).map(|at| at + mark.len());
                after.filter(is_late_enough)
            })
        };
        range.start + block.filter(is_late_enough).or_else(separator).unwrap_or(length)
    }
}
