//! Finds the part of a text that a query matches.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::analysis::{self, Kind, QueryTerms};

const ELLIPSIS: char = '…';
const SENTENCE_ENDS: [&str; 7] = ["\n", ". ", "! ", "? ", "。", "！", "？"];

/// The passage of `text` that matches `query` best, on one line and in at most `max_chars`
/// characters, with `…` where it was cut. Without a match it is the start of the text.
pub fn snippet(text: &str, query: &str, max_chars: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().nth(max_chars).is_none() {
        return line;
    }
    let Some(room) = max_chars.checked_sub(2).filter(|room| *room > 0) else {
        return line.chars().take(max_chars).collect();
    };
    let window = best_window(&line, &QueryTerms::new(query), room)
        .unwrap_or_else(|| widen(&line, 0..0, room));
    let mut snippet = String::new();
    snippet.extend((window.start > 0).then_some(ELLIPSIS));
    snippet.push_str(line[window.clone()].trim());
    snippet.extend((window.end < line.len()).then_some(ELLIPSIS));
    snippet
}

/// The bytes of the stretch of at most `max_chars` characters that holds most of the query,
/// counting terms that are rare in this text for more. `None` if no term occurs.
pub fn best_window(text: &str, query: &QueryTerms, max_chars: usize) -> Option<Range<usize>> {
    let matches = matches(text, query);
    let mut totals = vec![0_u32; query.as_slice().len()];
    for found in &matches {
        totals[found.term] += 1;
    }
    let worth = |term: usize| {
        let wanted = &query.as_slice()[term];
        let weight = if wanted.kind == Kind::Identifier { 4.0 } else { wanted.weight };
        (1000.0 * weight * (1.0 + 1.0 / totals[term] as f32)) as u64
    };
    let mut inside = vec![0_u32; totals.len()];
    let (mut first, mut score) = (0, 0);
    let mut best: Option<(u64, Range<usize>)> = None;
    for (last, found) in matches.iter().enumerate() {
        inside[found.term] += 1;
        score += if inside[found.term] == 1 { worth(found.term) } else { 0 };
        while first < last {
            let oldest = &matches[first];
            if found.chars.end - oldest.chars.start <= max_chars && inside[oldest.term] == 1 {
                break;
            }
            inside[oldest.term] -= 1;
            score -= if inside[oldest.term] == 0 { worth(oldest.term) } else { 0 };
            first += 1;
        }
        if best.as_ref().is_none_or(|(most, _)| score > *most) {
            best = Some((score, matches[first].bytes.start..found.bytes.end));
        }
    }
    best.map(|(_, core)| widen(text, core, max_chars))
}

/// If the line of `text` that matches `terms` best is a row of a table, the header and that row.
pub fn table_row(text: &str, terms: &QueryTerms) -> Option<String> {
    let is_rule = |line: &str| {
        line.contains('-') && line.contains('|') && line.chars().all(|it| "|-: \t".contains(it))
    };
    let lines: Vec<&str> = text.lines().collect();
    lines.iter().find(|line| is_rule(line))?;
    let held = lines.iter().map(|line| {
        let mut held: Vec<usize> = matches(line, terms).iter().map(|it| it.term).collect();
        held.sort_unstable();
        held.dedup();
        held
    });
    let (held, mut holders): (Vec<_>, _) = (held.collect(), vec![0; terms.as_slice().len()]);
    for term in held.iter().flatten() {
        holders[*term] += 1;
    }
    let worth = |at: &usize| held[*at].iter().map(|term| 1000 / holders[*term]).sum::<usize>();
    let is_header = |at: &usize| lines.get(at + 1).is_some_and(|line| is_rule(line));
    let best = (0..lines.len()).filter(|at| !is_header(at) && worth(at) > 0).max_by_key(worth)?;
    let rule = (1..=best)
        .rev()
        .take_while(|at| lines[*at].contains('|'))
        .find(|at| is_rule(lines[*at]))?;
    Some(format!("{}\n{}", lines[rule - 1], lines[best]))
}

struct Match {
    term: usize,
    bytes: Range<usize>,
    chars: Range<usize>,
}

fn matches(text: &str, query: &QueryTerms) -> Vec<Match> {
    let terms = query.as_slice().iter().enumerate().filter(|(_, term)| term.kind != Kind::Prefix);
    let wanted: FxHashMap<_, _> =
        terms.flat_map(|(at, term)| term.forms.iter().map(move |form| (*form, at))).collect();
    let mut matches = Vec::new();
    let (mut byte, mut character) = (0, 0);
    analysis::terms(text, |term, bytes| {
        if let Some(&term) = wanted.get(&term) {
            character += text[byte..bytes.start].chars().count();
            byte = bytes.start;
            let chars = character..character + text[bytes.clone()].chars().count();
            matches.push(Match { term, bytes, chars });
        }
    });
    matches
}

/// Grows `core` to `max_chars`, from the start of its sentence if that is near, and between words.
fn widen(text: &str, core: Range<usize>, max_chars: usize) -> Range<usize> {
    let spare = max_chars.saturating_sub(text[core.clone()].chars().count());
    let following = text[core.end..].chars().take(spare).count();
    let back = |chars: usize| {
        let before = text[..core.start].char_indices().rev().take(chars);
        before.last().map_or(core.start, |(at, _)| at)
    };
    let earliest = back((spare / 2).max(spare - following));
    let lead = &text[earliest..core.start];
    let sentence = SENTENCE_ENDS.iter().filter_map(|end| Some(lead.find(end)? + end.len())).min();
    let start = match earliest {
        0 => 0,
        _ => earliest + sentence.or_else(|| Some(lead.find(' ')? + 1)).unwrap_or(0),
    };
    let Some((length, _)) = text[start..].char_indices().nth(max_chars) else {
        return start..text.len();
    };
    let end = start + length;
    let earliest_end =
        core.end.max(text.floor_char_boundary(end.saturating_sub(32))).clamp(start, end);
    let gap = text[earliest_end..end].rfind(char::is_whitespace);
    start..gap.map_or(end, |at| earliest_end + at)
}
