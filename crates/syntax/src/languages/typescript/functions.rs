//! Functions of every form, and their parameters.

use super::variables::Binder;
use super::{
    Body, This, Walker, arguments, declaration, decorators, is_function, jsdoc, last_name,
    unwrapped,
};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, CallableId, Expected, Expr, ExprId, Parameter, ParameterKind, ScopeKind, Space,
    SymbolId, SymbolKind,
};
use crate::recorder::Declaration;

/// Every call weighs every overload, so those of a generated declaration are cut short.
const MAX_OVERLOADS: usize = 64;
/// Calls that give back the function they are passed, or one that stands in for it.
const WRAPPERS: [&str; 9] = [
    "memo",
    "forwardRef",
    "useCallback",
    "observer",
    "debounce",
    "throttle",
    "memoize",
    "asyncHandler",
    "catchAsync",
];

/// Where a value is given a name: a variable, a property, an export.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) name_node: Node<'a>,
    pub(super) node: Node<'a>,
    pub(super) name: &'a str,
    pub(super) qualifier: Option<&'a str>,
}

impl<'a> Place<'a> {
    pub(super) fn new(name_node: Node<'a>, node: Node<'a>) -> Self {
        Self { name_node, node, name: super::property_name(name_node), qualifier: None }
    }

    pub(super) fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub(super) fn declaration(
        self,
        kind: SymbolKind,
        body: Option<Node<'a>>,
    ) -> Declaration<'a, 'a> {
        Declaration {
            name: self.name,
            qualifier: self.qualifier,
            ..declaration(kind, self.name_node, self.node, body)
        }
    }
}

/// The function that `value` is, perhaps under a wrapper such as React's `memo`, and those wrappers.
fn function_within(value: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>)> {
    let mut wrappers = Vec::new();
    let mut node = unwrapped(value);
    while !is_function(node) {
        node.field("function").filter(|callee| WRAPPERS.contains(&last_name(*callee).text()))?;
        wrappers.push(node);
        node = unwrapped(arguments(node).next()?);
    }
    Some((node, wrappers))
}

impl<'a> Walker<'a, '_> {
    /// Declares a script's constructor functions first, since their prototypes may be set above them.
    pub(super) fn hoist_constructors(&mut self, root: Node<'a>) {
        for node in root.named_children().filter(|node| node.kind() == "function_declaration") {
            if let Some(name) =
                node.field("name").filter(|name| self.is_constructor_name(name.text()))
            {
                let symbol = self.bind_function(name, node);
                self.hoisted.insert(node.bytes().start, symbol);
            }
        }
    }

    fn is_constructor_name(&self, name: &str) -> bool {
        self.out.record.language == crate::Language::JavaScript
            && name.starts_with(char::is_uppercase)
    }

    pub(super) fn function_declaration(&mut self, node: Node<'a>) {
        let Some(name) = node.field("name") else { return };
        let symbol = self
            .hoisted
            .remove(&node.bytes().start)
            .unwrap_or_else(|| self.bind_function(name, node));
        let this = self.constructor_this(symbol);
        self.define(symbol, node, Some(this));
    }

    fn bind_function(&mut self, name: Node<'a>, node: Node<'a>) -> SymbolId {
        let (symbol, is_new) = self.declare_function(
            declaration(SymbolKind::Function, name, node, node.field("body")),
            node,
        );
        if is_new {
            self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::VALUE;
        }
        symbol
    }

    /// A new symbol, or the one whose overloads this declaration continues.
    pub(super) fn declare_function(
        &mut self,
        declaration: Declaration<'a, '_>,
        node: Node<'a>,
    ) -> (SymbolId, bool) {
        let previous = super::start_of(node)
            .preceding()
            .find(|sibling| sibling.is_named() && !sibling.is_comment());
        let continued = self.overloaded.filter(|&symbol| {
            let earlier = &self.out.record[symbol];
            earlier.name == declaration.name
                && earlier.is_static == node.child("static").is_some()
                && declaration.overload.is_empty()
                && previous.is_some_and(|previous| previous.bytes().end == earlier.bytes.end)
        });
        match continued {
            Some(symbol) => {
                self.out.redeclare(symbol, &declaration);
                (symbol, false)
            }
            None => (self.declare(declaration, node), true),
        }
    }

    /// Walks the function `node` as a definition of `symbol`.
    pub(super) fn define(&mut self, symbol: SymbolId, node: Node<'a>, this: Option<This>) {
        let callable = self.owned_by(symbol, |walker| walker.callable(node, this));
        let has_body = node.field("body").is_some();
        let record = &mut self.out.record[symbol];
        record.is_abstract = !has_body;
        // Callers do not see the signature that implements the overloads.
        if !has_body && record.callables.len() < MAX_OVERLOADS || record.callables.is_empty() {
            record.callables.push(callable);
        }
        self.overloaded = (!has_body).then_some(symbol);
    }

    /// In a function that is named like a class, `this` is an instance of it.
    fn constructor_this(&mut self, function: SymbolId) -> This {
        if !self.is_constructor_name(&self.out.record[function].name) {
            return This::default();
        }
        self.prototype_this(function)
    }

    pub(super) fn prototype_this(&mut self, function: SymbolId) -> This {
        let members = self.out.record[function]
            .members
            .unwrap_or_else(|| self.out.new_scope(ScopeKind::Members));
        self.out.record[function].members = Some(members);
        let class = self.out.expr(Expr::Symbol(function));
        This { value: self.out.construct(class, &[]), fields: Some((members, function)) }
    }

    /// If `value` is a function or class, declares it as a symbol named by its place.
    pub(super) fn named_value(
        &mut self,
        value: Node<'a>,
        place: Place<'a>,
        this: Option<This>,
    ) -> Option<SymbolId> {
        if unwrapped(value).kind() == "class" {
            return Some(self.class(unwrapped(value), place));
        }
        let (function, wrappers) = function_within(value)?;
        let symbol = self
            .declare(place.declaration(SymbolKind::Function, function.field("body")), place.node);
        for wrapper in wrappers {
            self.call_with(wrapper, |walker| {
                let others = arguments(wrapper).skip(1).map(|argument| walker.visit(argument));
                std::iter::once(ExprId::UNKNOWN).chain(others).collect()
            });
        }
        let this = (function.kind() != "arrow_function")
            .then(|| this.unwrap_or_else(|| self.constructor_this(symbol)));
        self.out.open_scope(ScopeKind::Block);
        if let Some(own_name) = function.field("name") {
            let binding = self.out.bind(own_name.text(), BindingKind::Hoisted, ExprId::UNKNOWN);
            (binding.symbol, binding.space) = (Some(symbol), Space::VALUE);
        }
        self.define(symbol, function, this);
        self.out.close_scope();
        Some(symbol)
    }

    /// A function expression that nothing around it names.
    pub(super) fn lambda(&mut self, node: Node<'a>) -> ExprId {
        if let Some(symbol) =
            node.field("name").and_then(|name| self.named_value(node, Place::new(name, node), None))
        {
            return self.out.expr(Expr::Symbol(symbol));
        }
        let callable = self.callable(node, (node.kind() != "arrow_function").then(This::default));
        self.out.expr(Expr::Lambda(callable))
    }

    /// Walks a function, signature or function type. Without a `this` of its own, it keeps the one around.
    pub(super) fn callable(&mut self, node: Node<'a>, this: Option<This>) -> CallableId {
        let callable = self.out.new_callable();
        let scope = self.out.open_scope(ScopeKind::Function);
        let outer =
            (std::mem::replace(&mut self.body, Body { scope, ..Body::default() }), self.this);
        self.this = this.unwrap_or(self.this);
        self.out.record[callable].type_parameters = self.type_parameters(node);
        let doc = self.jsdoc(node);
        let parameters = node.items("parameters").chain(node.field("parameter"));
        for parameter in parameters {
            self.parameter(parameter, callable, doc);
        }
        self.out.record[callable].returns =
            match node.field("return_type").or_else(|| node.field("type")) {
                Some(ty) => self.ty(ty),
                None => self.documented_type(jsdoc::returns(doc), node),
            };
        match node.field("body") {
            Some(body) if body.kind() == "statement_block" => self.children(body),
            Some(body) => {
                let value = self.visit(body);
                self.body.returned.push(value);
            }
            None => {}
        }
        self.out.close_scope();
        let Body { returned, yielded, .. } = std::mem::replace(&mut self.body, outer.0);
        self.this = outer.1;
        let declared = self.out.record[callable].returns;
        for &value in returned.iter().filter(|_| declared.is_known()) {
            self.out.expect(value, Expected::Type(declared));
        }
        let result = self.out.union(if yielded.is_empty() { &returned } else { &yielded });
        self.out.record[callable].result = match node.child("async") {
            _ if !yielded.is_empty() => self.out.literal("Generator", &[result]),
            Some(_) => self.out.literal("Promise", &[result]),
            None if returned.is_empty() && node.field("body").is_some() => {
                self.out.expr(Expr::Null)
            }
            None => result,
        };
        callable
    }

    fn parameter(&mut self, node: Node<'a>, callable: CallableId, doc: &'a str) {
        let pattern = node.field("pattern").or_else(|| node.field("left")).unwrap_or(node);
        let default = node.field("value").or_else(|| node.field("right"));
        let is_rest = pattern.kind() == "rest_pattern";
        let declared = match node.field("type") {
            Some(ty) => self.ty(ty),
            None if is_rest => ExprId::UNKNOWN,
            None => self.documented_type(jsdoc::parameter(doc, pattern.text()), node),
        };
        if pattern.kind() == "this" {
            self.this = This { value: self.out.wrap(Expr::Instance, declared), fields: None };
            return;
        }
        self.decorate(&decorators(node));
        let index = self.out.record[callable].parameters.len() as u32;
        let default = default.map(|value| self.visit(value));
        let (kind, ty, value) = if is_rest {
            let array = if declared.is_known() {
                self.out.expr(Expr::Instance(declared))
            } else {
                self.out.literal("Array", &[])
            };
            let item = self.out.result_of(array, super::INDEX);
            (ParameterKind::Variadic, self.out.wrap(Expr::TypeOf, item), array)
        } else {
            let passed = self.out.expr(Expr::Parameter { callable, index });
            let value = default
                .filter(|_| !declared.is_known())
                .map_or(passed, |default| self.out.union(&[passed, default]));
            let is_optional = default.is_some() || node.kind() == "optional_parameter";
            (
                if is_optional { ParameterKind::Optional } else { ParameterKind::Required },
                declared,
                value,
            )
        };
        self.out.record[callable].parameters.push(Parameter { ty, kind, ..Parameter::default() });
        let pattern = if is_rest { pattern.first_named().unwrap_or(pattern) } else { pattern };
        self.bind_pattern(
            pattern,
            value,
            Binder::Declare {
                scope: self.out.scope,
                is_typed: declared.is_known(),
                import: None,
                statement: None,
            },
        );
        self.parameter_property(node, pattern, value);
        self.injected_parameter(node, declared);
    }
}
