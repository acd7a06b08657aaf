//! Source code to terms. Code repeats few names many times, so each is analysed once.

use rustc_hash::FxHashMap;

use super::tokens::{Shape, tokens};
use super::word::Word;
use super::{Term, compound, script};

/// A longer run of letters and digits is encoded data.
const LONGEST_NAME: usize = 80;

/// Where in a file a term stands. Each place has terms of its own, and so its own rarities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Anywhere in its text.
    Text,
    /// In the name of something that it declares.
    Declared,
    /// In its path.
    Path,
}

impl Term {
    /// The same word in `field`.
    pub fn within(self, field: Field) -> Self {
        Self(self.0.rotate_left(21 * field as u32))
    }
}

/// The terms of one identifier or word.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// Its words, less stop words.
    pub parts: Vec<Term>,
    /// All of it as one word, if it has several: `UrlMap` and `url_map` are both `urlmap`.
    pub whole: Option<Term>,
}

impl Name {
    /// Analyses one of [`identifiers`].
    pub fn of(identifier: &str) -> Self {
        let mut name = Self::default();
        if identifier.len() > LONGEST_NAME && identifier.is_ascii() {
            return name;
        }
        for token in tokens(identifier) {
            let source = &identifier[token.range];
            match token.shape {
                Shape::Word => name.add(source),
                Shape::Compound => {
                    let (parts, _) = compound::parts(source);
                    for part in &parts {
                        name.add(part);
                    }
                    name.whole = (parts.len() > 1).then(|| Word::of(&parts.concat()).stem);
                }
                Shape::Unspaced => {
                    script::grams(source, |gram, _, _| name.parts.push(Term::word(gram)));
                }
            }
        }
        name
    }

    /// The one term that stands for all of it.
    pub fn term(&self) -> Option<Term> {
        self.whole.or(self.parts.first().copied().filter(|_| self.parts.len() == 1))
    }

    /// Its words, then its whole.
    pub fn terms(&self) -> impl Iterator<Item = Term> + use<'_> {
        self.parts.iter().copied().chain(self.whole)
    }

    fn add(&mut self, part: &str) {
        let word = Word::of(part);
        self.parts.extend((!word.is_noise).then_some(word.stem));
    }
}

/// The runs of letters, digits and underscores in `text`, each with its offset.
pub fn identifiers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let (bytes, mut end) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_inside)?;
        let length = bytes[start..].iter().position(|byte| !is_inside(byte));
        end = length.map_or(bytes.len(), |length| start + length);
        Some((start, &text[start..end]))
    })
}

/// How often each term occurs in a file.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    /// In no order.
    pub terms: FxHashMap<Term, u32>,
    /// The length of its text.
    pub words: u32,
}

impl Counts {
    /// Counts a file's text.
    pub fn of(text: &str) -> Self {
        let mut names = FxHashMap::<&str, u32>::default();
        for (_, identifier) in identifiers(text) {
            *names.entry(identifier).or_default() += 1;
        }
        let mut counts = Self::default();
        counts.terms.reserve(names.len());
        for (identifier, times) in names {
            let name = Name::of(identifier);
            counts.words += times * name.parts.len() as u32;
            name.terms().for_each(|term| *counts.terms.entry(term).or_default() += times);
        }
        counts
    }

    /// Adds the words of `text` to a field, often enough that the file's length does not dilute them.
    pub fn add(&mut self, field: Field, text: &str) {
        let times = 1 + self.words / 200;
        for (_, identifier) in identifiers(text) {
            self.terms.extend(Name::of(identifier).terms().map(|it| (it.within(field), times)));
        }
    }
}
