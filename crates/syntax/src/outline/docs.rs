//! The comment above a declaration.

use crate::summary;

/// The first paragraph of the comment that `before` ends with. `marker` starts a line's comment.
pub(super) fn above(before: &str, marker: &str) -> String {
    let Some(before) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else {
        return String::new();
    };
    let is_block = before.trim_end_matches([' ', '\t', '\r']).ends_with("*/");
    let mut lines = Vec::new();
    for line in before.rsplit('\n').map(|line| line.trim_start_matches('\u{feff}').trim()) {
        if is_block && line.contains("/*") && !line.starts_with("/*") {
            return String::new();
        }
        if !is_block && (!line.starts_with(marker) || line.starts_with("#!")) {
            break;
        }
        lines.push(line);
        if is_block && line.starts_with("/*") {
            break;
        }
    }
    let plain: Vec<_> = lines.into_iter().rev().map(without_markup).collect();
    summary::paragraph(plain.iter().map(String::as_str))
}

/// A line of a comment without its markers, and without the tags of C# and Doxygen.
fn without_markup(line: &str) -> String {
    let line = line.trim_end_matches("*/").trim_start_matches(['/', '*', '!', '#', '-', '=']);
    let line = line.replace("</summary>", "").replace("<summary>", "").replace("<inheritdoc/>", "");
    let line = line.trim().trim_start_matches("@brief").trim_start_matches("\\brief");
    if line.starts_with('<') && line.ends_with('>') && !line.starts_with("<see") {
        return String::new();
    }
    line.replace("<see cref=\"", "").replace("\"/>", "").replace("\" />", "")
}
