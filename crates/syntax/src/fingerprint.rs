//! Hashes of tokens and of how they are grouped.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Token;

// No UTF-8 text holds these bytes, so different token runs never spell the same.
const OPEN: u8 = 0xF8;
const CLOSE: u8 = 0xF9;
const END: u8 = 0xFA;

/// A hash of normalised tokens. It is the same on every machine.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    /// The fingerprint of a run of tokens. What surrounds the run has no part in it.
    pub fn of_tokens(tokens: &[Token<'_>]) -> Self {
        Self::without(tokens, None)
    }

    /// The same, with every token that reads `name` left blank.
    pub(crate) fn without(tokens: &[Token<'_>], name: Option<&str>) -> Self {
        let mut spelling = Vec::with_capacity(tokens.len() * 8);
        let mut before: Option<&Token<'_>> = None;
        for token in tokens {
            if let Some(before) = before {
                spelling.resize(spelling.len() + usize::from(before.closes), CLOSE);
                spelling.resize(spelling.len() + usize::from(token.opens), OPEN);
            }
            if name != Some(&token.text) {
                spelling.extend_from_slice(token.text.as_bytes());
            }
            spelling.push(END);
            before = Some(token);
        }
        Self(xxh3_64(&spelling))
    }

    pub(crate) fn of_parts<'p>(parts: impl IntoIterator<Item = &'p str>) -> Self {
        let spelling: Vec<u8> =
            parts.into_iter().flat_map(|part| part.bytes().chain([END])).collect();
        Self(xxh3_64(&spelling))
    }

    /// Of the lines that are not blank, with their indentation.
    pub(crate) fn of_text(text: &str) -> Self {
        Self::of_parts(text.lines().map(str::trim_end).filter(|line| !line.is_empty()))
    }

    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self(xxh3_64([self.0.to_le_bytes(), next.0.to_le_bytes()].as_flattened()))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
