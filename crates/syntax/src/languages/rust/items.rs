//! Structs, enums, traits, `impl` blocks, aliases and constants.
//!
//! The name of a struct or variant is also bound as a value of its type. So `Point(1, 2)`, `Shape::Circle { r }`
//! and the patterns that look like them all mean "a value with these fields".

use super::attributes::{arguments, attribute_items, attributes, documentation};
use super::{Walker, identifier, last_name};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{BindingKind, Expr, ExprId, Extension, ScopeKind, Space, SymbolId, SymbolKind};
use crate::recorder::Declaration;
use crate::tokens::is_trailing;

/// Traits whose associated type the prelude writes as a parameter.
const PARAMETERISED: [(&str, &str); 2] = [("Iterator", "Item"), ("IntoIterator", "Item")];

impl Walker<'_> {
    pub(super) fn declare(
        &mut self,
        kind: SymbolKind,
        name: Node<'_>,
        item: Node<'_>,
        overload: &str,
    ) -> SymbolId {
        let declaration = Declaration::new(kind, name, item);
        let start = attribute_items(item).last().unwrap_or(item).bytes().start;
        let body = item
            .field("value")
            .or(item.child("macro_rule"))
            .map_or(declaration.body, |value| value.bytes().start);
        let symbol = self.out.declare(Declaration {
            name: identifier(name),
            bytes: start..item.bytes().end,
            body,
            qualifier: Some(&self.qualifier),
            overload,
            ..declaration
        });
        self.out.record[symbol].doc = documentation(item);
        symbol
    }

    pub(super) fn bind_value(&mut self, name: &str, ty: ExprId, symbol: Option<SymbolId>) {
        let binding = self.out.bind(name, BindingKind::Hoisted, ExprId::UNKNOWN);
        (binding.ty, binding.symbol, binding.space) = (ty, symbol, Space::VALUE);
    }

    /// A struct, union, enum, trait or alias.
    pub(super) fn type_item(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let kind = match node.kind() {
            "trait_item" => SymbolKind::Interface,
            "type_item" | "associated_type" => SymbolKind::Alias,
            _ => SymbolKind::Class,
        };
        let symbol = self.declare(kind, name, node, &trait_key(node));
        self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::TYPE;
        let itself = self.out.expr(Expr::Symbol(symbol));
        if matches!(node.kind(), "struct_item" | "union_item" | "type_item") {
            self.bind_value(identifier(name), itself, None);
        }
        self.within(identifier(name), |walker| {
            walker.out.owner = symbol;
            walker.out.open_scope(ScopeKind::Block);
            walker.out.record[symbol].type_parameters = walker.type_parameters(node);
            if kind == SymbolKind::Alias {
                walker.out.record[symbol].ty = walker
                    .type_field(node, if node.kind() == "type_item" { "type" } else { "bounds" });
                return;
            }
            let mut supertypes = walker.types(node.field("bounds"));
            let mut derived = attributes(node)
                .filter(|(name, _)| *name == "derive")
                .flat_map(|(_, derive)| arguments(derive));
            if derived.any(|name| name.text() == "Parser") {
                supertypes.push(walker.out.builtin("DerivedParser", &[]));
            }
            walker.out.record[symbol].supertypes = walker.out.list(&supertypes);
            walker.out.open_members(symbol);
            match (node.kind(), node.field("body")) {
                ("trait_item", Some(body)) => walker.children(body),
                ("enum_item", Some(body)) => {
                    body.named_children().for_each(|variant| walker.variant(variant, itself));
                }
                (_, body) => walker.fields(body, true),
            }
        });
    }

    fn variant(&mut self, node: Node<'_>, of: ExprId) {
        let Some(name) = node.field("name") else { return };
        let symbol = self.declare(SymbolKind::Variable, name, node, "");
        self.out.record[symbol].is_static = true;
        let mut ty = of;
        self.within(identifier(name), |walker| {
            walker.out.owner = symbol;
            walker.field(node, "value");
            if node.field("body").is_some() {
                let scope = walker.out.open_scope(ScopeKind::Members);
                walker.fields(node.field("body"), false);
                let fields = walker.out.expr(Expr::Object(scope));
                ty = walker.out.all(&[of, fields]);
            }
        });
        self.bind_value(identifier(name), ty, Some(symbol));
    }

    /// Only a struct's named fields are symbols.
    fn fields(&mut self, list: Option<Node<'_>>, of_struct: bool) {
        let Some(list) = list else { return };
        for (position, ty) in list.fields("type").enumerate() {
            let ty = self.ty(ty);
            self.bind_value(&position.to_string(), ty, None);
        }
        let owner = self.out.owner;
        for (field, name) in list
            .named_children()
            .filter_map(|field| Some((field, field.child("field_identifier")?)))
        {
            let symbol = of_struct.then(|| self.declare(SymbolKind::Variable, name, field, ""));
            self.out.owner = symbol.unwrap_or(owner);
            let ty = self.type_field(field, "type");
            self.environment_attribute(field, name);
            self.out.owner = owner;
            self.bind_value(identifier(name), ty, symbol);
        }
    }

    pub(super) fn implementation(&mut self, node: Node<'_>) {
        let (Some(written), Some(body)) = (node.field("type"), node.field("body")) else { return };
        let name = spelling(last_name(written));
        self.within(&name, |walker| {
            walker.out.open_scope(ScopeKind::Block);
            walker.type_parameters(node);
            let target = walker.ty(written);
            let members = walker.out.open_scope(ScopeKind::Members);
            walker.out.record[members].subject = target;
            let mut interface = walker.type_field(node, "trait");
            walker.children(body);
            let trait_name =
                node.field("trait").map_or("", |interface| last_name(interface).text());
            if let Some((_, associated)) =
                PARAMETERISED.iter().find(|(name, _)| *name == trait_name)
            {
                let item = walker
                    .out
                    .bound_in(members, associated)
                    .map_or(ExprId::UNKNOWN, |alias| alias.ty);
                interface = walker.out.apply(interface, &[item]);
            }
            if matches!(trait_name, "Future" | "IntoFuture") {
                let output = walker
                    .out
                    .bound_in(members, "Output")
                    .map_or(ExprId::UNKNOWN, |alias| alias.ty);
                walker.bind_value("(awaited)", output, None);
            }
            if node.child("!").is_none() {
                walker.out.record.extensions.push(Extension {
                    target,
                    interface,
                    members,
                    line: node.line(),
                });
            }
        });
    }

    /// A `const` or `static`.
    pub(super) fn constant(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        if name.text() == "_" {
            self.field(node, "value");
            return;
        }
        let symbol = self.declare(SymbolKind::Variable, name, node, &trait_key(node));
        self.out.record[symbol].is_static = true;
        let (mut ty, mut value) = Default::default();
        self.within(identifier(name), |walker| {
            walker.out.owner = symbol;
            (ty, value) = (walker.type_field(node, "type"), walker.field(node, "value"));
        });
        let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
        (binding.ty, binding.value, binding.space) = (ty, value, Space::VALUE);
    }
}

/// What tells a member of `impl From<A> for T` from its namesakes: `<From<A>>`.
pub(super) fn trait_key(member: Node<'_>) -> String {
    let block = member.parent().and_then(Node::parent).filter(|block| block.kind() == "impl_item");
    let Some(interface) = block.and_then(|block| block.field("trait")) else {
        return String::new();
    };
    let arguments = interface.field("type_arguments").map(spelling).unwrap_or_default();
    format!("<{}{arguments}>", last_name(interface).text())
}

/// A type without layout, comments or trailing commas.
fn spelling(ty: Node<'_>) -> String {
    let counts = |token: &Node<'_>| {
        token.is_leaf() && !token.is_comment() && !(token.kind() == "," && is_trailing(*token))
    };
    ty.descendants().filter(counts).map(Node::text).collect()
}
