//! Functions and closures.

use super::attributes::attributes;
use super::items::trait_key;
use super::{Walker, identifier};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, CallableId, Expected, Expr, ExprId, Parameter, ParameterKind, ScopeKind, Space,
    SymbolKind,
};

impl Walker<'_> {
    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.children(node) };
        let symbol = self.declare(SymbolKind::Function, name, node, &trait_key(node));
        let is_member = self.out.scope_kind() == ScopeKind::Members;
        // A field and a method may share a name.
        self.out.bind_symbol(symbol, BindingKind::Hoisted).space =
            if is_member { Space::METHOD } else { Space::VALUE };
        let callable = self.out.new_callable();
        self.within(identifier(name), |walker| {
            walker.out.owner = symbol;
            walker.out.open_scope(ScopeKind::Function);
            walker.out.record[callable].type_parameters = walker.type_parameters(node);
            walker.parameters(node, callable);
            let returns = match node.field("return_type") {
                Some(ty) => walker.ty(ty),
                None => walker.out.expr(Expr::Null),
            };
            walker.out.record[callable].returns = returns;
            let outer = std::mem::replace(&mut walker.returns, returns);
            let result = walker.field(node, "body");
            walker.out.expect(result, Expected::Type(returns));
            if let Some(tail) = node.field("body").and_then(|body| body.named_children().last()) {
                let place = walker.out.wrap(Expr::Instance, returns);
                walker.default_for(tail, place);
            }
            walker.returns = outer;
            walker.attribute_routes(node, symbol);
        });
        let has_receiver = self.out.record[callable]
            .parameters
            .first()
            .is_some_and(|p| p.kind == ParameterKind::Receiver);
        let record = &mut self.out.record[symbol];
        record.callables.push(callable);
        record.is_static = is_member && !has_receiver;
        record.is_abstract = is_member && node.field("body").is_none();
        record.is_test = attributes(node)
            .any(|(name, _)| name.ends_with("test") || matches!(name, "bench" | "test_case"));
    }

    fn parameters(&mut self, function: Node<'_>, callable: CallableId) {
        let nodes = function.field("parameters").into_iter().flat_map(Node::children);
        let nodes = nodes.filter(|node| {
            node.kind() == "_" || node.is_named() && node.kind() != "attribute_item"
        });
        for (index, node) in (0..).zip(nodes) {
            let (pattern, ty) = match node.kind() {
                "parameter" => {
                    (node.field("pattern").unwrap_or(node), self.type_field(node, "type"))
                }
                _ => (node, ExprId::UNKNOWN),
            };
            let is_receiver = matches!(pattern.kind(), "self" | "self_parameter");
            let kind = if is_receiver { ParameterKind::Receiver } else { ParameterKind::Required };
            self.out.record[callable].parameters.push(Parameter {
                ty,
                kind,
                ..Parameter::default()
            });
            let value = match (ty.is_known(), is_receiver) {
                (true, _) => self.out.expr(Expr::Instance(ty)),
                (false, true) => self.out.this(),
                (false, false) => self.out.expr(Expr::Parameter { callable, index }),
            };
            if is_receiver {
                self.out.bind_local("self", ExprId::UNKNOWN, value);
            } else {
                self.pattern(pattern, value);
            }
        }
    }

    pub(super) fn closure(&mut self, node: Node<'_>) -> ExprId {
        let callable = self.out.new_callable();
        self.out.open_scope(ScopeKind::Function);
        self.parameters(node, callable);
        let returns = self.type_field(node, "return_type");
        let outer = std::mem::replace(&mut self.returns, returns);
        self.out.record[callable].returns = returns;
        self.out.record[callable].result = self.field(node, "body");
        self.returns = outer;
        self.out.close_scope();
        self.out.expr(Expr::Lambda(callable))
    }
}
