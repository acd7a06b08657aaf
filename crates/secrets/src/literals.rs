//! Reading a value, with or without quotes.

use crate::text::{after, first_line, head, indentation, is_in, is_name_letter, skip_blanks, span};

/// The longest string literal that is read.
const LONGEST: usize = 8 << 10;
/// How far the literals of one expression are looked for.
const EXPRESSION: usize = 600;

/// The content of the string literal that `text` starts with, and what follows the literal.
pub(crate) fn quoted(text: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = span(head(text, 4), |it| it.is_ascii_alphabetic() || "@$~#".contains(it));
    let prefixes = "b br c e f fr l n r rb rf s u @ $ $@ @$ ~s ~c # r# r## br#";
    let rest = &text[text.len().min(head(text, 4).len() - rest.len())..];
    if !prefix.is_empty() && !is_in(prefixes, prefix) {
        return None;
    }
    let pairs = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("\\\"", "\\\""),
        ("\"(", ")\""),
        ("\"", "\""),
        ("'", "'"),
        ("`", "`"),
        ("“", "”"),
        ("‘", "’"),
        ("«", "»"),
        ("「", "」"),
        ("[[", "]]"),
        ("%q(", ")"),
        ("%q{", "}"),
        ("&quot;", "&quot;"),
    ];
    let is_opened =
        |(open, _): &(&str, &str)| rest.starts_with(open) && (*open != "\"(" || prefix == "R");
    let (open, close) = pairs.into_iter().find(is_opened)?;
    let inside = head(&rest[open.len()..], LONGEST);
    let is_long = open.len() == 3 && open == close;
    let mut is_escaped = false;
    for (at, letter) in inside.char_indices() {
        if !is_escaped && inside[at..].starts_with(close) {
            let content = if is_long { inside[..at].trim() } else { &inside[..at] };
            return Some((content, &rest[open.len() + at + close.len()..]));
        } else if letter == '\n' && !is_long {
            break;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    None
}

/// A literal less its own quotes, where it is the source of another, as in a template's attribute.
pub(crate) fn unwrapped(literal: &str) -> &str {
    quoted(literal).filter(|(_, rest)| rest.is_empty()).map_or(literal, |(inner, _)| inner)
}

/// The default in a shell's `${1:-default}`.
pub(crate) fn default_in(literal: &str) -> Option<&str> {
    Some(literal.strip_prefix("${")?.strip_suffix('}')?.split_once(":-")?.1)
}

/// The word that `text` starts with, less the punctuation of the sentence or list around it.
pub(crate) fn bare(text: &str) -> &str {
    let is_part = |it: char| !it.is_whitespace() && !"\"'`，。；、）".contains(it);
    let mut word = span(head(text, LONGEST), is_part).0;
    // The next field of a connection string, a query or a list.
    let starts_a_field = |rest: &str| {
        let (name, rest) = span(rest, is_name_letter);
        name.len() >= 2
            && (rest.starts_with('=')
                || rest.is_empty() && is_in("user initial integrated data", name))
    };
    let ends_at = |(at, letter): &(usize, char)| match letter {
        ';' | '&' | ',' => starts_a_field(&word[at + 1..]) || word[*at..].starts_with("&&"),
        '<' => word[*at..].starts_with("</") || word[*at..].starts_with("<br"),
        '\\' => word[*at..].starts_with("\\n") || word[*at..].starts_with("\\r"),
        _ => false,
    };
    if let Some((end, _)) = word.char_indices().find(ends_at) {
        word = &word[..end];
    }
    for _ in 0..8 {
        let is_opened = |open| word.contains(open);
        word = match word.chars().next_back() {
            Some('.') if word.ends_with("...") => break,
            Some('*') if word.ends_with("**") && !word.ends_with("***") => &word[..word.len() - 2],
            Some(')') if is_opened('(') => break,
            Some(']') if is_opened('[') => break,
            Some('}') if is_opened('{') => break,
            Some('.' | ',' | ';' | ':' | ')' | ']' | '}' | '\\' | '|') => &word[..word.len() - 1],
            _ => break,
        };
    }
    word
}

/// The value that `text` starts with, in quotes or not, and what follows it.
pub(crate) fn value(text: &str) -> (&str, &str) {
    quoted(text).unwrap_or_else(|| (bare(text), after(text, bare(text))))
}

/// The string literals of the expression that `text` starts with, but for keys and subscripts.
pub(crate) fn in_expression(text: &str) -> Vec<&str> {
    let (mut found, mut rest, mut depth, mut last) = (Vec::new(), text, 0, '=');
    while let Some(letter) = rest.chars().next().filter(|_| text.len() - rest.len() < EXPRESSION) {
        if let Some((literal, next)) = quoted(rest).filter(|_| letter != '[') {
            let is_key = skip_blanks(next).starts_with(':') || skip_blanks(next).starts_with("=>");
            if !is_key || last == '?' {
                found.push(literal);
            }
            (rest, last) = (next, '"');
            continue;
        }
        let goes_on = || {
            "=+\\|?&.".contains(last) && last != '.'
                || rest.trim_start().starts_with(['+', '.', '?', '|'])
        };
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' | ',' | ';' if depth == 0 => break,
            ')' | ']' | '}' => depth -= 1,
            '\n' if depth == 0 && !goes_on() => break,
            _ => {}
        }
        last = if letter.is_whitespace() { last } else { letter };
        rest = &rest[span(rest, is_name_letter).0.len().max(letter.len_utf8())..];
    }
    found
}

/// The lines after the first of `text` that are indented by more than `indent`.
pub(crate) fn indented(text: &str, indent: usize) -> impl Iterator<Item = &str> {
    let is_inside = move |line: &&str| {
        indentation(line) > indent || indentation(line) == indent && line.trim().starts_with("- ")
    };
    head(text, LONGEST).lines().skip(1).take_while(is_inside).map(str::trim)
}

/// The lines of the here-document that `text` opens, if it does.
pub(crate) fn here_document(text: &str) -> Option<impl Iterator<Item = &str>> {
    let opening = first_line(head(text, 80));
    let name = opening.split_once("<<")?.1.trim_start_matches(['<', '~', '-', '\'', '"']);
    let name = span(name, is_name_letter).0;
    let lines = head(text, LONGEST).lines().skip(1).map(str::trim);
    (name.len() > 1 && !name.contains(char::is_lowercase))
        .then(|| lines.take_while(move |line| !line.starts_with(name)))
}
