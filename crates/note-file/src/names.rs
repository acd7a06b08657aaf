//! What the files are called. A note's keeps its name for life, whatever becomes of its title.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(crate) const CONFIRMED: &str = ".confirmed";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// `TITLE.ID.md`.
pub fn note_file_name(title: &str, id: &str) -> String {
    format!("{}.{}.md", slug(title), escaped(id))
}

/// The id that [`note_file_name`] was given.
pub fn id_in_name(name: &str) -> Option<String> {
    let (_, id) = name.strip_suffix(".md")?.rsplit_once('.')?;
    Some(percent_decode_str(id).decode_utf8().ok()?.into_owned())
}

/// Whether a file's name is that of a [`Confirmation`](crate::Confirmation).
pub fn is_confirmation(name: &str) -> bool {
    name.ends_with(CONFIRMED)
}

pub(crate) fn escaped(id: &str) -> String {
    utf8_percent_encode(id, ESCAPED).to_string()
}

/// A short name that every file system accepts.
pub fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<&str> =
        lower.split(|letter: char| !letter.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let slug: String = words.join("-").chars().take(48).collect();
    let stem = slug.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let is_device = matches!(stem, "con" | "prn" | "aux" | "nul" | "com" | "lpt");
    if slug.is_empty() || is_device {
        format!("_{slug}")
    } else {
        slug.trim_end_matches('-').into()
    }
}
