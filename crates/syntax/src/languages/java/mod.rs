//! Java.
//!
//! Types, variables and methods each have their own namespace. Arrays are a generic type of the prelude.

mod annotations;
mod classes;
mod expressions;
mod frameworks;
mod lombok;
mod members;
mod routes;
mod statements;
mod tokens;
mod types;

use std::sync::LazyLock;

use super::{Frontend, Quirks};
use crate::languages::text::is_capitalised;
use crate::languages::walk::Walk;
use crate::parse::{Grammar, Node};
use crate::record::{BindingKind, ExprId, Space};
use crate::recorder::Recorder;

pub(crate) static FRONTEND: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_java::LANGUAGE)),
    extract,
    treat: tokens::treat,
    quirks: Quirks::NONE,
};

/// The name under which a class binds its constructors.
const CONSTRUCTOR: &str = "<init>";

fn extract(root: Node<'_>, out: &mut Recorder) {
    if let Some(package) = root.child("package_declaration") {
        out.record.package = dotted_name(package).join(".");
    }
    Walker { out, returns: ExprId::UNKNOWN, returned: ExprId::UNKNOWN }.children(root);
}

struct Walker<'r> {
    out: &'r mut Recorder,
    /// The declared result of the method being walked; unknown inside a lambda.
    returns: ExprId,
    /// The last value returned by the lambda being walked.
    returned: ExprId,
}

impl Walker<'_> {
    fn import(&mut self, node: Node<'_>) {
        let path = dotted_name(node);
        let is_wildcard = node.child("asterisk").is_some();
        let Some((&last, before)) = path.split_last() else { return };
        let (module, name) =
            if is_wildcard { (path.join("."), "*") } else { (before.join("."), last) };
        let import = Some(self.out.import(&module, name, "", node));
        let is_static = node.child("static").is_some();
        let space = if is_static { Space::ANY } else { Space::TYPE };
        if is_wildcard {
            let source = self.qualified(&path, Space::TYPE, true);
            self.out.wildcard(source, import);
        } else {
            let value = self.qualified(&path, space, false);
            let binding = self.out.bind(name, BindingKind::Hoisted, value);
            (binding.import, binding.space) = (import, space);
        }
    }

    /// What a full name means. Its package is the parts before the first capital, as convention has it.
    fn qualified(&mut self, path: &[&str], space: Space, may_be_package: bool) -> ExprId {
        let longest = path.len() - usize::from(!may_be_package);
        let (package, names) =
            path.split_at(path.iter().position(|part| is_capitalised(part)).unwrap_or(longest));
        let mut value = self.out.module(&package.join("."));
        for (index, name) in names.iter().enumerate() {
            value = self.out.member(
                value,
                name,
                if index + 1 == names.len() { space } else { Space::TYPE },
            );
        }
        value
    }
}

/// The parts of the name in a package or import declaration.
fn dotted_name(declaration: Node<'_>) -> Vec<&str> {
    let name = declaration
        .children()
        .find(|child| matches!(child.kind(), "identifier" | "scoped_identifier"));
    name.into_iter()
        .flat_map(Node::descendants)
        .filter(|part| part.kind() == "identifier")
        .map(Node::text)
        .collect()
}

fn has_modifier(declaration: Node<'_>, keyword: &str) -> bool {
    declaration.child("modifiers").is_some_and(|modifiers| modifiers.child(keyword).is_some())
}

fn string_contents(node: Node<'_>) -> Option<&str> {
    node.text()
        .get(1..node.text().len().saturating_sub(1))
        .filter(|_| node.kind() == "string_literal")
}
