//! The shells of the Bourne family.

mod lexer;

use super::prelude::*;

pub(crate) static FRONTEND: Frontend = frontend!(tree_sitter_bash::LANGUAGE, OUTLINE, before_parsing: lexer::stand_in; lexer: lexer::tokens);

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Function, &["function_definition"]),
        // Before a command, an assignment holds for that command alone.
        symbol(Variable, &["variable_assignment"]).unless("^command").name("subscript? .name"),
    ],
    uses: &[
        Use::Call(&["command"], ".name word"),
        Use::Read(&["simple_expansion", "expansion"], "variable_name"),
    ],
    code: &["do_group", "c_style_for_statement", "command_substitution", "subshell"],
    wrappers: &["declaration_command"],
    bodies: "=|+=",
    comment: "#",
    ..Outline::DEFAULT
};
