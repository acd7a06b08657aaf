//! The files and symbols that prose names.

use moorline_syntax::Language;

use crate::text::is_in;

/// Every project has many of these, so the name alone tells of none.
const COMMON_STEMS: &str =
    "__init__ conftest index lib main mod node readme setup test tests types utils";

/// Paths, and the words that are written as code, from outside the blocks of code in a text.
pub(crate) fn in_prose(text: &str) -> impl Iterator<Item = String> {
    let prose = text.split("```").step_by(2).flat_map(str::split_whitespace);
    prose
        .filter(|it| it.len() <= 200 && !it.contains("://") && !it.contains("REDACTED"))
        .filter_map(|word| {
            let is_part = |it: char| it.is_alphanumeric() || "_./-".contains(it);
            let start = word.find(is_part)?;
            let end = word[start..].find(|it| !is_part(it)).map_or(word.len(), |it| start + it);
            let name = word[start..end].trim_end_matches(['.', '-']).trim_start_matches("./");
            if name.contains('.') && Language::of_path(name).is_some() {
                let stem = name.split('.').next().unwrap_or_default().to_lowercase();
                return (!is_in(COMMON_STEMS, &stem)).then(|| name.to_owned());
            }
            let own =
                name.rsplit('.').next().filter(|it| it.len() >= 4 && !name.contains(['/', '-']))?;
            let has_hump = own
                .chars()
                .zip(own.chars().skip(1))
                .any(|it| it.0.is_lowercase() && it.1.is_uppercase());
            let is_marked = word[..start].ends_with('`') || word[end..].starts_with('(');
            let is_code = is_marked || has_hump || own.trim_matches('_').contains('_');
            (is_code && !own.starts_with(|it: char| it.is_ascii_digit())).then(|| own.to_owned())
        })
}
