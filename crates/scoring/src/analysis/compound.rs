//! Takes identifiers, paths, versions and ticket numbers apart, and keeps their wholes.
//!
//! A whole is its parts joined, so `getUserName`, `get_user_name` and `GET-USER-NAME` are one term.

use super::tokens::is_connector;
use super::word::fold;

pub(super) struct Compound<'a> {
    pub(super) parts: Vec<&'a str>,
    /// Shorter runs of parts that someone may search for: `cart.py` in `src/cart.py`.
    pub(super) inner: Vec<String>,
    pub(super) whole: String,
}

/// What separates a part from the one before it, from the tightest bond to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    Case,
    Decimal,
    Digit,
    Dash,
    Dot,
    Slash,
}

pub(super) fn split(token: &str) -> Compound<'_> {
    let (parts, gaps) = parts(token);
    let folded: Vec<String> = parts.iter().map(|part| fold(part)).collect();
    let count = parts.len();
    let mut spans: Vec<(usize, usize)> = (2..=count).map(|end| (end - 2, end)).collect();
    for level in [Gap::Decimal, Gap::Digit, Gap::Dash, Gap::Dot, Gap::Slash] {
        let mut start = 0;
        for end in (1..=count).filter(|&end| end == count || gaps[end] >= level) {
            spans.push((start, end));
            if level == Gap::Slash {
                spans.push((start, count));
            }
            start = end;
        }
    }
    spans.retain(|(start, end)| (2..count).contains(&(end - start)));
    spans.sort_unstable();
    spans.dedup();
    Compound {
        inner: spans.iter().map(|&(start, end)| join(&folded[start..end])).collect(),
        whole: if count == 1 { fold(token) } else { join(&folded) },
        parts,
    }
}

/// Numbers keep a dot between them: version 1.23 is not 12.3.
fn join(parts: &[String]) -> String {
    let mut joined = String::new();
    for part in parts {
        if joined.ends_with(char::is_numeric) && part.starts_with(char::is_numeric) {
            joined.push('.');
        }
        joined.push_str(part);
    }
    joined
}

/// The parts, and the gap before each.
pub(super) fn parts(token: &str) -> (Vec<&str>, Vec<Gap>) {
    let (mut parts, mut gaps) = (Vec::new(), vec![Gap::Slash]);
    let (mut start, mut end) = (0, 0);
    let mut previous = None;
    for (at, c) in token.char_indices().filter(|(_, c)| !is_connector(*c) && *c != '+') {
        let after = at + c.len_utf8();
        if let Some(gap) =
            previous.and_then(|before| gap(before, &token[end..at], c, &token[after..]))
        {
            parts.push(&token[start..end]);
            gaps.push(gap);
            start = at;
        }
        (end, previous) = (after, Some(c));
    }
    parts.push(&token[start..end]);
    (parts, gaps)
}

fn gap(before: char, between: &str, c: char, rest: &str) -> Option<Gap> {
    match between {
        "" if before.is_numeric() != c.is_numeric() => Some(Gap::Digit),
        "" if before.is_lowercase() && c.is_uppercase() => Some(Gap::Case),
        "" => {
            // `HTTPServer` has two parts, the plural `URLs` one.
            let word_follows = rest.chars().take(2).filter(|c| c.is_lowercase()).count() == 2;
            (before.is_uppercase() && c.is_uppercase() && word_follows).then_some(Gap::Case)
        }
        "." if before.is_numeric() && c.is_numeric() => Some(Gap::Decimal),
        "." => Some(Gap::Dot),
        _ if between.contains(['/', '\\', ':', '@', '#']) => Some(Gap::Slash),
        _ => Some(Gap::Dash),
    }
}

/// Whether a compound is a name to be matched exactly, unlike `long-term`, `e.g`, `3rd` or `and/or`.
pub(super) fn is_identifier(token: &str, compound: &Compound) -> bool {
    let has_digit = token.contains(char::is_numeric);
    let connectors = token.matches(is_connector).count();
    let is_prose = match compound.parts.as_slice() {
        [_] => true,
        [number, unit] if has_digit && connectors == 0 => {
            number.starts_with(char::is_numeric) && unit.len() <= 2
        }
        [_, _] if !has_digit && token.contains('/') => true,
        parts => !has_digit && parts.iter().all(|part| part.chars().count() == 1),
    };
    let hyphenated_words = !has_digit
        && connectors == 1
        && compound.parts.len() == 2
        && token.contains(['-', '\u{2010}', '\u{2011}']);
    !is_prose && !hyphenated_words
}
