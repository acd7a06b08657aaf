//! One word to its term: case, width and accents are folded, and endings removed.

use std::sync::Mutex;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxBuildHasher, FxHashMap};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::xxh3_64;

use super::Term;
use super::stop_words::is_stop_word;

/// Where no stemmer fits the script, a word's first letters are its stem.
const STEM_LETTERS: usize = 5;
const PREFIX_LETTERS: usize = 4;

const SHARDS: usize = 16;
const WORDS_PER_SHARD: usize = 3500;

/// Words by their hashes: stemming costs far more than a look-up. All threads share them, or a
/// server's memory would grow with each of its workers.
static SEEN: [Mutex<FxHashMap<u64, Word>>; SHARDS] =
    [const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; SHARDS];

/// The terms of one word.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub(super) stem: Term,
    /// Its first letters, which it shares with the inflections and typos that no stemmer knows.
    pub(super) prefix: Option<Term>,
    pub(super) is_noise: bool,
}

impl Word {
    /// The terms of a word as it was written.
    pub(super) fn of(written: &str) -> Self {
        let (hash, analyse) = (xxh3_64(written.as_bytes()), || Self::new(&fold(written)));
        let Ok(mut seen) = SEEN[hash as usize % SHARDS].try_lock() else { return analyse() };
        if seen.len() >= WORDS_PER_SHARD {
            seen.clear();
        }
        *seen.entry(hash).or_insert_with(analyse)
    }

    /// The script picks the stemmer, because a query is too short to tell its language.
    pub(super) fn new(folded: &str) -> Self {
        let stem_by = |algorithm| Stemmer::create(algorithm).stem(folded);
        let stem = match folded.chars().next() {
            Some('a'..='z') => stem_by(Algorithm::English),
            Some('\u{400}'..='\u{52f}') => stem_by(Algorithm::Russian),
            Some('\u{620}'..='\u{64a}') => stem_by(Algorithm::Arabic),
            Some('\u{370}'..='\u{3ff}' | '\u{900}'..='\u{dff}') => {
                head(folded, STEM_LETTERS).unwrap_or(folded).into()
            }
            _ => folded.into(),
        };
        let prefix = head(&stem, PREFIX_LETTERS).filter(|head| !head.starts_with(char::is_numeric));
        Self {
            stem: Term::word(&stem),
            prefix: prefix.map(Term::prefix),
            is_noise: is_stop_word(folded),
        }
    }

    pub(super) fn terms(self) -> impl Iterator<Item = Term> {
        std::iter::once(self.stem).chain(self.prefix)
    }
}

fn head(word: &str, letters: usize) -> Option<&str> {
    word.char_indices().nth(letters - 1).map(|(at, last)| &word[..at + last.len_utf8()])
}

pub(crate) fn fold(word: &str) -> String {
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
