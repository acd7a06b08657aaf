//! Expressions.

use super::functions::Place;
use super::{INDEX, Walker, arguments, last_name, string_contents, unwrapped};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, ScopeId, Space};

impl<'a> Walker<'a, '_> {
    pub(super) fn expression(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "identifier" | "member_expression" => {
                let value = self.path(node);
                if matches!(self.out.record[value], Expr::Name { .. } | Expr::Member { .. }) {
                    self.out.refer(ReferenceKind::Read, value, last_name(node));
                }
                value
            }
            "this" => self.this.value,
            "super" => self.out.wrap(Expr::Super, self.out.subject()),
            "call_expression" | "new_expression" => self.call(node),
            "subscript_expression" => self.subscript(node),
            "string" | "template_string" => {
                self.children(node);
                self.out.text(string_contents(node).unwrap_or_default())
            }
            "number" => self.out.literal("Number", &[]),
            "true" | "false" => self.out.literal("Boolean", &[]),
            "regex" => self.out.literal("RegExp", &[]),
            "null" | "undefined" => self.out.expr(Expr::Null),
            "meta_property" => self.out.builtin(node.text(), &[]),
            "object" => self.object(node),
            "array" => self.array(node),
            "arrow_function" | "function_expression" | "generator_function" => self.lambda(node),
            "class" => {
                let name = node.field("name").or(node.child("class")).unwrap_or(node);
                let symbol = self.class(node, Place::new(name, node));
                self.out.expr(Expr::Symbol(symbol))
            }
            "assignment_expression" => self.assignment(node),
            "augmented_assignment_expression" | "update_expression" => self.update(node),
            "parenthesized_expression" | "non_null_expression" => self.first(node),
            "sequence_expression" => self.last_value(node),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.assertion(node),
            "instantiation_expression" => {
                let base = self.first(node);
                self.with_type_arguments(base, node)
            }
            "await_expression" => {
                let value = self.first(node);
                self.out.wrap(Expr::Await, value)
            }
            "ternary_expression" => {
                let sides = self.conditional(node);
                self.out.union(&sides)
            }
            "binary_expression" => self.binary(node),
            "yield_expression" => {
                let value = self.first(node);
                let item = if node.child("*").is_some() { self.item_of(value) } else { value };
                self.body.yielded.push(item);
                ExprId::UNKNOWN
            }
            "spread_element" => {
                self.children(node);
                self.out.expr(Expr::Spread)
            }
            "jsx_opening_element" | "jsx_self_closing_element" => self.jsx(node),
            "jsx_closing_element" => ExprId::UNKNOWN,
            _ => {
                self.children(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A name or member, without a reference to the name itself.
    pub(super) fn path(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "identifier" | "member_expression" if self.is_exports(node) => {
                self.out.expr(Expr::Namespace(self.out.record.exports))
            }
            "identifier" | "shorthand_property_identifier_pattern" => {
                self.out.lookup(node.text(), Space::VALUE)
            }
            "member_expression" => {
                let object = self.field(node, "object");
                match node.field_text("property") {
                    "prototype" => self.out.construct(object, &[]),
                    "constructor" => self.out.wrap(Expr::TypeOf, object),
                    name => self.out.member(object, name, Space::VALUE),
                }
            }
            "parenthesized_expression" | "non_null_expression" => {
                node.first_named().map_or(ExprId::UNKNOWN, |inner| self.path(inner))
            }
            _ => self.visit(node),
        }
    }

    /// The value of a dotted name given as text. All but its last part may be of any space.
    pub(super) fn dotted(&mut self, text: &str, space: Space) -> ExprId {
        let names: Vec<_> = text.split('.').map(str::trim).take(16).collect();
        let space_of = |index: usize| if index + 1 == names.len() { space } else { Space::ANY };
        let first = self.out.lookup(names[0], space_of(0));
        (1..names.len())
            .fold(first, |object, index| self.out.member(object, names[index], space_of(index)))
    }

    fn call(&mut self, node: Node<'a>) -> ExprId {
        if let Some(module) = self.import_by_call(node) {
            return module;
        }
        if self.test_block(node) {
            return ExprId::UNKNOWN;
        }
        if let Some(items) = arguments(node)
            .next()
            .filter(|it| it.kind() == "array" && it.child("spread_element").is_none())
            && node.field_text("function") == "Promise.all"
        {
            let each = items.named_children().map(|item| {
                let promise = self.visit(item);
                self.out.wrap(Expr::Await, promise)
            });
            let results: Vec<_> = each.collect();
            let results = self.out.tuple(&results);
            return self.out.literal("Promise", &[results]);
        }
        let route = self.routes(node);
        let call = self.call_with(node, |walker| {
            let each = |argument: Node<'a>| match route {
                Some(route) => walker.route_argument(route, argument),
                None => walker.visit(argument),
            };
            arguments(node).map(each).collect()
        });
        self.well_known(node, call).unwrap_or(call)
    }

    /// A call or `new`, whose arguments `values` walks.
    pub(super) fn call_with(
        &mut self,
        node: Node<'a>,
        values: impl FnOnce(&mut Self) -> Vec<ExprId>,
    ) -> ExprId {
        let Some(function) = node.field("function").or_else(|| node.field("constructor")) else {
            return ExprId::UNKNOWN;
        };
        // With type arguments, the grammar reads `await f<T>()` as a call of `await f`.
        let is_awaited = function.kind() == "await_expression";
        let function =
            if is_awaited { function.first_named().unwrap_or(function) } else { function };
        let callee = self.path(function);
        let callee = self.with_type_arguments(callee, node);
        let values = values(self);
        let call = if node.kind() == "new_expression" {
            self.out.construct(callee, &values)
        } else {
            self.out.call(callee, &values)
        };
        let name = last_name(function);
        self.out.refer(
            ReferenceKind::Call,
            call,
            if name.is_leaf() { name } else { node.field("arguments").unwrap_or(name) },
        );
        if is_awaited { self.out.expr(Expr::Await(call)) } else { call }
    }

    /// The value of a built-in or framework call that does something to names, if `node` is one.
    fn well_known(&mut self, node: Node<'a>, call: ExprId) -> Option<ExprId> {
        let Expr::Call { callee, arguments: list } = self.out.record[call] else { return None };
        let function = node.field("function")?;
        let (first, second) =
            (self.out.record[list].first().copied(), self.out.record[list].get(1).copied());
        let subject = arguments(node).next()?;
        match (last_name(function).text(), self.out.record[callee]) {
            ("bind", Expr::Member { object, .. })
                if matches!(subject.kind(), "this" | "null" | "undefined" | "identifier") =>
            {
                let is_method = function
                    .field("object")
                    .is_some_and(|bound| bound.kind() == "member_expression");
                (is_method || subject.kind() != "identifier").then_some(object)
            }
            ("inherits", _) => {
                let prototype = self.out.construct(second?, &[]);
                self.inherit(self.local_function(subject)?, prototype);
                None
            }
            ("setPrototypeOf", _) if subject.field_text("property") == "prototype" => {
                self.inherit(self.local_function(subject.field("object")?)?, second?);
                None
            }
            ("inject", Expr::Name { .. } | Expr::Apply { .. }) => {
                self.injected_by_call(node, first?)
            }
            _ => None,
        }
    }

    fn subscript(&mut self, node: Node<'a>) -> ExprId {
        let (object, key) = (self.field(node, "object"), self.field(node, "index"));
        if let Some(name) = self.symbol_key(node) {
            return self.out.member(object, name, Space::VALUE);
        }
        let item = self.out.result_of(object, INDEX);
        if let Ok(index) = node.field_text("index").parse() {
            return self.out.expr(Expr::Nth { tuple: object, index, otherwise: item });
        }
        let value = self.out.expr(Expr::Key { object, key, item });
        self.out.refer(ReferenceKind::Read, value, node.field("index").unwrap_or(node));
        value
    }

    /// The `[kQueue]` of `this[kQueue]` or the `[Symbol.iterator]` of `x[Symbol.iterator]`: a member named by a symbol.
    pub(super) fn symbol_key(&self, subscript: Node<'a>) -> Option<&'a str> {
        let key = subscript.field("index")?;
        let is_constant = || {
            key.kind() == "identifier"
                && self.out.bound(key.text()).is_some_and(|it| it.scope == ScopeId::FILE)
        };
        let is_symbol = key.field_text("object") == "Symbol"
            || subscript.field_text("object") == "this" && is_constant();
        is_symbol.then(|| subscript.source(key.bytes().start - 1..key.bytes().end + 1))
    }

    fn array(&mut self, node: Node<'a>) -> ExprId {
        let mut items = Vec::new();
        for item in node.named_children() {
            let is_spread = item.kind() == "spread_element";
            let value = if is_spread { self.first(item) } else { self.visit(item) };
            items.push(if is_spread { self.item_of(value) } else { value });
        }
        let item = self.out.union(&items);
        self.out.literal("Array", &[item])
    }

    fn update(&mut self, node: Node<'a>) -> ExprId {
        let Some(target) = node.first_named() else { return ExprId::UNKNOWN };
        let before = self.visit(target);
        let given = self.field(node, "right");
        if matches!(self.out.record[before], Expr::Name { .. } | Expr::Member { .. }) {
            self.out.refer(ReferenceKind::Write, before, last_name(target));
        }
        if matches!(node.field_text("operator"), "||=" | "??=") {
            self.out.union(&[before, given])
        } else {
            before
        }
    }

    fn assertion(&mut self, node: Node<'a>) -> ExprId {
        let (mut value, mut ty) = (ExprId::UNKNOWN, None);
        let value_at = usize::from(node.kind() == "type_assertion");
        for (index, part) in node.named_children().enumerate() {
            if index == value_at {
                value = self.visit(part);
            } else {
                ty = Some(self.ty(part));
            }
        }
        // `as any` silences the compiler; the value is still what it was.
        match ty.filter(|ty| ty.is_known() && node.kind() != "satisfies_expression") {
            Some(ty) => self.out.expr(Expr::Instance(ty)),
            None => value,
        }
    }

    fn binary(&mut self, node: Node<'a>) -> ExprId {
        let left = self.field(node, "left");
        let operator = node.field_text("operator");
        if operator == "&&" {
            return self.branch(|walker| {
                walker.narrow(
                    node.field("left")
                        .filter(|left| unwrapped(*left).field_text("operator") == "instanceof"),
                );
                walker.field(node, "right")
            });
        }
        let right = self.field(node, "right");
        match operator {
            "||" | "??" => self.out.union(&[left, right]),
            "+" if [left, right]
                .iter()
                .any(|&side| matches!(self.out.record[side], Expr::Text(_))) =>
            {
                self.out.text("")
            }
            _ => ExprId::UNKNOWN,
        }
    }

    /// `<Cart />` calls its component. A lower-case tag is HTML.
    fn jsx(&mut self, node: Node<'a>) -> ExprId {
        let is_component = |name: &Node<'_>| {
            name.kind() == "member_expression" || !name.text().starts_with(char::is_lowercase)
        };
        if let Some(name) = node.field("name").filter(is_component) {
            let component = self.path(name);
            let call = self.out.call(component, &[ExprId::UNKNOWN]);
            self.out.refer(ReferenceKind::Call, call, last_name(name));
        }
        for attribute in node.fields("attribute") {
            self.children(attribute);
        }
        ExprId::UNKNOWN
    }
}
