//! INI, in the dialect of Python's `configparser`: an indented line continues a value.

use super::manifests::requirements;
use super::{Outline, Part, indentation, lines_at};
use crate::record::SymbolId;
use crate::{Fingerprint, Skip};

pub(super) fn read(outline: &mut Outline<'_>) -> Result<Fingerprint, Skip> {
    let is_content = |line: &str| line.trim_start().starts_with(|it| !matches!(it, '#' | ';'));
    let mut lines = lines_at(outline.text).filter(|(_, line)| is_content(line)).peekable();
    let mut whole = Fingerprint::default();
    let mut section: Option<(SymbolId, Part)> = None;
    while let Some((start, line)) = lines.next() {
        let mut end = start + line.len();
        if let Some((name, _)) = line.trim().strip_prefix('[').and_then(|it| it.rsplit_once(']')) {
            let id = outline.declare(SymbolId::FILE, name.trim(), start)?;
            let header = Part { hash: Fingerprint::default(), bytes: start..end };
            if let Some((ended, part)) = section.replace((id, header)) {
                outline.set(ended, part);
            }
            whole = whole.followed_by(Fingerprint::of_parts([line.trim()]));
            continue;
        }
        let (name, first) = line.split_once(['=', ':']).unwrap_or((line, ""));
        let (name, has_value) = (name.trim(), name.len() < line.len());
        let mut values = vec![(start, first.trim())];
        while let Some((at, next)) = lines.next_if(|(_, it)| indentation(it) > indentation(line)) {
            values.push((at, next.trim()));
            end = at + next.len();
        }
        let words = values.iter().map(|(_, it)| *it).filter(|it| !it.is_empty());
        let value =
            Fingerprint::of_parts([if has_value { "=" } else { "" }].into_iter().chain(words));
        let entry = Fingerprint::of_parts([name]).followed_by(value);
        whole = whole.followed_by(entry);
        if let Some((_, part)) = &mut section {
            (part.hash, part.bytes.end) = (part.hash.followed_by(entry), end);
        }
        // A stray line may be a piece of a value, which must never become a key.
        let is_flag = section.is_some()
            && name.chars().all(|it| it.is_ascii_lowercase() || "_-".contains(it));
        if name.is_empty() || !(has_value || is_flag) {
            continue;
        }
        let parent = section.as_ref().map_or(SymbolId::FILE, |(id, _)| *id);
        let id = outline.entry(parent, name, Part { hash: value, bytes: start..end })?;
        outline.variables.define(name, id);
        if requirements::is_list(&outline.record[id].qualname) {
            for (at, text) in values {
                requirements::declare(outline, id, text, at..at + text.len())?;
            }
        }
    }
    if let Some((id, part)) = section {
        outline.set(id, part);
    }
    inherit_defaults(outline);
    Ok(whole)
}

/// Every section has the keys of `[DEFAULT]`.
fn inherit_defaults(outline: &mut Outline<'_>) {
    let sections = outline.record.symbols().filter(|(_, it)| it.parent == Some(SymbolId::FILE));
    let (defaults, others): (Vec<_>, Vec<_>) = sections
        .map(|(id, it)| (id, it.name == "DEFAULT"))
        .partition(|(_, is_default)| *is_default);
    for part in
        defaults.iter().flat_map(|(id, _)| outline.settings(*id)).cloned().collect::<Vec<_>>()
    {
        for (id, _) in &others {
            outline.add_context(*id, &part);
        }
    }
}
