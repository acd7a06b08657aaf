//! A file's tokens without what a formatter changes, and fingerprints of them.
//!
//! Optional punctuation is dropped, and each token notes how many groups of the syntax tree open before it and
//! close after it. So `(a) + b` equals `a + b`, while `(a + b) * c` differs from `a + b * c`, and a statement
//! that leaves a Python block differs from one inside it.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::parse::Node;

// No UTF-8 text holds these bytes, so different token runs never spell the same.
const OPEN: u8 = 0xF8;
const CLOSE: u8 = 0xF9;
const END: u8 = 0xFA;

/// A hash of normalised tokens. It is the same on every machine.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// The fingerprint of a run of tokens. What surrounds the run has no part in it.
    pub fn of_tokens(tokens: &[Token<'_>]) -> Self {
        Self::without(tokens, None)
    }

    /// The same, with every token that reads `name` left blank.
    pub(crate) fn without(tokens: &[Token<'_>], name: Option<&str>) -> Self {
        let mut spelling = Vec::with_capacity(tokens.len() * 8);
        let mut before: Option<&Token<'_>> = None;
        for token in tokens {
            if let Some(before) = before {
                spelling.resize(spelling.len() + usize::from(before.closes), CLOSE);
                spelling.resize(spelling.len() + usize::from(token.opens), OPEN);
            }
            if name != Some(&token.text) {
                spelling.extend_from_slice(token.text.as_bytes());
            }
            spelling.push(END);
            before = Some(token);
        }
        Self(xxh3_64(&spelling))
    }

    pub(crate) fn of_parts<'p>(parts: impl IntoIterator<Item = &'p str>) -> Self {
        let spelling: Vec<u8> =
            parts.into_iter().flat_map(|part| part.bytes().chain([END])).collect();
        Self(xxh3_64(&spelling))
    }

    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self(xxh3_64([self.0.to_le_bytes(), next.0.to_le_bytes()].as_flattened()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// One normalised token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// Its canonical spelling.
    pub text: Cow<'a, str>,
    /// The line where it starts, from 1.
    pub line: u32,
    /// The line where it ends.
    pub end_line: u32,
    pub(crate) bytes: Range<u32>,
    opens: u16,
    closes: u16,
}

impl<'a> Token<'a> {
    pub(crate) fn new(text: Cow<'a, str>, bytes: Range<u32>) -> Self {
        Self { text, line: 0, end_line: 0, bytes, opens: 0, closes: 0 }
    }

    pub(crate) fn into_owned(self) -> Token<'static> {
        Token { text: Cow::Owned(self.text.into_owned()), ..self }
    }
}

/// What a language makes of a node. Comments are dropped before it is asked.
pub(crate) enum Treat<'a> {
    /// A leaf is a token; any other node is a group of its children.
    Plain,
    /// It does not count.
    Drop,
    /// One token, whatever is inside.
    Text(Cow<'a, str>),
    /// A group between these two tokens (unless empty), for brackets that the source may leave out.
    Wrap(&'static str, &'static str),
    /// Its children count as its parent's.
    Flatten,
}

/// Whether `comma` is followed by a closing bracket or by nothing.
pub(crate) fn is_trailing(comma: Node<'_>) -> bool {
    comma.next().is_none_or(|next| matches!(next.kind(), ")" | "]" | "}" | ">"))
}

/// The tokens under `root`, without their lines.
pub(crate) fn normalise<'a>(root: Node<'a>, treat: fn(Node<'a>) -> Treat<'a>) -> Vec<Token<'a>> {
    let mut normaliser = Normaliser { tokens: Vec::with_capacity(root.text().len() / 6), treat };
    normaliser.children(root);
    normaliser.tokens
}

/// The tokens that start within `bytes`.
pub(crate) fn within<'t, 'a>(tokens: &'t [Token<'a>], bytes: &Range<u32>) -> &'t [Token<'a>] {
    let rest = &tokens[tokens.partition_point(|token| token.bytes.start < bytes.start)..];
    &rest[..rest.partition_point(|token| token.bytes.start < bytes.end)]
}

struct Normaliser<'a> {
    tokens: Vec<Token<'a>>,
    treat: fn(Node<'a>) -> Treat<'a>,
}

impl<'a> Normaliser<'a> {
    /// Returns how many tokens and groups the node adds to its parent.
    fn node(&mut self, node: Node<'a>) -> usize {
        if node.is_comment() {
            return 0;
        }
        let first = self.tokens.len();
        let Range { start, end } = node.bytes();
        let parts = match (self.treat)(node) {
            Treat::Drop => 0,
            Treat::Text(text) => self.push(text, start..end),
            Treat::Plain if node.is_leaf() => self.push(node.text().into(), start..end),
            Treat::Plain => self.children(node),
            Treat::Flatten => return self.children(node),
            Treat::Wrap(open, close) => {
                let opening = self.push(open.into(), start..start + 1);
                let inside = self.children(node);
                opening + inside + self.push(close.into(), end.saturating_sub(1).max(start)..end)
            }
        };
        if let [head, .., tail] = &mut self.tokens[first..]
            && parts > 1
        {
            head.opens += 1;
            tail.closes += 1;
        }
        parts.min(1)
    }

    fn children(&mut self, node: Node<'a>) -> usize {
        let mut parts = 0;
        let mut covered = node.bytes().start;
        for child in node.children_with_comments() {
            parts += self.uncovered(node, covered..child.bytes().start) + self.node(child);
            covered = child.bytes().end;
        }
        parts + self.uncovered(node, covered..node.bytes().end)
    }

    /// Grammars hide some tokens, and error recovery skips text. Both still count.
    fn uncovered(&mut self, node: Node<'a>, bytes: Range<u32>) -> usize {
        if bytes.is_empty() {
            return 0;
        }
        let is_layout = |c: char| c.is_whitespace() || matches!(c, '\\' | ';' | '\u{feff}');
        self.push(node.source(bytes.clone()).trim_matches(is_layout).into(), bytes)
    }

    fn push(&mut self, mut text: Cow<'a, str>, bytes: Range<u32>) -> usize {
        if text.is_empty() {
            return 0;
        }
        if text.as_bytes().contains(&b'\r') {
            text = text.replace("\r\n", "\n").into();
        }
        self.tokens.push(Token::new(text, bytes));
        1
    }
}

/// The inside of a string literal with its quotes unescaped, so that either quote style spells the same.
pub(crate) fn unescape_quotes(inside: &str, into: &mut String) {
    let mut rest = inside;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        into.push_str(plain);
        let mut chars = escaped.chars();
        match chars.next() {
            Some(quote @ ('\'' | '"')) => into.push(quote),
            other => into.extend(['\\'].into_iter().chain(other)),
        }
        rest = chars.as_str();
    }
    into.push_str(rest);
}

/// A number in one spelling: `0XAB` as `0xab`, `1.50E+3` as `1.5e3`, `.5` as `0.5`. `1.0` keeps its point.
pub(crate) fn canonical_number(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.into();
    }
    let lower = text.to_ascii_lowercase();
    if lower.starts_with("0x") {
        return lower.into();
    }
    let (mantissa, suffix) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
    let suffix = suffix.replace('+', "");
    match mantissa.split_once('.') {
        Some(("", fraction)) => format!("0.{}{suffix}", fraction.trim_end_matches('0')),
        Some((whole, fraction)) => format!("{whole}.{}{suffix}", fraction.trim_end_matches('0')),
        None => format!("{mantissa}{suffix}"),
    }
    .into()
}
