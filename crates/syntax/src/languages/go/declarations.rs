//! Functions, methods, types, variables and constants.

use super::Walker;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, CallableId, Expr, ExprId, Extension, ScopeId, ScopeKind, Space, SymbolId,
    SymbolKind,
};
use crate::recorder::Declaration;
use crate::summary;

const TEST_PREFIXES: [&str; 4] = ["Test", "Benchmark", "Fuzz", "Example"];

impl Walker<'_> {
    fn declare(&mut self, declaration: Declaration<'_, '_>, node: Node<'_>) -> SymbolId {
        let symbol = self.out.declare(declaration);
        self.out.record[symbol].doc = summary::comment_above(node);
        symbol
    }

    /// A function, a method, or a method of an interface.
    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.children(node) };
        let (scope, owner) = (self.out.scope, self.out.owner);
        let receiver = node.field("receiver").and_then(Node::first_named);
        let qualifier = receiver.and_then(|receiver| type_names(receiver).next()).map(Node::text);
        let symbol = self.declare(
            Declaration { qualifier, ..Declaration::new(SymbolKind::Function, name, node) },
            node,
        );
        self.out.owner = symbol;
        let locals =
            receiver.map(|receiver| (receiver.field_text("name"), self.open_method_set(receiver)));
        // Nothing can name an `init` function, of which a package may have many.
        if receiver.is_some() || name.text() != "init" {
            self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::VALUE;
        }
        let callable = self.out.new_callable();
        let record = &mut self.out.record[symbol];
        record.callables.push(callable);
        record.is_abstract = node.kind() == "method_elem";
        record.is_test = self.out.in_test_file
            && TEST_PREFIXES.iter().any(|prefix| name.text().starts_with(prefix));
        self.body(node, callable, locals.as_slice());
        (self.out.scope, self.out.owner) = (scope, owner);
    }

    /// Enters the scope that holds the methods of a receiver's type, and gives that type.
    fn open_method_set(&mut self, receiver: Node<'_>) -> ExprId {
        let mut names = type_names(receiver).map(Node::text).peekable();
        let name = names.next().unwrap_or_default();
        let is_generic = names.peek().is_some();
        if is_generic {
            self.out.open_scope(ScopeKind::Block);
            for variable in names {
                self.out.type_variable(variable);
            }
        }
        let target = self.type_field(receiver, "type");
        if let Some(&members) = self.method_sets.get(name).filter(|_| !is_generic) {
            self.out.scope = members;
            return target;
        }
        let members = self.out.open_scope(ScopeKind::Members);
        self.out.record[members].subject = target;
        let line = receiver.line();
        self.out.record.extensions.push(Extension {
            target,
            interface: ExprId::UNKNOWN,
            members,
            line,
        });
        self.method_sets.insert(name.into(), members);
        target
    }

    /// The signature and body of a function or function literal.
    pub(super) fn body(
        &mut self,
        node: Node<'_>,
        callable: CallableId,
        receiver: &[(&str, ExprId)],
    ) {
        self.out.open_scope(ScopeKind::Function);
        self.out.record[callable].type_parameters = self.type_parameters(node);
        for &(name, ty) in self.signature(node, callable).iter().chain(receiver) {
            self.bind_local(name, ty, ExprId::UNKNOWN);
        }
        node.field("body").into_iter().for_each(|body| self.children(body));
        self.out.close_scope();
    }

    pub(super) fn type_declaration(&mut self, spec: Node<'_>) {
        let (Some(name), Some(ty)) = (spec.field("name"), spec.field("type")) else { return };
        let kind = match (spec.kind(), ty.kind()) {
            ("type_alias", _) => SymbolKind::Alias,
            (_, "interface_type") => SymbolKind::Interface,
            _ => SymbolKind::Class,
        };
        let whole = with_keyword(spec);
        let opening = ty.child("{").or(ty.child("field_declaration_list"));
        let body = opening.map_or(whole.bytes().end, |opening| opening.bytes().start);
        let symbol =
            self.declare(Declaration { body, ..Declaration::new(kind, name, whole) }, whole);
        self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::TYPE;
        let (scope, owner) = (self.out.scope, std::mem::replace(&mut self.out.owner, symbol));
        self.out.open_scope(ScopeKind::Block);
        self.out.record[symbol].type_parameters = self.type_parameters(spec);
        if kind == SymbolKind::Alias {
            self.out.record[symbol].ty = self.ty(ty);
        } else if opening.is_some() {
            self.out.open_members(symbol);
            let embedded = self.members(ty, true);
            self.out.record[symbol].supertypes = self.out.list(&embedded);
        } else {
            self.defined_type(symbol, ty);
        }
        (self.out.scope, self.out.owner) = (scope, owner);
    }

    /// `type A B` inherits nothing, but is indexed, called and taken apart as a `B` is.
    fn defined_type(&mut self, symbol: SymbolId, underlying: Node<'_>) {
        let ty = self.ty(underlying);
        self.out.open_members(symbol);
        let getter = self.out.getter(ty);
        self.out.bind("(underlying)", BindingKind::Hoisted, getter);
    }

    /// Binds the fields of a struct or the methods of an interface, and gives the types that it embeds.
    /// Those of an unnamed type are no symbols.
    pub(super) fn members(&mut self, ty: Node<'_>, is_named: bool) -> Vec<ExprId> {
        let mut embedded = Vec::new();
        for member in ty.child("field_declaration_list").unwrap_or(ty).named_children() {
            match member.kind() {
                "method_elem" if is_named => self.function(member),
                "method_elem" => {
                    let callable = self.out.new_callable();
                    self.signature(member, callable);
                    let method = self.out.expr(Expr::Lambda(callable));
                    self.out.bind(member.field_text("name"), BindingKind::Hoisted, method).space =
                        Space::VALUE;
                }
                "field_declaration" if member.field("name").is_some() => {
                    self.fields(member, is_named);
                }
                "field_declaration" => {
                    let ty = self.type_field(member, "type");
                    let name = self.out.record.last_name(ty).unwrap_or_default().to_owned();
                    let binding = self.out.bind(&name, BindingKind::Hoisted, ExprId::UNKNOWN);
                    (binding.ty, binding.space) = (ty, Space::VALUE);
                    embedded.push(ty);
                }
                _ => embedded.push(self.ty(member)),
            }
        }
        embedded.retain(|ty| ty.is_known());
        embedded
    }

    fn fields(&mut self, group: Node<'_>, are_symbols: bool) {
        let owner = self.out.owner;
        let mut ty = None;
        for name in group.fields("name") {
            if self.out.must_stop() {
                return;
            }
            let symbol = are_symbols
                .then(|| self.declare(Declaration::new(SymbolKind::Variable, name, group), group));
            self.out.owner = symbol.unwrap_or(owner);
            let ty = *ty.get_or_insert_with(|| self.type_field(group, "type"));
            self.struct_tag(group);
            let binding = self.out.bind(name.text(), BindingKind::Hoisted, ExprId::UNKNOWN);
            (binding.ty, binding.symbol, binding.space) = (ty, symbol, Space::VALUE);
            self.out.owner = owner;
        }
    }

    /// A `var` or `const` declaration, or a parenthesised list of them.
    pub(super) fn variables(&mut self, node: Node<'_>) {
        // A constant with neither type nor value repeats those of the one before.
        let mut repeated = (ExprId::UNKNOWN, Vec::new());
        for spec in node.child("var_spec_list").unwrap_or(node).named_children() {
            let names: Vec<_> = spec.fields("name").filter(|name| name.is_named()).collect();
            let symbols: Vec<_> =
                names.iter().map(|&name| self.package_variable(name, spec)).collect();
            let owner = self.out.owner;
            self.out.owner = symbols.iter().find_map(|&symbol| symbol).unwrap_or(owner);
            if spec.field("type").is_some() || spec.field("value").is_some() {
                let ty = self.type_field(spec, "type");
                let values = self.values(spec.field("value"));
                repeated = (ty, self.spread(&values, names.len()));
            }
            self.out.owner = owner;
            let (ty, values) = &repeated;
            for (index, (name, symbol)) in names.iter().zip(symbols).enumerate() {
                let value = values.get(index).copied().unwrap_or_default();
                match symbol {
                    Some(symbol) => {
                        let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
                        (binding.ty, binding.value, binding.space) = (*ty, value, Space::VALUE);
                    }
                    None => self.bind_local(name.text(), *ty, value),
                }
            }
        }
    }

    fn package_variable(&mut self, name: Node<'_>, spec: Node<'_>) -> Option<SymbolId> {
        (self.out.scope == ScopeId::FILE && name.text() != "_" && !self.out.must_stop()).then(
            || {
                let whole = with_keyword(spec);
                let body =
                    spec.field("value").map_or(whole.bytes().end, |value| value.bytes().start);
                self.declare(
                    Declaration { body, ..Declaration::new(SymbolKind::Variable, name, whole) },
                    whole,
                )
            },
        )
    }
}

/// The declaration that `spec` is all of, or else `spec`.
fn with_keyword(spec: Node<'_>) -> Node<'_> {
    spec.parent()
        .filter(|_| {
            spec.previous().is_some_and(|word| matches!(word.kind(), "type" | "var" | "const"))
        })
        .unwrap_or(spec)
}

/// The name of a receiver's type, then those of its type parameters.
fn type_names(receiver: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    receiver
        .field("type")
        .into_iter()
        .flat_map(Node::descendants)
        .filter(|part| part.kind() == "type_identifier")
}
