//! Code as a bag of words: enough to say that two pieces resemble each other, in any language.

use std::cmp::{Ordering, Reverse};

use xxhash_rust::xxh3::xxh3_64;

/// How many words stand for a piece of code in the search for it.
const WORD_HASHES: usize = 16;

/// The hashes of some words, sorted, with repeats.
pub(crate) type Words = Vec<u32>;

pub(crate) fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

pub(crate) fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_letter(letter)).filter(|word| !word.is_empty())
}

pub(crate) fn hash(word: &str) -> u32 {
    xxh3_64(word.as_bytes()) as u32
}

/// Where `word` stands in `text` with no letter on either side.
pub(crate) fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    text.match_indices(word).map(|(at, _)| at).filter(move |at| {
        !text[..*at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

/// Words that any two functions share.
fn is_boilerplate(word: &str) -> bool {
    const WORDS: [&str; 24] = [
        "async", "class", "const", "def", "else", "export", "final", "fn", "for", "func",
        "function", "if", "in", "let", "mut", "private", "pub", "public", "return", "self",
        "static", "this", "var", "void",
    ];
    WORDS.binary_search(&word).is_ok()
}

fn telling<'t>(text: &'t str, own_name: &'t str) -> impl Iterator<Item = &'t str> {
    split(text).filter(move |word| *word != own_name && !is_boilerplate(word))
}

/// The words that tell a piece of code from another, apart from its name.
pub(crate) fn of(text: &str, own_name: &str) -> Words {
    let mut words: Words = telling(text, own_name).map(hash).collect();
    words.sort_unstable();
    words
}

/// Its longest words, which tend to be its rarest.
pub(crate) fn word_hashes(text: &str, own_name: &str) -> Vec<u32> {
    let mut words: Vec<&str> = telling(text, own_name).collect();
    words.sort_unstable_by_key(|word| (Reverse(word.len()), *word));
    words.dedup();
    words.into_iter().take(WORD_HASHES).map(hash).collect()
}

/// The share of their words that two pieces have in common, from 0 to 1.
pub(crate) fn likeness(one: &[u32], other: &[u32]) -> f32 {
    let (mut left, mut right, mut shared) = (0, 0, 0);
    while let (Some(a), Some(b)) = (one.get(left), other.get(right)) {
        let order = a.cmp(b);
        left += usize::from(order != Ordering::Greater);
        right += usize::from(order != Ordering::Less);
        shared += usize::from(order == Ordering::Equal);
    }
    (2 * shared) as f32 / (one.len() + other.len()).max(1) as f32
}
