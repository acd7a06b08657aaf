//! YAML, with any number of documents. An alias counts as the value that it names, without being expanded.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Keys;
use crate::{Fingerprint, Skip};

pub(super) fn read(text: &str, keys: &mut Keys) -> Result<(), Skip> {
    // The parser counts characters.
    let offsets: Vec<_> =
        if text.is_ascii() { Vec::new() } else { text.char_indices().map(|(at, _)| at).collect() };
    let byte = |index: usize| {
        if offsets.is_empty() {
            index.min(text.len())
        } else {
            offsets.get(index).copied().unwrap_or(text.len())
        }
    };
    let mut anchored: FxHashMap<usize, Fingerprint> = FxHashMap::default();
    let mut open_anchors = Vec::new();
    for event in Parser::new_from_str(text) {
        let Ok((event, span)) = event else {
            keys.record.has_errors = true;
            break;
        };
        let (start, end) =
            (byte(span.start.index()), text[..byte(span.end.index())].trim_end().len());
        let is_list = matches!(event, Event::SequenceStart(..));
        match event {
            Event::Scalar(name, ..) if keys.wants_key() => keys.key(&name, start)?,
            Event::Scalar(value, style, anchor, tag) => {
                let ty = match tag {
                    Some(tag) => tag.to_string(),
                    None if style == ScalarStyle::Plain && !is_plain_string(&value) => {
                        String::new()
                    }
                    None => "string".to_owned(),
                };
                anchored.insert(anchor, keys.scalar(&ty, &value, end));
            }
            Event::Alias(anchor) => {
                let is_key = keys.wants_key();
                keys.value(anchored.get(&anchor).copied().unwrap_or_default(), end);
                if is_key {
                    keys.top().awaited = super::Awaited::Value(None);
                }
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                open_anchors.push((anchor, keys.wants_key()));
                keys.open(is_list)?;
                if let Some(tag) = tag {
                    keys.scalar("tag", &tag.to_string(), 0);
                }
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let is_flow = text[start..].starts_with([']', '}']);
                let (anchor, is_key) = open_anchors.pop().unwrap_or_default();
                anchored.insert(anchor, keys.close(if is_flow { start + 1 } else { 0 }));
                if is_key {
                    keys.top().awaited = super::Awaited::Value(None);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Whether an unquoted scalar is a string in every version of YAML, so that quoting it changes nothing.
fn is_plain_string(value: &str) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    value.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '$' | '_'))
        && !WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}
