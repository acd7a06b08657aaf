//! Classes, interfaces, enums, aliases and object literals.

use super::functions::Place;
use super::{CALL, INDEX, This, Walker, declaration, decorators, jsdoc, property_name, unwrapped};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, Callable, Expected, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space,
    SymbolId, SymbolKind,
};
use crate::recorder::Declaration;

impl<'a> Walker<'a, '_> {
    pub(super) fn class_declaration(&mut self, node: Node<'a>) {
        if let Some(name) = node.field("name") {
            let symbol = self.class(node, Place::new(name, node));
            self.out.bind_symbol(symbol, BindingKind::Hoisted);
        }
    }

    pub(super) fn class(&mut self, node: Node<'a>, place: Place<'a>) -> SymbolId {
        let symbol =
            self.declare(place.declaration(SymbolKind::Class, node.field("body")), place.node);
        let marks = decorators(node);
        let outer_prefix =
            std::mem::replace(&mut self.route_prefix, super::frameworks::controller_prefix(&marks));
        self.within_type(symbol, node, |walker| {
            walker.decorate(&marks);
            if let Some(own_name) = node.field("name").filter(|_| node.kind() == "class") {
                walker.out.bind(own_name.text(), BindingKind::Hoisted, ExprId::UNKNOWN).symbol =
                    Some(symbol);
            }
            let clauses = node.child("class_heritage").into_iter().flat_map(Node::named_children);
            let supertypes: Vec<_> = clauses.flat_map(|clause| walker.heritage(clause)).collect();
            walker.out.record[symbol].supertypes = walker.out.list(&supertypes);
            walker.out.open_members(symbol);
            walker.members(node.field("body"));
        });
        self.route_prefix = outer_prefix;
        symbol
    }

    /// Walks the inside of a type's declaration, with its type parameters in scope.
    fn within_type(&mut self, symbol: SymbolId, node: Node<'a>, walk: impl FnOnce(&mut Self)) {
        let outer = self.out.scope;
        self.out.open_scope(ScopeKind::Block);
        self.owned_by(symbol, |walker| {
            walker.out.record[symbol].type_parameters = walker.type_parameters(node);
            walk(walker);
        });
        self.out.scope = outer;
    }

    fn heritage(&mut self, clause: Node<'a>) -> Vec<ExprId> {
        match clause.kind() {
            "implements_clause" | "extends_type_clause" => {
                clause.named_children().map(|ty| self.supertype(ty)).collect()
            }
            "extends_clause" => {
                let base = clause.field("value").map_or(ExprId::UNKNOWN, |value| self.path(value));
                vec![self.with_type_arguments(base, clause)]
            }
            _ => vec![self.path(clause)],
        }
    }

    fn supertype(&mut self, node: Node<'a>) -> ExprId {
        let base = self.dotted(
            node.field("name").filter(|_| node.kind() == "generic_type").unwrap_or(node).text(),
            Space::TYPE,
        );
        self.with_type_arguments(base, node)
    }

    pub(super) fn interface(&mut self, node: Node<'a>) {
        let Some(symbol) = self.declare_type(SymbolKind::Interface, node, "body", Space::TYPE)
        else {
            return;
        };
        self.within_type(symbol, node, |walker| {
            let supertypes = node
                .child("extends_type_clause")
                .map(|clause| walker.heritage(clause))
                .unwrap_or_default();
            walker.out.record[symbol].supertypes = walker.out.list(&supertypes);
            walker.out.open_members(symbol);
            walker.members(node.field("body"));
        });
    }

    pub(super) fn alias(&mut self, node: Node<'a>) {
        let Some(symbol) = self.declare_type(SymbolKind::Alias, node, "value", Space::TYPE) else {
            return;
        };
        self.within_type(symbol, node, |walker| {
            walker.out.record[symbol].ty = walker.type_field(node, "value");
        });
    }

    pub(super) fn enumeration(&mut self, node: Node<'a>) {
        let Some(symbol) = self.declare_type(SymbolKind::Class, node, "body", Space::ANY) else {
            return;
        };
        self.within_type(symbol, node, |walker| {
            walker.out.open_members(symbol);
            for member in node.items("body") {
                let name = member.field("name").unwrap_or(member);
                let constant = walker.declare(
                    declaration(SymbolKind::Variable, name, member, member.field("value")),
                    member,
                );
                let value = walker.field(member, "value");
                walker.out.bind_symbol(constant, BindingKind::Hoisted).value = value;
            }
        });
    }

    fn declare_type(
        &mut self,
        kind: SymbolKind,
        node: Node<'a>,
        body: &str,
        space: Space,
    ) -> Option<SymbolId> {
        let symbol =
            self.declare(declaration(kind, node.field("name")?, node, node.field(body)), node);
        self.out.bind_symbol(symbol, BindingKind::Hoisted).space = space;
        Some(symbol)
    }

    /// The members of a class, interface or object type, bound in the current scope.
    pub(super) fn members(&mut self, body: Option<Node<'a>>) {
        let (scope, owner) = (self.out.scope, self.out.owner);
        let instance = self.out.this();
        let methods = body
            .into_iter()
            .flat_map(Node::named_children)
            .filter(|it| it.kind() == "method_definition");
        self.methods.extend(methods.map(|method| (scope, method.field_text("name"))));
        let is_named = matches!(
            self.out.record[owner].kind,
            SymbolKind::Class | SymbolKind::Interface | SymbolKind::Alias
        );
        for member in body.into_iter().flat_map(Node::named_children) {
            let is_static =
                member.child("static").is_some() || member.child("static get").is_some();
            let value = if is_static { self.out.wrap(Expr::TypeOf, instance) } else { instance };
            let this = This { value, fields: Some((scope, owner)) };
            let outer = std::mem::replace(&mut self.this, this);
            match member.kind() {
                "call_signature" | "construct_signature" => self.unnamed_method(CALL, member),
                "index_signature" => self.index_signature(member),
                "method_signature" if !is_named => {
                    self.unnamed_method(member.field("name").map_or("", property_name), member);
                }
                "property_signature" if !is_named => {
                    let ty = self.type_field(member, "type");
                    self.out
                        .bind(
                            member.field("name").map_or("", property_name),
                            BindingKind::Hoisted,
                            ExprId::UNKNOWN,
                        )
                        .ty = ty;
                }
                "method_definition" | "method_signature" | "abstract_method_signature" => {
                    self.method(member, this, is_static);
                }
                "public_field_definition" | "field_definition" | "property_signature" => {
                    self.property(member, is_static);
                }
                "decorator" => {}
                _ => self.children(member),
            }
            self.this = outer;
        }
    }

    fn unnamed_method(&mut self, name: &str, node: Node<'a>) {
        let callable = self.callable(node, None);
        let value = self.out.expr(Expr::Lambda(callable));
        self.out.bind(name, BindingKind::Hoisted, value);
    }

    fn index_signature(&mut self, node: Node<'a>) {
        if let Some(clause) = node.child("mapped_type_clause") {
            self.out.type_variable(clause.field_text("name"));
            self.type_field(clause, "type");
        }
        let callable = self.out.new_callable();
        self.out.record[callable] =
            Callable { returns: self.type_field(node, "type"), ..Callable::default() };
        let value = self.out.expr(Expr::Lambda(callable));
        self.out.bind(INDEX, BindingKind::Hoisted, value);
    }

    fn method(&mut self, node: Node<'a>, this: This, is_static: bool) {
        let Some(name) = node.field("name") else { return };
        let has = |word| node.children().any(|child| child.kind() == word && child != name);
        let is_setter = has("set");
        let kind = match name.text() {
            "constructor" if node.parent_kind() == "class_body" => SymbolKind::Constructor,
            _ if is_setter || has("get") || has("static get") => SymbolKind::Property,
            _ => SymbolKind::Function,
        };
        let overload = if is_setter { "(set)" } else { "" };
        let (symbol, is_new) = self.declare_function(
            Declaration { overload, ..declaration(kind, name, node, node.field("body")) },
            node,
        );
        self.out.record[symbol].is_static = is_static;
        // A property's name means its getter, if it has one.
        if is_new {
            let kind = if is_setter || kind != SymbolKind::Property {
                BindingKind::Hoisted
            } else {
                BindingKind::Assigned
            };
            self.out.bind_symbol(symbol, kind);
        }
        let marks = decorators(node);
        self.owned_by(symbol, |walker| {
            walker.children(name);
            walker.decorate(&marks);
            walker.decorated_method(&marks, symbol);
        });
        self.define(symbol, node, Some(this));
    }

    fn property(&mut self, node: Node<'a>, is_static: bool) {
        let Some(name) = node.field("name").or_else(|| node.field("property")) else { return };
        let (place, value) = (Place::new(name, node), node.field("value"));
        let signature = node
            .field("type")
            .and_then(Node::first_named)
            .filter(|ty| ty.kind() == "function_type");
        let (symbol, ty, given) = if let Some(symbol) =
            value.and_then(|value| self.typed_function(value, place, Some(self.this)))
        {
            (symbol, ExprId::UNKNOWN, ExprId::UNKNOWN)
        } else if let Some(signature) = signature.filter(|_| node.kind() == "property_signature") {
            let symbol = self.declare(place.declaration(SymbolKind::Function, None), node);
            self.define(symbol, signature, None);
            self.overloaded = None;
            (symbol, ExprId::UNKNOWN, ExprId::UNKNOWN)
        } else {
            let symbol = self.declare(place.declaration(SymbolKind::Variable, value), node);
            // A scope of its own keeps the class's other members from being seen as plain names.
            self.out.open_scope(ScopeKind::Function);
            let (ty, given) = self.owned_by(symbol, |walker| {
                (walker.declared_type(node), walker.field(node, "value"))
            });
            self.out.close_scope();
            (symbol, ty, given)
        };
        let marks = decorators(node);
        self.owned_by(symbol, |walker| walker.decorate(&marks));
        self.injected_property(&marks, ty, node);
        self.out.record[symbol].is_static = is_static;
        let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
        (binding.ty, binding.value) = (ty, given);
    }

    /// The type of a variable or field, from its annotation or its JSDoc.
    pub(super) fn declared_type(&mut self, node: Node<'a>) -> ExprId {
        match node.field("type") {
            Some(ty) => self.ty(ty),
            None => self.documented_type(jsdoc::variable(self.jsdoc(node)), node),
        }
    }

    /// [`Walker::named_value`], with the place's declared type telling the function's parameters.
    pub(super) fn typed_function(
        &mut self,
        value: Node<'a>,
        place: Place<'a>,
        this: Option<This>,
    ) -> Option<SymbolId> {
        let symbol = self.named_value(value, place, this)?;
        let ty = self.owned_by(symbol, |walker| walker.declared_type(place.node));
        if let Some(&callable) = self.out.record[symbol].callables.first().filter(|_| ty.is_known())
        {
            self.out.record[callable].expected = Expected::Type(ty);
        }
        Some(symbol)
    }

    /// `constructor(private cart: Cart)` declares a field.
    pub(super) fn parameter_property(&mut self, node: Node<'a>, name: Node<'a>, value: ExprId) {
        let is_field = node.children().any(|child| {
            matches!(child.kind(), "accessibility_modifier" | "readonly" | "override_modifier")
        });
        if let Some((members, class)) = self.this.fields.filter(|_| is_field) {
            let symbol = self.owned_by(class, |walker| {
                walker.declare(declaration(SymbolKind::Variable, name, node, None), node)
            });
            self.out.bind_in(members, name.text(), BindingKind::Hoisted, value).symbol =
                Some(symbol);
        }
    }

    pub(super) fn object(&mut self, node: Node<'a>) -> ExprId {
        let scope = self.out.open_scope(ScopeKind::Members);
        let value = self.out.expr(Expr::Object(scope));
        self.object_members(node, scope, This { value, fields: None });
        self.out.close_scope();
        value
    }

    /// Binds an object literal's properties in `scope`.
    pub(super) fn object_members(&mut self, node: Node<'a>, scope: ScopeId, this: This) {
        let outer = std::mem::replace(&mut self.out.scope, scope);
        // The arrow functions among a call's options are lambdas of the caller.
        let is_literal = |holder: &Node<'_>| {
            matches!(holder.kind(), "object" | "pair" | "array" | "parenthesized_expression")
        };
        let holder = node.ancestors().find(|holder| !is_literal(holder));
        let names_lambdas = self.body.scope == ScopeId::FILE && self.out.owner != SymbolId::FILE
            || holder.is_none_or(|holder| !matches!(holder.kind(), "arguments" | "jsx_expression"));
        for member in node.named_children() {
            match (member.kind(), member.field("key"), member.field("value")) {
                ("method_definition", ..) => self.method(member, this, false),
                ("spread_element", ..) => {
                    let source = self.first(member);
                    self.out.wildcard(source, None);
                }
                ("shorthand_property_identifier", ..) => {
                    let value = self.out.lookup(member.text(), Space::VALUE);
                    self.out.refer(ReferenceKind::Read, value, member);
                    self.out.bind(member.text(), BindingKind::Hoisted, value);
                }
                (_, Some(key), Some(value)) => {
                    self.children(key);
                    let is_named = names_lambdas || unwrapped(value).kind() != "arrow_function";
                    let symbol = is_named
                        .then(|| self.named_value(value, Place::new(key, member), Some(this)))
                        .flatten();
                    let value = if symbol.is_some() { ExprId::UNKNOWN } else { self.visit(value) };
                    self.out.bind(property_name(key), BindingKind::Hoisted, value).symbol = symbol;
                }
                _ => self.children(member),
            }
        }
        self.out.scope = outer;
    }
}
