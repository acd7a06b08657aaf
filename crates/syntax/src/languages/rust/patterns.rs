//! Patterns, and the statements and expressions that bind through them.

use super::{Walker, identifier, last_name};
use crate::languages::text::is_capitalised;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expected, Expr, ExprId, ReferenceKind, ScopeKind, Space};

impl Walker<'_> {
    /// Binds the names of a pattern that is matched against `value`.
    pub(super) fn pattern(&mut self, node: Node<'_>, value: ExprId) {
        match node.kind() {
            "identifier" if !is_capitalised(node.text()) => {
                self.out.bind_local(identifier(node), ExprId::UNKNOWN, value);
            }
            "identifier" | "scoped_identifier" => drop(self.visit(node)),
            "tuple_pattern" if node.child(",").is_some() => {
                for (index, part) in positional(node) {
                    let part_value = index.map_or(ExprId::UNKNOWN, |index| self.nth(value, index));
                    self.pattern(part, part_value);
                }
            }
            "tuple_struct_pattern" => self.tuple_struct_pattern(node, value),
            "struct_pattern" => self.struct_pattern(node, value),
            "slice_pattern" => {
                let item = self.out.result_of(value, "index");
                for part in node.named_children() {
                    self.pattern(part, if part.text().ends_with("..") { value } else { item });
                }
            }
            "macro_invocation" | "const_block" => {}
            _ => node.named_children().for_each(|inner| self.pattern(inner, value)),
        }
    }

    /// Field `index` of a tuple or tuple struct.
    pub(super) fn nth(&mut self, tuple: ExprId, index: u32) -> ExprId {
        if !tuple.is_known() {
            return tuple;
        }
        let otherwise = self.out.member(tuple, &index.to_string(), Space::VALUE);
        self.out.expr(Expr::Nth { tuple, index, otherwise })
    }

    /// A value of the struct or variant that `name` means.
    pub(super) fn constructed(&mut self, name: Node<'_>) -> ExprId {
        let value = self.path(name, Space::VALUE);
        if name.text() != "Self" {
            self.out.refer(ReferenceKind::Read, value, last_name(name));
            let ty = self.path(name, Space::TYPE);
            self.out.refer(ReferenceKind::UsesType, ty, last_name(name));
        }
        value
    }

    /// `value` as the struct or variant `name`. The pattern always tells the type, but only the value its arguments.
    fn matched(&mut self, name: Node<'_>, value: ExprId) -> ExprId {
        let named = self.constructed(name);
        match self.out.record[value] {
            Expr::Unknown => named,
            Expr::Instance(ty) if self.out.record.last_name(ty) == Some(name.text()) => value,
            _ => {
                let variant = self.out.member(value, identifier(last_name(name)), Space::VALUE);
                self.out.all(&[variant, named])
            }
        }
    }

    fn tuple_struct_pattern(&mut self, node: Node<'_>, value: ExprId) {
        let Some(name) = node.field("type") else { return };
        let getter = match name.text() {
            "Some" | "Ok" | "Cow::Borrowed" | "Cow::Owned" | "Poll::Ready" => Some("unwrap"),
            "Err" => Some("unwrap_err"),
            _ => None,
        };
        let whole = if getter.is_some() { value } else { self.matched(name, value) };
        for (index, part) in positional(node) {
            let part_value = match (getter, index) {
                (Some(getter), _) => self.out.result_of(value, getter),
                (None, Some(index)) => self.out.member(whole, &index.to_string(), Space::VALUE),
                (None, None) => ExprId::UNKNOWN,
            };
            self.pattern(part, part_value);
        }
    }

    fn struct_pattern(&mut self, node: Node<'_>, value: ExprId) {
        let whole = node.field("type").map_or(ExprId::UNKNOWN, |name| self.matched(name, value));
        for field in node.children().filter(|field| field.kind() == "field_pattern") {
            let Some(name) = field.field("name") else { continue };
            let value = self.out.member(whole, identifier(name), Space::VALUE);
            self.out.refer(ReferenceKind::Read, value, name);
            match field.field("pattern") {
                Some(inner) => self.pattern(inner, value),
                None => self.out.bind_local(identifier(name), ExprId::UNKNOWN, value),
            }
        }
    }

    /// A `let` statement or condition.
    pub(super) fn let_binding(&mut self, node: Node<'_>) {
        let mut value = self.field(node, "value");
        self.field(node, "alternative");
        if let Some(written) = node.field("type") {
            let ty = self.ty(written);
            self.out.expect(value, Expected::Type(ty));
            // `Vec<_>` says less than the value does.
            let has_hole = written.descendants().any(|part| part.text() == "_");
            if !has_hole || !value.is_known() {
                value = self.out.wrap(Expr::Instance, ty);
            } else if node.field("value").is_some_and(|call| last_name(call).text() == "collect") {
                value = self.collected(value, written);
            }
        }
        node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, value));
    }

    pub(super) fn for_loop(&mut self, node: Node<'_>) {
        let collection = self.field(node, "value");
        let item = ["into_iter", "next", "unwrap"]
            .iter()
            .fold(collection, |value, step| self.out.result_of(value, step));
        self.out.open_scope(ScopeKind::Block);
        node.field("pattern").into_iter().for_each(|pattern| self.pattern(pattern, item));
        self.field(node, "body");
        self.out.close_scope();
    }

    /// An `if` or `while`, whose condition may bind names for its body.
    pub(super) fn conditional(&mut self, node: Node<'_>) -> ExprId {
        self.out.open_scope(ScopeKind::Block);
        self.field(node, "condition");
        let body = node
            .field("consequence")
            .or(node.field("body"))
            .map_or(ExprId::UNKNOWN, |body| self.visit(body));
        self.out.close_scope();
        let otherwise = self.field(node, "alternative");
        self.either(&[body, otherwise])
    }

    pub(super) fn match_expression(&mut self, node: Node<'_>) -> ExprId {
        let subject = self.field(node, "value");
        let mut results = Vec::new();
        for arm in node
            .field("body")
            .into_iter()
            .flat_map(Node::children)
            .filter(|arm| arm.kind() == "match_arm")
        {
            self.out.open_scope(ScopeKind::Block);
            for part in arm.items("pattern") {
                if part.role() == "condition" {
                    self.visit(part);
                } else {
                    self.pattern(part, subject);
                }
            }
            results.push(self.field(arm, "value"));
            self.out.close_scope();
        }
        self.either(&results)
    }

    /// All branches have one type, so the first that says anything will do.
    fn either(&self, branches: &[ExprId]) -> ExprId {
        let record = &self.out.record;
        let says_much = |value: &ExprId| {
            value.is_known() && !matches!(record.last_name(*value), Some("None" | "Err"))
        };
        branches.iter().copied().find(says_much).unwrap_or_default()
    }
}

/// The parts of a tuple pattern, each with its position unless a `..` comes before it.
fn positional(pattern: Node<'_>) -> Vec<(Option<u32>, Node<'_>)> {
    let parts = pattern
        .children()
        .filter(|part| part.kind() == "_" || part.is_named() && part.role() != "type");
    let mut is_counted = true;
    let numbered = (0..).zip(parts).map(|(index, part)| {
        is_counted &= part.kind() != "remaining_field_pattern";
        (is_counted.then_some(index), part)
    });
    numbered.collect()
}
