//! Where TypeScript's grammar needs help.

use crate::languages::Quirks;
use crate::parse::Node;

pub(super) const QUIRKS: Quirks = Quirks { respell, after_errors: mend, ..Quirks::NONE };

/// Without semicolons, the grammar takes the start of `in_reply_to` for the operator `in`.
fn respell(text: &str) -> Option<String> {
    let misleads = |line: &str| {
        let rest = line.trim_start().strip_prefix("in");
        rest.is_some_and(|it| {
            it.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '_' | '$'))
        })
    };
    let line = |it: &str| if misleads(it) { it.replacen("in", "In", 1) } else { it.to_owned() };
    text.lines().any(misleads).then(|| text.split_inclusive('\n').map(line).collect())
}

/// The grammar lacks `<in out T>` and `export type * from`, and needs a `;` before a generic call
/// signature. Gives the text with those mended, if the tree under `root` shows any.
fn mend(root: Node<'_>, text: &str) -> Option<String> {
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
