//! What does not count in a Python fingerprint: all that Black and Ruff may change.

use std::fmt::Write;

use super::without_parentheses;
use crate::Fingerprint;
use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, is_trailing, normalise};

pub(super) fn treat(node: Node<'_>) -> TokenRule<'_> {
    match node.kind() {
        "string" | "concatenated_string" => TokenRule::Text(string(node).into()),
        "integer" | "float" => TokenRule::Text(canonical_number(node.text())),
        ";" => TokenRule::Drop,
        "," if is_optional_comma(node) => TokenRule::Drop,
        "(" | ")" if node.parent().is_some_and(has_optional_parentheses) => TokenRule::Drop,
        "tuple" | "expression_list" | "pattern_list" | "tuple_pattern" if is_tuple(node) => {
            TokenRule::Wrap("(", ")")
        }
        "expression_statement" if node.child(",").is_some() => TokenRule::Wrap("(", ")"),
        "tuple" | "expression_list" | "parenthesized_expression" | "type" => TokenRule::Flatten,
        // The grammar has other nodes for an annotation than for the same one in parentheses.
        "type_parameter" if node.parent_kind() == "generic_type" => TokenRule::Flatten,
        "union_type" | "binary_operator" if is_inner_union(node) => TokenRule::Flatten,
        "generator_expression" => TokenRule::Wrap("(", ")"),
        _ => TokenRule::Plain,
    }
}

/// Whether a comma-separated list makes a tuple, and is not just a statement's own list of parts.
fn is_tuple(node: Node<'_>) -> bool {
    let holder = node.ancestors().find(|node| node.kind() != "parenthesized_expression");
    let is_of_statement = match holder.map_or("", Node::kind) {
        "delete_statement" => true,
        "with_item" => node.child("as_pattern").is_some(),
        _ => false,
    };
    !is_of_statement && (node.child(",").is_some() || node.first_named().is_none())
}

/// Whether it is one side of a `|` in an annotation, and has a `|` itself.
fn is_inner_union(node: Node<'_>) -> bool {
    let is_union = |node: Node<'_>| node.child("|").is_some();
    let holders = || node.ancestors();
    is_union(node)
        && holders()
            .find(|holder| !matches!(holder.kind(), "type" | "parenthesized_expression"))
            .is_some_and(is_union)
        && holders().any(|holder| holder.kind() == "type")
}

fn has_optional_parentheses(node: Node<'_>) -> bool {
    match node.kind() {
        "parenthesized_expression"
        | "tuple"
        | "tuple_pattern"
        | "generator_expression"
        | "with_clause"
        | "import_from_statement"
        | "future_import_statement" => true,
        "argument_list" if node.parent_kind() == "class_definition" => node.first_named().is_none(),
        "argument_list" => node
            .only_named()
            .is_some_and(|only| without_parentheses(only).kind() == "generator_expression"),
        _ => false,
    }
}

fn is_optional_comma(comma: Node<'_>) -> bool {
    // `a[1,]` holds a tuple that nothing else marks.
    let makes_tuple = || match comma.parent() {
        Some(parent) if parent.kind() == "subscript" => parent.fields("subscript").count() == 1,
        Some(parent) if parent.kind() == "type_parameter" => {
            parent.only_named().is_some() && parent.role() != "type_parameters"
        }
        _ => false,
    };
    is_trailing(comma) && !makes_tuple()
}

fn is_docstring(string: Node<'_>) -> bool {
    let mut holders = string.ancestors();
    holders.find(|node| node.kind() != "parenthesized_expression").is_some_and(|statement| {
        let is_head = |block: Node<'_>| {
            block.kind() == "module"
                || matches!(block.parent_kind(), "function_definition" | "class_definition")
        };
        statement.kind() == "expression_statement"
            && statement.previous().is_none()
            && statement.parent().is_some_and(is_head)
    })
}

/// One spelling for a string, however it is quoted, prefixed or split into adjacent literals.
fn string(node: Node<'_>) -> String {
    let mut spelling = String::with_capacity(node.text().len());
    let parts = node
        .named_children()
        .filter(|part| part.kind() == "string")
        .chain((node.kind() == "string").then_some(node));
    for part in parts {
        let prefix = part.child("string_start").map_or("", Node::text);
        if spelling.is_empty() {
            spelling.extend(
                prefix.chars().filter(|c| "bBtT".contains(*c)).map(|c| c.to_ascii_lowercase()),
            );
            spelling.push('"');
        }
        for piece in part.named_children() {
            match piece.kind() {
                "string_start" => {}
                // The closing token of a raw string takes in an escape before it.
                "string_end" => {
                    contents(
                        piece
                            .text()
                            .strip_suffix(prefix.trim_start_matches(char::is_alphabetic))
                            .unwrap_or_default(),
                        prefix,
                        &mut spelling,
                    );
                }
                "string_content" => contents(piece.text(), prefix, &mut spelling),
                _ => interpolation(piece, &mut spelling),
            }
        }
    }
    spelling.push('"');
    if is_docstring(node) {
        let (opening, words) = spelling[..spelling.len() - 1].split_once('"').unwrap_or_default();
        return format!("{opening}\"{}\"", words.split_whitespace().collect::<Vec<_>>().join(" "));
    }
    spelling
}

fn contents(text: &str, prefix: &str, spelling: &mut String) {
    let is_raw = prefix.contains(['r', 'R']);
    let has_braces = prefix.contains(['f', 'F', 't', 'T']);
    if !text.contains(['\\', '{', '}']) {
        return spelling.push_str(text);
    }
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '{' | '}' if has_braces => spelling.push(chars.next_if_eq(&c).unwrap_or(c)),
            '\\' if is_raw => spelling.push_str("\\\\"),
            '\\' => match chars.next_if(|next| !matches!(next, '{' | '}')) {
                Some(quote @ ('"' | '\'')) => spelling.push(quote),
                Some(escape) => {
                    spelling.extend(['\\', escape]);
                    let is_text = !prefix.contains(['b', 'B']);
                    let digits = match escape {
                        'x' => 2,
                        'u' if is_text => 4,
                        'U' if is_text => 8,
                        'N' if is_text => chars
                            .clone()
                            .take(100)
                            .position(|c| c == '}')
                            .map_or(0, |close| close + 1),
                        _ => 0,
                    };
                    spelling.extend(chars.by_ref().take(digits).map(|c| c.to_ascii_lowercase()));
                }
                None => spelling.push(c),
            },
            _ => spelling.push(c),
        }
    }
}

fn interpolation(node: Node<'_>, spelling: &mut String) {
    // `{x = }` prints its own source, spaces included.
    let hash = match node.child("=") {
        Some(_) => Fingerprint::of_parts([node.text()]),
        None => Fingerprint::of_tokens(&normalise(node, treat)),
    };
    let format = node.field("format_specifier").map_or(String::new(), literal_format);
    let _ = write!(spelling, "\\({hash}{format})");
}

/// The text of a format specifier outside its own interpolations: spaces there are fill characters.
fn literal_format(specifier: Node<'_>) -> String {
    let mut start = specifier.bytes().start;
    let mut text = String::new();
    for inner in specifier.named_children() {
        text.push_str(specifier.source(start..inner.bytes().start));
        start = inner.bytes().end;
    }
    text + specifier.source(start..specifier.bytes().end)
}
