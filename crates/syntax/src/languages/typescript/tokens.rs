//! What does not count in a TypeScript or JavaScript fingerprint: all that Prettier may change.

use std::borrow::Cow;

use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, is_trailing, unescape_quotes};

pub(super) fn treat(node: Node<'_>) -> TokenRule<'_> {
    match node.kind() {
        "string" if node.is_named() => TokenRule::Text(string(node)),
        "number" if node.is_named() => TokenRule::Text(number(node.text())),
        "hash_bang_line" => TokenRule::Text(node.text().trim_end().into()),
        "regex_flags" => {
            let mut flags: Vec<_> = node.text().chars().collect();
            flags.sort_unstable();
            TokenRule::Text(flags.into_iter().collect())
        }
        ";" if !is_in_for_head(node) => TokenRule::Drop,
        "," if is_optional_comma(node) => TokenRule::Drop,
        "(" | ")" if node.parent().is_some_and(has_optional_parentheses) => TokenRule::Drop,
        // Parentheses are all that tells `() => ({})` from `() => {}`.
        "{" if node.parent_kind() == "object" => TokenRule::Text("({".into()),
        "|" | "&" if node.previous().is_none() => TokenRule::Drop,
        "parenthesized_expression" | "parenthesized_type" => TokenRule::Flatten,
        "binary_expression" | "union_type" | "intersection_type" | "sequence_expression"
            if is_associative(node) =>
        {
            TokenRule::Flatten
        }
        "jsx_text" | "html_character_reference" | "jsx_expression" if is_jsx_text(node) => {
            jsx_text(node)
        }
        _ => TokenRule::Plain,
    }
}

fn is_in_for_head(semicolon: Node<'_>) -> bool {
    semicolon.parent().is_some_and(|parent| {
        parent.kind() == "for_statement"
            || parent.parent_kind() == "for_statement" && parent.role() != "body"
    })
}

fn is_optional_comma(comma: Node<'_>) -> bool {
    // In `[a, ,]` the last comma makes a hole.
    let is_hole = || comma.previous().is_some_and(|before| matches!(before.kind(), "," | "["));
    matches!(comma.parent_kind(), "interface_body" | "object_type" | "class_body")
        || is_trailing(comma) && !is_hole()
}

fn has_optional_parentheses(node: Node<'_>) -> bool {
    match node.kind() {
        "parenthesized_type" => true,
        "parenthesized_expression" => !ends_optional_chain(node) && !hides_declaration(node),
        "arguments" => node.parent_kind() == "new_expression" && node.first_named().is_none(),
        "formal_parameters" => node.parent_kind() == "arrow_function",
        _ => false,
    }
}

/// `(function f() {})` declares nothing.
fn hides_declaration(parentheses: Node<'_>) -> bool {
    matches!(parentheses.parent_kind(), "expression_statement" | "export_statement")
        && parentheses
            .first_named()
            .is_some_and(|inner| inner.field("name").is_some() && inner.field("body").is_some())
}

/// `(a?.b).c` throws where `a?.b.c` does not.
fn ends_optional_chain(parentheses: Node<'_>) -> bool {
    let is_optional =
        |link: Node<'_>| link.child("optional_chain").is_some() || link.child("?.").is_some();
    let mut links = std::iter::successors(parentheses.first_named(), |link| {
        link.field("object").or_else(|| link.field("function"))
    });
    matches!(parentheses.role(), "object" | "function")
        && !parentheses.parent().is_some_and(is_optional)
        && links.any(is_optional)
}

/// Whether it is an operand of the same operator, where grouping means nothing: `a && (b && c)`.
fn is_associative(node: Node<'_>) -> bool {
    let operator = node.field_text("operator");
    let mut holders = node.ancestors();
    matches!(operator, "" | "&&" | "||" | "??")
        && holders.find(|holder| !holder.kind().starts_with("parenthesized_")).is_some_and(
            |holder| holder.kind() == node.kind() && holder.field_text("operator") == operator,
        )
}

fn number(text: &str) -> Cow<'_, str> {
    match canonical_number(text) {
        number if number.contains('.') => {
            number.replace(".e", "e").trim_end_matches('.').to_owned().into()
        }
        number => number,
    }
}

fn string(node: Node<'_>) -> Cow<'_, str> {
    let text = node.text();
    let inside = text.get(1..text.len().saturating_sub(1)).unwrap_or(text);
    let is_key =
        matches!(node.role(), "key" | "name" | "property") && node.parent_kind() != "module";
    let is_word = !inside.starts_with(|c: char| c.is_ascii_digit())
        && inside.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'));
    let is_number =
        || inside.parse::<f64>().is_ok_and(|value| value.to_string() == inside && value >= 0.0);
    if is_key && !inside.is_empty() && (is_word || is_number()) {
        return inside.into();
    }
    let mut spelling = String::from('"');
    if node.parent_kind() == "jsx_attribute" {
        spelling.push_str(&inside.replace("&quot;", "\"").replace("&apos;", "'"));
    } else {
        unescape_quotes(inside, &mut spelling);
    }
    spelling.push('"');
    spelling.into()
}

/// Whether it is text between JSX tags. `{" "}` is a space that survives a line break.
fn is_jsx_text(node: Node<'_>) -> bool {
    node.parent_kind() == "jsx_element"
        && match node.kind() {
            "jsx_expression" => {
                node.only_named().is_some_and(|only| matches!(only.text(), "\" \"" | "' '"))
            }
            kind => matches!(kind, "jsx_text" | "html_character_reference"),
        }
}

/// A run of text is one token, spelt as it renders.
fn jsx_text(node: Node<'_>) -> TokenRule<'_> {
    let Some(before) = node.previous().filter(|before| !is_jsx_text(*before)) else {
        return TokenRule::Drop;
    };
    let mut spelling = String::new();
    let mut start = before.bytes().end;
    for part in node.onwards() {
        if matches!(part.kind(), "jsx_text" | "html_character_reference") {
            continue;
        }
        render(node.source(start..part.bytes().start), &mut spelling);
        if !is_jsx_text(part) {
            break;
        }
        render(" ", &mut spelling);
        start = part.bytes().end;
    }
    TokenRule::Text(spelling.into())
}

/// Adds JSX text: white space at either end counts only if it holds no line break, and any run is one space.
fn render(text: &str, spelling: &mut String) {
    let is_space = |c: char| c.is_ascii_whitespace();
    let (after_leading, before_trailing) =
        (text.trim_start_matches(is_space), text.trim_end_matches(is_space));
    let start = if text[..text.len() - after_leading.len()].contains('\n') {
        text.len() - after_leading.len()
    } else {
        0
    };
    let end = if text[before_trailing.len()..].contains('\n') {
        before_trailing.len()
    } else {
        text.len()
    };
    for c in text.get(start..end).unwrap_or_default().chars() {
        if !is_space(c) {
            spelling.push(c);
        } else if !spelling.ends_with(' ') {
            spelling.push(' ');
        }
    }
}
