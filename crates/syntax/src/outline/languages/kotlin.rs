//! Kotlin. An extension is qualified by its receiver, and a companion's members by their class.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_kotlin_sg::LANGUAGE, OUTLINE, before_parsing: guards::few_nested_strings, after_errors: end_members);

const PARAMETERS: &str = "function_value_parameters parameter *:last";
const RECEIVER: &str = ".receiver nullable_type? user_type";

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Interface, &["class_declaration"]).when("interface").name("type_identifier"),
        symbol(Class, &["class_declaration", "object_declaration"]).name("type_identifier"),
        symbol(Alias, &["type_alias"]).name("type_identifier"),
        symbol(Function, &["function_declaration"])
            .name("simple_identifier")
            .extending(RECEIVER)
            .overloads(PARAMETERS),
        symbol(Constructor, &["secondary_constructor"]).name("constructor").overloads(PARAMETERS),
        symbol(Variable, &["property_declaration"])
            .name("multi_variable_declaration? variable_declaration simple_identifier")
            .extending(RECEIVER),
        symbol(Variable, &["class_parameter"])
            .when("binding_pattern_kind")
            .name("simple_identifier:first"),
        symbol(Variable, &["enum_entry"]).name("simple_identifier"),
    ],
    uses: &[
        Use::Call(&["call_expression"], "*:first"),
        Use::Call(&["callable_reference"], "simple_identifier"),
        Use::New(&["constructor_invocation"], "user_type"),
        Use::Read(&["navigation_expression"], "navigation_suffix"),
    ],
    paths: &["user_type", "navigation_expression", "navigation_suffix"],
    code: &[
        "lambda_literal",
        "anonymous_initializer",
        "anonymous_function",
        "control_structure_body",
    ],
    trailers: &["getter", "setter"],
    bodies: "=|{|function_body|class_body|enum_class_body|property_delegate|getter",
    formatting: Formatting {
        optional: &[(&[";"], &[]), (&["(", ")"], &["parenthesized_expression"])],
        brackets: &[(&["statements"], "{", "}")],
        flattened: &["property_declaration"],
        strings: &["character_literal"],
        indented: &["string_literal"],
        interpolations: &["interpolated_expression"],
        numbers: &["integer_literal", "real_literal", "hex_literal"],
        imports: &["import_header"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// The grammar misses the end of a member in `interface Cart { fun total() }`, unless a line ends there.
fn end_members(root: Node<'_>, text: &str) -> Option<String> {
    let mut mended =
        guards::few_nested_strings(text).unwrap_or_else(|| text.to_owned()).into_bytes();
    let braces =
        root.descendants().filter(|it| it.kind() == "}" && it.parent_kind() != "string_literal");
    for before in braces.filter_map(|brace| (brace.bytes().start as usize).checked_sub(1)) {
        if mended[before] == b' ' {
            mended[before] = b'\n';
        }
    }
    String::from_utf8(mended).ok()
}
