//! How much one value may hold.

use moorline_store::notes::{Anchor, NoteText};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Code, Error, Result};

/// Tags, anchors or references on one note.
pub const LABELS: usize = 64;
/// Entries in one bulk call.
pub const BULK_ENTRIES: usize = 1000;
/// Values and keys in one JSON text. Each takes some hundred bytes of memory, however short it is.
const JSON_PARTS: usize = 1_000_000;
const METADATA_BYTES: usize = 64 << 10;
const METADATA_DEPTH: usize = 32;

/// The bound on a string, by what the string is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextLimit {
    /// 1 MiB.
    Text,
    /// 8 KiB: a question, a URI or a path.
    Query,
    /// 500 characters.
    Title,
    /// 256 characters: an id, a namespace or a tag.
    Name,
}

impl TextLimit {
    /// Refuses a value of `argument` that is too long or holds U+0000.
    pub fn check(self, argument: &str, value: &str) -> Result<()> {
        let (size, most, unit) = match self {
            Self::Text => (value.len(), 1 << 20, "bytes"),
            Self::Query => (value.len(), 8 << 10, "bytes"),
            Self::Title => (value.chars().count(), 500, "characters"),
            Self::Name => (value.chars().count(), 256, "characters"),
        };
        check_size(argument, size, most, unit)?;
        refuse_nul(argument, value)
    }
}

/// Refuses a size above `most`.
pub fn check_size(argument: &str, size: usize, most: usize, unit: &str) -> Result<()> {
    if size > most {
        let message = format!("`{argument}` has {size} {unit}; the limit is {most}");
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(())
}

/// Refuses a note that is over any limit. Neither an import nor a team's server would take it.
pub fn check_note_text(text: &NoteText) -> Result<()> {
    TextLimit::Title.check("title", &text.title)?;
    TextLimit::Text.check("content", &text.content)?;
    check_size("tags", text.tags.len(), LABELS, "items")?;
    check_size("source_refs", text.source_refs.len(), LABELS, "items")?;
    check_size("anchors", text.anchors.len(), LABELS, "items")?;
    text.tags.iter().try_for_each(|tag| TextLimit::Name.check("tags", tag))?;
    text.source_refs.iter().try_for_each(|it| TextLimit::Query.check("source_refs", it))?;
    let mut snapshots = text.anchors.iter().flat_map(Anchor::snapshots);
    snapshots.try_for_each(|seen| TextLimit::Query.check("anchors", &seen.path))?;
    check_metadata("metadata", &text.metadata.clone().into())
}

/// About how many values, and how many keys, a JSON text holds, without parsing it.
pub fn count_json_parts(text: &[u8]) -> (usize, usize) {
    let (mut values, mut keys, mut is_quoted, mut bytes) = (0, 0, false, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => drop(bytes.next()),
            b',' | b'[' | b'{' if !is_quoted => values += 1,
            b':' if !is_quoted => keys += 1,
            _ => {}
        }
    }
    (values, keys)
}

/// Refuses a JSON text of too many parts, before any is built.
pub fn check_json_parts(text: &[u8]) -> Result<()> {
    let (values, keys) = if text.len() > JSON_PARTS { count_json_parts(text) } else { (0, 0) };
    if values + keys > JSON_PARTS {
        let message = format!("the JSON is over the limit of {JSON_PARTS} values and keys");
        return Err(Error::new(Code::LimitExceeded, message));
    }
    Ok(())
}

/// Refuses a caller's JSON that is too large or too deep, or holds U+0000.
pub fn check_metadata(argument: &str, metadata: &Value) -> Result<()> {
    check_nested(argument, metadata, 1)?;
    check_size(argument, metadata.to_string().len(), METADATA_BYTES, "bytes")
}

fn check_nested(argument: &str, value: &Value, depth: usize) -> Result<()> {
    if depth > METADATA_DEPTH && (value.is_array() || value.is_object()) {
        let message = format!("`{argument}` is nested deeper than the limit of {METADATA_DEPTH}");
        return Err(Error::new(Code::LimitExceeded, message));
    }
    match value {
        Value::String(text) => refuse_nul(argument, text),
        Value::Array(items) => {
            items.iter().try_for_each(|item| check_nested(argument, item, depth + 1))
        }
        Value::Object(members) => members.iter().try_for_each(|(key, member)| {
            refuse_nul(argument, key)?;
            check_nested(argument, member, depth + 1)
        }),
        _ => Ok(()),
    }
}

/// PostgreSQL cannot store U+0000, and both back ends must behave alike.
fn refuse_nul(argument: &str, text: &str) -> Result<()> {
    match text.find('\0') {
        Some(at) => Err(Error::invalid(format!(
            "`{argument}` holds U+0000 at byte {at}; every other character is allowed"
        ))),
        None => Ok(()),
    }
}

#[test]
fn marks_inside_a_string_are_no_parts_of_the_json() {
    assert_eq!(count_json_parts(br#"{"a,[:": [1, "\",,\\", 3]}"#), (4, 1));
}
