//! Variables, and the patterns that bind them.

use super::functions::Place;
use super::modules::{WHOLE, required_within};
use super::{INDEX, Walker, declaration, property_name, unwrapped};
use crate::Language;
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, SymbolKind,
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
}
