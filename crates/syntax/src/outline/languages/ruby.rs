//! Ruby.

use super::prelude::*;

pub(crate) static FRONTEND: Frontend =
    frontend!(tree_sitter_ruby::LANGUAGE, OUTLINE, before_parsing: guards::few_open_heredocs);

const ASSIGNMENTS: Kinds = &["assignment", "operator_assignment"];
const TITLE: &str = ".arguments string:first";

static OUTLINE: Outline = Outline {
    rules: &[
        symbol(Class, &["class", "module"]),
        symbol(Function, &["singleton_method"]).tagged("(self)"),
        symbol(Function, &["method"]).when("^body_statement ^singleton_class").tagged("(self)"),
        symbol(Constructor, &["method"]).when(".name=initialize"),
        symbol(Function, &["method", "alias"]),
        symbol(Function, &["call"])
            .when(".method=define_method/alias_method/scope")
            .unless(".receiver")
            .name(".arguments simple_symbol:first"),
        symbol(Variable, &["call"])
            .when(".method=attr/attr_reader/attr_writer/attr_accessor")
            .name(".arguments simple_symbol"),
        symbol(Function, &["call"]).when(".method=it/test/specify/scenario").name(TITLE).test(),
        symbol(Variable, ASSIGNMENTS)
            .name(".left:first &constant|scope_resolution|global_variable"),
        symbol(Variable, ASSIGNMENTS)
            .when("^program, ^body_statement ^class|module")
            .name(".left:first &identifier|class_variable|instance_variable"),
    ],
    uses: &[
        Use::New(&["call"], ".method=new ^call .receiver"),
        Use::Call(&["call"], ".method"),
        Use::Bare(&["identifier"], binds),
        Use::Read(&["constant"], "&constant"),
    ],
    paths: &["scope_resolution"],
    trailers: &["heredoc_body"],
    bodies: "=|.operator|.block|end",
    comment: "#",
    formatting: Formatting {
        optional: &[
            (
                &[";", "then", "empty_statement"],
                &[
                    "program",
                    "body_statement",
                    "block_body",
                    "method",
                    "singleton_method",
                    "class",
                    "module",
                    "then",
                ],
            ),
            (&["(", ")"], &["argument_list", "method_parameters"]),
            (&["do", "end", "{", "}"], &["do_block", "block"]),
        ],
        brackets: &[
            (&["argument_list", "method_parameters"], "(", ")"),
            (&["do_block", "block"], "{", "}"),
        ],
        strings: &["string", "regex", "subshell", "delimited_symbol"],
        indented: &["heredoc_body"],
        interpolations: &["interpolation"],
        quotes: Quotes::AlikeIfPlain,
        numbers: &["integer", "float"],
        ..Formatting::DEFAULT
    },
    ..Outline::DEFAULT
};

/// Whether an identifier makes a local variable.
fn binds(name: Node<'_>) -> bool {
    match name.parent_kind() {
        "assignment" | "operator_assignment" => name.role() == "left",
        "left_assignment_list" | "exception_variable" | "for" => true,
        parent => parent.contains("parameter") && name.role() != "value",
    }
}
