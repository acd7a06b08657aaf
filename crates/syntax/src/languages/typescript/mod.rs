//! TypeScript and JavaScript, with JSX, ES modules and CommonJS. The three grammars share their node names.

mod assignments;
mod classes;
mod expressions;
mod frameworks;
mod functions;
mod jsdoc;
mod modules;
mod quirks;
mod statements;
mod tokens;
mod types;
mod variables;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Frontend, Quirks};
use crate::languages::walk::Walk;
use crate::parse::{Grammar, Node};
use crate::record::{ExprId, ScopeId, ScopeKind, SymbolId, SymbolKind};
use crate::recorder::{Declaration, Recorder};
use crate::summary;

pub(crate) static JAVASCRIPT: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_javascript::LANGUAGE)),
    extract,
    treat: tokens::treat,
    quirks: Quirks::NONE,
};
pub(crate) static TYPESCRIPT: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT)),
    extract,
    treat: tokens::treat,
    quirks: quirks::QUIRKS,
};
pub(crate) static TSX: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TSX)),
    extract,
    treat: tokens::treat,
    quirks: quirks::QUIRKS,
};

/// The member that a call signature declares.
const CALL: &str = "()";
/// The member that an index signature declares.
const INDEX: &str = "[]";

fn extract(root: Node<'_>, out: &mut Recorder) {
    out.record.exports = out.new_scope(ScopeKind::Module);
    let mut walker = Walker {
        out,
        body: Body::default(),
        this: This::default(),
        properties: FxHashMap::default(),
        methods: FxHashSet::default(),
        hoisted: FxHashMap::default(),
        overloaded: None,
        suites: Vec::new(),
        route_prefix: None,
    };
    walker.typedefs(root);
    walker.hoist_constructors(root);
    walker.children(root);
}

struct Walker<'a, 'r> {
    out: &'r mut Recorder,
    body: Body,
    this: This,
    /// For a variable, by its scope and name, the scope of the properties assigned to it.
    properties: FxHashMap<(ScopeId, &'a str), ScopeId>,
    /// Each class's methods by its scope, those further down included.
    methods: FxHashSet<(ScopeId, &'a str)>,
    /// The constructor functions declared ahead of the walk, by where they start.
    hoisted: FxHashMap<u32, SymbolId>,
    /// The function whose last declaration had no body.
    overloaded: Option<SymbolId>,
    /// The titles of the `describe` blocks around.
    suites: Vec<&'a str>,
    /// The path of the NestJS controller being walked.
    route_prefix: Option<&'a str>,
}

/// What is known of the function being walked.
#[derive(Default)]
struct Body {
    /// Where `var` binds.
    scope: ScopeId,
    returned: Vec<ExprId>,
    yielded: Vec<ExprId>,
}

/// What `this` is.
#[derive(Clone, Copy, Default)]
struct This {
    value: ExprId,
    /// Where assigning to `this.x` declares a field, and the symbol that owns it.
    fields: Option<(ScopeId, SymbolId)>,
}

impl<'a> Walker<'a, '_> {
    /// For a member of nested object literals, the owner's qualname with the keys that lead to it.
    fn object_qualifier(&self, member: Node<'a>) -> Option<String> {
        let holder =
            |member: &Node<'a>| member.parent().filter(|it| it.kind() == "object")?.parent();
        let owner = &self.out.record[self.out.owner];
        let holders = std::iter::successors(holder(&member), holder).take(8);
        let name = |holder: Node<'a>| match holder.kind() {
            "pair" => holder.field("key").map(property_name),
            "variable_declarator" => holder
                .field("name")
                .filter(|it| it.is_leaf() && it.text() != owner.name)
                .map(Node::text),
            _ => None,
        };
        let mut names: Vec<_> = holders.filter_map(name).collect();
        names.first()?;
        names.extend(Some(&*owner.qualname).filter(|qualname| !qualname.is_empty()));
        names.reverse();
        Some(names.join("."))
    }

    fn declare(&mut self, declaration: Declaration<'a, '_>, node: Node<'a>) -> SymbolId {
        let namespace = self.object_qualifier(node).or_else(|| self.namespace_qualifier());
        let symbol = self.out.declare(Declaration {
            qualifier: declaration.qualifier.or(namespace.as_deref()),
            ..declaration
        });
        self.out.record[symbol].doc = summary::comment_above(start_of(node));
        symbol
    }
}

/// A declaration by `node` whose body is `body`, spanning its decorators and `export` too.
fn declaration<'a>(
    kind: SymbolKind,
    name: Node<'a>,
    node: Node<'a>,
    body: Option<Node<'a>>,
) -> Declaration<'a, 'a> {
    let statement = statement_of(node);
    let is_decorator = |child: &Node<'_>| child.kind() == "decorator";
    let head = [statement, node]
        .into_iter()
        .filter_map(|holder| holder.children().filter(is_decorator).last())
        .next_back();
    Declaration {
        name: property_name(name),
        bytes: start_of(node).bytes().start..statement.bytes().end,
        head: head.map_or(statement.bytes().start, |decorator| decorator.bytes().end),
        body: body.map_or(node.bytes().end, |body| body.bytes().start),
        ..Declaration::new(kind, name, node)
    }
}

/// The statement that does nothing but declare `node`.
fn statement_of(mut node: Node<'_>) -> Node<'_> {
    while let Some(parent) = node.parent() {
        match parent.kind() {
            "export_statement"
            | "ambient_declaration"
            | "expression_statement"
            | "parenthesized_expression" => {}
            "lexical_declaration" | "variable_declaration" if parent.only_named().is_some() => {}
            _ => break,
        }
        node = parent;
    }
    node
}

/// The first node of a declaration. TypeScript's grammar puts a method's decorators before it.
fn start_of(node: Node<'_>) -> Node<'_> {
    decorators_before(node).last().unwrap_or_else(|| statement_of(node))
}

fn decorators_before(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let before = node.preceding().filter(|sibling| !sibling.is_comment());
    before.take_while(move |sibling| {
        sibling.kind() == "decorator" && node.parent_kind() == "class_body"
    })
}

fn decorators(node: Node<'_>) -> Vec<Node<'_>> {
    let export = node.parent().filter(|parent| parent.kind() == "export_statement");
    let inside = export
        .into_iter()
        .chain([node])
        .flat_map(Node::children)
        .filter(|child| child.kind() == "decorator");
    decorators_before(node).chain(inside).collect()
}

/// An expression without the parentheses and `satisfies` around it.
fn unwrapped(mut node: Node<'_>) -> Node<'_> {
    while let (
        "parenthesized_expression" | "satisfies_expression" | "non_null_expression",
        Some(inner),
    ) = (node.kind(), node.first_named())
    {
        node = inner;
    }
    node
}

fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

/// What stands between the quotes of a string, or of a template without substitutions.
fn string_contents(node: Node<'_>) -> Option<&str> {
    let is_plain = node.kind() == "string"
        || node.kind() == "template_string" && node.child("template_substitution").is_none();
    node.text().get(1..node.text().len().checked_sub(1)?).filter(|_| is_plain)
}

fn property_name(node: Node<'_>) -> &str {
    string_contents(node).unwrap_or(node.text())
}

/// The last name of a callee: `c` for `a.b.c`.
fn last_name(node: Node<'_>) -> Node<'_> {
    let node = unwrapped(node);
    node.field("property").unwrap_or(node)
}

fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.items("arguments")
}
