//! C#. Each part of a partial class is a symbol, and the members of all have the same qualifier.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend =
    frontend!(tree_sitter_c_sharp::LANGUAGE, OUTLINE, before_parsing: super::c::csharp_stand_in);

const PARAMETERS: &str = ".parameters parameter|.type .type?";

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["namespace_declaration", "file_scoped_namespace_declaration"]),
        symbol(Class, &["class_declaration", "struct_declaration", "record_declaration"])
            .named_by(generic),
        symbol(Class, &["enum_declaration"]),
        symbol(Interface, &["interface_declaration"]).named_by(generic),
        symbol(Alias, &["delegate_declaration"]).named_by(generic),
        symbol(Function, &["method_declaration", "local_function_statement"]).overloads(PARAMETERS),
        symbol(Constructor, &["constructor_declaration"]).overloads(PARAMETERS),
        symbol(Function, &["destructor_declaration"]).called("Finalize"),
        symbol(Function, &["operator_declaration"]).name(".operator").overloads(PARAMETERS),
        symbol(Function, &["conversion_operator_declaration"])
            .name("operator")
            .overloads(PARAMETERS),
        symbol(Property, &["indexer_declaration"]).name("this").overloads(PARAMETERS),
        symbol(Property, &["property_declaration", "event_declaration"]),
        symbol(Variable, &["field_declaration", "event_field_declaration"])
            .name("variable_declaration variable_declarator .name"),
        symbol(Variable, &["local_declaration_statement"])
            .when("^global_statement")
            .name("variable_declaration variable_declarator .name"),
        symbol(Variable, &["enum_member_declaration"]),
        symbol(Variable, &["parameter"]).when("^parameter_list ^record_declaration"),
    ],
    uses: &[
        Use::Call(&["invocation_expression"], ".function"),
        Use::New(&["object_creation_expression"], ".type"),
        Use::Read(&["member_access_expression", "member_binding_expression"], ".name"),
    ],
    paths: &[
        "qualified_name",
        "generic_name",
        "member_access_expression",
        "member_binding_expression",
        "conditional_access_expression",
    ],
    bodies: "=|.accessors|.value",
    formatting: Formatting {
        optional: &[
            (&["(", ")"], &["parenthesized_expression"]),
            (&["preproc_region", "preproc_endregion"], &[]),
        ],
        unparsed: &["preproc_else"],
        strings: &["string_literal", "verbatim_string_literal", "character_literal"],
        indented: &["raw_string_literal", "interpolated_string_expression"],
        interpolations: &["interpolation"],
        numbers: &["integer_literal", "real_literal"],
        imports: &["using_directive"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// `Cart` and `Cart<T>` are two types, whose keys must differ.
fn generic<'a>(_: &Outline, node: Node<'a>) -> Vec<Named<'a>> {
    let overload = match select(node, "type_parameter_list type_parameter").len() {
        0 => String::new(),
        count => format!("`{count}"),
    };
    node.field("name")
        .map(|name| Named { overload, ..Named::new(name, name.text()) })
        .into_iter()
        .collect()
}
