//! Users' text in Markdown that is posted somewhere.

use super::one_line;

/// As code, whatever backticks it holds.
pub(crate) fn code(text: &str) -> String {
    let text = one_line(text);
    if text.contains('`') {
        format!("{0} {text} {0}", fence(&text, 1))
    } else {
        format!("`{text}`")
    }
}

/// Users' words stay words: no link, tag or mention comes of them.
pub(crate) fn prose(text: &str) -> String {
    let escape = |letter: char| match letter {
        '@' => "@\u{2060}".to_owned(),
        _ if "\\`*_[]<>&|~#!".contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    one_line(text).chars().map(escape).collect()
}

/// More backticks than `text` has in a row.
pub(crate) fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}
