//! The walk that declares a file's symbols by its language's rules.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::rule::{Named, Role, Rule};
use super::select::matches;
use super::{Outline, docs};
use crate::parse::Node;
use crate::record::{SymbolId, SymbolKind};
use crate::recorder::{Declaration, Recorder};
use crate::summary;

/// What grammars call the attributes before a declaration.
const ATTRIBUTES: [&str; 4] =
    ["annotation", "attribute", "attribute_declaration", "attribute_list"];

pub(super) fn extract(outline: &'static Outline, root: Node<'_>, out: &mut Recorder) {
    let (handled, locals) = Default::default();
    Walker { outline, out, handled, locals }.children(root, &Place::default());
}

pub(super) struct Walker<'a, 'r> {
    pub(super) outline: &'static Outline,
    pub(super) out: &'r mut Recorder,
    /// The last name that was declared or called, which is therefore not read.
    pub(super) handled: Range<u32>,
    /// The names that the current function has bound.
    pub(super) locals: FxHashSet<&'a str>,
}

/// What is around a node.
#[derive(Clone, Default)]
struct Place {
    owner: SymbolId,
    qualifier: String,
    /// Variables here are local.
    is_code: bool,
}

impl<'a> Walker<'a, '_> {
    fn children(&mut self, node: Node<'a>, place: &Place) {
        // Set by a namespace that has no body, and by the last declaration.
        let (mut namespace, mut last) = (None, None);
        for child in node.named_children() {
            if self.out.must_stop() {
                return;
            }
            let here = namespace.as_ref().unwrap_or(place);
            if self.outline.trailers.contains(&child.kind()) {
                self.children(
                    child,
                    &Place { is_code: true, ..Place::clone(last.as_ref().unwrap_or(here)) },
                );
                continue;
            }
            match self.rule_for(child, here) {
                Some((rule, names)) => match rule.role {
                    Role::Ignored => {}
                    Role::Qualifier => {
                        let inside =
                            Place { qualifier: qualname(place, &names[0]), ..place.clone() };
                        self.children(child, &inside);
                        if child.children().last().is_some_and(|last| last.kind() == ";") {
                            namespace = Some(inside);
                        }
                    }
                    Role::Symbol(kind) => {
                        let class = rule.is_of_class.then(|| self.around(here));
                        let here = class.as_ref().unwrap_or(here);
                        let inside = self.declare(child, rule, kind, &names, here);
                        self.children(child, &inside);
                        last = Some(inside);
                    }
                },
                None => self.pass_through(child, here),
            }
        }
    }

    /// The place in which the owner of `place` is declared.
    fn around(&self, place: &Place) -> Place {
        let owner = self.out.record[place.owner].parent.unwrap_or_default();
        Place { owner, qualifier: self.out.record[owner].qualname.clone(), is_code: false }
    }

    /// Walks a node that declares nothing itself.
    fn pass_through(&mut self, node: Node<'a>, place: &Place) {
        self.out.owner = place.owner;
        self.record_uses(node);
        if !place.is_code && self.outline.code.contains(&node.kind()) {
            self.children(node, &Place { is_code: true, ..place.clone() });
        } else {
            self.children(node, place);
        }
    }

    fn rule_for(&self, node: Node<'a>, place: &Place) -> Option<(&'static Rule, Vec<Named<'a>>)> {
        let applies = |rule: &&Rule| {
            rule.nodes.contains(&node.kind())
                && (!place.is_code
                    || rule.is_of_class
                    || rule.role != Role::Symbol(SymbolKind::Variable))
                && (self.out.in_test_file || !rule.is_test)
        };
        let rules = self.outline.rules.iter().filter(applies);
        rules.map(|rule| (rule, rule.names(self.outline, node))).find(|it| !it.1.is_empty())
    }

    /// Declares each of `names` as a symbol that spans `node`, and gives the place inside them.
    fn declare(
        &mut self,
        node: Node<'a>,
        rule: &Rule,
        kind: SymbolKind,
        names: &[Named<'a>],
        place: &Place,
    ) -> Place {
        let wrappers = node.ancestors().take_while(|it| self.outline.wrappers.contains(&it.kind()));
        let outer = wrappers.last().unwrap_or(node);
        let bytes = (self.outline.start)(outer)..self.end(outer);
        let head = head(outer, bytes.start);
        let doc = match (self.outline.doc)(outer) {
            Some(doc) => summary::paragraph(doc.lines()),
            None => docs::above(node.source(0..bytes.start), self.outline.comment),
        };
        let mut inside = None;
        for named in names {
            if self.out.must_stop() {
                break;
            }
            let qualifier = join(&place.qualifier, &named.qualifier);
            let kind = match named.kind.unwrap_or(kind) {
                SymbolKind::Function if qualifier.rsplit('.').next() == Some(&named.name) => {
                    SymbolKind::Constructor
                }
                kind => kind,
            };
            let declaration = Declaration {
                kind,
                name: &named.name,
                name_node: named.node,
                bytes: bytes.clone(),
                head,
                body: self
                    .body(rule, outer, node, named.node)
                    .unwrap_or(outer.bytes().end)
                    .max(head),
                qualifier: Some(&qualifier),
                overload: &named.overload,
            };
            self.out.owner = place.owner;
            self.out.explained.declared_in(named.node.text(), &named.name);
            let id = rule.has_clauses.then(|| self.add_clause(&declaration)).flatten();
            let id = id.unwrap_or_else(|| {
                let id = self.out.declare(declaration);
                let is_test = self.out.in_test_file
                    && kind == SymbolKind::Function
                    && (rule.is_test
                        || is_marked_as_test(&named.name, node.source(bytes.start..head)));
                let symbol = &mut self.out.record[id];
                (symbol.doc, symbol.is_test) = (doc.clone(), is_test);
                id
            });
            if named.is_owner {
                let is_code = !rule.has_members || kind == SymbolKind::Function;
                inside.get_or_insert(Place {
                    owner: id,
                    qualifier: qualname(place, named),
                    is_code,
                });
            }
        }
        if !place.is_code {
            self.locals.clear();
        }
        self.handled = Some(names[0].node).filter(|name| *name != node).map_or(0..0, Node::bytes);
        inside.unwrap_or_else(|| place.clone())
    }

    /// Stretches the last symbol over `clause`, if that is more of the same function.
    fn add_clause(&mut self, clause: &Declaration<'_, '_>) -> Option<SymbolId> {
        let id = SymbolId(self.out.record.symbols.len() as u32 - 1);
        let last = &mut self.out.record[id];
        let is_same = last.parent == Some(self.out.owner)
            && (last.kind, last.name.as_str()) == (clause.kind, clause.name)
            && last.key.ends_with(clause.overload);
        is_same.then(|| {
            last.bytes.end = clause.bytes.end;
            id
        })
    }

    /// Where the signature of the symbol called `name` ends, if anything follows it.
    fn body(&self, rule: &Rule, outer: Node<'a>, node: Node<'a>, name: Node<'a>) -> Option<u32> {
        let is_body = |it: &Node<'a>| matches(*it, rule.body.unwrap_or(self.outline.bodies));
        let body = node.field("body").or_else(|| {
            if name == node {
                return node.children().find(is_body);
            }
            let around =
                std::iter::once(name).chain(name.ancestors()).take_while(|it| *it != outer);
            around.flat_map(|it| it.onwards().skip(1)).find(is_body)
        })?;
        let before = body.preceding().find(|it| !it.is_comment() && it.kind() != ",");
        Some(before.map_or(body.bytes().start, |before| before.bytes().end))
    }

    /// Where a declaration ends, with what trails it.
    fn end(&self, node: Node<'a>) -> u32 {
        let next = std::iter::once(node).chain(node.ancestors()).find_map(Node::next);
        let following = next.into_iter().flat_map(Node::onwards);
        let trailers = following.take_while(|it| self.outline.trailers.contains(&it.kind()));
        trailers.last().unwrap_or(node).bytes().end
    }
}

/// Where a declaration's signature starts: after its attributes.
fn head(declaration: Node<'_>, start: u32) -> u32 {
    let mut passed = start;
    for node in declaration.descendants().skip(1) {
        if node.bytes().start < passed {
            continue;
        }
        if ATTRIBUTES.contains(&node.kind()) || node.is_comment() {
            passed = node.bytes().end;
        } else if node.is_leaf() {
            break;
        }
    }
    passed
}

fn is_marked_as_test(name: &str, attributes: &str) -> bool {
    name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("test"))
        || ["Test", "Fact", "Theory"].iter().any(|mark| attributes.contains(mark))
}

fn qualname(place: &Place, named: &Named<'_>) -> String {
    join(&join(&place.qualifier, &named.qualifier), &named.name)
}

fn join(outer: &str, inner: &str) -> String {
    let dot = if outer.is_empty() || inner.is_empty() { "" } else { "." };
    [summary::clip(outer, 400), dot, inner].concat()
}
