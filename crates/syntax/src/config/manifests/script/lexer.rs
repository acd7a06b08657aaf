//! The tokens of Ruby, Groovy and Kotlin, as far as a manifest needs them.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// Its text is what stands between its quotes.
    String,
    /// The same, in quotes that let it hold variables, if it seems to.
    Template,
    Mark,
}

pub(super) struct Token<'t> {
    pub(super) kind: Kind,
    pub(super) text: &'t str,
    pub(super) bytes: Range<usize>,
    pub(super) starts_line: bool,
}

impl Token<'_> {
    /// Whether it is one of these words or marks.
    pub(super) fn is(&self, any: &[&str]) -> bool {
        !self.is_string() && any.contains(&self.text)
    }

    pub(super) fn is_string(&self) -> bool {
        matches!(self.kind, Kind::String | Kind::Template)
    }
}

pub(super) fn tokens(text: &str, is_ruby: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut at, mut starts_line) = (Vec::new(), 0, true);
    let mut has_comment_end = true;
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        let line = || rest.find('\n').unwrap_or(rest.len());
        // A slash may start a pattern, which may hold the marks of a comment.
        let may_comment = !text[..at].ends_with(['\\', ':', '*']);
        let skipped = match letter {
            _ if letter.is_whitespace() => Some(letter.len_utf8()),
            '#' if is_ruby && !rest[1..].starts_with('{') => Some(line()),
            '/' if !is_ruby && may_comment && rest.starts_with("//") => Some(line()),
            '/' if !is_ruby && may_comment && has_comment_end && rest.starts_with("/*") => {
                let end = rest[2..].find("*/");
                has_comment_end = end.is_some();
                end.map(|end| end + 4)
            }
            _ => None,
        };
        if let Some(length) = skipped {
            starts_line |= rest[..length].contains('\n');
            at += length;
            continue;
        }
        let is_letter = |it: char| it.is_alphanumeric() || it == '_';
        let (kind, inside, length) = if let Some((quote, inside)) = string(rest) {
            let is_template = letter == '"' && inside.contains(['$', '#', '\\']);
            let kind = if is_template { Kind::Template } else { Kind::String };
            (kind, inside, inside.len() + 2 * quote)
        } else if is_letter(letter) {
            let length = rest.find(|it| !is_letter(it)).unwrap_or(rest.len());
            (Kind::Word, &rest[..length], length)
        } else if rest.starts_with("\\\"") || rest.starts_with("\\'") {
            (Kind::Mark, &rest[..2], 2)
        } else {
            (Kind::Mark, &rest[..letter.len_utf8()], letter.len_utf8())
        };
        tokens.push(Token { kind, text: inside, bytes: at..at + length, starts_line });
        (at, starts_line) = (at + length, false);
    }
    tokens
}

/// The length of the quote that `text` starts with, and what it encloses.
fn string(text: &str) -> Option<(usize, &str)> {
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| text.starts_with(it))?;
    let (inside, mut is_escaped) = (&text[quote.len()..], false);
    for (at, letter) in inside.char_indices() {
        if !is_escaped && inside[at..].starts_with(quote) {
            return Some((quote.len(), &inside[..at]));
        }
        if letter == '\n' && quote.len() == 1 {
            break;
        }
        is_escaped = !is_escaped && letter == '\\';
    }
    None
}
