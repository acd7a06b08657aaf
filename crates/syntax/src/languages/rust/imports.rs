//! `use`, `mod` and `extern crate`.
//!
//! The specifiers given to the resolver are `crate`, `self`, `super`, `extern NAME`, `mod NAME` and `mod NAME PATH`.

use super::attributes::attributes;
use super::{Walker, identifier, string_contents};
use crate::languages::text::is_capitalised;
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{BindingKind, Expr, ExprId, ScopeKind, Space};

/// One name of a `use` declaration.
pub(super) struct Leaf<'a> {
    /// It starts with "" for `::name`, and ends with `*` for a glob.
    pub(super) path: Vec<&'a str>,
    pub(super) alias: &'a str,
    node: Node<'a>,
}

pub(super) fn leaves(declaration: Node<'_>) -> Vec<Leaf<'_>> {
    let mut leaves = Vec::new();
    declaration
        .field("argument")
        .into_iter()
        .for_each(|tree| collect(tree, Vec::new(), &mut leaves));
    leaves
}

fn collect<'a>(node: Node<'a>, mut path: Vec<&'a str>, leaves: &mut Vec<Leaf<'a>>) {
    let written = match node.kind() {
        "use_list" => {
            return node.named_children().for_each(|item| collect(item, path.clone(), leaves));
        }
        "scoped_use_list" | "use_as_clause" => node.field("path"),
        "use_wildcard" => node.first_named(),
        _ => Some(node),
    };
    if path.is_empty() && node.text().starts_with("::") {
        path.push("");
    }
    let is_name = |part: &Node<'_>| {
        matches!(part.kind(), "identifier" | "self" | "super" | "crate" | "metavariable")
    };
    path.extend(written.into_iter().flat_map(Node::descendants).filter(is_name).map(identifier));
    if let Some(list) = node.field("list") {
        return collect(list, path, leaves);
    }
    if node.kind() == "use_wildcard" {
        path.push("*");
    } else if let [_, .., "self"] = path[..] {
        path.pop();
    }
    let alias = node.field("alias").map(identifier).or(path.last().copied()).unwrap_or_default();
    leaves.push(Leaf { path, alias, node });
}

impl Walker<'_> {
    pub(super) fn use_declaration(&mut self, declaration: Node<'_>) {
        for Leaf { path, alias, node } in leaves(declaration) {
            let Some((&name, module)) = path.split_last() else { continue };
            let import = Some(self.out.import(&module.join("::"), name, alias, node));
            if name == "*" {
                let source = self.segments(module, Space::TYPE);
                self.out.wildcard(source, import);
                continue;
            }
            // `use parse::parse` must not hide the module that it starts from.
            let space = match name {
                _ if node.kind() == "self" => Space::TYPE,
                _ if !is_capitalised(name) && module.last() == Some(&alias) => Space::VALUE,
                _ => Space::ANY,
            };
            let value = match module {
                [] if name == alias => self.out.module(&format!("extern {name}")),
                _ => self.segments(&path, space),
            };
            let binding = self.out.bind(alias, BindingKind::Hoisted, value);
            (binding.import, binding.space) = (import, space);
        }
    }

    /// What a path means whose last name is in `space`.
    pub(super) fn segments(&mut self, path: &[&str], space: Space) -> ExprId {
        let space_of = |rest: &[&str]| if rest.is_empty() { space } else { Space::TYPE };
        let (mut value, mut rest) = match path {
            [] => return ExprId::UNKNOWN,
            ["", name, rest @ ..] => (self.out.module(&format!("extern {name}")), rest),
            [keyword @ ("crate" | "self" | "super"), rest @ ..] => (self.out.module(keyword), rest),
            ["$crate", rest @ ..] => (self.out.module("crate"), rest),
            ["Self", rest @ ..] => (self.self_type(), rest),
            [name, rest @ ..] => (self.out.lookup(name, space_of(rest)), rest),
        };
        while let [name, after @ ..] = rest {
            (value, rest) = (self.out.member(value, name, space_of(after)), after);
        }
        value
    }

    pub(super) fn module(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name").map(identifier) else { return };
        let value = if let Some(body) = node.field("body") {
            let scope = self.out.new_scope(ScopeKind::Module);
            self.out.record[scope].name = self.out.name(name);
            self.within(name, |walker| {
                walker.out.scope = scope;
                walker.children(body);
                walker.types_of_macros(body);
            });
            self.out.expr(Expr::Namespace(scope))
        } else {
            let path = attributes(node).find(|(name, _)| *name == "path");
            match path.and_then(|(_, attribute)| string_contents(attribute.field("value")?)) {
                Some(path) => self.out.module(&format!("mod {name} {path}")),
                None => self.out.module(&format!("mod {name}")),
            }
        };
        self.out.bind(name, BindingKind::Hoisted, value).space = Space::TYPE;
    }

    pub(super) fn extern_crate(&mut self, node: Node<'_>) {
        let name = node.field_text("name");
        let alias = node.field("alias").map_or(name, identifier);
        let import = Some(self.out.import(name, "", alias, node));
        let value = if name == "self" {
            self.out.module("crate")
        } else {
            self.out.module(&format!("extern {name}"))
        };
        let binding = self.out.bind(alias, BindingKind::Hoisted, value);
        (binding.import, binding.space) = (import, Space::TYPE);
    }
}
