//! A piece of code, and the same piece in another version of its file.

mod lines;
mod survival;
mod symbols;
mod version;

use std::rc::Rc;

pub(crate) use self::lines::diff;
pub(crate) use self::survival::Shingles;
pub use self::survival::StillThere;
pub(crate) use self::version::{MOST_BYTES, Unit, Version};

/// How much of a file is meant. Lines count from 1, and both ends belong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    File,
    /// The symbol that has this key.
    Symbol(String),
    /// These lines.
    Lines((u32, u32)),
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Shape {
    File,
    /// With its own name, which tells it from others on the same lines.
    Symbol(Rc<str>),
    Lines,
}

/// A piece of one version of a file.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) version: Rc<Version>,
    pub(crate) shape: Shape,
    pub(crate) lines: (u32, u32),
}

/// How two versions of a region differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Difference {
    None,
    /// In formatting, comments or place.
    Layout,
    Tokens,
}

/// A region as another version has it.
pub(crate) type Counterpart = (Region, Difference);

/// Code that is shorter may well stand in two places by chance.
const DISTINCTIVE_LETTERS: usize = 24;

impl Region {
    pub(crate) fn new(version: Rc<Version>, extent: &Extent) -> Option<Self> {
        match extent {
            Extent::File => Some(Self::whole(&version)),
            Extent::Lines(lines) => Some(Self { version, shape: Shape::Lines, lines: *lines }),
            Extent::Symbol(key) => {
                Some(Self::of_symbol(&version, version.record()?.symbol_by_key(key)?))
            }
        }
    }

    pub(crate) fn whole(version: &Rc<Version>) -> Self {
        Self { version: Rc::clone(version), shape: Shape::File, lines: (1, version.line_count()) }
    }

    pub(crate) fn text(&self) -> &str {
        self.version.excerpt(self.lines)
    }

    /// Its words and operators, less comments.
    pub(crate) fn words(&self) -> Vec<Unit<'_>> {
        let code = self.version.code_words(self.lines);
        if code.is_empty() { self.version.all_words(self.lines) } else { code }
    }

    /// The same code in another version of its file.
    pub(crate) fn find_in(&self, other: &Rc<Version>) -> Option<Counterpart> {
        match &self.shape {
            Shape::File => Some((Self::whole(other), self.version.difference(other))),
            Shape::Symbol(_) => self.find_verbatim(other).or_else(|| self.find_symbol(other)),
            Shape::Lines => self.find_verbatim(other).or_else(|| self.find_lines(other)),
        }
    }

    /// Most commits leave it and its neighbours alone, and then nothing need be parsed.
    fn find_verbatim(&self, other: &Rc<Version>) -> Option<Counterpart> {
        let around = self.version.with_neighbours(self.lines);
        let text = self.version.excerpt(around);
        let only = |version: &Version| {
            let mut found = version.lines_where(text);
            found.next().filter(|_| found.next().is_none())
        };
        let first = only(&self.version).and(only(other))?;
        let lines = (first + self.lines.0 - around.0, first + self.lines.1 - around.0);
        let keeps_ends = (around.0 > 1 || first == 1)
            && (around.1 < self.version.line_count() || other.text().ends_with(text));
        keeps_ends.then(|| (self.placed(other, lines), Difference::None))
    }

    fn placed(&self, version: &Rc<Version>, lines: (u32, u32)) -> Self {
        Self { version: Rc::clone(version), shape: self.shape.clone(), lines }
    }

    /// The share of words that two regions have in common.
    pub(crate) fn likeness(&self, other: &Self) -> f32 {
        let sorted = |region: &Self| {
            let words = region.words().into_iter().filter(Unit::is_word);
            let mut hashes: Vec<u64> = words.map(|it| it.hash).collect();
            hashes.sort_unstable();
            hashes
        };
        let (ours, theirs) = (sorted(self), sorted(other));
        let count = |all: &[u64], one: u64| {
            all.partition_point(|it| *it <= one) - all.partition_point(|it| *it < one)
        };
        let runs = ours.chunk_by(u64::eq);
        let common: usize = runs.map(|run| run.len().min(count(&theirs, run[0]))).sum();
        2.0 * common as f32 / (ours.len() + theirs.len()).max(1) as f32
    }

    fn is_distinctive(&self) -> bool {
        self.text().chars().filter(|it| it.is_alphanumeric()).count() >= DISTINCTIVE_LETTERS
    }
}
