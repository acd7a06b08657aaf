//! Lua. The named fields of a table that is assigned outside any function are symbols.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_lua::LANGUAGE, OUTLINE);

const TARGETS: &str = "variable_list identifier|dot_index_expression";

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Function, &["function_declaration"]),
        symbol(Function, &["assignment_statement"])
            .when("expression_list *:first &function_definition")
            .name("variable_list *:first &identifier|dot_index_expression, variable_list *:first .field &string"),
        symbol(Function, &["field"]).when(".value &function_definition").name(".name &identifier|string"),
        symbol(Variable, &["assignment_statement"])
            .unless("expression_list *:first .name=require")
            .name(TARGETS)
            .with_members(),
        symbol(Variable, &["field"]).name(".name &identifier|string").with_members(),
    ],
    uses: &[Use::Call(&["function_call"], ".name"), Use::Read(&["dot_index_expression"], ".field")],
    paths: &["dot_index_expression", "method_index_expression"],
    code: &["function_definition", "field", "for_statement", "while_statement", "repeat_statement"],
    wrappers: &["variable_declaration"],
    bodies: "=|end",
    comment: "--",
    formatting: Formatting {
        optional: &[
            (&["empty_statement", ";"], &[]),
            (&[","], &["table_constructor"]),
            (&["(", ")"], &["arguments"]),
        ],
        is_optional: is_idle_parenthesis,
        brackets: &[(&["arguments", "field"], "(", ")")],
        strings: &["string"],
        quotes: Quotes::Alike,
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// Around a call or `...`, parentheses keep the first value alone, unless only one is wanted anyway.
fn is_idle_parenthesis(token: Node<'_>) -> bool {
    let group =
        token.parent().filter(|it| it.kind() == "parenthesized_expression" && !token.is_named());
    group.is_some_and(|group| {
        select(group, "function_call|vararg_expression").is_empty()
            || !matches!(group.parent_kind(), "arguments" | "expression_list" | "field")
    })
}
