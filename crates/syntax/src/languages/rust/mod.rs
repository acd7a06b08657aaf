//! Rust.
//!
//! References and pointers are read as what they point to, and a future as its output. A macro's arguments
//! are parsed as code where they are code (see `parse::graft`), and searched for calls where they are not.

mod attributes;
mod calls;
mod expressions;
mod frameworks;
mod functions;
mod imports;
mod inference;
mod items;
mod macros;
mod patterns;
mod tokens;
mod types;

use std::sync::LazyLock;

use super::{Frontend, Quirks};
use crate::languages::walk::Walk;
use crate::parse::{Grammar, Node};
use crate::record::{ExprId, SymbolId};
use crate::recorder::Recorder;

pub(crate) static FRONTEND: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE).grafting(macros::GRAFT)),
    extract,
    treat: tokens::treat,
    quirks: Quirks::NONE,
};

fn extract(root: Node<'_>, out: &mut Recorder) {
    out.record[SymbolId::FILE].doc = attributes::inner_documentation(root);
    let mut walker = Walker { out, qualifier: String::new(), returns: ExprId::UNKNOWN };
    walker.children(root);
    walker.types_of_macros(root);
}

struct Walker<'r> {
    out: &'r mut Recorder,
    /// The inline modules, types and functions around, dotted.
    qualifier: String,
    /// The declared result of the function being walked.
    returns: ExprId,
}

impl Walker<'_> {
    /// Runs `walk` for what is inside `name`, then returns to the current scope and owner.
    fn within(&mut self, name: &str, walk: impl FnOnce(&mut Self)) {
        let (scope, owner, length) = (self.out.scope, self.out.owner, self.qualifier.len());
        self.qualifier.extend([if length == 0 { "" } else { "." }, name]);
        walk(self);
        self.qualifier.truncate(length);
        (self.out.scope, self.out.owner) = (scope, owner);
    }
}

/// An identifier without its `r#`.
fn identifier(node: Node<'_>) -> &str {
    node.text().trim_start_matches("r#")
}

/// The last name of a path, type or callee: `c` for `a::b::c<T>`, `&c` and `a.c`.
fn last_name(node: Node<'_>) -> Node<'_> {
    let inner = match node.kind() {
        "scoped_identifier" | "scoped_type_identifier" => node.field("name"),
        "generic_type" | "generic_type_with_turbofish" | "reference_type" | "pointer_type" => {
            node.field("type")
        }
        "generic_function" | "call_expression" => node.field("function"),
        "dynamic_type" | "abstract_type" => node.field("trait"),
        "field_expression" => node.field("field"),
        _ => None,
    };
    inner.map_or(node, last_name)
}

fn string_contents(node: Node<'_>) -> Option<&str> {
    let quoted = node.text().split_once('"').filter(|_| node.kind().ends_with("string_literal"))?.1;
    Some(quoted.rsplit_once('"')?.0)
}
