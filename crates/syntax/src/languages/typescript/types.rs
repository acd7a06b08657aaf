//! TypeScript's types, as far as they tell which class or members a value has.

use super::{INDEX, Walker, string_contents};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, List, ReferenceKind, ScopeKind, Space};

impl<'a> WalkTypes<'a> for Walker<'a, '_> {
    fn ty(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "type_identifier" | "nested_type_identifier" | "predefined_type" => {
                self.named_type(node.text(), node)
            }
            "generic_type" => self.generic(node),
            "this_type" | "this" => self.out.this(),
            "literal_type" | "template_literal_type" => match node.first_named() {
                Some(literal) if node.kind() == "literal_type" && literal.kind() != "string" => {
                    let value = self.visit(literal);
                    if self.out.record[value] == Expr::Null {
                        value
                    } else {
                        self.out.wrap(Expr::TypeOf, value)
                    }
                }
                literal => self.out.text(literal.and_then(string_contents).unwrap_or_default()),
            },
            "array_type" => {
                let items = self.types(node);
                self.out.builtin("Array", &items)
            }
            "tuple_type" => {
                let items = self.types(node);
                self.out.tuple(&items)
            }
            "union_type" => {
                let alternatives = self.types(node);
                self.out.union(&alternatives)
            }
            "intersection_type" => {
                let parts = self.types(node);
                self.out.all(&parts)
            }
            "function_type" | "constructor_type" => {
                let callable = self.callable(node, None);
                self.out.expr(Expr::Lambda(callable))
            }
            "object_type" => {
                let scope = self.out.open_scope(ScopeKind::Members);
                self.members(Some(node));
                self.out.close_scope();
                self.out.expr(Expr::Object(scope))
            }
            "type_query" => {
                let value = self.first(node);
                self.out.wrap(Expr::TypeOf, value)
            }
            "lookup_type" => self.lookup_type(node),
            "conditional_type" => self.conditional_type(node),
            "infer_type" => self.out.type_variable(node.first_named().map_or("", Node::text)),
            "index_type_query" => {
                self.types(node);
                self.out.text("")
            }
            "type_predicate" | "asserts" => {
                self.type_field(node, "type");
                self.out.builtin("Boolean", &[])
            }
            "required_parameter" | "optional_parameter" => self.type_field(node, "type"),
            // `import("./cart").Cart`
            "member_expression" => match (
                node.field("object").and_then(super::modules::required),
                node.field("property"),
            ) {
                (Some(specifier), Some(name)) => self.imported_type(specifier, name.text(), node),
                _ => ExprId::UNKNOWN,
            },
            _ => self.types(node).first().copied().unwrap_or_default(),
        }
    }
}

impl<'a> Walker<'a, '_> {
    pub(super) fn imported_type(&mut self, specifier: &str, name: &str, node: Node<'a>) -> ExprId {
        let module = self.out.module(specifier);
        let ty = if name.is_empty() { module } else { self.out.member(module, name, Space::TYPE) };
        self.out.refer(ReferenceKind::UsesType, ty, node);
        ty
    }

    pub(super) fn named_type(&mut self, name: &str, node: Node<'a>) -> ExprId {
        match name {
            "any" | "unknown" | "object" | "const" | "Function" | "Object" => ExprId::UNKNOWN,
            "void" | "null" | "undefined" | "never" => self.out.expr(Expr::Null),
            "string" => self.out.builtin("String", &[]),
            "number" | "bigint" => self.out.builtin("Number", &[]),
            "boolean" => self.out.builtin("Boolean", &[]),
            "symbol" => self.out.builtin("Symbol", &[]),
            _ => {
                let is_documented = self.out.record.language == crate::Language::JavaScript;
                let ty = self.dotted(name, if is_documented { Space::ANY } else { Space::TYPE });
                self.out.refer(ReferenceKind::UsesType, ty, node);
                ty
            }
        }
    }

    fn generic(&mut self, node: Node<'a>) -> ExprId {
        let name = node.field_text("name");
        if !matches!(name, "ReturnType" | "InstanceType" | "Awaited") {
            let base = self.type_field(node, "name");
            return self.with_type_arguments(base, node);
        }
        let argument = self.type_field(node, "type_arguments");
        let value = self.out.wrap(Expr::Instance, argument);
        let result = if name == "Awaited" {
            self.out.wrap(Expr::Await, value)
        } else {
            self.out.call(value, &[])
        };
        self.out.wrap(Expr::TypeOf, result)
    }

    /// `base` with the type arguments that `node` has, if any.
    pub(super) fn with_type_arguments(&mut self, base: ExprId, node: Node<'a>) -> ExprId {
        let arguments = self.types(node.child("type_arguments"));
        self.out.apply(base, &arguments)
    }

    fn lookup_type(&mut self, node: Node<'a>) -> ExprId {
        let [holder, key] = self.types(node)[..] else { return ExprId::UNKNOWN };
        let object = self.out.wrap(Expr::Instance, holder);
        let member = match self.out.record[key] {
            Expr::Text(name) if !self.out.record[name].is_empty() => {
                self.out.expr(Expr::Member { object, name, space: Space::VALUE })
            }
            _ => self.out.result_of(object, INDEX),
        };
        self.out.wrap(Expr::TypeOf, member)
    }

    fn conditional_type(&mut self, node: Node<'a>) -> ExprId {
        let sides = self.block(|walker| walker.types(node));
        self.out.union(sides.get(2..).unwrap_or_default())
    }

    /// Binds the `<T, U extends Bound>` of `node` in the current scope.
    pub(super) fn type_parameters(&mut self, node: Node<'a>) -> List {
        let parameters: Vec<_> = node.items("type_parameters").collect();
        let variables: Vec<_> =
            parameters.iter().map(|it| self.out.type_variable(it.field_text("name"))).collect();
        for (&parameter, &variable) in parameters.iter().zip(&variables) {
            let (constraint, default) =
                (self.type_field(parameter, "constraint"), self.type_field(parameter, "value"));
            self.out.record[variable] = Expr::TypeVariable {
                bound: if constraint.is_known() { constraint } else { default },
            };
        }
        self.out.list(&variables)
    }
}
