//! Text to terms. Documents and queries take the same path, and a query is never syntax.

mod code;
mod compound;
mod query;
mod script;
mod stop_words;
mod tokens;
mod word;

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use code::{Counts, Field, Name, identifiers};
pub use query::{Kind, QueryTerm, QueryTerms};
use tokens::{Shape, tokens};
use word::Word;
pub(crate) use word::fold;

/// The hash of a normalised word, compound, character pair or facet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub u64);

impl Term {
    /// The term of a filter label. No text analyses to it.
    pub fn facet(label: &str) -> Self {
        Self(xxh3_64_with_seed(label.as_bytes(), 0))
    }

    fn word(stem: &str) -> Self {
        Self(xxh3_64_with_seed(stem.as_bytes(), 1))
    }

    fn prefix(letters: &str) -> Self {
        Self(xxh3_64_with_seed(letters.as_bytes(), 3))
    }

    /// Compounds are not stemmed: `get_user` and `get_users` are different names.
    fn compound(joined: &str) -> Self {
        Self(xxh3_64_with_seed(joined.as_bytes(), 2))
    }
}

/// Calls `emit` with each term of `text` and the bytes it came from, in order of position.
/// Returns the length of the text in words.
pub fn terms(text: &str, mut emit: impl FnMut(Term, Range<usize>)) -> u32 {
    let mut length = 0_u32;
    for token in tokens(text) {
        let source = &text[token.range.clone()];
        let words = match token.shape {
            Shape::Word => {
                Word::of(source).terms().for_each(|term| emit(term, token.range.clone()));
                1
            }
            Shape::Compound => {
                let compound = compound::split(source);
                for part in &compound.parts {
                    Word::of(part).terms().for_each(|term| emit(term, token.range.clone()));
                }
                for joined in compound.inner.iter().chain([&compound.whole]) {
                    emit(Term::compound(joined), token.range.clone());
                }
                compound.parts.len()
            }
            Shape::Unspaced => script::grams(source, |gram, _, at| {
                let start = token.range.start;
                emit(Term::word(gram), start + at.start..start + at.end);
            }),
        };
        length = length.saturating_add(words as u32);
    }
    length
}
