//! Texts that the parser reads in place of a file's own, where a grammar cannot cope with valid code.
//!
//! A stand-in has the same length as the file, so its tree fits the real text, from which every token is read.

use crate::Language;
use crate::parse::Node;

/// Runs of Python comments are joined from this many lines on.
const LONG_RUN: usize = 50;

/// Python's scanner reads to the end of a run of comments at each of its lines. Joined, they are one comment.
pub(crate) fn before_parsing(language: Language, text: &str) -> Option<String> {
    if language != Language::Python {
        return None;
    }
    let mut joined: Option<Vec<u8>> = None;
    let (mut start, mut run, mut last_comment_end) = (0, 0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        // With triple quotes on it, the line may be the end of a string.
        if code.starts_with('#') && !code.contains("\"\"\"") && !code.contains("'''") {
            run += 1;
            if run > LONG_RUN {
                joined.get_or_insert_with(|| text.into())[last_comment_end..start].fill(b' ');
            }
            last_comment_end = start + line.trim_end().len();
        } else if !code.is_empty() {
            run = 0;
        }
        start += line.len();
    }
    String::from_utf8(joined?).ok()
}

/// TypeScript's grammar lacks `<in out T>` and `export type * from`, and needs a `;` before a generic call
/// signature. Gives the text with those mended, if the tree under `root` shows any.
pub(crate) fn after_errors(language: Language, root: Node<'_>, text: &str) -> Option<String> {
    if !matches!(language, Language::TypeScript | Language::Tsx) {
        return None;
    }
    let is_token =
        |node: &Node<'_>| node.is_leaf() && !node.is_comment() && !node.bytes().is_empty();
    let tokens: Vec<_> = root.descendants().filter(is_token).collect();
    let mut mended = text.as_bytes().to_vec();
    for window in tokens.windows(3) {
        let [before, token, after] = [window[0].text(), window[1].text(), window[2].text()];
        let (start, end) = (window[1].bytes().start as usize, window[1].bytes().end as usize);
        let is_operator =
            matches!(after, "as" | "in" | "of" | "extends" | "instanceof" | "satisfies");
        match (before, token) {
            ("<" | "," | "in" | "const", "in" | "out") if is_word(after) && !is_operator => {
                mended[start..end].fill(b' ');
            }
            ("export", "type") if after == "*" => mended[start..end].fill(b' '),
            (_, "<")
                if may_end_type(before)
                    && window[0].end_line() < window[1].line()
                    && is_word(after) =>
            {
                if let Some(space @ (b' ' | b'\t')) = mended.get_mut(start - 1) {
                    *space = b';';
                }
            }
            _ => {}
        }
    }
    String::from_utf8(mended).ok().filter(|mended| mended != text)
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || matches!(c, '_' | '$'))
}

fn may_end_type(token: &str) -> bool {
    is_word(token) || matches!(token, ">" | "]" | "}" | ")" | "\"" | "'")
}
