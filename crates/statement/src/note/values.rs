//! The numbers, durations and versions in a note.

use super::denial::Denial;
use super::terms::{Term, TermKind, is_file_name};
use super::tokens::Token;
use crate::quantity::{Quantity, Unit, multiplier, number_word};

pub(super) fn value(text: &str, quantity: Quantity) -> Term {
    let (key, denial) = (format!("{quantity:?}"), Denial::None);
    Term {
        text: text.to_owned(),
        kind: TermKind::Value,
        denial,
        is_marked: false,
        quantity: Some(quantity),
        key,
    }
}

/// `5k`, "ten minutes", "a 30-second", "half an hour", `10 * 60`.
pub(super) fn value_at(tokens: &[Token<'_>], at: usize) -> Option<(Term, usize)> {
    let token = &tokens[at];
    if token.text.contains(['/', ':']) || is_file_name(token.text) || is_line_number(tokens, at) {
        return None;
    }
    let next = |length: usize| tokens.get(at + length).filter(|it| it.gap.trim_matches('`') == " ");
    let (head, tail) = token.text.split_once('-').unwrap_or((token.text, ""));
    let is_article = token.is_any("a an one");
    let (mut quantity, mut length) =
        if token.is_any("half") && next(1).is_some_and(|it| it.is_any("a an")) {
            (Quantity::of(0.5), 2)
        } else if let Some(unit) = Unit::after_number(tail) {
            let mut quantity = Quantity::parse(head)
                .or_else(|| number_word(&head.to_lowercase()).map(Quantity::of))?;
            quantity.unit = Some(unit);
            (quantity, 1)
        } else if tail.starts_with(char::is_numeric) {
            return None;
        } else {
            let spelt =
                || number_word(&token.lowercase).or(is_article.then_some(1.0)).map(Quantity::of);
            (Quantity::parse(token.text).or_else(spelt)?, 1)
        };
    while let Some((amount, following)) = quantity.amount().zip(tokens.get(at + length)) {
        let factor = match following.gap.trim() {
            "*" | "×" => Quantity::parse(following.text).and_then(|it| it.amount()),
            "" => multiplier(&following.lowercase),
            _ => None,
        };
        let Some(factor) = factor else { break };
        (quantity, length) = (Quantity::of(amount * factor), length + 1);
    }
    let unit = next(length).filter(|_| quantity.unit.is_none() && !quantity.is_version);
    // "A second call" counts no seconds.
    let unit = unit.filter(|it| !(token.is_any("a") && it.is_any("second byte")));
    if let Some(unit) = unit.and_then(|it| Unit::after_number(it.text)) {
        (quantity.unit, length) = (Some(unit), length + 1);
    } else if (is_article && length == 1) || token.is_any("half") {
        return None;
    }
    let rest = tokens[at + 1..at + length].iter().flat_map(|it| [it.gap, it.text]);
    let text: String = [token.text].into_iter().chain(rest).collect();
    Some((value(&text.replace('`', ""), quantity), length))
}

/// "Line 75" and "issue #12" state nothing of the code.
fn is_line_number(tokens: &[Token<'_>], at: usize) -> bool {
    tokens[at].gap.ends_with('#') || (at > 0 && tokens[at - 1].is_any("line lines issue pr step"))
}
