//! Assignments, by which JavaScript also builds objects, classes and exports.

use super::functions::Place;
use super::modules::{WHOLE, required_within};
use super::variables::Binder;
use super::{This, Walker, unwrapped};
use crate::Language;
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, SymbolId, SymbolKind,
};

/// Where `object.x = ..` declares `x`.
struct Holder<'a> {
    scope: ScopeId,
    owner: SymbolId,
    qualifier: Option<&'a str>,
    this: This,
}

impl<'a> Walker<'a, '_> {
    /// Records that a variable or property is assigned.
    pub(super) fn write(&mut self, target: Node<'a>) {
        let target = unwrapped(target);
        if let Some(container) =
            target.field("object").filter(|_| target.kind() == "subscript_expression")
        {
            // `table[key] = ..` writes to `table`.
            self.field(target, "index");
            return self.write(container);
        }
        let written = self.path(target);
        self.out.refer(ReferenceKind::Write, written, super::last_name(target));
    }

    pub(super) fn assignment(&mut self, node: Node<'a>) -> ExprId {
        let (Some(left), Some(right)) = (node.field("left").map(unwrapped), node.field("right"))
        else {
            return ExprId::UNKNOWN;
        };
        if self.is_exports(left) {
            let is_alias = left.kind() == "identifier" || self.is_exports(right);
            return if is_alias {
                self.visit(right)
            } else {
                self.export_whole(WHOLE, right, node)
            };
        }
        if let (Some(object), Some(name)) = (left.field("object"), left.field("property")) {
            if name.text() == "prototype" && self.assign_prototype(object, unwrapped(right)) {
                return ExprId::UNKNOWN;
            }
            if let Some(holder) = self.holder(unwrapped(object), right) {
                return self.assign_property(
                    &holder,
                    left,
                    Place { qualifier: holder.qualifier, ..Place::new(name, node) },
                    right,
                );
            }
        }
        if let (Some(name), Some(key)) = (self.symbol_key(left), left.field("index"))
            && let Some(holder) = left.field("object").and_then(|object| self.holder(object, right))
        {
            return self.assign_property(&holder, left, Place::new(key, node).named(name), right);
        }
        if let Some(object) = left
            .field("object")
            .filter(|_| right.kind() == "function_expression" && right.field("name").is_none())
        {
            // A function stored in an object is called on it.
            let this = This { value: self.visit(object), fields: None };
            self.field(left, "index");
            let callable = self.callable(right, Some(this));
            return self.out.expr(Expr::Lambda(callable));
        }
        let value = self.visit(right);
        self.bind_pattern(left, value, Binder::Reassign);
        value
    }

    /// The function of this file that `name` means.
    pub(super) fn local_function(&self, name: Node<'a>) -> Option<SymbolId> {
        let symbol = self.out.bound(name.text())?.symbol?;
        matches!(self.out.record[symbol].kind, SymbolKind::Function | SymbolKind::Class)
            .then_some(symbol)
    }

    /// `A.prototype = {..}` and `A.prototype = Object.create(B.prototype)`.
    fn assign_prototype(&mut self, class: Node<'a>, value: Node<'a>) -> bool {
        let Some(function) = self.local_function(class) else { return false };
        let this = self.prototype_this(function);
        if let ("object", Some((members, _))) = (value.kind(), this.fields) {
            self.owned_by(function, |walker| walker.object_members(value, members, this));
        } else {
            let prototype = self.visit(value);
            self.inherit(function, prototype);
        }
        true
    }

    /// Makes the instances of a constructor function inherit from `prototype`.
    pub(super) fn inherit(&mut self, function: SymbolId, prototype: ExprId) {
        self.prototype_this(function);
        let supertype = self.out.wrap(Expr::TypeOf, prototype);
        self.out.record[function].supertypes = self.out.list(&[supertype]);
    }

    fn holder(&mut self, object: Node<'a>, value: Node<'a>) -> Option<Holder<'a>> {
        let plain = |scope, owner, this| Holder { scope, owner, qualifier: None, this };
        let is_script = self.out.record.language == Language::JavaScript;
        if self.is_exports(object) {
            let exports = self.out.record.exports;
            let this = This { value: self.out.expr(Expr::Namespace(exports)), fields: None };
            return Some(plain(exports, SymbolId::FILE, this));
        }
        match object.kind() {
            "this" if is_script => {
                self.this.fields.map(|(scope, owner)| plain(scope, owner, self.this))
            }
            "member_expression" if object.field_text("property") == "prototype" => {
                let function = self.local_function(object.field("object")?)?;
                let this = self.prototype_this(function);
                Some(plain(this.fields?.0, function, this))
            }
            "identifier" => self.variable_holder(object, value),
            _ => None,
        }
    }

    /// The properties of a variable, if it is one that is built up by assigning to them.
    fn variable_holder(&mut self, variable: Node<'a>, value: Node<'a>) -> Option<Holder<'a>> {
        let name = variable.text();
        let binding = self.out.bound(name).filter(|it| {
            it.import.is_none() && !it.ty.is_known() && it.kind != BindingKind::Narrowed
        })?;
        let is_own_level = binding.scope == self.out.scope || binding.scope == self.body.scope;
        let is_passed = matches!(self.out.record[binding.value], Expr::Parameter { .. });
        if !is_own_level
            || is_passed
            || binding.symbol.is_none() && !super::is_function(unwrapped(value))
        {
            return None;
        }
        let scope = if let Some(&scope) = self.properties.get(&(binding.scope, name)) {
            scope
        } else {
            let scope = self.out.new_scope(ScopeKind::Members);
            let own = binding
                .symbol
                .filter(|_| !binding.value.is_known())
                .map_or(binding.value, |it| self.out.expr(Expr::Symbol(it)));
            let added = self.out.expr(Expr::Object(scope));
            let both = self.out.all(&[own, added]);
            self.out.rebind(binding.scope, name, both);
            self.properties.insert((binding.scope, name), scope);
            scope
        };
        let this = This { value: self.out.lookup(name, Space::VALUE), fields: None };
        let owner = binding.symbol.unwrap_or(self.out.owner);
        Some(Holder { scope, owner, qualifier: binding.symbol.is_none().then_some(name), this })
    }

    fn assign_property(
        &mut self,
        holder: &Holder<'a>,
        target: Node<'a>,
        place: Place<'a>,
        right: Node<'a>,
    ) -> ExprId {
        let earlier =
            self.out.bound_in(holder.scope, place.name).and_then(|binding| binding.symbol);
        let is_method = self.methods.contains(&(holder.scope, place.name))
            || earlier.is_some_and(|symbol| self.out.record[symbol].kind != SymbolKind::Variable);
        let is_field = target.field_text("object") == "this";
        let function = (!is_method)
            .then(|| {
                self.owned_by(holder.owner, |walker| {
                    walker.named_value(right, place, Some(holder.this))
                })
            })
            .flatten();
        if let Some(function) = function {
            self.out
                .bind_in(holder.scope, place.name, BindingKind::Hoisted, ExprId::UNKNOWN)
                .symbol = Some(function);
            return self.out.expr(Expr::Symbol(function));
        }
        let value = self.visit(right);
        if is_field || earlier.is_some() {
            self.write(target);
        }
        // `this.run = this.run.bind(this)` leaves the method what it was.
        if !is_method {
            let is_new_state = is_field
                || unwrapped(right).kind() != "identifier"
                    && required_within(right).is_none()
                    && self.out.scope == ScopeId::FILE;
            let declare = |walker: &mut Self| {
                walker.declare(place.declaration(SymbolKind::Variable, Some(right)), place.node)
            };
            let symbol =
                earlier.or_else(|| is_new_state.then(|| self.owned_by(holder.owner, declare)));
            let ty = self.declared_type(place.node);
            let binding = self.out.bind_in(holder.scope, place.name, BindingKind::Assigned, value);
            (binding.symbol, binding.ty, binding.until) = (symbol, ty, binding.at);
        }
        value
    }
}
