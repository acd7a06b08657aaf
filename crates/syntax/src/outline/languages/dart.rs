//! Dart.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_dart::LANGUAGE, OUTLINE);

const MEMBERS: Kinds = &[
    "declaration",
    "method_declaration",
    "function_declaration",
    "local_function_declaration",
    "getter_declaration",
    "setter_declaration",
    "external_function_declaration",
    "external_getter_declaration",
    "external_setter_declaration",
];

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Class, &["class_declaration", "enum_declaration", "extension_declaration"]),
        symbol(Class, &["class_declaration"]).name("mixin_application_class identifier:first"),
        symbol(Class, &["extension_type_declaration"]).name(".name identifier:first?"),
        qualifier(&["extension_declaration"]).name(".class type_identifier:first"),
        symbol(Interface, &["mixin_declaration"]),
        symbol(Alias, &["type_alias"]).name("type_identifier:first"),
        symbol(Function, MEMBERS).name("method_signature? function_signature .name"),
        symbol(Function, MEMBERS).name("method_signature? operator_signature .operator"),
        symbol(Property, MEMBERS).name("method_signature? getter_signature .name"),
        symbol(Property, MEMBERS).name("method_signature? setter_signature .name").tagged("="),
        symbol(Constructor, MEMBERS).name(
            "method_signature? constructor_signature|constant_constructor_signature|factory_constructor_signature|redirecting_factory_constructor_signature .name:last",
        ),
        symbol(Variable, &["declaration", "top_level_variable_declaration"])
            .name("static_final_declaration_list|initialized_identifier_list * .name, identifier_list identifier"),
        symbol(Variable, &["enum_entry"]),
    ],
    uses: &[
        Use::Call(&["call_expression"], ".function"),
        Use::Call(&["cascade_call_expression"], ".property"),
        Use::New(&["new_expression", "const_object_expression"], ".type"),
        Use::Read(&["member_expression", "null_aware_member_expression"], ".property"),
    ],
    paths: &["type", "member_expression", "null_aware_member_expression", "instantiation_expression"],
    wrappers: &["member_declaration"],
    bodies: "=|function_body",
    formatting: Formatting {
        optional: &[(&["(", ")"], &["parenthesized_expression"]), (&[";"], &["enum_body"])],
        strings: &[
            "string_literal_single_quotes",
            "string_literal_double_quotes",
            "string_literal_single_quotes_multiple",
            "string_literal_double_quotes_multiple",
            "raw_string_literal_single_quotes",
            "raw_string_literal_double_quotes",
            "raw_string_literal_single_quotes_multiple",
            "raw_string_literal_double_quotes_multiple",
        ],
        interpolations: &["template_substitution"],
        quotes: Quotes::Alike,
        numbers: &["decimal_integer_literal", "decimal_floating_point_literal", "hex_integer_literal"],
        imports: &["import_or_export"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};
