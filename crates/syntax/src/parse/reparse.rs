//! Parses again what a grammar leaves as bare tokens, such as a Rust macro's arguments, and puts the result in
//! their place. Calls are then found there, and formatting is ignored there, as anywhere else.

use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::{Entry, Grammar, MAX_DEPTH, NONE, flatten};
use crate::Skip;
use crate::cpu_limit::CpuLimit;

/// Groups nested deeper than this stay as they are, so no byte is parsed more than a few times.
const MAX_NESTING: usize = 8;

/// Which bracketed groups to parse again, and how.
#[derive(Clone, Copy)]
pub(crate) struct Reparse {
    /// The kind of such a group.
    pub(crate) opaque: &'static str,
    /// Nothing below a node of these kinds is parsed again.
    pub(crate) except_under: &'static [&'static str],
    /// Respells what the grammar would refuse, keeping every offset. Nodes still show the original text.
    pub(crate) disguise: fn(&str) -> String,
    /// For a group's opening bracket, the texts to try in place of its two brackets. An opening is one byte.
    pub(crate) readings: fn(u8) -> &'static [(&'static str, &'static str)],
}

pub(super) struct Grafter<'a> {
    pub(super) rule: Reparse,
    pub(super) grammar: &'a Grammar,
    pub(super) text: &'a str,
    pub(super) parser: &'a mut Parser,
    pub(super) allowance: CpuLimit,
}

impl Grafter<'_> {
    /// The table with every group that parses replaced, and its depth.
    pub(super) fn apply(&mut self, entries: &[Entry]) -> Result<(Vec<Entry>, usize), Skip> {
        let mut nodes = Vec::with_capacity(entries.len());
        self.copy(entries, 0..entries.len(), (0, 0), &mut nodes)?;
        link(nodes)
    }

    /// Appends whole subtrees of `source` to `nodes`, each node with its depth.
    fn copy(
        &mut self,
        source: &[Entry],
        range: Range<usize>,
        (base_depth, nesting): (usize, usize),
        nodes: &mut Vec<(Entry, usize)>,
    ) -> Result<(), Skip> {
        let mut open_ends = Vec::new();
        let (mut index, mut verbatim_until) = (range.start, 0);
        while index < range.end {
            while open_ends.pop_if(|end| *end <= index).is_some() {}
            let (entry, depth) = (source[index], base_depth + open_ends.len());
            let (kind, after) =
                (self.grammar.kinds[entry.kind as usize].name.as_str(), entry.after as usize);
            if self.rule.except_under.contains(&kind) {
                verbatim_until = verbatim_until.max(after);
            }
            if kind != self.rule.opaque || index < verbatim_until || nesting == MAX_NESTING {
                nodes.push((entry, depth));
                open_ends.push(after);
                index += 1;
                continue;
            }
            let inside = (depth + 1, nesting + 1);
            if let Some((parsed, root)) = self.read(entry)? {
                nodes.push((Entry { kind: parsed[root].kind, ..entry }, depth));
                self.copy(&parsed, root + 1..parsed[root].after as usize, inside, nodes)?;
            } else {
                nodes.push((entry, depth));
                self.copy(source, index + 1..after, inside, nodes)?;
            }
            index = after;
        }
        Ok(())
    }

    /// The first reading of a group that has no errors, and the place in it of the group's own node.
    fn read(&mut self, group: Entry) -> Result<Option<(Vec<Entry>, usize)>, Skip> {
        let whole = self.text.get(group.start as usize..group.end as usize).unwrap_or_default();
        let Some(inside) =
            whole.strip_prefix(['(', '[', '{']).and_then(|rest| rest.strip_suffix([')', ']', '}']))
        else {
            return Ok(None);
        };
        let inside = (self.rule.disguise)(inside);
        let is_late = || self.allowance.is_spent();
        for (opening, closing) in (self.rule.readings)(whole.as_bytes()[0]) {
            let text = [opening, inside.as_str(), closing].concat();
            let mut progress = |state: &ParseState| {
                let is_hopeless = state.has_error() || is_late();
                if is_hopeless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            self.parser.reset();
            let options = ParseOptions::new().progress_callback(&mut progress);
            let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
            let tree = self.parser.parse_with_options(&mut read, None, Some(options));
            if is_late() {
                return Err(Skip::TimedOut);
            }
            let Some(tree) = tree.filter(|tree| !tree.root_node().has_error()) else { continue };
            let (mut entries, _) = flatten(&tree, self.grammar.kinds.len() as u16 - 1)?;
            for entry in &mut entries {
                (entry.start, entry.end) = (entry.start + group.start, entry.end + group.start);
            }
            let root = entries
                .iter()
                .rposition(|entry| (entry.start, entry.end) == (group.start, group.end));
            return Ok(root.map(|root| (entries, root)));
        }
        Ok(None)
    }
}

/// Works out each node's parent, earlier sibling and end from the depths.
fn link(nodes: Vec<(Entry, usize)>) -> Result<(Vec<Entry>, usize), Skip> {
    let total = nodes.len() as u32;
    let mut entries: Vec<Entry> = Vec::with_capacity(nodes.len());
    let mut open: Vec<u32> = Vec::new();
    let mut deepest = 0;
    for (index, (entry, depth)) in (0..).zip(nodes) {
        let previous = open.get(depth).copied().unwrap_or(NONE);
        open.drain(depth..).for_each(|closed| entries[closed as usize].after = index);
        entries.push(Entry {
            parent: open.last().copied().unwrap_or(NONE),
            previous,
            after: total,
            ..entry
        });
        open.push(index);
        deepest = deepest.max(depth);
    }
    if deepest > MAX_DEPTH { Err(Skip::TooDeep) } else { Ok((entries, deepest)) }
}
