//! Code in a file that does not parse, where the text tells what the tree cannot.

use std::sync::Arc;

use moorline_store::notes::CodeSnapshot;
use rustc_hash::FxHashSet;

use super::{CodeSpan, lines, own_name};
use crate::tree_view::{Document, words};

/// The symbol of `seen`, if all its text and that of its context stand as they did. `found` is
/// what the parser made of it today.
pub(super) fn intact_symbol(
    document: &Arc<Document>,
    seen: &CodeSnapshot,
    found: Option<&CodeSpan>,
) -> Option<CodeSpan> {
    let (own, name) = (seen.own_source()?, own_name(&seen.qualname));
    let (own, today): (Vec<&str>, Vec<&str>) =
        (own.lines().collect(), document.text()?.lines().collect());
    let is_its_place = |first: u32| {
        let (blocks, last) = (document.blocks(), first + own.len() as u32 - 1);
        let outer = seen.qualname.rsplit('.').nth(1).unwrap_or_default();
        let mut around = blocks
            .parents(first)
            .map(|line| document.excerpt((line, line)))
            .chain(own.iter().copied());
        let ends_there = (first..=last).all(|line| blocks.end(line) <= last);
        // A comment or a string may hold the same text.
        let is_code =
            document.units(true).is_none_or(|units| units.has_word_within(name, (first, last)));
        found.map_or_else(
            || around.any(|line| line.contains(outer)),
            |it| (it.lines.0..=it.lines.1).contains(&first) || (first..=last).contains(&it.lines.0),
        ) && ends_there
            && is_code
    };
    let mut places = today
        .windows(own.len().max(1))
        .zip(1..)
        .filter(|(it, first)| *it == own && is_its_place(*first));
    let (_, first) = places.next().filter(|_| places.next().is_none())?;
    let own_lines = (first, first + own.len() as u32 - 1);
    let sets_name = |(line, at): &(&&str, u32)| {
        let rest = line.trim_start().trim_start_matches('"').strip_prefix(name).unwrap_or_default();
        line.len() - line.trim_start().len() <= own[0].len() - own[0].trim_start().len()
            && rest.trim_start_matches(['"', ' ', '+', '-', '|']).starts_with(['=', ':'])
            && !(own_lines.0..=own_lines.1).contains(at)
    };
    let context_lines = match found {
        Some(found) => found.context_lines.clone(),
        None => today.iter().zip(1..).filter(sets_name).map(|(_, at)| (at, at)).collect(),
    };
    let span = CodeSpan { lines: own_lines, context_lines, ..CodeSpan::as_seen(document, seen) };
    (document.is_first_edition() || has_same_surroundings(seen, &span)).then_some(span)
}

/// Whether lines have their old tokens and text, however an error has grouped them.
pub(super) fn are_intact_lines(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    span.body == seen.body
        && seen.own_source().is_some_and(|own| own == span.own_text())
        && (span.document.is_first_edition() || has_same_surroundings(seen, span))
}

/// Whether the file has every line that was stored, and the span's context has no other.
fn has_same_surroundings(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    let stored: FxHashSet<&str> = seen.source.as_deref().unwrap_or_default().lines().collect();
    let today: FxHashSet<&str> = span.document.text().unwrap_or_default().lines().collect();
    let is_known = |line: &str| stored.contains(line) || words::split(line).next().is_none();
    stored.is_subset(&today) && span.text().lines().all(is_known)
}

/// The lines that a symbol seems to have become, though the parser finds none.
pub(super) fn edited_symbol(document: &Arc<Document>, seen: &CodeSnapshot) -> Option<CodeSpan> {
    let span = lines::by_words(document, seen)?;
    let has_name = words::occurrences(&span.own_text(), own_name(&seen.qualname)).next().is_some();
    let (qualname, key) = (seen.qualname.clone(), seen.key.clone());
    has_name.then_some(CodeSpan { qualname, key, run: None, ..span })
}
