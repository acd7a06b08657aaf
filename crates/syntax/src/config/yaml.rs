//! YAML, with any number of documents. An alias counts as the value that it names, without being expanded.

mod broken;

use std::ops::Range;

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Keys, Outline, Part};
use crate::record::SymbolId;
use crate::{Edition, Fingerprint, Skip};

const CLOSER_INDENT: &str = "  ";
const MAX_CLOSERS: usize = 32;

pub(super) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let mut whole = Keys::read(outline, |text, keys| {
        feed(0..text.len(), false, keys).map(|()| keys.note_replaced_tables())
    })?;
    if outline.edition == Edition::First {
        return Ok(whole);
    }
    if outline.record.has_errors {
        outline.start_again();
        whole = Keys::read(outline, broken::read)?;
    }
    relate_documents(outline);
    Ok(whole)
}

/// Passes on the events of some of the text; with `is_entry`, without the mapping around them.
fn feed(bytes: Range<usize>, is_entry: bool, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let (all, text) = (keys.outline.text, &keys.outline.text[bytes.clone()]);
    let closers = if keys.is_first_edition() { Vec::new() } else { shallow_closers(text) };
    let mended = indented(text, &closers);
    // The parser counts characters.
    let offsets: Vec<usize> = if text.is_ascii() && closers.is_empty() {
        Vec::new()
    } else {
        let times = |at: &usize| if closers.contains(at) { 1 + CLOSER_INDENT.len() } else { 1 };
        text.char_indices().flat_map(|(at, _)| std::iter::repeat_n(at, times(&at))).collect()
    };
    let byte = |index: usize| {
        let at = if offsets.is_empty() { Some(index) } else { offsets.get(index).copied() };
        bytes.start + at.unwrap_or(text.len()).min(text.len())
    };
    let mut anchored: FxHashMap<usize, Part> = FxHashMap::default();
    let (mut open_anchors, mut depth, mut last_end) = (Vec::new(), 0, 0);
    for event in Parser::new_from_str(&mended) {
        let Ok((event, span)) = event else {
            keys.outline.record.has_errors = true;
            break;
        };
        let (start, end) =
            (byte(span.start.index()), all[..byte(span.end.index())].trim_end().len());
        let is_list = matches!(event, Event::SequenceStart(..));
        match event {
            Event::DocumentStart(..) if !is_entry => keys.outline.start_document(),
            Event::Scalar(name, ..) if keys.wants_key() => keys.key(&name, start)?,
            Event::Scalar(value, style, anchor, tag) => {
                let is_string = style != ScalarStyle::Plain
                    || is_word(&value)
                    || (!keys.is_first_edition() && is_no_number(&value));
                let ty = if is_string { "string" } else { "" };
                let hash =
                    keys.scalar(&tag.map_or(ty.to_owned(), |it| it.to_string()), &value, end);
                anchored.insert(anchor, Part { hash, bytes: start..end });
                last_end = end;
            }
            Event::Alias(anchor) => {
                let (is_key, named) = (keys.wants_key(), anchored.get(&anchor));
                for key in keys.path() {
                    named.inspect(|it| keys.outline.show_with(key, &it.bytes));
                }
                keys.value(named.map(|it| it.hash).unwrap_or_default(), end);
                last_end = end;
                if is_key {
                    keys.take_as_key();
                }
            }
            Event::SequenceStart(anchor, tag) | Event::MappingStart(anchor, tag) => {
                depth += 1;
                if is_entry && depth == 1 {
                    continue;
                }
                open_anchors.push((anchor, keys.wants_key(), start));
                keys.open(is_list)?;
                if let Some(tag) = tag {
                    keys.tag(Fingerprint::of_parts(["tag", &tag.to_string()]), 0);
                }
            }
            Event::SequenceEnd | Event::MappingEnd => {
                depth -= 1;
                let Some((anchor, is_key, first)) = open_anchors.pop() else { continue };
                let is_flow = all[start..].starts_with([']', '}']);
                let hash = keys.close(if is_flow { start + 1 } else { 0 });
                anchored.insert(anchor, Part { hash, bytes: first..last_end });
                if is_key {
                    keys.take_as_key();
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Where a list's closing bracket stands right under its key. Most parsers allow that, and ours does not.
fn shallow_closers(text: &str) -> Vec<usize> {
    let closer = |(start, line): (usize, &str)| {
        line.trim_start().starts_with([']', '}']).then(|| start + super::indentation(line))
    };
    let mut closers = Vec::new();
    while closers.len() < MAX_CLOSERS && super::lines_at(text).any(|it| closer(it).is_some()) {
        let error = Parser::new_from_str(&indented(text, &closers)).find_map(Result::err);
        let line =
            error.and_then(|it| super::lines_at(text).nth(it.marker().line().checked_sub(1)?));
        let Some(at) = line.and_then(closer).filter(|at| closers.last() < Some(at)) else { break };
        closers.push(at);
    }
    closers
}

fn indented(text: &str, closers: &[usize]) -> String {
    let mut indented = text.to_owned();
    for at in closers.iter().rev() {
        indented.insert_str(*at, CLOSER_INDENT);
    }
    indented
}

/// A later document may override an earlier one, as Spring's profiles do. Kubernetes' resources
/// stand alone, and there a key is told from its namesakes by its resource.
fn relate_documents(outline: &mut Outline<'_>) {
    let mut by_qualname: FxHashMap<String, Vec<SymbolId>> = FxHashMap::default();
    for (id, symbol) in outline.record.symbols().skip(1) {
        by_qualname.entry(symbol.qualname.clone()).or_default().push(id);
    }
    let starts = super::lines_at(outline.text).filter(|(_, line)| line.starts_with("---"));
    let starts: Vec<u32> = starts.map(|(at, _)| at as u32).collect();
    let document = |outline: &Outline<'_>, id: SymbolId| {
        starts.partition_point(|start| *start <= outline.record[id].bytes.start)
    };
    let mut identities: FxHashMap<usize, Vec<Part>> = FxHashMap::default();
    if by_qualname.contains_key("apiVersion") {
        for id in ["kind", "metadata.name"].iter().filter_map(|it| by_qualname.get(*it)).flatten() {
            let identity = identities.entry(document(outline, *id)).or_default();
            identity.extend(outline.settings(*id).first().cloned());
        }
    }
    for namesakes in by_qualname.values().filter(|it| it.len() > 1) {
        if identities.is_empty() {
            outline.link(namesakes);
        }
        for id in namesakes {
            for part in identities.get(&document(outline, *id)).into_iter().flatten() {
                outline.add_context(*id, part);
            }
        }
    }
}

/// Whether an unquoted scalar starts as only a string does, in every version of YAML.
fn is_word(value: &str) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    value.starts_with(|c: char| c.is_alphabetic() || matches!(c, '/' | '$' | '_'))
        && !WORDS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether it starts like a number or a date, and is neither: `512Mi`, `1.2.3`, `--verbose`, `./app`.
fn is_no_number(value: &str) -> bool {
    let digits = value.trim_start_matches(['+', '-']).to_ascii_lowercase();
    let is_date = digits
        .split_once('-')
        .is_some_and(|(year, _)| year.len() == 4 && year.parse::<u16>().is_ok());
    let is_decimal = digits.chars().all(|it| it.is_ascii_digit() || "_.:e+-".contains(it))
        && digits.matches('.').count() < 2;
    let has_prefix = ["0x", "0o", "0b", ".inf", ".nan"].iter().any(|it| digits.starts_with(it));
    value.starts_with(|it: char| it.is_ascii_digit() || "+-.^\\(".contains(it))
        && !(is_date || is_decimal || has_prefix)
}
