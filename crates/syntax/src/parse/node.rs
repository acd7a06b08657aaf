//! Moving about a parsed file.

use std::ops::Range;

use super::{Entry, Grammar, Kind, NONE, Parsed};
use crate::Token;

impl<'a> Parsed<'a> {
    pub(crate) fn root(&'a self) -> Node<'a> {
        Node { file: self, index: 0 }
    }

    /// The innermost of the nodes that start last, at or before `offset`.
    pub(crate) fn node_at(&'a self, offset: u32) -> Node<'a> {
        let started = self.entries.partition_point(|entry| entry.start <= offset);
        Node { file: self, index: started.saturating_sub(1) as u32 }
    }
}

/// A node of a parsed file. Unless a method says otherwise, comments are passed over.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    file: &'a Parsed<'a>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn entry(self) -> &'a Entry {
        &self.file.entries[self.index as usize]
    }

    fn at(self, index: u32) -> Option<Self> {
        (index != NONE).then_some(Self { file: self.file, index })
    }

    fn kind_info(self) -> &'static Kind {
        &self.file.grammar.kinds[self.entry().kind as usize]
    }

    pub(crate) fn kind(self) -> &'static str {
        &self.kind_info().name
    }

    pub(crate) fn is_named(self) -> bool {
        self.kind_info().is_named
    }

    pub(crate) fn is_comment(self) -> bool {
        self.kind_info().is_comment
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.entry().after == self.index + 1
    }

    /// The field of its parent that it fills, or "".
    pub(crate) fn role(self) -> &'static str {
        &self.file.grammar.fields[self.entry().field as usize]
    }

    pub(crate) fn bytes(self) -> Range<u32> {
        self.entry().start..self.entry().end
    }

    pub(crate) fn text(self) -> &'a str {
        self.source(self.bytes())
    }

    /// Any part of the file's text.
    pub(crate) fn source(self, bytes: Range<u32>) -> &'a str {
        self.file.text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
    }

    /// Whether its file holds more than code.
    pub(crate) fn is_embedded(self) -> bool {
        self.file.host.is_some()
    }

    pub(crate) fn line(self) -> u32 {
        self.file.newlines.at(self.entry().start)
    }

    /// The line of any byte of the file.
    pub(crate) fn line_at(self, offset: u32) -> u32 {
        self.file.newlines.at(offset)
    }

    pub(crate) fn is_of(self, grammar: &Grammar) -> bool {
        std::ptr::eq(self.file.grammar, grammar)
    }

    /// The tokens of the whole file, if its language takes them from the text.
    pub(crate) fn lexed(self) -> Option<Vec<Token<'a>>> {
        self.file.grammar.lexer.map(|lex| lex(self.file.text))
    }

    pub(crate) fn end_line(self) -> u32 {
        self.file.newlines.at(self.entry().end.saturating_sub(1))
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.at(self.entry().parent)
    }

    /// The nodes around it, innermost first.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Its parent's kind, or "".
    pub(crate) fn parent_kind(self) -> &'static str {
        self.parent().map_or("", Self::kind)
    }

    pub(crate) fn children_with_comments(self) -> impl Iterator<Item = Self> + Clone {
        let (file, end) = (self.file, self.entry().after);
        let within = move |index| (index < end).then_some(Self { file, index });
        std::iter::successors(within(self.index + 1), move |child| within(child.entry().after))
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.children_with_comments().filter(|child| !child.is_comment())
    }

    pub(crate) fn named_children(self) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(|child| child.is_named())
    }

    pub(crate) fn first_named(self) -> Option<Self> {
        self.named_children().next()
    }

    /// Its one named child, if it has no other.
    pub(crate) fn only_named(self) -> Option<Self> {
        let mut children = self.named_children();
        children.next().filter(|_| children.next().is_none())
    }

    /// Its first child of this kind, named or not.
    pub(crate) fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub(crate) fn field(self, role: &str) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    pub(crate) fn fields(self, role: &'static str) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.role() == role)
    }

    /// The named children of a field, such as the arguments of a call.
    pub(crate) fn items(self, role: &str) -> impl Iterator<Item = Self> + Clone + use<'a> {
        self.field(role).into_iter().flat_map(Self::named_children)
    }

    /// The text of a field, or "".
    pub(crate) fn field_text(self, role: &str) -> &'a str {
        self.field(role).map_or("", Self::text)
    }

    /// It and all below it, comments too, in document order.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.entry().after).map(move |index| Self { file: self.file, index })
    }

    /// Its earlier siblings, nearest first, comments too.
    pub(crate) fn preceding(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.at(self.entry().previous), |node| node.at(node.entry().previous))
    }

    pub(crate) fn previous(self) -> Option<Self> {
        self.preceding().find(|node| !node.is_comment())
    }

    /// It and its later siblings.
    pub(crate) fn onwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.next())
    }

    pub(crate) fn next(self) -> Option<Self> {
        let end = self.parent()?.entry().after;
        let step = |node: &Self| node.at(node.entry().after).filter(|next| next.index < end);
        std::iter::successors(step(&self), step).find(|node| !node.is_comment())
    }
}
