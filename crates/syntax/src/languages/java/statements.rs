//! Statements, and the local names that they bind.

use super::Walker;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expected, ExprId, ReferenceKind, ScopeKind, Space};
use crate::recorder::Recorder;

impl Walk<'_> for Walker<'_> {
    fn recorder(&mut self) -> &mut Recorder {
        self.out
    }

    fn dispatch(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "package_declaration"
            | "module_declaration"
            | "break_statement"
            | "continue_statement" => {}
            "import_declaration" => self.import(node),
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration" => self.class(node),
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => self.method(node),
            "field_declaration" | "constant_declaration" => self.fields(node),
            "enum_constant" => self.enum_constant(node),
            "explicit_constructor_invocation" => self.constructor_invocation(node),
            "block" | "for_statement" | "try_with_resources_statement" | "catch_clause" => {
                self.block(|walker| walker.children(node));
            }
            "labeled_statement" => {
                return node
                    .named_children()
                    .last()
                    .map_or(ExprId::UNKNOWN, |body| self.visit(body));
            }
            "local_variable_declaration" => {
                let ty = self.type_field(node, "type");
                node.fields("declarator").for_each(|declarator| self.local(ty, declarator));
            }
            "resource" if node.field("name").is_some() => {
                let ty = self.type_field(node, "type");
                self.local(ty, node);
            }
            "catch_formal_parameter" => {
                let types = self.types(node.child("catch_type"));
                let ty = self.out.union(&types);
                self.out.bind_local(node.field_text("name"), ty, ExprId::UNKNOWN);
            }
            "type_pattern" | "record_pattern_component" => {
                let ty = node.first_named().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                self.out.bind_local(
                    node.child("identifier").map_or("", Node::text),
                    ty,
                    ExprId::UNKNOWN,
                );
            }
            "enhanced_for_statement" => self.for_each(node),
            "return_statement" => {
                let value = self.first(node);
                self.out.expect(value, Expected::Type(self.returns));
                if node.child("null_literal").is_none() {
                    self.returned = value;
                }
            }
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }
}

impl Walker<'_> {
    fn local(&mut self, ty: ExprId, declarator: Node<'_>) {
        let (ty, value) = self.declarator(ty, declarator);
        self.out.bind_local(declarator.field_text("name"), ty, value);
    }

    fn for_each(&mut self, node: Node<'_>) {
        let ty = self.type_field(node, "type");
        let ty = self.with_dimensions(ty, node);
        let collection = self.field(node, "value");
        let item = if ty.is_known() {
            ExprId::UNKNOWN
        } else {
            let iterator = self.out.result_of(collection, "iterator");
            self.out.result_of(iterator, "next")
        };
        self.out.open_scope(ScopeKind::Block);
        self.out.bind_local(node.field_text("name"), ty, item);
        self.field(node, "body");
        self.out.close_scope();
    }

    /// Gives the value of the first arm that is an expression.
    pub(super) fn switch(&mut self, node: Node<'_>) -> ExprId {
        let subject = self.field(node, "condition");
        let mut result = ExprId::UNKNOWN;
        self.out.open_scope(ScopeKind::Block);
        for arm in node.items("body") {
            // The constants of an enum are named without it.
            let labels = arm
                .children()
                .filter(|child| child.kind() == "switch_label")
                .flat_map(Node::children);
            for label in labels.filter(|label| label.kind() == "identifier") {
                let constant = self.out.member(subject, label.text(), Space::VALUE);
                self.out.refer(ReferenceKind::Read, constant, label);
            }
            for part in arm.named_children() {
                let value = self.visit(part);
                if !result.is_known() && arm.kind() == "switch_rule" {
                    result = value;
                }
            }
        }
        self.out.close_scope();
        result
    }

    /// Gives the value of `target`. Storing into an element counts as writing the array.
    pub(super) fn write(&mut self, target: Node<'_>, also_reads: bool) -> ExprId {
        match (target.kind(), target.field("array")) {
            ("identifier" | "field_access", _) => {
                let (place, name) =
                    (self.path(target, Space::VALUE), target.field("field").unwrap_or(target));
                self.out.refer_write(place, name, also_reads);
                place
            }
            ("array_access", Some(array)) => {
                self.field(target, "index");
                let array = self.write(array, true);
                self.out.result_of(array, "element")
            }
            _ => self.visit(target),
        }
    }
}
