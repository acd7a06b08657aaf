//! Goes through every word of a file, and keeps those that nothing explains away.
//!
//! It starts from the text, and not from what an extractor met. So a use that an extractor
//! overlooks is kept, and no answer can rest on the extractor being thorough.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::parse::{Node, Parsed};
use crate::record::{ExprId, FileRecord, Occurrence, OccurrenceKind};
use crate::words::{self, words, words_outside_prose};
use crate::{Language, Word};

/// Kinds of node, of any grammar, in which no word is the name of a symbol.
const NAMELESS: [&str; 17] = [
    "false",
    "hash_bang_line",
    "import_spec",
    "jsx_closing_element",
    "jsx_text",
    "lifetime",
    "nil",
    "none",
    "null",
    "package_clause",
    "package_declaration",
    "primitive_type",
    "self",
    "shebang",
    "super",
    "this",
    "true",
];

/// What an extractor has said of the names that it met, by their offsets in the text.
#[derive(Default)]
pub(crate) struct Explained {
    /// Where the text is in memory. A name that is a slice of it thereby says where it stands.
    addresses: Range<usize>,
    /// The expression that a name is. Without one, it is no use of anything.
    meanings: FxHashMap<u32, Option<ExprId>>,
}

impl Explained {
    pub(crate) fn within(text: &str) -> Self {
        let start = text.as_ptr().addr();
        Self { addresses: start..start + text.len(), meanings: FxHashMap::default() }
    }

    /// `name` is the last name of `expr`.
    pub(crate) fn used(&mut self, name: &str, expr: ExprId) {
        self.meanings.extend(self.offset(name).map(|offset| (offset, Some(expr))));
    }

    /// `name` is declared here. If it is used here too, as in `{ total }`, that counts.
    pub(crate) fn declared(&mut self, name: &str) {
        if let Some(offset) = self.offset(name) {
            self.meanings.entry(offset).or_default();
        }
    }

    /// The same for a copy of the name, which stands last in `text`.
    pub(crate) fn declared_in(&mut self, text: &str, name: &str) {
        self.declared(text.rfind(name).map_or(name, |at| &text[at..at + name.len()]));
    }

    fn offset(&self, name: &str) -> Option<u32> {
        let address = Some(name.as_ptr().addr()).filter(|it| self.addresses.contains(it))?;
        Some((address - self.addresses.start + words::longest(name).0) as u32)
    }
}

/// Fills in the record's occurrences and its lines with errors.
pub(crate) fn collect(record: &mut FileRecord, parsed: &Parsed<'_>, explained: &Explained) {
    record.error_lines = error_lines(parsed);
    let (text, lines) = (parsed.text, parsed.lines());
    let inert = parsed.host.map_or(&[][..], |host| &host.inert);
    let mut found = std::mem::take(&mut record.occurrences);
    let mut add = |offset: usize, word: &str, otherwise: OccurrenceKind| {
        let (offset, line) = (offset as u32, lines.at(offset as u32));
        let kind = match explained.meanings.get(&offset) {
            _ if covers(&record.error_lines, line) => OccurrenceKind::Unparsed,
            Some(Some(expr)) if !record.is_local(*expr) => OccurrenceKind::Expr(*expr),
            None if !covers(inert, offset) => otherwise,
            _ => return,
        };
        found.push(Occurrence { line, word: Word::of(word), kind });
    };
    let mut start = 0;
    let end = (text.len()..text.len(), None);
    for (bytes, kind) in regions(parsed, record.language).chain([end]) {
        for (at, word) in words(text.get(start..bytes.start).unwrap_or_default()) {
            add(start + at, word, OccurrenceKind::Code);
        }
        start = bytes.end;
        let (Some(kind), Some(string)) = (kind, text.get(bytes.clone())) else { continue };
        let mut line_start = bytes.start;
        for line in string.split_inclusive('\n') {
            let mut telling = words_outside_prose(line).map(|(at, _)| at).peekable();
            for (at, word) in words(line) {
                let is_code = explained.meanings.contains_key(&((line_start + at) as u32));
                if telling.next_if_eq(&at).is_some() || is_code {
                    add(line_start + at, word, kind);
                }
            }
            line_start += line.len();
        }
    }
    found.sort_unstable();
    found.dedup();
    record.occurrences = found;
}

/// Whether one of these ranges, which are in order and apart, holds `value`.
fn covers(ranges: &[Range<u32>], value: u32) -> bool {
    ranges.get(ranges.partition_point(|it| it.end <= value)).is_some_and(|it| it.start <= value)
}

fn error_lines(parsed: &Parsed<'_>) -> Vec<Range<u32>> {
    let mut lines: Vec<Range<u32>> = Vec::new();
    // The parser makes up a token that is missing, which takes no room.
    let is_fault = |node: &Node<'_>| node.kind() == "ERROR" || node.bytes().is_empty();
    for node in parsed.root().descendants().take_while(|_| parsed.has_errors).filter(is_fault) {
        let (first, end) = (node.line(), node.end_line().max(node.line()) + 1);
        match lines.last_mut() {
            Some(last) if first <= last.end => last.end = last.end.max(end),
            _ => lines.push(first..end),
        }
    }
    if parsed.has_errors && lines.is_empty() {
        lines.push(1..u32::MAX);
    }
    lines
}

/// The parts of a file that are not plain code, in order, each with what a word in it is.
fn regions<'a>(
    parsed: &'a Parsed<'a>,
    language: Language,
) -> impl Iterator<Item = (Range<usize>, Option<OccurrenceKind>)> {
    let mut covered = 0;
    parsed.root().descendants().skip(1).filter_map(move |node| {
        let Range { start, end } = node.bytes();
        if start < covered {
            return None;
        }
        let kind = if names_nothing(node, language) {
            None
        } else if node.kind() == "assignment" && node.field_text("left") == "__all__" {
            Some(OccurrenceKind::Exported)
        } else if is_string(node) {
            Some(OccurrenceKind::Text)
        } else {
            return None;
        };
        covered = end;
        Some((start as usize..end as usize, kind))
    })
}

fn is_string(node: Node<'_>) -> bool {
    let kind = node.kind();
    kind.contains("string") || kind.starts_with("heredoc") || kind == "regex"
}

/// A comment, a keyword, a label, or the name of a module or package.
fn names_nothing(node: Node<'_>, language: Language) -> bool {
    if node.is_comment() {
        return true;
    }
    if !node.is_named() {
        return node.is_leaf() && node.parent_kind() != "ERROR";
    }
    match (node.kind(), node.role()) {
        ("expression_statement", _) => {
            let is_plain = |it: Node<'_>| is_string(it) && it.child("interpolation").is_none();
            language == Language::Python && node.only_named().is_some_and(is_plain)
        }
        (kind, role) if role == "module_name" || NAMELESS.contains(&kind) => true,
        ("string", "source") => {
            matches!(node.parent_kind(), "import_statement" | "export_statement")
        }
        ("property_identifier", _) => node.parent_kind() == "jsx_attribute",
        ("identifier", "name") => match node.parent_kind() {
            "keyword_argument" => true,
            "jsx_opening_element" | "jsx_self_closing_element" => {
                node.text().starts_with(char::is_lowercase)
            }
            _ => false,
        },
        ("identifier", "key") => node.parent_kind() == "element_value_pair",
        _ => false,
    }
}
