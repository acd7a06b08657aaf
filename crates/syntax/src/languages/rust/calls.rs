//! Calls of functions and methods, and the constructors that look like them.

use super::expressions::CALLABLE;
use super::{Walker, identifier, last_name};
use crate::languages::text::is_capitalised;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, Space};

impl Walker<'_> {
    pub(super) fn call(&mut self, node: Node<'_>) -> ExprId {
        let Some(whole) = node.field("function") else { return ExprId::UNKNOWN };
        let function =
            whole.field("function").filter(|_| whole.kind() == "generic_function").unwrap_or(whole);
        let is_path = matches!(function.kind(), "identifier" | "scoped_identifier");
        let name = last_name(function);
        if is_path && is_capitalised(name.text()) {
            return self.construction(function, node);
        }
        let mut receiver = ExprId::UNKNOWN;
        let callee = if is_path {
            self.path(function, CALLABLE)
        } else if function.kind() == "field_expression" {
            receiver = self.field(function, "value");
            self.out.member(receiver, identifier(name), Space::METHOD)
        } else {
            self.visit(function)
        };
        let type_arguments = self.types(whole.field("type_arguments"));
        let callee = self.out.apply(callee, &type_arguments);
        let arguments = self.values(node.field("arguments"));
        let call = self.out.call(callee, &arguments);
        if is_path || function.kind() == "field_expression" {
            self.out.refer(ReferenceKind::Call, call, name);
        }
        self.builder_routes(node, name.text());
        if let Some(holder) = function.field("value") {
            self.learn_from_insertion(holder, name.text(), &arguments);
        }
        match (name.text(), whole.field("type_arguments").and_then(Node::first_named)) {
            ("collect", Some(written)) if written.descendants().any(|part| part.text() == "_") => {
                let bare = self.out.result_of(receiver, "collect");
                self.collected(bare, written)
            }
            ("collect", Some(_)) => {
                self.out.wrap(Expr::Instance, type_arguments.first().copied().unwrap_or_default())
            }
            ("to_string" | "to_owned" | "into", _) if self.out.known_text(receiver).is_some() => {
                receiver
            }
            // These are mostly derived, and so declared nowhere.
            ("clone", _) if receiver.is_known() => receiver,
            ("default", _) if is_path && arguments.is_empty() => match self.out.record[callee] {
                Expr::Member { object, .. }
                    if self.out.record.last_name(object).is_none_or(is_capitalised) =>
                {
                    self.out.expr(Expr::Instance(object))
                }
                _ => call,
            },
            _ => call,
        }
    }

    /// The prelude's `collect` gives a `Vec`. This turns it into what `written` asks for, such as `Result<Vec<_>, _>`.
    pub(super) fn collected(&mut self, items: ExprId, written: Node<'_>) -> ExprId {
        match last_name(written).text() {
            "Result" | "Option" => self.out.result_of(items, "collect_outcomes"),
            name if name.ends_with("Map") => self.out.result_of(items, "collect_pairs"),
            _ => items,
        }
    }

    /// `Some(x)`, `Point(x, y)`, `Shape::Circle(r)`: a value, and no call.
    fn construction(&mut self, name: Node<'_>, call: Node<'_>) -> ExprId {
        let arguments = self.values(call.field("arguments"));
        let first = arguments.first().copied().unwrap_or_default();
        match name.text() {
            "Some" => self.out.literal("Option", &[first]),
            "Ok" => self.out.literal("Result", &[first, ExprId::UNKNOWN]),
            "Err" => ExprId::UNKNOWN,
            _ => {
                // A function may be spelt like a type, as foreign ones are.
                let value = self.constructed(name);
                self.out.refer(ReferenceKind::Handler, value, last_name(name));
                value
            }
        }
    }
}
