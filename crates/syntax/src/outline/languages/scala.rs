//! Scala 2 and 3.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_scala::LANGUAGE, OUTLINE);

const FUNCTIONS: Kinds = &["function_definition", "function_declaration"];
const PARAMETERS: &str = "parameters parameter .type";

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["package_clause"]).when(".body"),
        symbol(Class, &["class_definition", "enum_definition", "full_enum_case"]),
        symbol(Class, &["object_definition", "package_object"]).tagged("$"),
        symbol(Class, &["given_definition"]),
        symbol(Interface, &["trait_definition"]),
        symbol(Alias, &["type_definition"]),
        symbol(Constructor, FUNCTIONS).when(".name=this").overloads(PARAMETERS),
        symbol(Function, FUNCTIONS).overloads(PARAMETERS),
        symbol(Variable, &["val_definition", "var_definition"])
            .name(".pattern &identifier, identifiers|tuple_pattern identifier"),
        symbol(Variable, &["val_declaration", "var_declaration"]).name(".name"),
        symbol(Variable, &["class_parameter", "simple_enum_case"]),
    ],
    uses: &[
        Use::Call(&["call_expression"], ".function"),
        Use::Call(&["infix_expression"], ".operator"),
        Use::New(&["instance_expression"], "*:first"),
        Use::Read(&["field_expression"], ".field"),
    ],
    paths: &[
        "package_identifier",
        "field_expression",
        "generic_function",
        "generic_type",
        "stable_type_identifier",
    ],
    code: &["block", "indented_block", "case_block", "lambda_expression"],
    formatting: Formatting {
        optional: &[(&[";", "end_marker"], &[]), (&["(", ")"], &["parenthesized_expression"])],
        brackets: &[(&["return_expression", "arguments"], "", ";")],
        strings: &["character_literal"],
        indented: &["string", "interpolated_string"],
        interpolations: &["interpolation"],
        numbers: &["integer_literal", "floating_point_literal"],
        imports: &["import_declaration"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};
