//! C and C++.
//!
//! Macros make most real files a syntax error, so the grammar is shown a stand-in that holds declarations
//! alone. Fingerprints and calls come from the lexemes of the real text, which no macro can upset.

mod conditionals;
mod declarators;
mod macros;
mod stand_in;
mod tokens;

use super::prelude::*;
pub(super) use conditionals::csharp_stand_in;
use declarators::{declarators, type_names};

pub(crate) static C: Frontend = frontend!(tree_sitter_c::LANGUAGE, OUTLINE, before_parsing: stand_in::stand_in; lexer: tokens::tokens);
pub(crate) static CPP: Frontend = frontend!(tree_sitter_cpp::LANGUAGE, OUTLINE, before_parsing: stand_in::stand_in; lexer: tokens::tokens);

const TYPES: Kinds = &["class_specifier", "struct_specifier", "union_specifier", "enum_specifier"];

static OUTLINE: Outline = Outline {
    rules: &[
        qualifier(&["namespace_definition"]),
        symbol(Class, TYPES).when(".body").unless("^type_definition"),
        symbol(Class, &["type_definition"]).named_by(type_names),
        symbol(Alias, &["alias_declaration", "concept_definition"]),
        ignored(&["friend_declaration"]).unless("function_definition"),
        symbol(Function, &["function_definition"]).named_by(declarators),
        symbol(Variable, &["declaration", "field_declaration"])
            .named_by(declarators)
            .with_members(),
        symbol(Variable, &["enumerator", "preproc_def"]),
        symbol(Function, &["preproc_function_def"]),
    ],
    uses: &[
        Use::InText(&["compound_statement", "initializer_list", "preproc_arg"]),
        Use::Call(&["call_expression"], ".function"),
        Use::New(&["new_expression"], ".type"),
    ],
    paths: &[
        "qualified_identifier",
        "nested_namespace_specifier",
        "template_type",
        "template_function",
        "template_method",
        "field_expression",
    ],
    code: &["compound_statement"],
    wrappers: &["template_declaration"],
    bodies: "=|.value",
    start: macros::start_with_macros,
    ..Outline::DEFAULT
};
