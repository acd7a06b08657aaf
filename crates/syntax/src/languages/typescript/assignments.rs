//! Variables, destructuring, and the assignments by which JavaScript builds objects, classes and exports.

use super::functions::Place;
use super::modules::{WHOLE, required_within};
use super::{INDEX, This, Walker, declaration, property_name, unwrapped};
use crate::Language;
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, SymbolId, SymbolKind,
};

/// What is done with each name in a pattern.
#[derive(Clone, Copy)]
pub(super) enum Binder<'a> {
    Declare {
        scope: ScopeId,
        /// Later assignments do not change its type.
        is_typed: bool,
        /// The module that the value is required from.
        import: Option<&'a str>,
        /// The declarator, if its names are symbols.
        statement: Option<Node<'a>>,
    },
    Reassign,
}

impl Binder<'_> {
    pub(super) fn local(scope: ScopeId) -> Self {
        Self::Declare { scope, is_typed: false, import: None, statement: None }
    }
}

/// Where `object.x = ..` declares `x`.
struct Holder<'a> {
    scope: ScopeId,
    owner: SymbolId,
    qualifier: Option<&'a str>,
    this: This,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn declarator(&mut self, node: Node<'a>) {
        let Some(name) = node.field("name") else { return };
        let value = node.field("value");
        let scope = if node.parent_kind() == "variable_declaration" {
            self.body.scope
        } else {
            self.out.scope
        };
        let import = value.and_then(required_within);
        let is_symbol = self.out.record[scope].kind == ScopeKind::Module && import.is_none();
        if name.kind() != "identifier" || import.is_some() {
            let (ty, given) = (self.declared_type(node), self.field(node, "value"));
            let given = if ty.is_known() { self.out.expr(Expr::Instance(ty)) } else { given };
            let binder = Binder::Declare {
                scope,
                is_typed: ty.is_known(),
                import,
                statement: is_symbol.then_some(node),
            };
            return self.bind_pattern(name, given, binder);
        }
        let place = Place::new(name, node);
        let function = value.and_then(|value| self.typed_function(value, place, None));
        let symbol = function.or_else(|| {
            is_symbol.then(|| self.declare(place.declaration(SymbolKind::Variable, value), node))
        });
        let (ty, given) = match function {
            Some(_) => (ExprId::UNKNOWN, ExprId::UNKNOWN),
            None => self.owned_by(symbol.unwrap_or(self.out.owner), |walker| {
                (walker.declared_type(node), walker.field(node, "value"))
            }),
        };
        let given =
            if value.is_none() && !ty.is_known() { self.out.expr(Expr::Null) } else { given };
        let is_class =
            symbol.is_some_and(|symbol| self.out.record[symbol].kind == SymbolKind::Class);
        let binding = self.out.bind_in(scope, name.text(), BindingKind::Assigned, given);
        (binding.ty, binding.symbol, binding.space) =
            (ty, symbol, if is_class { Space::ANY } else { Space::VALUE });
        // `var app = module.exports = {}` exports the variable, with the properties that it is given later.
        let mut chain =
            std::iter::successors(value.map(unwrapped), |link| link.field("right").map(unwrapped));
        if chain.any(|link| {
            link.kind() == "assignment_expression"
                && link.field("left").is_some_and(|left| self.is_exports(left))
        }) {
            let variable = self.final_value(name.text());
            self.out.bind_in(self.out.record.exports, WHOLE, BindingKind::Assigned, variable);
        }
    }

    pub(super) fn bind_pattern(&mut self, pattern: Node<'a>, value: ExprId, binder: Binder<'a>) {
        match pattern.kind() {
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.bind_name(pattern, value, binder);
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                let default = self.field(pattern, "right");
                let value = self.out.union(&[value, default]);
                pattern
                    .field("left")
                    .into_iter()
                    .for_each(|left| self.bind_pattern(left, value, binder));
            }
            "object_pattern" => {
                for part in pattern.named_children() {
                    let key = part.field("key").or_else(|| part.field("left")).unwrap_or(part);
                    let member = if part.kind() == "rest_pattern" {
                        value
                    } else {
                        self.destructured(value, key, binder)
                    };
                    self.bind_pattern(part.field("value").unwrap_or(part), member, binder);
                }
            }
            "array_pattern" => {
                let (mut index, otherwise) = (0, self.out.result_of(value, INDEX));
                for part in pattern.children() {
                    index += u32::from(part.kind() == ",");
                    if part.is_named() {
                        let item = if part.kind() == "rest_pattern" {
                            value
                        } else {
                            self.out.expr(Expr::Nth { tuple: value, index, otherwise })
                        };
                        self.bind_pattern(part, item, binder);
                    }
                }
            }
            "rest_pattern" | "parenthesized_expression" => {
                pattern.named_children().for_each(|inner| self.bind_pattern(inner, value, binder));
            }
            _ => self.write(pattern),
        }
    }

    fn destructured(&mut self, object: ExprId, key: Node<'a>, binder: Binder<'a>) -> ExprId {
        self.children(key);
        let member = self.out.member(object, property_name(key), Space::VALUE);
        if !matches!(binder, Binder::Declare { import: Some(module), .. } if Language::of_path(module) != Some(Language::Json))
        {
            self.out.refer(ReferenceKind::Read, member, key);
        }
        member
    }

    fn bind_name(&mut self, name: Node<'a>, value: ExprId, binder: Binder<'a>) {
        let Binder::Declare { scope, is_typed, import, statement } = binder else {
            return self.reassign(name, value);
        };
        let symbol = statement.map(|node| {
            self.declare(declaration(SymbolKind::Variable, name, node, node.field("value")), node)
        });
        let import = import.map(|module| {
            self.out.import(
                module,
                name.parent().map_or("", |it| it.field_text("key")),
                name.text(),
                name,
            )
        });
        let ty = if is_typed { self.out.wrap(Expr::TypeOf, value) } else { ExprId::UNKNOWN };
        let binding = self.out.bind_in(scope, name.text(), BindingKind::Assigned, value);
        (binding.symbol, binding.import, binding.ty) = (symbol, import, ty);
        binding.space = if import.is_some() { Space::ANY } else { Space::VALUE };
    }

    fn reassign(&mut self, name: Node<'a>, value: ExprId) {
        self.write(name);
        let record = &self.out.record;
        let declared = record
            .scope_chain(self.out.scope)
            .filter(|&scope| record[scope].kind != ScopeKind::Members)
            .find_map(|scope| {
                self.out.bound_in(scope, name.text()).filter(|it| it.kind != BindingKind::Narrowed)
            });
        let Some(earlier) = declared
            .filter(|earlier| earlier.kind == BindingKind::Assigned && !earlier.ty.is_known())
        else {
            return;
        };
        let between =
            record.scope_chain(self.out.scope).take_while(|&scope| scope != earlier.scope);
        let runs_later = between.into_iter().any(|scope| record[scope].kind == ScopeKind::Function);
        let symbol = earlier.symbol.filter(|&symbol| record[symbol].kind == SymbolKind::Variable);
        let binding = self.out.bind_in(earlier.scope, name.text(), BindingKind::Assigned, value);
        (binding.symbol, binding.space) = (symbol, Space::VALUE);
        if runs_later {
            binding.until = binding.at;
        }
    }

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
