//! YAML that does not parse, such as a Helm template. It is cut into entries by indentation; those
//! that parse count as they always do, and the others as text.

use std::ops::Range;

use saphyr_parser::{Event, Parser};

use crate::Skip;
use crate::config::{Keys, indentation, lines_at};
use crate::text_blocks::is_condition;

/// Each level parses its text again. Deeper entries are part of their parent's text.
const MAX_LEVELS: usize = 16;

type Line<'t> = (usize, &'t str);

pub(super) fn read(text: &str, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    keys.outline.record.has_errors = true;
    let lines: Vec<Line<'_>> = lines_at(text).collect();
    for document in lines.split(|(_, line)| line.starts_with("---")) {
        keys.outline.start_document();
        keys.open(false)?;
        entries(document, 0, keys)?;
        keys.close(0);
    }
    keys.note_replaced_tables();
    Ok(())
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#')
}

/// Whether it may be the first line of an entry.
fn is_structure(line: &str) -> bool {
    let words = line.trim_start();
    !is_blank(line)
        && words != "-"
        && !["{{", "{%", "- ", "]", "}"].iter().any(|it| words.starts_with(it))
}

fn entries(lines: &[Line<'_>], level: usize, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let mut margin = usize::MAX;
    let mut starts_entry = |line: &str| {
        let starts = is_structure(line) && indentation(line) <= margin;
        // A stray line further left does not take in the entries below it.
        if starts && (margin == usize::MAX || key_of(line).is_some()) {
            margin = indentation(line);
        }
        starts
    };
    let mut starts: Vec<usize> = (0..lines.len()).filter(|at| starts_entry(lines[*at].1)).collect();
    starts.push(lines.len());
    for bounds in starts.windows(2) {
        entry(&lines[bounds[0]..bounds[1]], level, keys)?;
    }
    Ok(())
}

fn entry(lines: &[Line<'_>], level: usize, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let Some(&(start, first)) = lines.first() else { return Ok(()) };
    let counts = |(_, line): &Line<'_>| {
        let is_inside = !line.trim().is_empty() && indentation(line) > indentation(first);
        (is_inside || !is_blank(line)) && !is_whole_condition(line)
    };
    let lines = &lines[..=lines.iter().rposition(counts).unwrap_or(0)];
    let end = lines.last().map_or(start, |(at, line)| at + line.len());
    let text = keys.outline.text;
    let with_break = start..text[end..].find('\n').map_or(text.len(), |at| end + at + 1);
    if is_mapping(&text[with_break.clone()]) {
        return super::feed(with_break, true, keys);
    }
    let Some((name, value)) = key_of(first) else { return Ok(()) };
    keys.key(name, start + indentation(first))?;
    let own = keys.outline.as_text(start..end);
    let path = keys.path();
    keys.open(false)?;
    keys.tag(own.hash, end);
    let is_list = lines[1..].iter().any(|(_, line)| line.trim_start().starts_with('-'))
        && !has_mapping(&lines[1..]);
    if is_blank(value) && !is_list && level < MAX_LEVELS {
        entries(&lines[1..], level + 1, keys)?;
    }
    keys.close(end);
    if let Some(key) = path.last() {
        for bytes in aliased(text, start..end) {
            let part = keys.outline.as_text(bytes);
            keys.outline.add_context(*key, &part);
        }
    }
    Ok(())
}

/// A condition with nothing else on its line says nothing of the entry above it.
fn is_whole_condition(line: &str) -> bool {
    is_condition(line.trim()) && line.matches(['{']).count() <= 2 && line.trim_end().ends_with('}')
}

fn has_mapping(lines: &[Line<'_>]) -> bool {
    let content = lines.iter().map(|(_, line)| line.trim_start());
    let mut content = content.filter(|line| !is_blank(line) && !line.starts_with('{'));
    content.next().is_some_and(is_structure)
}

fn is_mapping(text: &str) -> bool {
    let text = super::indented(text, &super::shallow_closers(text));
    let mut events = Parser::new_from_str(&text);
    matches!(events.nth(2), Some(Ok((Event::MappingStart(..), _)))) && events.all(|it| it.is_ok())
}

fn key_of(line: &str) -> Option<(&str, &str)> {
    let (key, value) =
        line.split_once(": ").or_else(|| Some((line.trim_end().strip_suffix(':')?, "")))?;
    let key = key.trim().trim_matches(['"', '\'']);
    (!key.is_empty() && !key.contains([' ', '{'])).then_some((key, value))
}

/// The entries that the aliases within `bytes` name, which a part of the text cannot resolve.
fn aliased(text: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
    const MOST: usize = 8;
    let words = text[bytes.clone()].split([' ', '\n', '\r', ',', '[', ']']);
    let mut names: Vec<&str> = words.filter_map(|it| it.strip_prefix('*')).collect();
    names.retain(|it| it.starts_with(char::is_alphanumeric));
    names.sort_unstable();
    names.dedup();
    if names.len() > MOST {
        return std::iter::once(0..bytes.start).collect();
    }
    let entry = |name: &str| {
        let at = text[..bytes.start].rfind(&format!("&{name}"))?;
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        let mut lines = lines_at(&text[start..]).filter(|(_, line)| !is_blank(line));
        let (_, first) = lines.next()?;
        let inside = lines
            .take_while(|(_, line)| indentation(line) > indentation(first) || !is_structure(line));
        Some(start..start + inside.last().map_or(first.len(), |(at, line)| at + line.len()))
    };
    names.into_iter().filter_map(entry).collect()
}
