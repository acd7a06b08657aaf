//! One-line forms of signatures and documentation.

use crate::parse::Node;

const MAX_SIGNATURE: usize = 240;
const MAX_DOC: usize = 300;

/// At most `limit` bytes of `text`.
pub(crate) fn clip(text: &str, limit: usize) -> &str {
    &text[..text.floor_char_boundary(limit)]
}

fn one_line<'t>(words: impl Iterator<Item = &'t str>, limit: usize) -> String {
    let mut line = String::new();
    for word in words {
        if word.starts_with([')', ']']) && line.ends_with(',') {
            line.pop();
        } else if !line.is_empty() && !line.ends_with(['(', '[']) && !word.starts_with([')', ']']) {
            line.push(' ');
        }
        line.push_str(clip(word, limit + 1));
        if line.len() > limit {
            return format!("{}…", clip(&line, limit));
        }
    }
    line
}

/// The head of a declaration, without the punctuation that leads to its body.
pub(crate) fn signature(head: &str) -> String {
    let head = head.trim_end().trim_end_matches("=>").trim_end_matches([':', ';', '=', '{', ' ']);
    one_line(head.split_whitespace(), MAX_SIGNATURE)
}

/// The first paragraph of documentation, up to any `@tag`.
pub(crate) fn paragraph<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let lines = lines.map(str::trim).skip_while(|line| line.is_empty());
    let lines = lines.take_while(|line| !line.is_empty() && !line.starts_with('@'));
    one_line(lines.flat_map(str::split_whitespace), MAX_DOC)
}

/// The first paragraph of the comments that stand directly above `node`.
pub(crate) fn comment_above(node: Node<'_>) -> String {
    let mut comments = Vec::new();
    let mut below = node.line();
    for comment in node.preceding().take_while(|sibling| sibling.is_comment()) {
        let before = comment.preceding().next().filter(|before| !before.is_comment());
        let trails_code = before.is_some_and(|code| code.end_line() == comment.line());
        if comment.end_line() + 1 < below || trails_code {
            break;
        }
        below = comment.line();
        comments.push(comment.text());
    }
    let lines = comments.into_iter().rev().flat_map(str::lines);
    paragraph(
        lines.map(|line| {
            line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '!', '#'])
        }),
    )
}
