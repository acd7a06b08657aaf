//! A file as the units that a range of lines is made of.

use std::ops::Range;

use moorline_store::notes::{Hash, Run};
use moorline_syntax::{Fingerprint, Token, Tokens};
use xxhash_rust::xxh3::xxh3_64;

/// A file as a sequence of tokens, or of lines that are not blank.
pub(crate) struct Units {
    pub(crate) hashes: Vec<u64>,
    pub(crate) lines: Vec<(u32, u32)>,
    tokens: Option<Tokens>,
}

impl Units {
    pub(crate) fn of_tokens(tokens: Tokens) -> Self {
        let unit =
            |token: &Token<'_>| (xxh3_64(token.text.as_bytes()), (token.line, token.end_line));
        let (hashes, lines) = tokens.all.iter().map(unit).unzip();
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
            Some(tokens) => Hash(Fingerprint::of_tokens(&tokens.all[run]).0),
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
    pub(crate) fn sum(&self, run: Range<usize>) -> u64 {
        self.hashes[run].iter().fold(0, |sum, unit| sum.wrapping_add(*unit))
    }

    /// How many units on either side of a run help to find it.
    pub(crate) fn neighbours(&self) -> usize {
        if self.tokens.is_some() { 6 } else { 2 }
    }

    pub(crate) fn before(&self, start: usize) -> Hash {
        self.spelling(start.saturating_sub(self.neighbours())..start)
    }

    pub(crate) fn after(&self, end: usize) -> Hash {
        self.spelling(end..(end + self.neighbours()).min(self.len()))
    }

    /// Whether a run shares its first or last line with other tokens than its old neighbours, as
    /// when `save()` has become `await save()`. A formatter that joins lines keeps the neighbours.
    pub(crate) fn has_grown(&self, run: &Range<usize>, old: Run) -> bool {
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
    pub(crate) fn within(&self, (first, last): (u32, u32)) -> Option<Range<usize>> {
        let touches = |unit: &(u32, u32)| unit.1 >= first && unit.0 <= last;
        Some(self.lines.iter().position(touches)?..self.lines.iter().rposition(touches)? + 1)
    }

    pub(crate) fn tokens(&self) -> Option<&Tokens> {
        self.tokens.as_ref()
    }

    pub(crate) fn has_word_within(&self, word: &str, lines: (u32, u32)) -> bool {
        self.within(lines).is_some_and(|run| self.hashes[run].contains(&xxh3_64(word.as_bytes())))
    }
}

pub(crate) fn comma() -> u64 {
    xxh3_64(b",")
}
