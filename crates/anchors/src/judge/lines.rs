//! Following a range of lines through edits.
//!
//! A range is kept as a run of units: tokens where the language is parsed, so that a formatter
//! changes nothing, and otherwise lines. It is found again by its hash, and once edited, by the
//! units on either side of it or by its words.

use std::ops::Range;
use std::sync::Arc;

use moorline_store::notes::{Hash, Run, Sighting};
use moorline_syntax::{Fingerprint, Token};
use xxhash_rust::xxh3::xxh3_64;

use super::Spot;
use crate::survey::{Document, words};

/// The share of its words by which lines are recognised when their neighbours have changed too.
const RECOGNISABLE: f32 = 0.5;

/// A file as a sequence of tokens, or of lines that are not blank.
pub(crate) struct Units {
    hashes: Vec<u64>,
    lines: Vec<(u32, u32)>,
    tokens: Option<Vec<Token<'static>>>,
}

impl Units {
    pub(crate) fn of_tokens(tokens: Vec<Token<'static>>) -> Self {
        let unit =
            |token: &Token<'_>| (xxh3_64(token.text.as_bytes()), (token.line, token.end_line));
        let (hashes, lines) = tokens.iter().map(unit).unzip();
        Self { hashes, lines, tokens: Some(tokens) }
    }

    pub(crate) fn of_lines(text: &str) -> Self {
        let numbered =
            text.lines().map(str::trim_end).zip(1..).filter(|(line, _)| !line.is_empty());
        let (hashes, lines) =
            numbered.map(|(line, at)| (xxh3_64(line.as_bytes()), (at, at))).unzip();
        Self { hashes, lines, tokens: None }
    }

    pub(crate) fn len(&self) -> usize {
        self.hashes.len()
    }

    pub(crate) fn fingerprint(&self, run: Range<usize>) -> Hash {
        match &self.tokens {
            Some(tokens) => Hash(Fingerprint::of_tokens(&tokens[run]).0),
            None => self.spelling(run),
        }
    }

    /// A hash of the units alone, without how the syntax groups them.
    fn spelling(&self, run: Range<usize>) -> Hash {
        let mix = |hash: u64, unit: &u64| {
            (hash.rotate_left(23) ^ unit).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        };
        Hash(self.hashes[run].iter().fold(1, mix))
    }

    /// A hash that can slide along the file at one step a unit.
    fn sum(&self, run: Range<usize>) -> u64 {
        self.hashes[run].iter().fold(0, |sum, unit| sum.wrapping_add(*unit))
    }

    fn context(&self) -> usize {
        if self.tokens.is_some() { 6 } else { 2 }
    }

    fn before(&self, start: usize) -> Hash {
        self.spelling(start.saturating_sub(self.context())..start)
    }

    fn after(&self, end: usize) -> Hash {
        self.spelling(end..(end + self.context()).min(self.len()))
    }

    /// Whether a run shares its first or last line with other tokens than its old neighbours, as
    /// when `save()` has become `await save()`. A formatter that joins lines keeps the neighbours.
    fn has_grown(&self, run: &Range<usize>, old: Run) -> bool {
        // A token of several lines may always have shared one of them.
        let are_on_one_line = |own: usize, other: Option<usize>| {
            let (line, end_line) = self.lines[own];
            let other = other.and_then(|at| self.lines.get(at));
            line == end_line && other.is_some_and(|other| (other.0..=other.1).contains(&line))
        };
        // A list's last comma becomes a token only when another item is added below it.
        let next = run.end + usize::from(self.hashes.get(run.end) == Some(&comma()));
        (are_on_one_line(run.start, run.start.checked_sub(1))
            && self.before(run.start) != old.before)
            || (are_on_one_line(run.end - 1, Some(next)) && self.after(run.end) != old.after)
    }

    /// The units that touch these lines.
    fn within(&self, (first, last): (u32, u32)) -> Option<Range<usize>> {
        let touches = |unit: &(u32, u32)| unit.1 >= first && unit.0 <= last;
        Some(self.lines.iter().position(touches)?..self.lines.iter().rposition(touches)? + 1)
    }

    fn spot(&self, document: &Arc<Document>, run: Range<usize>) -> Spot {
        let span = |all: (u32, u32), unit: &(u32, u32)| (all.0.min(unit.0), all.1.max(unit.1));
        let lines = self.lines[run.clone()].iter().fold((u32::MAX, 0), span);
        let around =
            document.declared().iter().rfind(|it| (it.line_start..=it.line_end).contains(&lines.0));
        Spot {
            document: Arc::clone(document),
            qualname: String::new(),
            key: around.map(|symbol| symbol.key.clone()).unwrap_or_default(),
            lines,
            fingerprint: self.fingerprint(run.clone()),
            body: Hash(self.sum(run.clone())),
            run: Some(Run {
                of_tokens: self.tokens.is_some(),
                length: run.len() as u32,
                before: self.before(run.start),
                after: self.after(run.end),
            }),
        }
    }
}

impl Spot {
    /// These lines, unless all are blank. Lines that hold only comments, or only a part of one long
    /// token such as a docstring, are kept as text.
    pub(crate) fn of_lines(document: &Arc<Document>, lines: (u32, u32)) -> Option<Self> {
        [true, false].into_iter().find_map(|of_tokens| {
            let units = document.units(of_tokens)?;
            let run = units.within(lines)?;
            let (first, last) = units.lines[run.start];
            let is_part_of_a_token = run.len() == 1 && (first < lines.0 || last > lines.1);
            (!is_part_of_a_token).then(|| Self { lines, ..units.spot(document, run) })
        })
    }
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

/// The lines of `seen`, if the file still holds them.
pub(super) fn intact(document: &Arc<Document>, seen: &Sighting) -> Option<Spot> {
    let (run, units) = (seen.run?, document.units(seen.run?.of_tokens)?);
    let found = matches(document, run, seen.body, seen.fingerprint);
    let none_is_lost = found.len() > seen.copies as usize;
    let signs = |spot: &Spot| {
        let context =
            spot.run.map_or([false; 2], |it| [it.before == run.before, it.after == run.after]);
        usize::from(spot.key == seen.key) + context.iter().filter(|it| **it).count()
    };
    let spots = found.into_iter().map(|found| (units.spot(document, found.clone()), found));
    let (best, found) =
        spots.min_by_key(|(spot, _)| (3 - signs(spot), spot.lines.0.abs_diff(seen.lines.0)))?;
    // If one of several copies is lost, only its whole surroundings show that it is not this one.
    ((none_is_lost || signs(&best) == 3) && !units.has_grown(&found, run)).then_some(best)
}

/// Whether `spot` starts where `seen` did and has one comma less among its tokens, as the last item
/// of a list has once those below it are removed.
pub(super) fn has_become_last_item(seen: &Sighting, spot: &Spot) -> bool {
    let starts_alike = seen.run.zip(spot.run).is_some_and(|(old, new)| old.before == new.before);
    starts_alike && spot.body.0.wrapping_add(comma()) == seen.body.0
}

fn comma() -> u64 {
    xxh3_64(b",")
}

/// What stands in the place of the lines of `seen`, if anything does.
pub(super) fn edited(document: &Arc<Document>, seen: &Sighting) -> Option<Spot> {
    let (run, units) = (seen.run?, document.units(seen.run?.of_tokens)?);
    match between_neighbours(units, run, seen.lines.0) {
        Some(gap) if gap.is_empty() => None,
        Some(gap) => Some(units.spot(document, gap)),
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

fn between_neighbours(units: &Units, run: Run, line: u32) -> Option<Range<usize>> {
    let length = run.length as usize;
    let starts = nearest(units, line, |at| units.before(at) == run.before);
    let ends = nearest(units, line, |at| units.after(at) == run.after);
    let gaps = starts.iter().flat_map(|start| ends.iter().map(|end| *start..*end));
    gaps.filter(|gap| gap.start <= gap.end && gap.len() <= 3 * length + 10 * units.context())
        .min_by_key(|gap| gap.len().abs_diff(length))
}

fn by_words(document: &Arc<Document>, seen: &Sighting) -> Option<Spot> {
    let source = seen.source.as_deref()?;
    let (wanted, height) = (words::of(source, ""), source.lines().count() as u32);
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
    Spot::of_lines(document, lines)
        .filter(|spot| likeness >= RECOGNISABLE && spot.fingerprint != seen.fingerprint)
}

/// The last resort where no text is kept.
fn beside_a_neighbour(
    document: &Arc<Document>,
    units: &Units,
    run: Run,
    seen: &Sighting,
) -> Option<Spot> {
    let length = run.length as usize;
    let starts = nearest(units, seen.lines.0, |at| units.before(at) == run.before);
    let ends = nearest(units, seen.lines.1, |at| units.after(at) == run.after);
    let following = starts.first().map(|start| *start..(start + length).min(units.len()));
    let found = following.or_else(|| ends.first().map(|end| end.saturating_sub(length)..*end))?;
    (seen.source.is_none() && !found.is_empty()).then(|| units.spot(document, found))
}
