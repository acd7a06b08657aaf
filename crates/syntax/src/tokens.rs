//! A file's tokens without what a formatter changes.
//!
//! Optional punctuation is dropped, and each token notes how many groups of the syntax tree open before it and
//! close after it. So `(a) + b` equals `a + b`, while `(a + b) * c` differs from `a + b * c`, and a statement
//! that leaves a Python block differs from one inside it.

use std::borrow::Cow;
use std::ops::Range;

use crate::Edition;
use crate::parse::Node;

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
    pub(crate) opens: u16,
    pub(crate) closes: u16,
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
pub(crate) enum TokenRule<'a> {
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
pub(crate) fn normalise<'a>(
    root: Node<'a>,
    treat: fn(Node<'a>) -> TokenRule<'a>,
) -> Vec<Token<'a>> {
    if let Some(tokens) = root.lexed() {
        return tokens;
    }
    let mut normaliser = Normaliser { tokens: Vec::with_capacity(root.text().len() / 6), treat };
    normaliser.children(root);
    normaliser.tokens
}

/// The tokens of a whole file. Since the first edition, `1_000` is spelt as `1000`.
pub(crate) fn of_file<'a>(
    root: Node<'a>,
    treat: fn(Node<'a>) -> TokenRule<'a>,
    edition: Edition,
) -> Vec<Token<'a>> {
    let mut tokens = normalise(root, treat);
    let is_number = |node: &Node<'_>| {
        let text = node.text();
        text.starts_with(|it: char| it.is_ascii_digit() || it == '.')
            && ["int", "float", "number", "real"].iter().any(|it| node.kind().contains(it))
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.+-'".contains(&it))
            && text.contains(['_', '\''])
    };
    for number in root.descendants().filter(|it| edition == Edition::Current && is_number(it)) {
        let at = tokens.partition_point(|token| token.bytes.start < number.bytes().start);
        if let Some(token) = tokens.get_mut(at).filter(|token| token.bytes == number.bytes()) {
            token.text = canonical_number(&token.text.replace(['_', '\''], "")).into_owned().into();
        }
    }
    tokens
}

/// The tokens that start within `bytes`.
pub(crate) fn within<'t, 'a>(tokens: &'t [Token<'a>], bytes: &Range<u32>) -> &'t [Token<'a>] {
    let rest = &tokens[tokens.partition_point(|token| token.bytes.start < bytes.start)..];
    &rest[..rest.partition_point(|token| token.bytes.start < bytes.end)]
}

struct Normaliser<'a> {
    tokens: Vec<Token<'a>>,
    treat: fn(Node<'a>) -> TokenRule<'a>,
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
            TokenRule::Drop => 0,
            TokenRule::Text(text) => self.push(text, start..end),
            TokenRule::Plain if node.is_leaf() => self.push(node.text().into(), start..end),
            TokenRule::Plain => self.children(node),
            TokenRule::Flatten => return self.children(node),
            TokenRule::Wrap(open, close) => {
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
        if node.is_embedded() {
            let pieces = crate::embedded::pieces(node.source(bytes.clone()));
            let place = |at: usize| bytes.start + at as u32;
            return pieces
                .map(|(at, it)| self.push(it.into(), place(at)..place(at + it.len())))
                .sum();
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
