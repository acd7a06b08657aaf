//! What counts in a Go fingerprint: nothing that `gofmt` changes.

use crate::parse::Node;
use crate::tokens::{TokenRule, canonical_number, is_trailing};

pub(super) fn treat(node: Node<'_>) -> TokenRule<'_> {
    let dropped = match node.kind() {
        "," => is_trailing(node),
        ";" => !node.parent().is_some_and(has_three_clauses),
        "\n" | "\0" | "empty_statement" => true,
        "(" | ")" => node.parent().is_some_and(has_optional_parentheses),
        "import_declaration" => return imports(node),
        // A line break after `return` ends the statement.
        "return_statement" => return TokenRule::Wrap("", ";"),
        "interpreted_string_literal" | "raw_string_literal" => {
            return TokenRule::Text(node.text().into());
        }
        "int_literal" | "float_literal" => return TokenRule::Text(canonical_number(node.text())),
        "imaginary_literal" => {
            return TokenRule::Text(canonical_number(node.text().trim_start_matches('0')));
        }
        _ => false,
    };
    if dropped { TokenRule::Drop } else { TokenRule::Plain }
}

/// In `for a; b; c` the semicolons tell the clauses apart, while `for ; b; ` is `for b`.
fn has_three_clauses(node: Node<'_>) -> bool {
    node.kind() == "for_clause" && node.named_children().any(|clause| clause.role() != "condition")
}

fn has_optional_parentheses(node: Node<'_>) -> bool {
    match node.kind() {
        "parenthesized_expression" | "parenthesized_type" => true,
        "parameter_list" => node.role() == "result",
        _ => false,
    }
}

/// All imports as one sorted token, in the place of the first.
fn imports(declaration: Node<'_>) -> TokenRule<'_> {
    let is_import = |node: &Node<'_>| node.kind() == "import_declaration";
    let is_statement = |node: &Node<'_>| node.is_named() && !node.is_comment();
    if declaration.preceding().find(is_statement).as_ref().is_some_and(is_import) {
        return TokenRule::Drop;
    }
    let run = declaration.onwards().filter(is_statement).take_while(is_import);
    let specs = run.flat_map(Node::descendants).filter(|node| node.kind() == "import_spec");
    let mut specs: Vec<_> = specs
        .map(|spec| {
            [spec.field_text("name"), spec.field_text("path").trim_matches(['"', '`'])].join(" ")
        })
        .collect();
    specs.sort_unstable();
    specs.dedup();
    TokenRule::Text(format!("import {}", specs.join(",")).into())
}
