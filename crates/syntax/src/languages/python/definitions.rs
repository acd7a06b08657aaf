//! Functions, lambdas and classes.

use super::{Body, Walker, docstring, last_name, last_name_text, positional, string_contents};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    BindingKind, CallableId, Expr, ExprId, Parameter, ParameterKind, ReferenceKind, ScopeKind,
    SymbolId, SymbolKind,
};
use crate::recorder::Declaration;

/// A parameter whose annotation and default have been read in the scope around its function.
struct Head<'a> {
    name: &'a str,
    node: Node<'a>,
    parameter: Parameter,
    /// The container that `*args` or `**kwargs` collects into, or else the default.
    value: ExprId,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn definition(&mut self, whole: Node<'a>) {
        let node = whole.field("definition").unwrap_or(whole);
        let Some(name) = node.field("name") else { return self.children(whole) };
        let decorators: Vec<_> =
            whole.children().filter(|child| child.kind() == "decorator").collect();
        let marks: Vec<_> = decorators.iter().map(|&decorator| last_name_text(decorator)).collect();
        let symbol = self.declare_definition(whole, node, name, &marks);
        let outer = std::mem::replace(&mut self.out.owner, symbol);
        for &decorator in &decorators {
            self.decorator(decorator, symbol);
        }
        let type_parameters = node.field("type_parameters");
        let scope = self.out.scope;
        if type_parameters.is_some() {
            self.out.open_scope(ScopeKind::Block);
        }
        if node.kind() == "class_definition" {
            self.out.record[symbol].type_parameters = self.type_parameters(type_parameters);
            self.class(node, symbol);
        } else {
            let members =
                Some(scope).filter(|&scope| self.out.record[scope].kind == ScopeKind::Members);
            self.function(node, symbol, members, &marks);
        }
        (self.out.scope, self.out.owner) = (scope, outer);
        self.overloaded = marks.contains(&"overload").then_some(symbol);
        // A property's name keeps meaning its getter.
        if !marks.iter().any(|mark| matches!(*mark, "setter" | "deleter")) {
            self.out.bind_symbol(symbol, BindingKind::Assigned);
        }
        // `@fixture(name="cart")` is asked for by that name.
        let fixture = decorators.iter().find(|it| last_name_text(**it) == "fixture");
        let alias =
            fixture.and_then(|it| string_contents(super::keyword(it.first_named()?, "name")?));
        if let Some(alias) = alias.filter(|alias| *alias != name.text()) {
            self.out.bind(alias, BindingKind::Assigned, ExprId::UNKNOWN).symbol = Some(symbol);
        }
    }

    fn declare_definition(
        &mut self,
        whole: Node<'a>,
        node: Node<'a>,
        name: Node<'a>,
        marks: &[&str],
    ) -> SymbolId {
        let in_class = self.out.scope_kind() == ScopeKind::Members;
        let is_property = |mark: &&str| mark.ends_with("property") || mark.ends_with("Property");
        let accessor = marks.iter().find(|mark| matches!(**mark, "setter" | "deleter"));
        let kind = match name.text() {
            _ if node.kind() == "class_definition" => SymbolKind::Class,
            "__init__" | "__new__" if in_class => SymbolKind::Constructor,
            _ if in_class && (accessor.is_some() || marks.iter().any(is_property)) => {
                SymbolKind::Property
            }
            _ => SymbolKind::Function,
        };
        let overload = accessor.map(|accessor| format!("({accessor})")).unwrap_or_default();
        let declaration = Declaration::new(kind, name, node);
        let body = node.child(":").map_or(declaration.body, |colon| colon.bytes().start);
        let declaration =
            Declaration { bytes: whole.bytes(), body, overload: &overload, ..declaration };
        let is_same = |symbol: &SymbolId| {
            let earlier = &self.out.record[*symbol];
            earlier.name == name.text() && earlier.parent == Some(self.out.owner)
        };
        let symbol = match self.overloaded.filter(is_same) {
            Some(symbol) => {
                self.out.redeclare(symbol, &declaration);
                symbol
            }
            None => self.out.declare(declaration),
        };
        let is_test = self.out.in_test_file
            && self.out.scope_kind() != ScopeKind::Function
            && name.text().starts_with("test")
            && !marks.contains(&"fixture");
        let record = &mut self.out.record[symbol];
        record.doc = node.field("body").map(docstring).unwrap_or_default();
        record.is_test = is_test && kind == SymbolKind::Function;
        record.is_static = marks.contains(&"staticmethod");
        record.is_abstract = marks.contains(&"abstractmethod");
        symbol
    }

    fn decorator(&mut self, decorator: Node<'a>, symbol: SymbolId) {
        let Some(expression) = decorator.first_named() else { return };
        if expression.kind() == "call" {
            self.visit(expression);
            self.framework_decorator(expression, symbol);
            for name in
                positional(expression).filter(|_| last_name_text(expression) == "usefixtures")
            {
                string_contents(name).map(|text| self.request_fixture(text, name));
            }
        } else if !matches!(last_name_text(expression), "setter" | "deleter" | "getter") {
            let callee = self.path(expression);
            let call = self.out.call(callee, &[ExprId::UNKNOWN]);
            self.out.refer(ReferenceKind::Call, call, last_name(expression).unwrap_or(expression));
        } else if expression.field_text("object") == self.out.record[symbol].name {
            self.out.explained.declared(expression.field_text("object"));
        }
    }

    fn class(&mut self, node: Node<'a>, symbol: SymbolId) {
        let mut supertypes = Vec::new();
        let mut variables = Vec::new();
        for base in node.items("superclasses") {
            let name = last_name_text(
                base.field("value").filter(|_| base.kind() == "subscript").unwrap_or(base),
            );
            match base.kind() {
                "subscript" if matches!(name, "Generic" | "Protocol") => {
                    variables =
                        base.fields("subscript").map(|variable| self.ty(variable)).collect();
                }
                "subscript" => {
                    let supertype = self.ty(base);
                    supertypes.push(supertype);
                    if let (Expr::Apply { arguments, .. }, true) =
                        (self.out.record[supertype], variables.is_empty())
                    {
                        variables = self.out.record[arguments].to_vec();
                    }
                }
                "keyword_argument" | "dictionary_splat" => drop(self.visit(base)),
                _ if matches!(name, "object" | "Protocol" | "ABC") => {}
                _ => supertypes.push(self.path(base)),
            }
            if name == "Protocol" {
                self.out.record[symbol].kind = SymbolKind::Interface;
            }
        }
        self.out.record[symbol].supertypes = self.out.list(&supertypes);
        if node.field("type_parameters").is_none() {
            self.out.record[symbol].type_parameters = self.out.list(&variables);
        }
        let members = self.out.open_members(symbol);
        let statements = node.items("body");
        let methods =
            statements.filter_map(|it| it.field("definition").unwrap_or(it).field("name"));
        self.methods.extend(methods.map(|name| (members, name.text())));
        self.settings_class(node);
        let outer = std::mem::take(&mut self.body);
        self.field(node, "body");
        self.body = outer;
    }

    fn function(
        &mut self,
        node: Node<'a>,
        symbol: SymbolId,
        members: Option<crate::ScopeId>,
        marks: &[&str],
    ) {
        let callable = self.out.new_callable();
        self.out.record[symbol].callables.push(callable);
        self.out.record[callable].type_parameters =
            self.type_parameters(node.field("type_parameters"));
        let mut heads = self.heads(node);
        self.out.record[callable].returns = self.type_field(node, "return_type");
        let mut receiver =
            self.body.receiver.filter(|(name, _)| heads.iter().all(|head| head.name != *name));
        if let (Some(members), Some(first)) = (members, heads.first_mut())
            && !marks.contains(&"staticmethod")
            && first.parameter.kind == ParameterKind::Required
        {
            let of_class = marks
                .iter()
                .any(|mark| matches!(*mark, "classmethod" | "classonlymethod" | "classproperty"))
                || matches!(
                    node.field_text("name"),
                    "__new__" | "__init_subclass__" | "__class_getitem__"
                );
            let this = self.out.this();
            first.value = if of_class { self.out.wrap(Expr::TypeOf, this) } else { this };
            first.parameter.kind = ParameterKind::Receiver;
            self.out.record[symbol].is_static = of_class;
            receiver = Some((first.name, members));
        }
        let takes_fixtures = self.out.record[symbol].is_test || marks.contains(&"fixture");
        let outer = std::mem::replace(&mut self.body, Body { receiver, ..Body::default() });
        self.open_function(callable, &heads, takes_fixtures);
        self.field(node, "body");
        self.out.close_scope();
        let Body { returned, yielded, .. } = std::mem::replace(&mut self.body, outer);
        let result = self.out.union(if yielded.is_empty() { &returned } else { &yielded });
        self.out.record[callable].result =
            if yielded.is_empty() { result } else { self.out.literal("Iterator", &[result]) };
    }

    pub(super) fn lambda(&mut self, node: Node<'a>) -> ExprId {
        let callable = self.out.new_callable();
        let heads = self.heads(node);
        self.open_function(callable, &heads, false);
        self.out.record[callable].result = self.field(node, "body");
        self.out.close_scope();
        self.out.expr(Expr::Lambda(callable))
    }

    fn heads(&mut self, function: Node<'a>) -> Vec<Head<'a>> {
        let nodes = function.items("parameters");
        nodes.filter_map(|node| self.head(node)).collect()
    }

    fn head(&mut self, node: Node<'a>) -> Option<Head<'a>> {
        let name = node.descendants().find(|part| part.kind() == "identifier")?;
        let ty = self.type_field(node, "type");
        let mut value = self.field(node, "value");
        self.injected_parameter(node, ty);
        let kind = match name.parent_kind() {
            splat @ ("list_splat_pattern" | "dictionary_splat_pattern") => {
                let is_list = splat == "list_splat_pattern";
                let class = if is_list {
                    self.out.builtin("list", &[ty])
                } else {
                    self.out.builtin("dict", &[ExprId::UNKNOWN, ty])
                };
                value = self.out.expr(Expr::Instance(class));
                ParameterKind::Variadic
            }
            _ if node.field("value").is_some() => ParameterKind::Optional,
            _ => ParameterKind::Required,
        };
        Some(Head {
            name: name.text(),
            node: name,
            parameter: Parameter { name: self.out.name(name.text()), ty, kind },
            value,
        })
    }

    /// Records that the current function has pytest run the fixture `name`, and gives its value.
    fn request_fixture(&mut self, name: &str, node: Node<'a>) -> ExprId {
        let fixture = Expr::Fixture(self.out.name(name));
        let fixture = self.out.expr(fixture);
        self.out.explained.used(name, fixture);
        self.out.refer(ReferenceKind::Injects, fixture, node);
        fixture
    }

    fn open_function(&mut self, callable: CallableId, heads: &[Head<'a>], takes_fixtures: bool) {
        self.out.open_scope(ScopeKind::Function);
        for (index, &Head { name, node, parameter, value }) in (0..).zip(heads) {
            let is_fixture = takes_fixtures && parameter.kind == ParameterKind::Required;
            let fixture = is_fixture.then(|| self.request_fixture(name, node));
            let passed = self.out.expr(Expr::Parameter { callable, index });
            let value = match parameter.kind {
                ParameterKind::Receiver | ParameterKind::Variadic => value,
                _ if parameter.ty.is_known() => passed,
                ParameterKind::Optional => self.out.union(&[passed, value]),
                ParameterKind::Required => fixture.unwrap_or(passed),
            };
            self.out.bind(name, BindingKind::Assigned, value);
        }
        self.out.record[callable].parameters = heads.iter().map(|head| head.parameter).collect();
    }
}
