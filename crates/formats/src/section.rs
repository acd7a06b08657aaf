//! The unit in which documents are searched, and how long text is cut into it.

use std::ops::Range;

/// No section is longer than this many characters.
pub const SECTION_CHARS: usize = 1500;

/// Data in a `data:` address is left out if it is longer than this.
const INLINE_DATA: usize = 120;
/// A table's header is repeated with its later rows if it is no longer than this.
const HEADER_BYTES: usize = 600;

/// A stretch of a document under one heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// The headings above it, outermost first. Empty before the first heading.
    pub heading_path: Vec<String>,
    /// The document's own text, with the heading's line if the section starts there. `…` stands
    /// for the data of an inline image.
    pub text: String,
    /// If it starts among the rows of a table, that table's two first lines; else empty.
    pub table_header: String,
    /// The first line, counted from 1.
    pub line_start: u32,
    /// The last line that is not blank.
    pub line_end: u32,
}

impl Section {
    /// Its text, below the header of any table that it continues.
    pub fn text_with_header(&self) -> String {
        format!("{}{}", self.table_header, self.text)
    }
}

/// Cuts plain text into sections under `heading_path`, at paragraphs where it can.
pub fn split_text(text: &str, heading_path: &[String]) -> Vec<Section> {
    Lines::new(text).sections(0..text.len(), &[], heading_path)
}

/// A text with the offsets of its line ends.
pub(crate) struct Lines<'a> {
    text: &'a str,
    ends: Vec<usize>,
    /// In order.
    inline_data: Vec<Range<usize>>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Self { text, ends, inline_data: inline_data(text) }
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
        let (mut start, mut header) = (range.start, "");
        while start < range.end {
            let end = self.cut(start..range.end, block_starts);
            let piece = self.text[start..end].trim_end();
            if !piece.is_empty() {
                let blank = &piece[..piece.len() - piece.trim_start().len()];
                let skipped = blank.rfind('\n').map_or(0, |at| at + 1);
                sections.push(Section {
                    heading_path: heading_path.to_vec(),
                    text: self
                        .parts(start + skipped..start + piece.len())
                        .map(|part| &self.text[part])
                        .collect::<Vec<_>>()
                        .join("…"),
                    table_header: if skipped == 0 && piece.lines().next().is_some_and(is_row) {
                        header
                    } else {
                        ""
                    }
                    .to_owned(),
                    line_start: self.number(start + skipped),
                    line_end: self.number(start + piece.len() - 1),
                });
            }
            header = open_table(&self.text[start..end], header);
            start = end;
        }
        sections
    }

    /// The stretches of `range` between inline data.
    fn parts(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let data =
            &self.inline_data[self.inline_data.partition_point(|it| it.start < range.start)..];
        let data = data.iter().take_while(move |it| it.end <= range.end);
        let starts = [range.start].into_iter().chain(data.clone().map(|it| it.end));
        starts.zip(data.map(|it| it.start).chain([range.end])).map(|(start, end)| start..end)
    }

    /// Where the section that begins `range` ends.
    fn cut(&self, range: Range<usize>, block_starts: &[usize]) -> usize {
        let rest = &self.text[range.clone()];
        // Inline data counts as one character, and is never cut.
        let mut offsets = self.parts(range.clone()).flat_map(|part| {
            let letters =
                self.text[part.clone()].char_indices().map(move |(at, _)| part.start + at);
            letters.chain((part.end < range.end).then_some(part.end))
        });
        let Some(length) = offsets.nth(SECTION_CHARS).map(|at| at - range.start) else {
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

/// The data of each long `data:` address, which has no white space.
fn inline_data(text: &str) -> Vec<Range<usize>> {
    const LONGEST_TYPE: usize = 100;
    let mut found: Vec<Range<usize>> = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "data:") {
        if found.last().is_some_and(|last| at < last.end) {
            continue;
        }
        let head = &text[at..text.floor_char_boundary(at + LONGEST_TYPE)];
        let is_type = |it: &&str| it.contains('/') && !it.contains(char::is_whitespace);
        let Some(kind) = head.split_once(',').map(|it| it.0).filter(is_type) else { continue };
        let start = at + kind.len() + 1;
        let length = text[start..].find(|it: char| it.is_whitespace() || ")\"'<>".contains(it));
        let end = length.map_or(text.len(), |length| start + length);
        found.extend((end - start > INLINE_DATA).then_some(start..end));
    }
    found
}

fn is_row(line: &str) -> bool {
    line.contains('|')
}

/// The header of the table in which `text` ends, given that of the one in which it starts.
fn open_table<'a>(text: &'a str, mut header: &'a str) -> &'a str {
    let (mut before, mut start) = (0, 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        if !is_row(line) {
            header = "";
        } else if line.contains('-') && line.chars().all(|it| "|-: \t\n".contains(it)) {
            header =
                Some(&text[before..end]).filter(|it| it.len() <= HEADER_BYTES).unwrap_or_default();
        }
        (before, start) = (start, end);
    }
    header
}
