//! One word to its term: case, width and accents are folded, and endings removed.

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::Term;

/// Where no stemmer fits the script, a word's first letters stand for it.
const PREFIX_LETTERS: usize = 5;

/// The terms of the words seen so far: stemming costs far more than a look-up.
#[derive(Default)]
pub(super) struct Stems(FxHashMap<u64, Term>);

impl Stems {
    pub(super) fn term(&mut self, word: &str) -> Term {
        *self.0.entry(xxh3_64(word.as_bytes())).or_insert_with(|| stem(&fold(word)))
    }
}

/// The script picks the stemmer, because a query is too short to tell its language.
pub(super) fn stem(folded: &str) -> Term {
    let algorithm = match folded.chars().next() {
        Some('a'..='z') => Algorithm::English,
        Some('\u{400}'..='\u{52f}') => Algorithm::Russian,
        Some('\u{620}'..='\u{64a}') => Algorithm::Arabic,
        Some('\u{370}'..='\u{3ff}' | '\u{900}'..='\u{dff}') => {
            return Term::word(&folded.chars().take(PREFIX_LETTERS).collect::<String>());
        }
        _ => return Term::word(folded),
    };
    Term::word(&Stemmer::create(algorithm).stem(folded))
}

pub(super) fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            // Russian endings need their short i.
            '\u{306}' if folded.ends_with('и') => {
                folded.pop();
                folded.push('й');
            }
            // Accents, Hebrew and Arabic vowel points, the Arabic filler and the soft hyphen.
            '\u{300}'..='\u{36f}'
            | '\u{591}'..='\u{5c7}'
            | '\u{64b}'..='\u{65f}'
            | '\u{640}'
            | '\u{ad}' => {}
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}
