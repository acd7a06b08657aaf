//! Finds a question's terms in a text, line by line.

use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::Question;
use crate::analysis::{Name, identifiers};

/// What one line has of a question. Terms are positions in [`Question::terms`].
#[derive(Debug, Default)]
pub struct Line {
    /// Its length.
    pub words: u32,
    /// With repeats.
    pub terms: Vec<u16>,
    /// Terms that follow one another here as they do in the question.
    pub pairs: Vec<(u16, u16)>,
    /// The most words in a row that the question quotes from a string on it.
    pub quoted: u32,
}

/// What a name has of a question.
#[derive(Debug, Default)]
pub struct NameMatch {
    /// Each once.
    pub terms: Vec<u16>,
    /// The share of its words that the question has.
    pub coverage: f32,
    /// The term that stands for all of it.
    pub whole: Option<u16>,
}

/// Reads many texts for one question, analysing each identifier once.
pub struct Scanner<'q> {
    question: &'q Question,
    known: FxHashMap<u64, Known>,
    parts: Vec<Option<u16>>,
}

#[derive(Clone)]
struct Known {
    /// In [`Scanner::parts`].
    parts: Range<u32>,
    whole: Option<u16>,
    is_compound: bool,
}

impl<'q> Scanner<'q> {
    /// Knows no identifier yet.
    pub fn new(question: &'q Question) -> Self {
        Self { question, known: FxHashMap::default(), parts: Vec::new() }
    }

    /// One for each line of `text`.
    pub fn lines(&mut self, text: &str) -> Vec<Line> {
        text.lines().map(|line| self.line(line)).collect()
    }

    /// For a symbol's name, or a part of a path.
    pub fn name(&mut self, name: &str) -> NameMatch {
        let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
        let known = if is_plain {
            self.look_up(name)
        } else {
            self.look_up(&identifiers(name).map(|(_, it)| it).collect::<Vec<_>>().join("_"))
        };
        let parts = self.parts_of(&known);
        let mut terms: Vec<u16> = parts.iter().flatten().copied().collect();
        let is_word = !known.is_compound && parts.len() == 1;
        let whole = known.whole.or(terms.first().copied().filter(|_| is_word));
        let coverage =
            if whole.is_some() { 1.0 } else { terms.len() as f32 / parts.len().max(1) as f32 };
        terms.extend(whole);
        terms.sort_unstable();
        terms.dedup();
        NameMatch { terms, coverage, whole }
    }

    fn line(&mut self, text: &str) -> Line {
        let (mut line, mut previous, mut in_a_row) = (Line::default(), None, 0);
        for (start, identifier) in identifiers(text) {
            let known = self.look_up(identifier);
            line.words += known.parts.len() as u32;
            line.terms.extend(known.whole);
            for &part in self.parts_of(&known) {
                let pair = previous.zip(part).filter(|pair| self.question.pairs.contains(pair));
                line.terms.extend(part);
                line.pairs.extend(pair);
                // Words of a message stand apart, unlike those of a name or an expression.
                let goes_on = pair.is_some() && !known.is_compound && text[..start].ends_with(' ');
                in_a_row = if goes_on { in_a_row + 1 } else { 1 };
                if in_a_row > line.quoted.max(1) && is_in_string(text, start) {
                    line.quoted = in_a_row;
                }
                previous = part;
            }
        }
        line
    }

    fn look_up(&mut self, identifier: &str) -> Known {
        let Self { question, known, parts } = self;
        let analyse = || {
            let (name, start) = (Name::of(identifier), parts.len() as u32);
            parts.extend(name.parts.iter().map(|term| question.positions.get(term).copied()));
            Known {
                parts: start..parts.len() as u32,
                whole: name.whole.and_then(|term| question.positions.get(&term).copied()),
                is_compound: name.whole.is_some(),
            }
        };
        known.entry(xxh3_64(identifier.as_bytes())).or_insert_with(analyse).clone()
    }

    fn parts_of(&self, known: &Known) -> &[Option<u16>] {
        &self.parts[known.parts.start as usize..known.parts.end as usize]
    }
}

/// Whether quotes stand near on both sides. Minified code has lines of any length.
fn is_in_string(line: &str, at: usize) -> bool {
    const REACH: usize = 200;
    let (before, after) = line.as_bytes().split_at(at);
    b"\"'`".iter().any(|quote| {
        before.iter().rev().take(REACH).any(|it| it == quote)
            && after.iter().take(REACH).any(|it| it == quote)
    })
}
