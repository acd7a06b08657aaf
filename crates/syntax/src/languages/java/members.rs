//! Methods, constructors, fields and lambdas.

use super::types::simple_name;
use super::{Walker, has_modifier};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, Expected, Expr, ExprId, Parameter, ParameterKind, ScopeKind, Space, SymbolKind,
};
use crate::recorder::Declaration;

impl Walker<'_> {
    pub(super) fn method(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.children(node) };
        let is_constructor = node.kind().ends_with("constructor_declaration");
        // A record's compact constructor has the record's parameters.
        let list = match node.kind() {
            "compact_constructor_declaration" => {
                node.parent().and_then(Node::parent).and_then(|r| r.field("parameters"))
            }
            _ => node.field("parameters"),
        };
        let nodes: Vec<_> = list
            .into_iter()
            .flat_map(Node::named_children)
            .filter(|&p| parameter_name(p).is_some())
            .collect();
        let overload = list.map_or_else(|| "()".to_owned(), overload_key);
        let kind = if is_constructor { SymbolKind::Constructor } else { SymbolKind::Function };
        let symbol = self.declare(
            Declaration { overload: &overload, ..Declaration::new(kind, name, node) },
            node,
        );
        if is_constructor {
            self.bind_constructor(symbol);
        } else {
            self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::METHOD;
        }
        let callable = self.out.new_callable();
        let is_test = self.is_test(node);
        let record = &mut self.out.record[symbol];
        record.callables.push(callable);
        record.is_static = has_modifier(node, "static");
        record.is_abstract = node.field("body").is_none() && !has_modifier(node, "native");
        record.is_test = is_test;

        let owner = std::mem::replace(&mut self.out.owner, symbol);
        self.annotations(node);
        self.out.open_scope(ScopeKind::Function);
        self.out.record[callable].type_parameters = self.type_parameters(node);
        let returns = self.type_field(node, "type");
        let returns = self.with_dimensions(returns, node);
        self.out.record[callable].returns = returns;
        let mut typed = Vec::new();
        for parameter_node in nodes {
            let (parameter, ty) = self.parameter(parameter_node);
            self.out.record[callable].parameters.push(parameter);
            let value = self.configured_text(parameter_node);
            self.out.bind_local(parameter_name(parameter_node).map_or("", Node::text), ty, value);
            typed.push((parameter_node, ty));
        }
        self.types(node.child("throws"));
        self.framework_method(node, symbol, &typed);
        let outer = (std::mem::replace(&mut self.returns, returns), self.returned);
        node.field("body").into_iter().for_each(|body| self.children(body));
        (self.returns, self.returned) = outer;
        self.out.close_scope();
        self.out.owner = owner;
    }

    /// A declared parameter, and the type that it has inside the method.
    pub(super) fn parameter(&mut self, node: Node<'_>) -> (Parameter, ExprId) {
        self.annotations(node);
        let ty = parameter_type(node).map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
        let ty = self.with_dimensions(ty, node);
        let parameter = Parameter { ty, ..Parameter::default() };
        match node.kind() {
            "spread_parameter" => {
                (Parameter { kind: ParameterKind::Variadic, ..parameter }, self.array_of(ty))
            }
            _ => (parameter, ty),
        }
    }

    pub(super) fn fields(&mut self, node: Node<'_>) {
        let owner = self.out.owner;
        for declarator in node.fields("declarator") {
            if self.out.must_stop() {
                return;
            }
            let Some(name) = declarator.field("name") else { continue };
            let declaration = Declaration::new(SymbolKind::Variable, name, node);
            let body =
                declarator.field("value").map_or(declaration.body, |value| value.bytes().start);
            let symbol = self.declare(Declaration { body, ..declaration }, node);
            self.out.record[symbol].is_static =
                has_modifier(node, "static") || node.kind() == "constant_declaration";
            self.out.owner = symbol;
            self.annotations(node);
            let ty = self.type_field(node, "type");
            let (ty, value) = self.declarator(ty, declarator);
            let is_constant = has_modifier(node, "final") || node.kind() == "constant_declaration";
            let value =
                if is_constant && value.is_known() { value } else { self.configured_text(node) };
            self.out.owner = owner;
            let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
            (binding.ty, binding.value, binding.space) = (ty, value, Space::VALUE);
            self.framework_field(node, declarator, symbol, ty);
        }
    }

    /// The type and the value of one declared variable.
    pub(super) fn declarator(&mut self, ty: ExprId, declarator: Node<'_>) -> (ExprId, ExprId) {
        let ty = self.with_dimensions(ty, declarator);
        let value = self.field(declarator, "value");
        self.out.expect(value, Expected::Type(ty));
        (ty, value)
    }

    pub(super) fn lambda(&mut self, node: Node<'_>) -> ExprId {
        let callable = self.out.new_callable();
        self.out.open_scope(ScopeKind::Function);
        let nodes: Vec<_> = match node.field("parameters") {
            Some(only) if only.is_leaf() => vec![only],
            list => list.into_iter().flat_map(Node::named_children).collect(),
        };
        for (index, node) in (0..).zip(nodes) {
            let (parameter, ty) =
                if node.is_leaf() { Default::default() } else { self.parameter(node) };
            self.out.record[callable].parameters.push(parameter);
            let passed = self.out.expr(Expr::Parameter { callable, index });
            self.out.bind_local(parameter_name(node).unwrap_or(node).text(), ty, passed);
        }
        let outer = (std::mem::take(&mut self.returns), std::mem::take(&mut self.returned));
        let value = self.field(node, "body");
        self.out.record[callable].result = if value.is_known() { value } else { self.returned };
        (self.returns, self.returned) = outer;
        self.out.close_scope();
        self.out.expr(Expr::Lambda(callable))
    }
}

pub(super) fn parameter_name(parameter: Node<'_>) -> Option<Node<'_>> {
    parameter.child("variable_declarator").unwrap_or(parameter).field("name")
}

pub(super) fn parameter_type(parameter: Node<'_>) -> Option<Node<'_>> {
    parameter
        .field("type")
        .or_else(|| parameter.named_children().find(|child| child.kind() != "modifiers"))
}

/// What tells a method from its overloads: `(List,int[])`.
pub(super) fn overload_key(parameters: Node<'_>) -> String {
    let named =
        parameters.named_children().filter(|&parameter| parameter_name(parameter).is_some());
    format!("({})", named.map(erased_type).collect::<Vec<_>>().join(","))
}

/// What tells one overload's parameter from another's: `List` for `java.util.List<T>`, `int[]` for `int...`.
fn erased_type(parameter: Node<'_>) -> String {
    let Some(ty) = parameter_type(parameter) else { return String::new() };
    let brackets =
        ty.fields("dimensions").chain(parameter.fields("dimensions")).flat_map(Node::children);
    let rank = brackets.filter(|token| token.kind() == "[").count()
        + usize::from(parameter.child("...").is_some());
    [simple_name(ty).text(), &"[]".repeat(rank)].concat()
}
