//! Statements and expressions.

use super::{Walker, identifier, last_name, string_contents};
use crate::languages::text::gives_truth;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expected, Expr, ExprId, ReferenceKind, Space};
use crate::recorder::Recorder;

/// A path in an expression may end in a constant, a function or an associated function.
pub(super) const CALLABLE: Space = Space::VALUE.or(Space::METHOD);

impl Walk<'_> for Walker<'_> {
    fn recorder(&mut self) -> &mut Recorder {
        self.out
    }

    fn is_value(item: Node<'_>) -> bool {
        item.kind() != "attribute_item"
    }

    fn dispatch(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "attribute_item"
            | "inner_attribute_item"
            | "label"
            | "lifetime"
            | "visibility_modifier" => {}
            "use_declaration" => self.use_declaration(node),
            "mod_item" => self.module(node),
            "extern_crate_declaration" => self.extern_crate(node),
            "struct_item" | "union_item" | "enum_item" | "trait_item" | "type_item"
            | "associated_type" => {
                self.type_item(node);
            }
            "impl_item" => self.implementation(node),
            "function_item" | "function_signature_item" => self.function(node),
            "const_item" | "static_item" => self.constant(node),
            "macro_definition" => self.macro_definition(node),
            "let_declaration" | "let_condition" => self.let_binding(node),
            "for_expression" => self.for_loop(node),
            "assignment_expression" | "compound_assignment_expr" => {
                let value = self.field(node, "right");
                if let Some(target) = node.field("left") {
                    self.write(target, node.child("=").is_none());
                    self.learn_from_assignment(target, value);
                }
            }
            "return_expression" => {
                let value = self.first(node);
                self.out.expect(value, Expected::Type(self.returns));
            }
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }
}

impl Walker<'_> {
    fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "scoped_identifier" | "self" | "generic_function" => {
                let value = self.path(node.field("function").unwrap_or(node), CALLABLE);
                self.out.refer(ReferenceKind::Read, value, last_name(node));
                value
            }
            "field_expression" => {
                let value = self.place(node);
                self.out.refer(ReferenceKind::Read, value, last_name(node));
                value
            }
            "call_expression" => self.call(node),
            "macro_invocation" => self.macro_invocation(node),
            "closure_expression" => self.closure(node),
            "struct_expression" => self.struct_literal(node),
            "if_expression" | "while_expression" => self.conditional(node),
            "match_expression" => self.match_expression(node),
            "block" => self.block(|walker| walker.last_value(node)),
            "expression_statement" if node.child(";").is_some() => {
                self.children(node);
                ExprId::UNKNOWN
            }
            "expression_statement"
            | "parenthesized_expression"
            | "reference_expression"
            | "unary_expression"
            | "unsafe_block"
            | "async_block"
            | "const_block"
            | "else_clause" => self.last_value(node),
            "await_expression" => {
                let future = self.last_value(node);
                self.out.wrap(Expr::Await, future)
            }
            "try_expression" => {
                let outcome = self.last_value(node);
                self.out.result_of(outcome, "unwrap")
            }
            "type_cast_expression" => {
                self.field(node, "value");
                let ty = self.type_field(node, "type");
                self.out.wrap(Expr::Instance, ty)
            }
            "index_expression" => {
                let collection = self.values(node).first().copied().unwrap_or_default();
                if node.child("range_expression").is_some() {
                    collection
                } else {
                    self.out.result_of(collection, "index")
                }
            }
            "tuple_expression" => {
                let parts = self.values(node);
                self.out.tuple(&parts)
            }
            "array_expression" => self.sequence("Slice", node),
            "range_expression" => {
                let bound = self.values(node).pop().unwrap_or_default();
                self.out.literal("Iterator", &[bound])
            }
            "binary_expression" => {
                let (left, _) = (self.field(node, "left"), self.field(node, "right"));
                if gives_truth(node.field_text("operator")) {
                    self.out.literal("bool", &[])
                } else {
                    self.out.wrap(Expr::Like, left)
                }
            }
            "string_literal" | "raw_string_literal" if node.text().starts_with('b') => {
                self.out.literal("Slice", &[])
            }
            "string_literal" | "raw_string_literal" => {
                self.out.text(string_contents(node).unwrap_or_default())
            }
            "char_literal" => {
                self.out.literal(if node.text().starts_with('b') { "u8" } else { "char" }, &[])
            }
            "boolean_literal" => self.out.literal("bool", &[]),
            "integer_literal" | "float_literal" => self.out.literal("Number", &[]),
            _ => {
                self.children(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// `[a, b]` or `[a; n]` as a value of the prelude's type `container`.
    pub(super) fn sequence(&mut self, container: &str, list: Node<'_>) -> ExprId {
        let mut items = self.values(list);
        // One item tells the type, but each string may name a topic.
        if items.first().is_none_or(|&first| self.out.known_text(first).is_none()) {
            items.truncate(1);
        }
        let item = self.out.union(&items);
        self.out.literal(container, &[item])
    }

    /// A field, without a reference to the field itself.
    fn place(&mut self, node: Node<'_>) -> ExprId {
        let (object, name) = (self.field(node, "value"), identifier(last_name(node)));
        match name.parse() {
            Ok(index) => self.nth(object, index),
            Err(_) => self.out.member(object, name, Space::VALUE),
        }
    }

    /// Storing into an element, or through a reference, counts as writing the variable that holds it.
    fn write(&mut self, target: Node<'_>, also_reads: bool) {
        let place = match target.kind() {
            "identifier" | "scoped_identifier" => self.path(target, Space::VALUE),
            "field_expression" => self.place(target),
            "index_expression" | "unary_expression" => {
                let mut parts = target.named_children();
                parts.next().into_iter().for_each(|holder| self.write(holder, true));
                for index in parts {
                    self.visit(index);
                }
                return;
            }
            "tuple_expression" => {
                return target.named_children().for_each(|part| self.write(part, false));
            }
            _ => {
                self.visit(target);
                return;
            }
        };
        self.out.refer_write(place, last_name(target), also_reads);
    }

    fn struct_literal(&mut self, node: Node<'_>) -> ExprId {
        let instance = node.field("name").map_or(ExprId::UNKNOWN, |name| self.constructed(name));
        for initialiser in node.items("body") {
            let value = self.last_value(initialiser);
            let Some(written) = initialiser.named_children().last() else { continue };
            if initialiser.kind() == "base_field_initializer" {
                self.default_for(written, instance);
            } else if initialiser.kind() != "attribute_item" {
                let name = initialiser.field("field").unwrap_or(written);
                let field = self.out.member(instance, identifier(name), Space::VALUE);
                self.out.refer(ReferenceKind::Write, field, name);
                self.default_for(written, field);
                if matches!(self.out.record[value], Expr::Lambda(_)) {
                    let ty = self.out.expr(Expr::TypeOf(field));
                    self.out.expect(value, Expected::Type(ty));
                }
            }
        }
        instance
    }
}
