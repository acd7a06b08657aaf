//! Python.

mod annotations;
mod assignments;
mod definitions;
mod expressions;
mod frameworks;
mod quirks;
mod statements;
mod tokens;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Frontend;
use crate::languages::walk::Walk;
use crate::parse::{Grammar, Node};
use crate::record::{ExprId, ScopeId, SymbolId};
use crate::recorder::Recorder;
use crate::summary;

pub(crate) static FRONTEND: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_python::LANGUAGE)),
    extract,
    treat: tokens::treat,
    quirks: quirks::QUIRKS,
};

fn extract(root: Node<'_>, out: &mut Recorder) {
    out.record[SymbolId::FILE].doc = docstring(root);
    let mut walker = Walker {
        out,
        body: Body::default(),
        route_prefixes: FxHashMap::default(),
        overloaded: None,
        methods: FxHashSet::default(),
    };
    walker.children(root);
}

struct Walker<'a, 'r> {
    out: &'r mut Recorder,
    body: Body<'a>,
    /// The URL prefix of each router or blueprint variable.
    route_prefixes: FxHashMap<&'a str, &'a str>,
    /// The function whose last definition was an `@overload`.
    overloaded: Option<SymbolId>,
    /// Each class's methods by its scope, those further down included.
    methods: FxHashSet<(ScopeId, &'a str)>,
}

/// What is known of the function being walked.
#[derive(Default)]
struct Body<'a> {
    /// The name of `self`, and the members of its class.
    receiver: Option<(&'a str, ScopeId)>,
    /// Names declared `global` or `nonlocal`, with the scope that they are in.
    outer_names: Vec<(&'a str, ScopeId)>,
    returned: Vec<ExprId>,
    yielded: Vec<ExprId>,
}

fn without_parentheses(mut node: Node<'_>) -> Node<'_> {
    while let ("parenthesized_expression", Some(inner)) = (node.kind(), node.first_named()) {
        node = inner;
    }
    node
}

/// What stands between the quotes of a string without interpolations.
fn string_contents(node: Node<'_>) -> Option<&str> {
    if node.kind() != "string" || node.child("interpolation").is_some() {
        return None;
    }
    Some(
        node.source(
            node.child("string_start")?.bytes().end..node.child("string_end")?.bytes().start,
        ),
    )
}

/// The summary of the docstring that opens a module or block.
fn docstring(block: Node<'_>) -> String {
    let first = block.first_named().filter(|first| first.kind() == "expression_statement");
    let contents = first.and_then(Node::only_named).and_then(string_contents);
    summary::paragraph(contents.unwrap_or_default().lines())
}

/// The last name of a callee, decorator or type: `c` for `a.b.c` and `a.c(x)`.
fn last_name(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "identifier" => Some(node),
        "attribute" => node.field("attribute"),
        "call" => last_name(node.field("function")?),
        "decorator" | "parenthesized_expression" | "type" => last_name(node.first_named()?),
        _ => None,
    }
}

fn last_name_text(node: Node<'_>) -> &str {
    last_name(node).map_or("", Node::text)
}

/// The positional arguments of a call.
fn positional(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let arguments = call.items("arguments");
    arguments.filter(|argument| argument.kind() != "keyword_argument")
}

/// The value of a call's keyword argument.
fn keyword<'a>(call: Node<'a>, name: &str) -> Option<Node<'a>> {
    call.field("arguments")?
        .named_children()
        .find(|argument| argument.field_text("name") == name)?
        .field("value")
}
