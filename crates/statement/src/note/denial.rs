//! What a note says is absent.

use super::tokens::{Markup, Token};
use crate::words::is_filler;

/// How far a negation reaches, in tokens.
const REACH: usize = 9;

const NEGATIONS: &str = "no not never without nothing neither nor cannot lacks lack lacking ignores \
                         ignoring unaware regardless";
const CLAUSE_WORDS: &str =
    "so but because and when if unless until while which since then although";
/// "X is not supported" denies what comes before it.
const PRESENCE: &str = "exist exists supported implemented used available defined present set \
                        configured installed enabled checked validated handled honoured honored \
                        consulted included applied called read passed provided";
const ABSENCE: &str = "missing absent unsupported unimplemented unused ignored";
/// "Does not support X" denies X, not support.
const LIGHT_VERBS: &str = "depend depends rely support supports handle handles check checks checking look looking \
                           accept accepts offer provide include contain define expose option \
                           parameter argument flag setting built-in longer such kind explicit";

/// Whether a note says that something is not there.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Denial {
    /// It does not.
    #[default]
    None,
    /// It stands somewhere in a negated clause.
    Loose,
    /// It is what the negation is about.
    Direct,
}

/// The denial of each token.
pub(super) fn denials(tokens: &[Token<'_>]) -> Vec<Denial> {
    let mut denials = vec![Denial::None; tokens.len()];
    let ends_clause = |it: &Token<'_>| it.opens_clause || it.is_any(CLAUSE_WORDS);
    for (at, token) in tokens.iter().enumerate() {
        let negates = token.is_any(NEGATIONS) || token.lowercase.ends_with("n't");
        let is_absence = token.is_any(ABSENCE) && at > 0 && tokens[at - 1].is_any("is are");
        if !(negates || is_absence) || is_order(tokens, at) || is_condition(tokens, at) {
            continue;
        }
        let after = (at + 1..tokens.len()).take(REACH).take_while(|it| !ends_clause(&tokens[*it]));
        let after: Vec<usize> = after.collect();
        let next =
            after.iter().map(|it| &tokens[*it]).find(|it| !it.is_any("yet be been currently"));
        let is_passive = is_absence
            || next.is_some_and(|it| {
                it.is_any(PRESENCE) && (it.is_any("exist exists") || is_after_be(tokens, at))
            });
        if is_passive {
            let first = (0..at).rev().take(REACH).find(|it| ends_clause(&tokens[*it]));
            mark(tokens, first.unwrap_or(at.saturating_sub(REACH))..at, &mut denials);
        } else {
            mark(tokens, after, &mut denials);
        }
    }
    denials
}

fn is_after_be(tokens: &[Token<'_>], at: usize) -> bool {
    tokens[at].is_any("isn't aren't") || (at > 0 && tokens[at - 1].is_any("is are"))
}

/// "If the file is not there" describes a case, and denies nothing.
fn is_condition(tokens: &[Token<'_>], at: usize) -> bool {
    let start = (0..=at)
        .rev()
        .take(REACH)
        .find(|it| tokens[*it].opens_clause)
        .unwrap_or(at.saturating_sub(REACH));
    let clause = tokens[start..at].iter().rev().take_while(|it| !it.is_any("so but then"));
    // "Without a theme, the default applies."
    (tokens[at].is_any("without") && tokens[at].opens_sentence)
        || (!tokens[at].is_any("ignores ignoring without")
            && clause.into_iter().any(|it| it.is_any("if when unless whenever that whose")))
}

/// "Never do this" tells the reader what to do, and nothing about the code.
fn is_order(tokens: &[Token<'_>], at: usize) -> bool {
    let opens = |at: usize| {
        tokens[at].opens_clause || (at > 0 && tokens[at - 1].is_any("so and but please you"))
    };
    let follows = |words| at > 0 && tokens[at - 1].is_any(words);
    (tokens[at].is_any("never don't") && opens(at))
        || (follows("do") && opens(at - 1))
        || follows("must should")
        || tokens[at].is_any("mustn't shouldn't")
}

fn mark(tokens: &[Token<'_>], reach: impl IntoIterator<Item = usize>, denials: &mut [Denial]) {
    // The object ends at the first small word after it: "no retry logic | in the client".
    let (mut has_begun, mut has_ended) = (false, false);
    for at in reach {
        let token = &tokens[at];
        let is_small = token.markup == Markup::Prose && is_filler(&token.lowercase);
        has_ended = (has_ended || (has_begun && is_small && !token.is_any("the a an any its")))
            && !token.is_any("or nor");
        let is_object = !is_small && !token.is_any(LIGHT_VERBS);
        has_begun |= is_object;
        let denial = if is_object && !has_ended { Denial::Direct } else { Denial::Loose };
        denials[at] = denials[at].max(denial);
    }
}
