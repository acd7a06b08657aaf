//! Go.
//!
//! Pointers are read as what they point to. Slices, maps and channels are generic types of the prelude.

mod declarations;
mod expressions;
mod frameworks;
mod statements;
mod tokens;
mod types;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Frontend, Quirks};
use crate::languages::walk::Walk;
use crate::parse::{Grammar, Node};
use crate::record::{BindingKind, ScopeId, Space, SymbolId};
use crate::recorder::Recorder;
use crate::summary;

pub(crate) static FRONTEND: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE)),
    extract,
    treat: tokens::treat,
    quirks: Quirks { respell, ..Quirks::NONE },
};

fn extract(root: Node<'_>, out: &mut Recorder) {
    if let Some(clause) = root.child("package_clause") {
        clause.first_named().map_or("", Node::text).clone_into(&mut out.record.package);
        out.record[SymbolId::FILE].doc = summary::comment_above(clause);
    }
    Walker { out, method_sets: FxHashMap::default() }.children(root);
}

struct Walker<'r> {
    out: &'r mut Recorder,
    /// Where this file's methods of each type are bound, unless the type is generic.
    method_sets: FxHashMap<SmolStr, ScopeId>,
}

impl Walker<'_> {
    fn import(&mut self, spec: Node<'_>) {
        let Some(path) = spec.field("path").and_then(string_contents) else { return };
        let name = spec.field("name").map_or_else(|| usual_name(path), Node::text);
        let import = Some(self.out.import(path, "", name, spec));
        let package = self.out.module(path);
        match name {
            "_" => {}
            "." => self.out.wildcard(package, import),
            _ => {
                let binding = self.out.bind(name, BindingKind::Hoisted, package);
                (binding.import, binding.space) = (import, Space::ANY);
            }
        }
    }
}

/// The name that a package at `path` has by convention: `yaml` for `gopkg.in/yaml.v3`, `redis` for `go-redis/v9`.
fn usual_name(path: &str) -> &str {
    let is_version =
        |part: &str| part.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok_and(|n| n > 1));
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.strip_prefix("go-").or(last.strip_prefix("go.")).unwrap_or(last);
    last.split(['.', '-']).next().unwrap_or(last)
}

fn string_contents(node: Node<'_>) -> Option<&str> {
    let is_string = matches!(node.kind(), "interpreted_string_literal" | "raw_string_literal");
    node.text().get(1..node.text().len().saturating_sub(1)).filter(|_| is_string)
}

/// Since Go 1.26 `new` takes a value too, as any other function does.
fn respell(text: &str) -> Option<String> {
    let mut respelt = None;
    for (at, call) in text.match_indices("new(") {
        let argument = &text[at + call.len()..];
        let end = argument.find(|it: char| !it.is_alphabetic() && !"._*[]".contains(it));
        if end.is_some_and(|end| !argument[end..].starts_with(')')) {
            respelt.get_or_insert_with(|| text.to_owned()).replace_range(at..=at, "N");
        }
    }
    respelt
}
