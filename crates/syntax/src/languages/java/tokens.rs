//! What counts in a Java fingerprint: nothing that a formatter changes, such as the order of imports and modifiers.

use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, is_trailing};

pub(super) fn treat(node: Node<'_>) -> TokenRule<'_> {
    let dropped = match node.kind() {
        "," => is_trailing(node) || node.parent_kind() == "enum_body",
        ";" => is_stray_semicolon(node),
        "(" | ")" => node.parent().is_some_and(has_optional_parentheses),
        "import_declaration" => return imports(node),
        "modifiers" => return TokenRule::Flatten,
        "string_literal" => return string(node.text()),
        "decimal_integer_literal" | "hex_integer_literal" | "decimal_floating_point_literal" => {
            return TokenRule::Text(canonical_number(node.text()));
        }
        _ if !node.is_named() && node.parent_kind() == "modifiers" => return keywords(node),
        _ => false,
    };
    if dropped { TokenRule::Drop } else { TokenRule::Plain }
}

fn is_stray_semicolon(semicolon: Node<'_>) -> bool {
    matches!(
        semicolon.parent_kind(),
        "program"
            | "block"
            | "class_body"
            | "interface_body"
            | "enum_body_declarations"
            | "resource_specification"
    )
}

fn has_optional_parentheses(node: Node<'_>) -> bool {
    matches!(node.kind(), "parenthesized_expression" | "inferred_parameters")
}

/// All keyword modifiers as one sorted token, in the place of the last.
fn keywords(keyword: Node<'_>) -> TokenRule<'_> {
    if keyword.onwards().skip(1).any(|node| !node.is_named()) {
        return TokenRule::Drop;
    }
    let mut words: Vec<_> =
        keyword.preceding().chain([keyword]).filter(|n| !n.is_named()).map(Node::text).collect();
    words.sort_unstable();
    TokenRule::Text(words.join(" ").into())
}

/// All imports as one sorted token, in the place of the first.
fn imports(declaration: Node<'_>) -> TokenRule<'_> {
    let is_import = |node: &Node<'_>| node.kind() == "import_declaration";
    if declaration.previous().as_ref().is_some_and(is_import) {
        return TokenRule::Drop;
    }
    let spell = |import: Node<'_>| {
        let words = import.descendants().filter(|node| node.is_leaf() && !node.is_comment());
        words.map(Node::text).collect::<Vec<_>>().join(" ")
    };
    let run = declaration.onwards().take_while(is_import);
    let mut imports: Vec<_> = run.map(spell).collect();
    imports.sort_unstable();
    imports.dedup();
    TokenRule::Text(imports.concat().into())
}

/// A text block loses the margin that the compiler strips, so indenting it changes nothing.
fn string(literal: &str) -> TokenRule<'_> {
    if !literal.starts_with("\"\"\"") {
        return TokenRule::Text(literal.into());
    }
    let lines = || literal.lines().skip(1).map(str::trim_end);
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = lines().filter(|line| !line.is_empty()).map(indentation).min().unwrap_or(0);
    let stripped: Vec<_> = lines().map(|line| line.get(margin..).unwrap_or_default()).collect();
    TokenRule::Text(format!("\"\"\"\n{}", stripped.join("\n")).into())
}
