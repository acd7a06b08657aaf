//! Stand-ins for the input on which a grammar's scanner, which is C, would end the process.
//!
//! Each changes only what would do the harm, so at worst the symbol that holds it is lost.

use rustc_hash::FxHashSet;

/// Bash's scanner looks characters up in a table of 256.
pub(super) fn only_ascii(text: &str) -> Option<String> {
    let mark = if text.starts_with('\u{feff}') { "   " } else { "" };
    let letters = text
        .bytes()
        .skip(mark.len())
        .map(|byte| if byte.is_ascii() { char::from(byte) } else { 'x' });
    (!text.is_ascii()).then(|| mark.chars().chain(letters).collect())
}

/// Kotlin's scanner aborts at 512 strings inside each other. One starts in a `${` that holds a quote.
pub(super) fn few_nested_strings(text: &str) -> Option<String> {
    const MOST: usize = 400;
    let holds_quote = |&(at, _): &(usize, &str)| {
        text[at + 2..].chars().find(|c| matches!(c, '"' | '\'' | '/' | '`' | '{' | '}'))
            != Some('}')
    };
    let mut stand_in = None;
    for (at, _) in text.match_indices("${").filter(holds_quote).skip(MOST) {
        stand_in.get_or_insert_with(|| text.to_owned()).replace_range(at..=at, " ");
    }
    stand_in
}

/// Ruby's scanner overruns its state on a here document's long name, or on many that are open at once.
pub(super) fn few_open_heredocs(text: &str) -> Option<String> {
    /// What the names may take of the scanner's 1,024 bytes, and what each takes beyond its letters.
    const BYTES: usize = 200;
    const OVERHEAD: usize = 4;
    let lines: FxHashSet<&str> = text.lines().map(str::trim).collect();
    // What no line ends is more often a shift or an append. It must not use up the room of the others.
    let (mut open, mut never_ended) = (Vec::<(&str, bool)>::new(), 0);
    let (mut stand_in, mut start) = (None, 0);
    for line in text.split_inclusive('\n') {
        let ends = |&(name, is_indented): &(&str, bool)| {
            name == if is_indented { line.trim() } else { line.trim_end() }
        };
        if let Some(ended) = open.iter().position(ends) {
            open.remove(ended);
        }
        for at in (0..line.len())
            .filter(|&at| line.as_bytes()[at..].starts_with(b"<<"))
            .map(|at| start + at)
        {
            let rest = text[at + 2..].strip_prefix(['~', '-']);
            let Some(name) = heredoc_name(rest.unwrap_or(&text[at + 2..]), BYTES) else { continue };
            let taken = if lines.contains(name) {
                open.push((name, rest.is_some()));
                open.iter().map(|(name, _)| name.len() + OVERHEAD).sum()
            } else {
                never_ended += name.len() + OVERHEAD;
                never_ended
            };
            if taken > BYTES {
                open.pop_if(|(last, _)| std::ptr::eq(*last, name));
                stand_in.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 2, "+ ");
            }
        }
        start += line.len();
    }
    stand_in
}

/// The name that `text` starts with, cut at about `limit` bytes.
fn heredoc_name(text: &str, limit: usize) -> Option<&str> {
    let text = &text[..text.ceil_char_boundary(limit + 2)];
    match text.chars().next()? {
        quote @ ('"' | '\'' | '`') => text[1..].split(quote).next(),
        _ => text
            .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
            .next()
            .filter(|it| !it.is_empty()),
    }
}
