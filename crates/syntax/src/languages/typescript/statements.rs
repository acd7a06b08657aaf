//! Statements and control flow.

use super::variables::Binder;
use super::{INDEX, Walker, unwrapped};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{ExprId, Space};
use crate::recorder::Recorder;

impl<'a> Walk<'a> for Walker<'a, '_> {
    fn recorder(&mut self) -> &mut Recorder {
        self.out
    }

    fn dispatch(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "import_statement" => self.import(node),
            "import_alias" => self.import_alias(node),
            "export_statement" => self.export(node),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(node);
            }
            "class_declaration" | "abstract_class_declaration" => self.class_declaration(node),
            "interface_declaration" => self.interface(node),
            "type_alias_declaration" => self.alias(node),
            "enum_declaration" => self.enumeration(node),
            "internal_module" | "module" => self.namespace(node),
            "variable_declarator" => self.declarator(node),
            "statement_block" | "switch_body" => self.block(|walker| walker.children(node)),
            "for_statement" => self.branch(|walker| walker.block(|walker| walker.children(node))),
            "for_in_statement" => self.branch(|walker| walker.block(|walker| walker.for_in(node))),
            "catch_clause" => self.branch(|walker| walker.block(|walker| walker.catch(node))),
            "while_statement" | "switch_case" | "switch_default" | "else_clause" => {
                self.branch(|walker| walker.children(node));
            }
            "if_statement" => self.if_statement(node),
            "return_statement" => {
                let value = node.first_named().map(|value| self.visit(value));
                self.body.returned.extend(value);
            }
            "type_annotation" | "type_arguments" => _ = self.ty(node),
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }
}

impl<'a> Walker<'a, '_> {
    fn if_statement(&mut self, node: Node<'a>) {
        self.conditional(node);
        let last = node.field("consequence").and_then(|it| {
            if it.kind() == "statement_block" { it.named_children().last() } else { Some(it) }
        });
        let leaves = last.is_some_and(|it| {
            matches!(it.kind(), "return_statement" | "throw_statement" | "continue_statement")
        });
        let negated = node
            .field("condition")
            .map(unwrapped)
            .filter(|test| leaves && test.field_text("operator") == "!");
        self.narrow(negated.and_then(Node::first_named));
    }

    /// An `if` or a `?:`, with the value of each side.
    pub(super) fn conditional(&mut self, node: Node<'a>) -> [ExprId; 2] {
        self.field(node, "condition");
        let consequence = self.branch(|walker| {
            walker.narrow(node.field("condition"));
            walker.field(node, "consequence")
        });
        [consequence, self.field(node, "alternative")]
    }

    /// Gives `x` its tested type for the rest of the branch, if `test` implies `x instanceof T`.
    pub(super) fn narrow(&mut self, test: Option<Node<'a>>) {
        let Some(test) = test.map(unwrapped) else { return };
        let (Some(left), Some(right)) = (test.field("left"), test.field("right")) else { return };
        match test.field_text("operator") {
            "&&" => {
                self.narrow(Some(left));
                self.narrow(Some(right));
            }
            "instanceof" if left.kind() == "identifier" => {
                let ty = self.dotted(right.text(), Space::VALUE);
                self.out.narrow(left.text(), ty);
            }
            _ => {}
        }
    }

    fn for_in(&mut self, node: Node<'a>) {
        let items = self.field(node, "right");
        let item = if node.field_text("operator") == "of" {
            self.item_of(items)
        } else {
            self.out.text("")
        };
        if let Some(left) = node.field("left") {
            let binder = if node.field("kind").is_some() {
                Binder::local(self.out.scope)
            } else {
                Binder::Reassign
            };
            self.bind_pattern(left, item, binder);
        }
        self.field(node, "body");
    }

    pub(super) fn item_of(&mut self, iterable: ExprId) -> ExprId {
        let iterator = self.out.result_of(iterable, "[Symbol.iterator]");
        self.out.result_of(iterator, INDEX)
    }

    fn catch(&mut self, node: Node<'a>) {
        if let Some(parameter) = node.field("parameter") {
            self.bind_pattern(parameter, ExprId::UNKNOWN, Binder::local(self.out.scope));
        }
        self.field(node, "body");
    }
}
