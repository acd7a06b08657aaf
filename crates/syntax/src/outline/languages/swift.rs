//! Swift. The members of an extension are qualified by the type that it extends.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend =
    frontend!(tree_sitter_swift::LANGUAGE, OUTLINE, before_parsing: name_empty_tuples);

/// Labels tell overloads apart as types do.
const PARAMETERS: &str = "parameter";

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["class_declaration"]).when("extension"),
        symbol(Class, &["class_declaration"]),
        symbol(Interface, &["protocol_declaration"]),
        symbol(Alias, &["typealias_declaration", "associatedtype_declaration"]),
        symbol(Function, &["function_declaration", "protocol_function_declaration"])
            .overloads(PARAMETERS),
        symbol(Function, &["macro_declaration"])
            .name("simple_identifier:first")
            .overloads(PARAMETERS),
        symbol(Constructor, &["init_declaration"]).overloads(PARAMETERS),
        symbol(Function, &["deinit_declaration"]).name("deinit"),
        symbol(Property, &["subscript_declaration"]).name("subscript").overloads(PARAMETERS),
        symbol(Property, &["property_declaration"])
            .when("computed_property")
            .name("pattern .bound_identifier"),
        symbol(Variable, &["property_declaration", "protocol_property_declaration"])
            .name("pattern .bound_identifier"),
        symbol(Variable, &["enum_entry"]).name(".name"),
    ],
    uses: &[
        Use::Call(&["call_expression"], "*:first"),
        Use::New(&["constructor_expression"], ".constructed_type"),
        Use::Read(&["navigation_expression"], ".suffix"),
    ],
    paths: &["user_type", "navigation_expression", "navigation_suffix", "prefix_expression"],
    code: &["statements"],
    bodies: "=|computed_property|willset_didset_block",
    formatting: Formatting {
        optional: &[(&[";"], &[])],
        brackets: &[(&["statements"], "{", "}")],
        strings: &["line_string_literal", "regex_literal"],
        indented: &["multi_line_string_literal", "raw_string_literal"],
        interpolations: &["interpolated_expression"],
        numbers: &["integer_literal", "real_literal", "hex_literal"],
        imports: &["import_declaration"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// The grammar has no empty tuple, as in `.success(())`, and is shown a name instead.
fn name_empty_tuples(text: &str) -> Option<String> {
    let mut stand_in = None;
    for (at, _) in text.match_indices("()") {
        let (before, after) = (text[..at].trim_end(), text[at + 2..].trim_start());
        let is_value = before.ends_with(['(', ':', ',']) || before.ends_with(" return");
        if is_value && after.starts_with([')', ',', '}']) {
            stand_in.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 2, "xx");
        }
    }
    stand_in
}
