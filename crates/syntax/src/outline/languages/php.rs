//! PHP.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_php::LANGUAGE_PHP, OUTLINE);

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["namespace_definition"]),
        symbol(Class, &["class_declaration", "enum_declaration"]),
        symbol(Interface, &["interface_declaration", "trait_declaration"]),
        symbol(Constructor, &["method_declaration"]).when(".name=__construct"),
        symbol(Function, &["method_declaration", "function_definition"]),
        symbol(Variable, &["const_declaration"]).name("const_element name:first"),
        symbol(Variable, &["property_declaration"]).name("property_element .name"),
        symbol(Variable, &["enum_case"]),
        symbol(Variable, &["property_promotion_parameter"]).of_class(),
        symbol(Variable, &["assignment_expression", "augmented_assignment_expression"])
            .when("^expression_statement")
            .name(".left &variable_name"),
        symbol(Variable, &["function_call_expression"])
            .when(".function=define")
            .name("arguments argument:first string|encapsed_string"),
    ],
    uses: &[
        Use::Call(&["function_call_expression"], ".function"),
        Use::Call(
            &[
                "member_call_expression",
                "nullsafe_member_call_expression",
                "scoped_call_expression",
            ],
            ".name",
        ),
        Use::New(&["object_creation_expression"], "name|qualified_name"),
        Use::Read(&["member_access_expression", "nullsafe_member_access_expression"], ".name"),
        Use::Read(&["class_constant_access_expression"], "name:last"),
    ],
    paths: &["namespace_name", "qualified_name"],
    code: &[
        "anonymous_function",
        "arrow_function",
        "foreach_statement",
        "for_statement",
        "while_statement",
    ],
    wrappers: &["expression_statement"],
    bodies: "=|.operator|,",
    formatting: Formatting {
        optional: &[
            (&["(", ")"], &["parenthesized_expression"]),
            (&["array", "(", ")", "[", "]"], &["array_creation_expression"]),
        ],
        is_optional: is_root_of_builtin,
        flattened: &["qualified_name"],
        brackets: &[(&["array_creation_expression"], "[", "]")],
        strings: &["string", "encapsed_string", "shell_command_expression"],
        indented: &["heredoc", "nowdoc"],
        quotes: Quotes::AlikeIfPlain,
        numbers: &["integer", "float"],
        imports: &["namespace_use_declaration"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// PHP CS Fixer writes `\strlen()` and `\PHP_EOL`. Unlike a class, those are found without the backslash too.
fn is_root_of_builtin(token: Node<'_>) -> bool {
    let is_bare = |it: &Node<'_>| it.kind() == "qualified_name" && it.text().rfind('\\') == Some(0);
    token.parent().filter(|it| token.kind() == "\\" && is_bare(it)).is_some_and(|name| {
        let is_constant = name.text().contains('_') && !name.text().contains(char::is_lowercase);
        name.role() == "function" || is_constant
    })
}
