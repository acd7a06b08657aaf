//! Runs tree-sitter and copies its tree into a flat table.
//!
//! The copy costs one pass. In return parents, siblings and fields are array reads, and the much larger
//! tree is freed before extraction starts.

mod node;
mod reparse;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Duration;

use tree_sitter::{ParseOptions, ParseState, Parser};

use crate::cpu_limit::CpuLimit;
use crate::embedded::Host;
use crate::{Skip, Token};
pub(crate) use node::Node;
use reparse::Grafter;
pub(crate) use reparse::Reparse;

/// Deeper trees are skipped, which bounds the recursion of every extractor.
pub(crate) const MAX_DEPTH: usize = 3000;
const NONE: u32 = u32::MAX;

/// A tree-sitter grammar with its names looked up once.
pub(crate) struct Grammar {
    /// Without one, a file's tree is its root alone.
    language: Option<tree_sitter::Language>,
    kinds: Vec<Kind>,
    fields: Vec<String>,
    graft: Option<Reparse>,
    lexer: Option<Lexer>,
}

/// Gives the tokens of a text without the help of its tree.
pub(crate) type Lexer = fn(&str) -> Vec<Token<'_>>;

struct Kind {
    name: String,
    is_named: bool,
    is_comment: bool,
}

impl Grammar {
    pub(crate) fn new(language: impl Into<tree_sitter::Language>) -> Self {
        let language = language.into();
        let kind = |name: &str, is_named| Kind {
            name: name.to_owned(),
            is_named,
            is_comment: name.ends_with("comment") || name == "line_continuation",
        };
        let kinds = (0..language.node_kind_count() as u16)
            .map(|id| {
                kind(
                    language.node_kind_for_id(id).unwrap_or_default(),
                    language.node_kind_is_named(id),
                )
            })
            .chain([kind("ERROR", true)])
            .collect();
        let fields = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned())
            .collect();
        Self { language: Some(language), kinds, fields, graft: None, lexer: None }
    }

    /// For a language that is read from its tokens alone.
    pub(crate) fn none() -> Self {
        let root = Kind { name: "file".to_owned(), is_named: true, is_comment: false };
        let (kinds, fields) = (vec![root], vec![String::new()]);
        Self { language: None, kinds, fields, graft: None, lexer: None }
    }

    pub(crate) fn lexed_by(self, lexer: Lexer) -> Self {
        Self { lexer: Some(lexer), ..self }
    }

    pub(crate) fn grafting(self, graft: Reparse) -> Self {
        Self { graft: Some(graft), ..self }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    kind: u16,
    field: u16,
    start: u32,
    end: u32,
    parent: u32,
    previous: u32,
    /// The first entry that is not a descendant.
    after: u32,
}

/// A parsed file: its nodes in document order.
pub(crate) struct Parsed<'a> {
    pub(crate) text: &'a str,
    pub(crate) has_errors: bool,
    pub(crate) depth: usize,
    /// The file around the code, if there is one.
    pub(crate) host: Option<&'a Host<'a>>,
    grammar: &'static Grammar,
    entries: Vec<Entry>,
    newlines: Lines,
}

/// Turns byte offsets into line numbers.
pub(crate) struct Lines(pub(crate) Vec<u32>);

impl Lines {
    pub(crate) fn new(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32).collect())
    }

    /// The line, from 1, of the byte at `offset`.
    pub(crate) fn at(&self, offset: u32) -> u32 {
        self.0.partition_point(|&newline| newline < offset) as u32 + 1
    }

    /// The first and last line of some bytes.
    pub(crate) fn spanned(&self, bytes: &std::ops::Range<u32>) -> (u32, u32) {
        let first = self.at(bytes.start);
        (first, self.at(bytes.end.saturating_sub(1)).max(first))
    }
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl<'a> Parsed<'a> {
    /// Parses `stand_in`, which is `text` or differs from it only in place, and gives the tree over `text`.
    pub(crate) fn new(
        grammar: &'static Grammar,
        text: &'a str,
        stand_in: &str,
        limit: Duration,
    ) -> Result<Self, Skip> {
        let Some(language) = &grammar.language else { return Ok(Self::unparsed(grammar, text)) };
        let allowance = CpuLimit::new(limit);
        let mut progress = |_: &ParseState| {
            if allowance.is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let tree = PARSER.with_borrow_mut(|parser| {
            // Without this, a parse that ran out of time would be resumed on the new text.
            parser.reset();
            parser.set_language(language).map_err(|_| Skip::Unsupported)?;
            let options = ParseOptions::new().progress_callback(&mut progress);
            let mut read = |offset: usize, _| stand_in.as_bytes().get(offset..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(options)).ok_or(Skip::TimedOut)
        })?;
        let (mut entries, mut depth) = flatten(&tree, grammar.kinds.len() as u16 - 1)?;
        if let Some(rule) = grammar.graft {
            (entries, depth) = PARSER.with_borrow_mut(|parser| {
                Grafter { rule, grammar, text, parser, allowance }.apply(&entries)
            })?;
        }
        let has_errors = tree.root_node().has_error();
        Ok(Self {
            text,
            has_errors,
            depth,
            host: None,
            grammar,
            entries,
            newlines: Lines::new(text),
        })
    }

    /// Makes the root span all of its host's text, so that what is not code counts in fingerprints too.
    pub(crate) fn within(mut self, host: &'a Host<'a>) -> Self {
        (self.entries[0].start, self.entries[0].end) = (0, self.text.len() as u32);
        Self { newlines: host.lines(), host: Some(host), ..self }
    }

    fn unparsed(grammar: &'static Grammar, text: &'a str) -> Self {
        let (start, end) = (0, text.len() as u32);
        let root = Entry { kind: 0, field: 0, start, end, parent: NONE, previous: NONE, after: 1 };
        let (entries, newlines) = (vec![root], Lines::new(text));
        Self { text, has_errors: false, depth: 0, host: None, grammar, entries, newlines }
    }

    pub(crate) fn lines(&self) -> &Lines {
        &self.newlines
    }
}

fn flatten(tree: &tree_sitter::Tree, error_kind: u16) -> Result<(Vec<Entry>, usize), Skip> {
    let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut cursor = tree.walk();
    let (mut parent, mut previous) = (NONE, NONE);
    let (mut depth, mut deepest) = (0, 0);
    loop {
        let node = cursor.node();
        let index = entries.len() as u32;
        entries.push(Entry {
            kind: node.kind_id().min(error_kind),
            field: cursor.field_id().map_or(0, std::num::NonZero::get),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            parent,
            previous,
            after: index + 1,
        });
        if cursor.goto_first_child() {
            (parent, previous) = (index, NONE);
            depth += 1;
            deepest = deepest.max(depth);
            if depth > MAX_DEPTH {
                return Err(Skip::TooDeep);
            }
            continue;
        }
        previous = index;
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Ok((entries, deepest));
            }
            entries[parent as usize].after = entries.len() as u32;
            (parent, previous) = (entries[parent as usize].parent, parent);
            depth -= 1;
        }
    }
}
