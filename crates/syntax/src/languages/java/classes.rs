//! Classes, interfaces, enums, records and anonymous classes.

use super::members::{overload_key, parameter_name};
use super::types::simple_name;
use super::{CONSTRUCTOR, Walker};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ReferenceKind, ScopeKind, Space, SymbolId, SymbolKind,
};
use crate::recorder::Declaration;
use crate::summary;

impl Walker<'_> {
    /// Declares a symbol whose signature starts after the annotations of `node`.
    pub(super) fn declare(&mut self, declaration: Declaration<'_, '_>, node: Node<'_>) -> SymbolId {
        let modifiers = node.child("modifiers");
        let keyword = modifiers
            .and_then(|all| all.children().find(|modifier| !modifier.is_named()).or(all.next()));
        let head = keyword.map_or(declaration.head, |keyword| keyword.bytes().start);
        let symbol = self.out.declare(Declaration { head, ..declaration });
        self.out.record[symbol].doc = summary::comment_above(node);
        symbol
    }

    pub(super) fn class(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return self.children(node) };
        let is_interface =
            matches!(node.kind(), "interface_declaration" | "annotation_type_declaration");
        let kind = if is_interface { SymbolKind::Interface } else { SymbolKind::Class };
        let symbol = self.declare(Declaration::new(kind, name, node), node);
        self.out.bind_symbol(symbol, BindingKind::Hoisted).space = Space::TYPE;
        let (scope, owner) = (self.out.scope, std::mem::replace(&mut self.out.owner, symbol));
        self.out.open_scope(ScopeKind::Block);
        self.out.record[symbol].type_parameters = self.type_parameters(node);
        let mut supertypes: Vec<_> =
            node.field("superclass").map(|base| self.ty(base)).into_iter().collect();
        let interfaces = node.field("interfaces").or(node.child("extends_interfaces"));
        supertypes.extend(self.types(interfaces.and_then(Node::first_named)));
        if node.kind() == "enum_declaration" {
            supertypes.push(self.out.builtin("Enum", &[]));
        }
        self.out.record[symbol].is_abstract = super::has_modifier(node, "abstract");
        self.out.record[symbol].supertypes = self.out.list(&supertypes);
        self.types(node.field("permits").and_then(Node::first_named));
        self.out.open_members(symbol);
        self.annotations(node);
        self.mark_component(node);
        self.field(node, "body");
        match node.kind() {
            "enum_declaration" => self.enum_methods(),
            "record_declaration" => self.record_components(node),
            _ => {}
        }
        self.lombok_methods(node);
        (self.out.scope, self.out.owner) = (scope, owner);
    }

    /// Binds a method that the compiler or Lombok writes, unless the source has one of that name.
    pub(super) fn implicit_method(
        &mut self,
        name: &str,
        returns: ExprId,
        stands_for: Option<SymbolId>,
    ) {
        if self
            .out
            .bound_in(self.out.scope, name)
            .is_none_or(|binding| binding.space != Space::METHOD)
        {
            let method = self.out.getter(returns);
            let binding = self.out.bind(name, BindingKind::Hoisted, method);
            (binding.space, binding.symbol) = (Space::METHOD, stands_for);
        }
    }

    fn enum_methods(&mut self) {
        let subject = self.out.subject();
        let all = self.array_of(subject);
        self.implicit_method("values", all, None);
        self.implicit_method("valueOf", subject, None);
    }

    fn record_components(&mut self, record: Node<'_>) {
        let mut parameters = Vec::new();
        for component in record.items("parameters") {
            let Some(name) = parameter_name(component) else { continue };
            let symbol =
                self.declare(Declaration::new(SymbolKind::Variable, name, component), component);
            let (parameter, ty) = self.owned_by(symbol, |walker| walker.parameter(component));
            parameters.push(parameter);
            self.implicit_method(name.text(), ty, Some(symbol));
            let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
            (binding.ty, binding.space) = (ty, Space::VALUE);
            self.injected_component(record, component, ty);
        }
        // Beside the constructors that are written, there is always one that takes the components.
        let components = record.field("parameters").map(overload_key);
        let mut members = record.items("body");
        let is_canonical = |member: Node<'_>| match member.kind() {
            "constructor_declaration" => member.field("parameters").map(overload_key) == components,
            kind => kind == "compact_constructor_declaration",
        };
        if !members.any(is_canonical) {
            let callable = self.out.new_callable();
            self.out.record[callable].parameters = parameters;
            let constructor = self.out.expr(Expr::Lambda(callable));
            self.out.bind(CONSTRUCTOR, BindingKind::Hoisted, constructor).space = Space::METHOD;
        }
    }

    pub(super) fn enum_constant(&mut self, node: Node<'_>) {
        let Some(name) = node.field("name") else { return };
        let subject = self.out.subject();
        let symbol = self.declare(Declaration::new(SymbolKind::Variable, name, node), node);
        self.out.record[symbol].is_static = true;
        let binding = self.out.bind_symbol(symbol, BindingKind::Hoisted);
        (binding.ty, binding.space) = (subject, Space::VALUE);
        let owner = std::mem::replace(&mut self.out.owner, symbol);
        self.annotations(node);
        if node.field("arguments").is_some() {
            let arguments = self.values(node.field("arguments"));
            let creation = self.out.construct(subject, &arguments);
            self.out.refer(ReferenceKind::Call, creation, name);
        }
        if let Some(body) = node.field("body") {
            let class = node.parent().and_then(Node::parent).and_then(|class| class.field("name"));
            self.anonymous_class(class.map_or("", Node::text), subject, node, body);
        }
        self.out.owner = owner;
    }

    /// `new T(…)`, with or without a body.
    pub(super) fn creation(&mut self, node: Node<'_>) -> ExprId {
        let Some(written) = node.field("type") else { return ExprId::UNKNOWN };
        let name = simple_name(written);
        let class = match node.children().next().filter(|outer| outer.is_named()) {
            Some(outer) => {
                let outer = self.visit(outer);
                self.out.member(outer, name.text(), Space::TYPE)
            }
            None => self.ty(written),
        };
        let arguments = self.values(node.field("arguments"));
        let creation = self.out.construct(class, &arguments);
        self.out.refer(ReferenceKind::Call, creation, name);
        self.topic_of_object(node, name, &arguments);
        node.child("class_body")
            .map_or(creation, |body| self.anonymous_class(name.text(), class, node, body))
    }

    /// Declares a class named like `<Runnable>`, and gives an instance of it.
    fn anonymous_class(
        &mut self,
        base_name: &str,
        base: ExprId,
        node: Node<'_>,
        body: Node<'_>,
    ) -> ExprId {
        let name = format!("<{base_name}>");
        let declaration = Declaration::new(SymbolKind::Class, node, node);
        let symbol =
            self.out.declare(Declaration { name: &name, body: body.bytes().start, ..declaration });
        self.out.record[symbol].supertypes = self.out.list(&[base]);
        let owner = std::mem::replace(&mut self.out.owner, symbol);
        self.out.open_members(symbol);
        self.children(body);
        let class = self.out.subject();
        self.out.close_scope();
        self.out.owner = owner;
        self.out.expr(Expr::Instance(class))
    }

    /// `this(…)` or `super(…)`.
    pub(super) fn constructor_invocation(&mut self, node: Node<'_>) {
        let Some(keyword) = node.field("constructor") else { return };
        self.field(node, "object");
        let arguments = self.values(node.field("arguments"));
        let subject = self.out.subject();
        let class = match self.out.record[subject] {
            Expr::Symbol(class) if keyword.kind() == "super" => {
                let record = &self.out.record;
                let mut around = node.ancestors();
                let extends = around
                    .find(|node| node.kind() == "class_declaration")
                    .and_then(|c| c.field("superclass"));
                let Some(&base) =
                    record[record[class].supertypes].first().filter(|_| extends.is_some())
                else {
                    return;
                };
                base
            }
            _ => subject,
        };
        let call = self.out.construct(class, &arguments);
        self.out.refer(ReferenceKind::Call, call, keyword);
    }

    pub(super) fn bind_constructor(&mut self, symbol: SymbolId) {
        let binding = self.out.bind(CONSTRUCTOR, BindingKind::Hoisted, ExprId::UNKNOWN);
        (binding.symbol, binding.space) = (Some(symbol), Space::METHOD);
    }
}
