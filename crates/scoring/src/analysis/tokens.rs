//! Finds the runs of text that become terms.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::script::is_unspaced;

/// Longer runs (encoded data, minified code) are cut, which bounds the work for one token.
const MAX_TOKEN_BYTES: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// Letters alone or digits alone.
    Word,
    /// An identifier, path, version or hyphenated word: it has parts.
    Compound,
    /// A run of a script that puts no spaces between words.
    Unspaced,
}

pub(super) struct Token {
    pub(super) range: Range<usize>,
    pub(super) shape: Shape,
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (skipped, first) = text[at..].char_indices().find(|(_, c)| c.is_alphanumeric())?;
        let start = at + skipped;
        let rest = &text[start..];
        let (length, shape) = if is_unspaced(first) {
            let continues =
                |c| (is_unspaced(c) && char::is_alphanumeric(c)) || is_combining_mark(c);
            (rest.find(|c| !continues(c)).unwrap_or(rest.len()), Shape::Unspaced)
        } else {
            spaced(rest)
        };
        at = start + length;
        Some(Token { range: start..at, shape })
    })
}

pub(super) fn is_connector(c: char) -> bool {
    matches!(c, '_' | '-' | '.' | '/' | '\\' | ':' | '@' | '#' | '\u{2010}' | '\u{2011}')
}

fn is_word_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    (c.is_alphanumeric() && !is_unspaced(c)) || is_combining_mark(c) || c == '\u{ad}'
}

/// The length and shape of the token that starts `text`.
fn spaced(text: &str) -> (usize, Shape) {
    let (mut end, mut shape) = (0, Shape::Word);
    let mut previous: Option<char> = None;
    for (at, c) in text.char_indices().take_while(|(at, _)| *at < MAX_TOKEN_BYTES) {
        if is_word_char(c) {
            let changes = previous.is_some_and(|before| {
                before.is_numeric() != c.is_numeric() || (before.is_lowercase() && c.is_uppercase())
            });
            let ends_acronym =
                c.is_lowercase() && at > 1 && previous.is_some_and(char::is_uppercase);
            if at > end || changes || (ends_acronym && text[..at].chars().nth(1).is_some()) {
                shape = Shape::Compound;
            }
            end = at + c.len_utf8();
            previous = Some(c);
        } else if !is_connector(c) || !joins(&text[end..at + c.len_utf8()]) {
            break;
        }
    }
    let suffix = ["++", "#"].into_iter().find(|suffix| {
        let after = text[end..].strip_prefix(suffix);
        end == 1 && after.is_some_and(|after| !after.starts_with(char::is_alphabetic))
    });
    suffix.map_or((end, shape), |suffix| (end + suffix.len(), Shape::Compound))
}

/// `::`, `__` and `://` join; `--` and `...` are punctuation.
fn joins(connectors: &str) -> bool {
    connectors.len() <= 3 && !connectors.contains("--") && !connectors.contains("..")
}
