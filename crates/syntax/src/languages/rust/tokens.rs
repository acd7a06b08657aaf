//! What counts in a Rust fingerprint: nothing that `rustfmt` changes, whatever its settings.

use std::borrow::Cow;

use super::imports::leaves;
use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, is_trailing};

pub(super) fn treat(node: Node<'_>) -> TokenRule<'_> {
    let Some(parent) = node.parent() else { return TokenRule::Plain };
    let dropped = match node.kind() {
        "," => parent.kind() == "match_arm" || (is_trailing(node) && !makes_tuple(node, parent)),
        ";" => is_optional_semicolon(node, parent),
        "|" => parent.kind() == "or_pattern" && node.previous().is_none(),
        "+" => parent.kind() == "trait_bounds" && node.next().is_none(),
        "in" => parent.kind() == "visibility_modifier",
        "(" | ")" | "[" | "]" | "{" | "}" => has_optional_brackets(parent),
        ":" | "field_identifier" => repeats_field_name(parent),
        "where_clause" | "type_parameters" | "type_arguments" => node.first_named().is_none(),
        "empty_statement" => !discards_value(node),
        "string_literal" if parent.kind() == "extern_modifier" && node.text() == "\"C\"" => true,
        "string_literal" => return TokenRule::Text(without_continuations(node.text())),
        "raw_string_literal" | "char_literal" => return TokenRule::Text(node.text().into()),
        "integer_literal" | "float_literal" => {
            return TokenRule::Text(canonical_number(node.text()));
        }
        "attribute_item" | "inner_attribute_item" if is_documentation(node) => true,
        "attribute_item" | "use_declaration" | "mod_item" | "extern_crate_declaration" => {
            return item(node);
        }
        _ if is_macro_input(node) => return TokenRule::Wrap("(", ")"),
        _ => false,
    };
    if dropped { TokenRule::Drop } else { TokenRule::Plain }
}

/// Whether the comma is the one that tells `(x,)` from `(x)`.
fn makes_tuple(comma: Node<'_>, list: Node<'_>) -> bool {
    let follows_name =
        || list.previous().is_some_and(|before| matches!(before.kind(), "identifier" | "!"));
    let may_be_tuple = match list.kind() {
        "tuple_expression" | "tuple_type" => true,
        "tuple_pattern" => list.child("remaining_field_pattern").is_none(),
        "token_tree" | "array_expression" => list.text().starts_with('(') && !follows_name(),
        _ => false,
    };
    may_be_tuple && comma.preceding().all(|before| before.kind() != ",")
}

/// After a jump or a loop that has no value, a semicolon discards nothing.
fn is_optional_semicolon(semicolon: Node<'_>, parent: Node<'_>) -> bool {
    parent.kind() == "macro_definition"
        || parent.kind() == "expression_statement" && semicolon.previous().is_some_and(has_no_value)
}

/// The grammar reads the semicolon of `match x {…};` as a statement. At the end of a block it is not optional.
fn discards_value(semicolon: Node<'_>) -> bool {
    let before = semicolon
        .previous()
        .filter(|it| it.kind() == "expression_statement" && it.child(";").is_none());
    before.and_then(Node::first_named).is_some_and(|value| !has_no_value(value))
        && is_trailing(semicolon)
}

fn has_no_value(expression: Node<'_>) -> bool {
    // The grammar reads `break (a, b)` as a call.
    let start = expression.field("function").filter(|it| it.kind() == "break_expression");
    matches!(
        start.unwrap_or(expression).kind(),
        "return_expression"
            | "break_expression"
            | "continue_expression"
            | "while_expression"
            | "for_expression"
            | "loop_expression"
    )
}

fn has_optional_brackets(node: Node<'_>) -> bool {
    match node.kind() {
        // `(a.b)()` calls a field and `a.b()` a method.
        "parenthesized_expression" => {
            node.role() != "function" || node.child("field_expression").is_none()
        }
        _ if is_macro_input(node) => true,
        "block" => is_bare_body(node),
        _ => false,
    }
}

/// A macro means the same with any kind of bracket.
fn is_macro_input(node: Node<'_>) -> bool {
    matches!(node.kind(), "token_tree" | "array_expression" | "block")
        && matches!(node.parent_kind(), "macro_invocation" | "macro_rule")
}

/// Whether the block is one expression, as the body of a closure or match arm.
fn is_bare_body(block: Node<'_>) -> bool {
    let is_one_expression = |block: Node<'_>| {
        block.only_named().is_some_and(|only| match only.kind() {
            "expression_statement" => {
                only.child(";").is_none() || only.first_named().is_some_and(has_no_value)
            }
            kind => kind != "let_declaration",
        })
    };
    let mut around = std::iter::successors(Some(block), |node| node.parent());
    let holder = around.find(|&node| match node.kind() {
        "block" => !is_one_expression(node),
        kind => kind != "expression_statement",
    });
    holder.is_some_and(|holder| matches!(holder.kind(), "closure_expression" | "match_arm"))
}

/// `a: a` may be written `a`.
fn repeats_field_name(node: Node<'_>) -> bool {
    node.kind() == "field_initializer" && node.field_text("field") == node.field_text("value")
}

/// A backslash at the end of a line stands for nothing, and takes the next line's indentation with it.
fn without_continuations(literal: &str) -> Cow<'_, str> {
    if !literal.contains('\n') {
        return literal.into();
    }
    let mut joined = String::with_capacity(literal.len());
    let mut rest = literal;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        joined.push_str(plain);
        rest = if escaped.starts_with(['\n', '\r']) {
            escaped.trim_start_matches([' ', '\t', '\n', '\r'])
        } else {
            let (letter, after) = escaped.split_at(escaped.ceil_char_boundary(1));
            joined.extend(["\\", letter]);
            after
        };
    }
    (joined + rest).into()
}

fn attribute_named<'a>(item: Node<'a>, name: &str) -> Option<Node<'a>> {
    item.child("attribute")
        .filter(|attribute| attribute.first_named().is_some_and(|path| path.text() == name))
}

/// `#[doc = "…"]` is a comment in another spelling.
fn is_documentation(item: Node<'_>) -> bool {
    attribute_named(item, "doc")
        .and_then(|doc| doc.field("value"))
        .is_some_and(|v| v.kind().ends_with("string_literal"))
}

/// Attributes further than this from their item are not sorted with it, which keeps the search linear.
const MAX_ATTRIBUTES: usize = 64;

/// Whether `node` is an import or module declaration whose order is free, or one of its attributes.
fn is_reorderable(node: Node<'_>) -> bool {
    let Some(item) =
        node.onwards().take(MAX_ATTRIBUTES).find(|node| node.kind() != "attribute_item")
    else {
        return false;
    };
    let mut attributes =
        item.preceding().filter(|n| !n.is_comment()).take_while(|n| n.kind() == "attribute_item");
    match item.kind() {
        "use_declaration" | "extern_crate_declaration" => true,
        // Macros are visible in the order of their modules.
        "mod_item" => {
            item.field("body").is_none()
                && attributes.all(|a| attribute_named(a, "macro_use").is_none())
        }
        _ => false,
    }
}

/// A run of imports, or of `derive` attributes, is one token in the place of the first.
fn item(node: Node<'_>) -> TokenRule<'_> {
    let before = node.preceding().find(|&before| !before.is_comment() && !is_documentation(before));
    let derived =
        |node| attribute_named(node, "derive").and_then(|derive| derive.field("arguments"));
    if is_reorderable(node) {
        return if before.is_some_and(is_reorderable) {
            TokenRule::Drop
        } else {
            TokenRule::Text(sorted_imports(node).into())
        };
    }
    match (before.and_then(derived), derived(node)) {
        (_, None) => TokenRule::Plain,
        (Some(_), Some(_)) => TokenRule::Drop,
        (None, Some(_)) => {
            let words = node
                .onwards()
                .map_while(derived)
                .flat_map(words)
                .filter(|word| !matches!(*word, "(" | ")"));
            TokenRule::Text(format!("#[derive({})]", words.collect::<Vec<_>>().join(" ")).into())
        }
    }
}

/// The tokens under a node, without commas.
fn words(node: Node<'_>) -> impl Iterator<Item = &str> {
    let in_comment =
        |node: Node<'_>| node.is_comment() || node.parent().is_some_and(Node::is_comment);
    let tokens = node.descendants().filter(move |&node| node.is_leaf() && !in_comment(node));
    tokens.map(Node::text).filter(|word| !matches!(*word, "," | "in"))
}

/// One entry for each imported name, however the names are grouped.
fn sorted_imports(first: Node<'_>) -> String {
    let mut entries = Vec::new();
    let mut marks = Vec::new();
    for node in first
        .onwards()
        .take_while(|&node| is_reorderable(node))
        .filter(|&node| !is_documentation(node))
    {
        match node.kind() {
            "attribute_item" => {
                marks.extend(words(node));
                continue;
            }
            "use_declaration" => {
                marks.extend(node.child("visibility_modifier").into_iter().flat_map(words));
                let marks = marks.join(" ");
                let names = leaves(node).into_iter();
                entries.extend(
                    names.map(|leaf| {
                        format!("{marks} use {} as {}", leaf.path.join("::"), leaf.alias)
                    }),
                );
            }
            _ => {
                entries
                    .push(marks.iter().copied().chain(words(node)).collect::<Vec<_>>().join(" "));
            }
        }
        marks.clear();
    }
    entries.sort_unstable();
    entries.dedup();
    entries.join(";")
}
