//! Following a range of lines through edits.
//!
//! A range is kept as a run of units: tokens where the language is parsed, so that a formatter
//! changes nothing, and otherwise lines. It is found again by its hash, and once edited, by the
//! units on either side of it or by its words.

use std::ops::Range;
use std::sync::Arc;

use moorline_store::notes::{CodeSnapshot, Hash, Run};
use moorline_syntax::{ClaimScope, Context, Language};

use super::CodeSpan;
use crate::tree_view::{Document, Units, comma, words};

/// The share of its words by which lines are recognised when their neighbours have changed too.
const RECOGNISABLE: f32 = 0.5;
const MOST_HEADS: usize = 64;
/// Of the copies of a run, those nearest to its old place are compared with it.
const MOST_COPIES: usize = 64;

impl CodeSpan {
    fn of_run(document: &Arc<Document>, units: &Units, run: Range<usize>) -> Self {
        let span = |all: (u32, u32), unit: &(u32, u32)| (all.0.min(unit.0), all.1.max(unit.1));
        let lines = units.lines[run.clone()].iter().fold((u32::MAX, 0), span);
        let around =
            document.declared().iter().rfind(|it| (it.line_start..=it.line_end).contains(&lines.0));
        let mut context = match units.tokens() {
            _ if document.is_first_edition() => Context::default(),
            Some(tokens) => tokens.context(run.clone()),
            None => text_context(document, lines.0),
        };
        context.tidy(lines);
        Self {
            document: Arc::clone(document),
            qualname: String::new(),
            key: around.map(|symbol| symbol.key.clone()).unwrap_or_default(),
            lines,
            fingerprint: units.fingerprint(run.clone()),
            body: Hash(units.sum(run.clone())),
            context: document.context_hash(&context, lines),
            context_lines: context.lines,
            run: Some(Run {
                of_tokens: units.tokens().is_some(),
                length: run.len() as u32,
                before: units.before(run.start),
                after: units.after(run.end),
            }),
        }
    }

    /// How many others in its file have its units and its neighbours.
    pub(crate) fn close_copies(&self) -> u32 {
        let count = |run: Run| {
            let units = self.document.units(run.of_tokens)?;
            let is_close = |it: &Range<usize>| {
                (units.before(it.start), units.after(it.end)) == (run.before, run.after)
            };
            Some(
                matches(&self.document, run, self.body, self.fingerprint)
                    .into_iter()
                    .filter(is_close)
                    .count(),
            )
        };
        self.run.and_then(count).unwrap_or(0).saturating_sub(1) as u32
    }

    /// These lines, unless all are blank. Lines that hold only comments, or only a part of one long
    /// token such as a docstring, are kept as text.
    pub(crate) fn of_lines(document: &Arc<Document>, lines: (u32, u32)) -> Option<Self> {
        [true, false].into_iter().find_map(|of_tokens| {
            let units = document.units(of_tokens)?;
            let run = units.within(lines)?;
            let (first, last) = units.lines[run.start];
            let is_part_of_a_token = run.len() == 1 && (first < lines.0 || last > lines.1);
            (!is_part_of_a_token).then(|| Self { lines, ..CodeSpan::of_run(document, units, run) })
        })
    }
}

/// The lines that a line of text is indented under, and the conditions around it. In code, text is
/// a comment or a string, which is about its own words.
fn text_context(document: &Document, line: u32) -> Context {
    let mut context = Context::default();
    if document.is_config() || document.record().is_none() {
        let blocks = document.blocks();
        for head in
            blocks.parents(line).take(MOST_HEADS).chain(blocks.conditions(line).take(MOST_HEADS))
        {
            context.add(blocks.hash(head), (head, head));
        }
    }
    context
}

/// Every place in a file where a run stands unchanged.
pub(super) fn matches(
    document: &Document,
    run: Run,
    sum: Hash,
    fingerprint: Hash,
) -> Vec<Range<usize>> {
    let length = run.length as usize;
    let units = document.units(run.of_tokens).filter(|units| (1..=units.len()).contains(&length));
    let Some(units) = units else { return Vec::new() };
    let mut sliding = units.sum(0..length - 1);
    let mut found = Vec::new();
    for start in 0..=units.len() - length {
        sliding = sliding.wrapping_add(units.hashes[start + length - 1]);
        // Runs that overlap are one repetition, and comparing them all would be quadratic.
        let is_apart = found.last().is_none_or(|last: &Range<usize>| last.end <= start);
        if sliding == sum.0 && is_apart && units.fingerprint(start..start + length) == fingerprint {
            found.push(start..start + length);
        }
        sliding = sliding.wrapping_sub(units.hashes[start]);
    }
    found
}

/// The lines of `seen`, if the file still holds them. Their context may differ.
pub(super) fn intact(document: &Arc<Document>, seen: &CodeSnapshot) -> Option<CodeSpan> {
    let (run, units) = (seen.run?, document.units(seen.run?.of_tokens)?);
    let mut found = matches(document, run, seen.body, seen.fingerprint);
    let none_is_lost = found.len() > seen.copies as usize;
    let neighbours = |found: &Range<usize>| {
        usize::from(units.before(found.start) == run.before)
            + usize::from(units.after(found.end) == run.after)
    };
    let distance = |found: &Range<usize>| units.lines[found.start].0.abs_diff(seen.lines.0);
    let close = found.iter().filter(|found| neighbours(found) == 2).count();
    found.sort_by_key(|found| (2 - neighbours(found), distance(found)));
    found.truncate(MOST_COPIES);
    let spans =
        found.into_iter().map(|found| (CodeSpan::of_run(document, units, found.clone()), found));
    let spans = spans.filter(|(span, found)| is_in_its_symbol(seen, span, neighbours(found)));
    let (best, found) = spans.min_by_key(|(span, found)| {
        let signs = usize::from(span.key == seen.key) + neighbours(found);
        (3 - signs, span.context != seen.context, distance(found))
    })?;
    // If one of several copies is lost, only its whole surroundings show that it is not this one;
    // and if one with the same surroundings is, only its line. 0.1.0 did not count those.
    let close_one_is_lost = || match seen.edition {
        0 => between_neighbours(units, seen)
            .is_some_and(|gap| gap.len() == found.len() && distance(&gap) < distance(&found)),
        _ => close <= seen.close_copies as usize,
    };
    let is_certain = none_is_lost
        || (best.key == seen.key
            && neighbours(&found) == 2
            && (distance(&found) == 0 || !close_one_is_lost()));
    let is_twin = || {
        let gap = between_neighbours(units, seen).filter(|gap| !gap.is_empty());
        let is_apart = |gap: &Range<usize>| gap.end <= found.start || found.end <= gap.start;
        gap.is_some_and(|gap| {
            is_apart(&gap) && (neighbours(&found) == 0 || distance(&gap) < distance(&found))
        })
    };
    (is_certain && !units.has_grown(&found, run) && (neighbours(&found) == 2 || !is_twin()))
        .then_some(best)
}

/// The same lines in another function or under another key are a twin, unless the old one has only
/// been renamed or renumbered, which leaves their neighbours.
fn is_in_its_symbol(seen: &CodeSnapshot, span: &CodeSpan, neighbours: usize) -> bool {
    let holds = |key: &str| {
        let symbol = span.document.symbol_by_key(key)?;
        Some(symbol.line_start <= span.lines.1 && span.lines.0 <= symbol.line_end)
    };
    let unnumbered = |key: &'_ str| key.split('#').next().map(str::to_owned);
    if span.key == seen.key || (neighbours == 2 && unnumbered(&span.key) == unnumbered(&seen.key)) {
        return true;
    }
    if seen.key.is_empty() {
        let around = span.document.symbol_by_key(&span.key);
        return neighbours == 2
            || !around.is_some_and(|it| {
                it.scope() == ClaimScope::Function && it.name_line < span.lines.0
            });
    }
    holds(&seen.key).unwrap_or(neighbours > 0)
}

/// Whether lines of configuration, read by themselves, set the same keys to the same values.
pub(super) fn has_same_values(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    let document = &span.document;
    let values = |text: &str| {
        let is_json = document.record()?.language == Language::Json;
        let text = if is_json { format!("{{{text}\n}}") } else { text.to_owned() };
        let record = moorline_syntax::extract(&document.path, &text).ok()?;
        (!record.has_errors && record.symbols.len() > 1).then(|| record.fingerprint())
    };
    let starts_a_key = || document.declared().iter().any(|it| it.line_start == span.lines.0);
    // Keys within YAML's lists are no symbols, and the inside of a block scalar only looks like keys.
    let is_in_yaml_list = || {
        let is_scalar = |line| document.excerpt((line, line)).contains(['|', '>', '"', '\'']);
        document.record().is_some_and(|it| it.language == Language::Yaml)
            && !document.blocks().parents(span.lines.0).any(is_scalar)
    };
    document.is_config()
        && (span.context, &span.key) == (seen.context, &seen.key)
        && (starts_a_key() || is_in_yaml_list())
        && seen.own_source().and_then(|it| values(&it)).is_some_and(|old| {
            span.fingerprint != seen.fingerprint && values(&span.own_text()) == Some(old)
        })
}

/// Whether `span` starts where `seen` did and has one comma less among its tokens, as the last item
/// of a list has once those below it are removed.
pub(super) fn has_become_last_item(seen: &CodeSnapshot, span: &CodeSpan) -> bool {
    let starts_alike = seen.run.zip(span.run).is_some_and(|(old, new)| old.before == new.before);
    starts_alike && span.body.0.wrapping_add(comma()) == seen.body.0
}

/// What stands in the place of the lines of `seen`, if anything does.
pub(super) fn edited(document: &Arc<Document>, seen: &CodeSnapshot) -> Option<CodeSpan> {
    let (run, units) = (seen.run?, document.units(seen.run?.of_tokens)?);
    match between_neighbours(units, seen) {
        Some(gap) if gap.is_empty() => None,
        Some(gap) => Some(CodeSpan::of_run(document, units, gap)),
        None => by_words(document, seen).or_else(|| beside_a_neighbour(document, units, run, seen)),
    }
}

/// The positions that pass `test`, nearest to a line first.
fn nearest(units: &Units, line: u32, test: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut found: Vec<usize> = (0..=units.len()).filter(|at| test(*at)).collect();
    let line_at = |at: usize| units.lines.get(at).or(units.lines.last()).map_or(1, |it| it.0);
    found.sort_by_key(|at| line_at(*at).abs_diff(line));
    found.truncate(32);
    found
}

/// What stands between the old neighbours of `seen`, unless that is a copy of it.
fn between_neighbours(units: &Units, seen: &CodeSnapshot) -> Option<Range<usize>> {
    let (run, line) = (seen.run?, seen.lines.0);
    let length = run.length as usize;
    let starts = nearest(units, line, |at| units.before(at) == run.before);
    let ends = nearest(units, line, |at| units.after(at) == run.after);
    let gaps = starts.iter().flat_map(|start| ends.iter().map(|end| *start..*end));
    gaps.filter(|gap| gap.start <= gap.end && gap.len() <= 3 * length + 10 * units.neighbours())
        .filter(|gap| gap.len() != length || units.fingerprint(gap.clone()) != seen.fingerprint)
        .min_by_key(|gap| gap.len().abs_diff(length))
}

pub(super) fn by_words(document: &Arc<Document>, seen: &CodeSnapshot) -> Option<CodeSpan> {
    let source = seen.own_source()?;
    let (wanted, height) = (words::of(&source, ""), source.lines().count() as u32);
    let last_start = document.line_count().saturating_sub(height) + 1;
    // A tall window need not be tried at every line.
    let starts = (1..=last_start).step_by((height as usize / 8).max(1));
    let scored = starts.map(|first| {
        let lines = (first, (first + height).saturating_sub(1).min(document.line_count()));
        (words::likeness(&wanted, &words::of(document.excerpt(lines), "")), lines)
    });
    let distance = |lines: &(u32, u32)| lines.0.abs_diff(seen.lines.0);
    let (likeness, lines) =
        scored.max_by(|a, b| a.0.total_cmp(&b.0).then(distance(&b.1).cmp(&distance(&a.1))))?;
    CodeSpan::of_lines(document, lines)
        .filter(|span| likeness >= RECOGNISABLE && span.fingerprint != seen.fingerprint)
}

/// The last resort. Where the text is kept, what it finds must be in the same symbol and share a word.
fn beside_a_neighbour(
    document: &Arc<Document>,
    units: &Units,
    run: Run,
    seen: &CodeSnapshot,
) -> Option<CodeSpan> {
    let length = run.length as usize;
    let starts = nearest(units, seen.lines.0, |at| units.before(at) == run.before);
    let ends = nearest(units, seen.lines.1, |at| units.after(at) == run.after);
    let following = starts.first().map(|start| *start..(start + length).min(units.len()));
    let found = following.or_else(|| ends.first().map(|end| end.saturating_sub(length)..*end))?;
    let span = (!found.is_empty()).then(|| CodeSpan::of_run(document, units, found))?;
    let is_akin = |source: &str| {
        let likeness = words::likeness(&words::of(source, ""), &words::of(&span.own_text(), ""));
        !seen.key.is_empty() && span.key == seen.key && likeness > 0.0
    };
    let is_edited = span.fingerprint != seen.fingerprint;
    seen.own_source().is_none_or(|source| is_edited && is_akin(&source)).then_some(span)
}
