//! What a query looks for.

use super::stop_words::is_stop_word;
use super::tokens::{Shape, tokens};
use super::word::{fold, stem};
use super::{Term, compound, script};

/// A pasted page is searched by its first terms, which bounds the work of one query.
const MAX_TERMS: usize = 256;
/// Of a character beside the pairs that hold it, and of a compound's inner runs.
const MINOR_WEIGHT: f32 = 0.4;
/// A bare number this long is a ticket, port or error code, unless it could be a year.
const IDENTIFIER_DIGITS: usize = 4;

/// One thing that a query looks for.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    /// Spellings that count as one: `github` is also `GitHub`.
    pub forms: Vec<Term>,
    /// How much it counts, up to 1.
    pub weight: f32,
    /// Whether it is a whole identifier, which the best result should hold exactly.
    pub identifier: bool,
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
                    let into = if is_stop_word(&word) && !is_acronym {
                        &mut stop_words
                    } else {
                        &mut terms
                    };
                    into.add(
                        vec![stem(&word), Term::compound(&word)],
                        1.0,
                        is_code(&word),
                        position,
                    );
                }
                Shape::Compound => terms.add_compound(source, position),
                Shape::Unspaced => {
                    script::grams(source, |gram, characters, at| {
                        let weight = if characters == 2 || at.len() == source.len() {
                            1.0
                        } else {
                            MINOR_WEIGHT
                        };
                        terms.add(vec![Term::word(gram)], weight, false, position);
                    });
                }
            }
        }
        if terms.0.is_empty() { stop_words } else { terms }
    }

    /// The terms, in order of first appearance.
    pub fn as_slice(&self) -> &[QueryTerm] {
        &self.0
    }

    fn add_compound(&mut self, source: &str, position: usize) {
        let compound = compound::split(source);
        let identifier = compound::is_identifier(source, &compound);
        let forms = vec![Term::compound(&compound.whole), stem(&compound.whole)];
        self.add(forms, if identifier { 1.0 } else { MINOR_WEIGHT }, identifier, position);
        for joined in &compound.inner {
            self.add(vec![Term::compound(joined)], MINOR_WEIGHT, false, position);
        }
        for part in compound.parts.iter().map(|part| fold(part)).filter(|part| !is_stop_word(part))
        {
            self.add(vec![stem(&part), Term::compound(&part)], 1.0, false, position);
        }
    }

    fn add(&mut self, forms: Vec<Term>, weight: f32, identifier: bool, token: usize) {
        if let Some(known) = self.0.iter_mut().find(|known| known.forms[0] == forms[0]) {
            known.weight = known.weight.max(weight);
            known.identifier |= identifier;
        } else if self.0.len() < MAX_TERMS {
            self.0.push(QueryTerm { forms, weight, identifier, token });
        }
    }
}

fn is_code(word: &str) -> bool {
    let is_year = word.len() == 4 && (word.starts_with("19") || word.starts_with("20"));
    word.len() >= IDENTIFIER_DIGITS && word.bytes().all(|byte| byte.is_ascii_digit()) && !is_year
}
