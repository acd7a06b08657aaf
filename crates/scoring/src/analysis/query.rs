//! What a query looks for.

use super::stop_words::is_stop_word;
use super::tokens::{Shape, tokens};
use super::word::{Word, fold};
use super::{Term, compound, script};

/// A pasted page is searched by its first terms, which bounds the work of one query.
const MAX_TERMS: usize = 512;
/// Of a character beside the pairs that hold it, and of a compound's inner runs.
const MINOR_WEIGHT: f32 = 0.4;
const PREFIX_WEIGHT: f32 = 0.5;
/// A bare number this long is a ticket, port or error code, unless it could be a year.
const IDENTIFIER_DIGITS: usize = 4;

/// What holding a term says of a document, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// The first letters of a word: it helps to order matches, but makes none.
    Prefix,
    /// A match.
    Word,
    /// A whole identifier, which the best result should hold exactly.
    Identifier,
}

/// One thing that a query looks for.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    /// Spellings that count as one: `github` is also `GitHub`.
    pub forms: Vec<Term>,
    /// How much it counts, up to 1.
    pub weight: f32,
    /// What holding it says.
    pub kind: Kind,
    /// The position in the query of the word or compound that it came from.
    pub token: usize,
}

/// The distinct terms of a query. Stop words are left out unless nothing else is there.
#[derive(Clone, Debug, Default)]
pub struct QueryTerms(Vec<QueryTerm>);

impl QueryTerms {
    /// Analyses `text`. Punctuation and operators of query languages are plain text here.
    pub fn new(text: &str) -> Self {
        let (mut terms, mut stop_words) = (Self::default(), Self::default());
        for (position, token) in tokens(text).enumerate() {
            let source = &text[token.range];
            match token.shape {
                Shape::Word => {
                    let word = fold(source);
                    let is_acronym = matches!(source, "US" | "IT" | "WHO");
                    let is_noise = is_stop_word(&word) && !is_acronym;
                    if is_noise { &mut stop_words } else { &mut terms }.add_word(&word, position);
                }
                Shape::Compound => terms.add_compound(source, position),
                Shape::Unspaced => terms.add_unspaced(source, position),
            }
        }
        if terms.0.is_empty() { stop_words } else { terms }
    }

    /// Terms that are analysed already, each with its weight.
    pub fn weighted(terms: impl Iterator<Item = (Term, f32)>) -> Self {
        let term = |(token, (term, weight))| QueryTerm {
            forms: vec![term],
            weight,
            kind: Kind::Word,
            token,
        };
        Self(terms.enumerate().map(term).collect())
    }

    /// The terms, in order of first appearance.
    pub fn as_slice(&self) -> &[QueryTerm] {
        &self.0
    }

    fn add_word(&mut self, folded: &str, position: usize) {
        let Word { stem, prefix, .. } = Word::new(folded);
        let kind = if is_code(folded) { Kind::Identifier } else { Kind::Word };
        self.add(vec![stem, Term::compound(folded)], 1.0, kind, position);
        if let Some(prefix) = prefix {
            self.add(vec![prefix], PREFIX_WEIGHT, Kind::Prefix, position);
        }
    }

    fn add_compound(&mut self, source: &str, position: usize) {
        let compound = compound::split(source);
        let forms = vec![Term::compound(&compound.whole), Word::new(&compound.whole).stem];
        if compound::is_identifier(source, &compound) {
            self.add(forms, 1.0, Kind::Identifier, position);
        } else {
            self.add(forms, MINOR_WEIGHT, Kind::Word, position);
        }
        for joined in &compound.inner {
            self.add(vec![Term::compound(joined)], MINOR_WEIGHT, Kind::Word, position);
        }
        let parts = compound.parts.iter().map(|part| fold(part));
        parts.filter(|part| !is_stop_word(part)).for_each(|part| self.add_word(&part, position));
    }

    fn add_unspaced(&mut self, run: &str, position: usize) {
        script::grams(run, |gram, characters, at| {
            let stands_alone = characters == 2 || at.len() == run.len();
            let weight = if stands_alone { 1.0 } else { MINOR_WEIGHT };
            self.add(vec![Term::word(gram)], weight, Kind::Word, position);
        });
    }

    fn add(&mut self, forms: Vec<Term>, weight: f32, mut kind: Kind, token: usize) {
        // The number in `PROJ-1234` is no identifier of its own.
        if self.0.iter().any(|known| known.token == token && known.kind == Kind::Identifier) {
            kind = kind.min(Kind::Word);
        }
        if let Some(known) = self.0.iter_mut().find(|known| known.forms[0] == forms[0]) {
            known.weight = known.weight.max(weight);
            known.kind = known.kind.max(kind);
        } else if self.0.len() < MAX_TERMS {
            self.0.push(QueryTerm { forms, weight, kind, token });
        }
    }
}

fn is_code(word: &str) -> bool {
    let is_year = word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
    word.len() >= IDENTIFIER_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit()) && !is_year
}
