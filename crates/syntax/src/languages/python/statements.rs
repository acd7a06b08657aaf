//! Statements: imports, assignments and control flow.

use super::{Walker, last_name_text, positional, without_parentheses};
use crate::parse::Node;
use crate::record::{
    BindingKind, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, SymbolId, SymbolKind,
};
use crate::recorder::Declaration;

/// What a target is given.
#[derive(Clone, Copy, Default)]
pub(super) struct Given {
    pub(super) value: ExprId,
    pub(super) ty: ExprId,
}

impl From<ExprId> for Given {
    fn from(value: ExprId) -> Self {
        Self { value, ty: ExprId::UNKNOWN }
    }
}

impl<'a> Walker<'a, '_> {
    /// Walks any node, and gives its value if it is an expression.
    pub(super) fn visit(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => {
                self.definition(node);
            }
            "import_statement" => self.import(node),
            "import_from_statement" => self.import_from(node),
            "future_import_statement" => {}
            "assignment" => return self.assignment(node),
            "augmented_assignment" => self.augmented_assignment(node),
            "type_alias_statement" => self.type_alias(node),
            "global_statement" | "nonlocal_statement" => self.outer_names(node),
            "return_statement" => {
                let value = node.first_named().map(|value| self.visit(value));
                self.body.returned.extend(value);
            }
            "if_statement" | "elif_clause" | "while_statement" => self.conditional(node),
            "else_clause" | "case_clause" => self.branch(|walker| walker.children(node)),
            "for_statement" => self.branch(|walker| {
                walker.loop_head(node);
                walker.field(node, "body");
                walker.field(node, "alternative");
            }),
            "except_clause" => self.branch(|walker| walker.except(node)),
            "with_item" => self.with_item(node),
            "case_pattern" => self.case_pattern(node),
            "assert_statement" => {
                self.children(node);
                node.first_named().into_iter().for_each(|test| self.narrow(test));
            }
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }

    pub(super) fn branch(&mut self, walk: impl FnOnce(&mut Self)) {
        let branch = self.out.open_branch();
        walk(self);
        self.out.close_branch(branch);
    }

    fn conditional(&mut self, node: Node<'a>) {
        self.field(node, "condition");
        self.branch(|walker| {
            node.field("condition").into_iter().for_each(|test| walker.narrow(test));
            walker.field(node, "consequence");
            walker.field(node, "body");
        });
        for alternative in node.fields("alternative") {
            self.visit(alternative);
        }
    }

    /// Gives `x` its tested type for the rest of the branch, if `test` implies `isinstance(x, T)`.
    pub(super) fn narrow(&mut self, test: Node<'a>) {
        let test = without_parentheses(test);
        if test.kind() == "boolean_operator" && test.field_text("operator") == "and" {
            test.named_children().for_each(|side| self.narrow(side));
        } else if test.kind() == "call" && test.field_text("function") == "isinstance" {
            let mut arguments = positional(test);
            if let (Some(subject), Some(class)) = (arguments.next(), arguments.next())
                && subject.kind() == "identifier"
            {
                let ty = self.unreferenced(|walker| walker.alternatives(class));
                let symbol = self.out.bound(subject.text()).and_then(|binding| binding.symbol);
                let binding = self.out.bind(subject.text(), BindingKind::Narrowed, ExprId::UNKNOWN);
                (binding.ty, binding.symbol) = (ty, symbol);
            }
        }
    }

    /// Walks something a second time for its value alone.
    pub(super) fn unreferenced(&mut self, walk: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let before = self.out.record.references.len();
        let value = walk(self);
        self.out.record.references.truncate(before);
        value
    }

    /// A class, or a tuple of classes of which any may be meant.
    fn alternatives(&mut self, classes: Node<'a>) -> ExprId {
        if classes.kind() != "tuple" {
            return self.annotation(classes);
        }
        let classes: Vec<_> =
            classes.named_children().map(|class| self.annotation(class)).collect();
        self.out.union(&classes)
    }

    pub(super) fn loop_head(&mut self, node: Node<'a>) {
        let items = self.field(node, "right");
        let item = self.item_of(items);
        node.field("left").into_iter().for_each(|target| self.assign(target, item.into(), None));
    }

    pub(super) fn item_of(&mut self, iterable: ExprId) -> ExprId {
        let iterator = self.out.result_of(iterable, "__iter__");
        self.out.result_of(iterator, "__next__")
    }

    fn except(&mut self, node: Node<'a>) {
        for child in node.named_children() {
            match (child.kind(), child.first_named(), child.field("alias")) {
                ("as_pattern", Some(classes), Some(alias)) => {
                    let ty = self.alternatives(classes);
                    self.assign(alias, Given { ty, ..Given::default() }, None);
                }
                _ => drop(self.visit(child)),
            }
        }
    }

    fn with_item(&mut self, node: Node<'a>) {
        let Some(item) = node.field("value").map(without_parentheses) else { return };
        if let ("as_pattern", Some(manager), Some(alias)) =
            (item.kind(), item.first_named(), item.field("alias"))
        {
            let is_async = node
                .parent()
                .and_then(Node::parent)
                .is_some_and(|with| with.child("async").is_some());
            let manager = self.visit(manager);
            let value =
                self.out.result_of(manager, if is_async { "__aenter__" } else { "__enter__" });
            self.assign(alias, value.into(), None);
        } else {
            self.visit(item);
        }
    }

    fn case_pattern(&mut self, pattern: Node<'a>) {
        for node in pattern.descendants() {
            let is_class = node.parent_kind() == "class_pattern";
            match node.kind() {
                "dotted_name" if is_class || node.only_named().is_none() => {
                    let value = self.dotted(node.text());
                    self.out.refer(ReferenceKind::Read, value, node);
                }
                "dotted_name" => self.assign_name(node, Given::default(), None),
                "identifier" if matches!(node.parent_kind(), "as_pattern" | "splat_pattern") => {
                    self.assign_name(node, Given::default(), None);
                }
                _ => {}
            }
        }
    }

    fn outer_names(&mut self, node: Node<'a>) {
        for name in node.named_children().map(Node::text) {
            let enclosing = self.out.bound(name).filter(|_| node.kind() == "nonlocal_statement");
            self.body
                .outer_names
                .push((name, enclosing.map_or(ScopeId::FILE, |binding| binding.scope)));
        }
    }

    fn import(&mut self, node: Node<'a>) {
        for item in node.fields("name") {
            let (module, alias) = imported(item);
            // `import a.b` binds `a`.
            let bound =
                if alias.is_some() { module } else { module.split('.').next().unwrap_or(module) };
            let value = self.out.module(bound);
            let import = self.out.import(module, "", alias.unwrap_or_default(), item);
            self.out.bind(alias.unwrap_or(bound), BindingKind::Assigned, value).import =
                Some(import);
        }
    }

    fn import_from(&mut self, node: Node<'a>) {
        let specifier: String = node.field_text("module_name").split_whitespace().collect();
        let module = self.out.module(&specifier);
        if node.child("wildcard_import").is_some() {
            let import = self.out.import(&specifier, "*", "", node);
            self.out.wildcard(module, Some(import));
        }
        for item in node.fields("name") {
            let (name, alias) = imported(item);
            let value = self.out.member(module, name, Space::ANY);
            let import = self.out.import(&specifier, name, alias.unwrap_or_default(), item);
            self.out.bind(alias.unwrap_or(name), BindingKind::Assigned, value).import =
                Some(import);
        }
    }

    fn assignment(&mut self, node: Node<'a>) -> ExprId {
        let Some(target) = node.field("left") else { return ExprId::UNKNOWN };
        let right = node.field("right");
        let is_name = target.kind() == "identifier";
        if is_name && self.special_assignment(node, target) {
            return ExprId::UNKNOWN;
        }
        // The value's calls belong to the variable that it initialises.
        let declared =
            is_name.then(|| self.declare_variable(target, node, self.out.scope)).flatten();
        let outer = self.out.owner;
        self.out.owner = declared.unwrap_or(outer);
        let ty = node.field("type").map_or(ExprId::UNKNOWN, |ty| self.annotation(ty));
        let value = right.map_or(ExprId::UNKNOWN, |right| self.visit(right));
        self.out.owner = outer;
        if let Some(right) = right {
            self.note_router(target, right);
        }
        if let Some(symbol) = declared {
            let binding = self.out.bind_symbol(symbol, BindingKind::Assigned);
            (binding.value, binding.ty) = (value, ty);
        } else {
            self.assign(target, Given { value, ty }, Some(node));
        }
        value
    }

    fn augmented_assignment(&mut self, node: Node<'a>) {
        let target = self.field(node, "left");
        self.field(node, "right");
        if let Some(left) = node.field("left").filter(|left| left.kind() != "subscript") {
            self.out.refer(ReferenceKind::Write, target, left);
        }
    }

    /// A symbol for a name first assigned by `statement` in a module or class.
    fn declare_variable(
        &mut self,
        name: Node<'a>,
        statement: Node<'a>,
        scope: ScopeId,
    ) -> Option<SymbolId> {
        let is_visible =
            matches!(self.out.record[scope].kind, ScopeKind::Module | ScopeKind::Members);
        if !is_visible
            || self.out.bound_in(scope, name.text()).is_some_and(|binding| binding.symbol.is_some())
        {
            return None;
        }
        let right = statement.field("right");
        let is_function = scope == self.out.scope
            && right.is_some_and(|right| without_parentheses(right).kind() == "lambda");
        let kind = if is_function { SymbolKind::Function } else { SymbolKind::Variable };
        let body = right.map_or(statement.bytes().end, |right| right.bytes().start);
        let owner = match self.out.record[self.out.record[scope].subject] {
            Expr::Symbol(class) => class,
            _ => SymbolId::FILE,
        };
        let outer = std::mem::replace(&mut self.out.owner, owner);
        let symbol =
            self.out.declare(Declaration { body, ..Declaration::new(kind, name, statement) });
        self.out.owner = outer;
        Some(symbol)
    }

    /// Binds the names in `target`. With a `statement`, new ones may become symbols.
    pub(super) fn assign(&mut self, target: Node<'a>, given: Given, statement: Option<Node<'a>>) {
        match target.kind() {
            "identifier" => self.assign_name(target, given, statement),
            "attribute" => self.assign_attribute(target, given, statement),
            "as_pattern_target" if target.is_leaf() => self.assign_name(target, given, statement),
            "as_pattern_target" | "parenthesized_expression" | "tuple_pattern"
                if target.child(",").is_none() =>
            {
                target.named_children().for_each(|inner| self.assign(inner, given, statement));
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "tuple" | "list" => {
                let otherwise = self.item_of(given.value);
                let mut tuple = given.value;
                for (index, part) in (0..).zip(target.named_children()) {
                    if part.kind().starts_with("list_splat") {
                        tuple = ExprId::UNKNOWN;
                    }
                    let value = self.out.expr(Expr::Nth { tuple, index, otherwise });
                    self.assign(part, value.into(), statement);
                }
            }
            "list_splat_pattern" | "list_splat" => {
                let list = self.out.literal("list", &[]);
                target
                    .named_children()
                    .for_each(|inner| self.assign(inner, list.into(), statement));
            }
            "subscript" => self.children(target),
            _ => drop(self.visit(target)),
        }
    }

    fn assign_name(&mut self, name: Node<'a>, given: Given, statement: Option<Node<'a>>) {
        let outer = self.body.outer_names.iter().find(|(outer, _)| *outer == name.text());
        let scope = outer.map_or(self.out.scope, |&(_, scope)| scope);
        let is_new = self.out.bound_in(scope, name.text()).is_none();
        self.bind_variable(name, scope, given, statement);
        if scope == ScopeId::FILE && (scope != self.out.scope || !is_new) {
            let variable = self.out.lookup(name.text(), Space::ANY);
            self.out.refer(ReferenceKind::Write, variable, name);
        }
    }

    fn assign_attribute(&mut self, target: Node<'a>, given: Given, statement: Option<Node<'a>>) {
        let Some(name) = target.field("attribute") else { return };
        let object = self.field(target, "object");
        let member = self.out.member(object, name.text(), Space::ANY);
        self.out.refer(ReferenceKind::Write, member, name);
        if let Some((receiver, members)) = self.body.receiver
            && target.field_text("object") == receiver
        {
            self.bind_variable(name, members, given, statement);
        }
    }

    fn bind_variable(
        &mut self,
        name: Node<'a>,
        scope: ScopeId,
        given: Given,
        statement: Option<Node<'a>>,
    ) {
        let earlier = self.out.bound_in(scope, name.text()).and_then(|binding| binding.symbol);
        let is_elsewhere = scope != self.out.scope;
        if is_elsewhere
            && earlier.is_some_and(|symbol| self.out.record[symbol].kind != SymbolKind::Variable)
        {
            // This runs a property's setter, or patches a function: the definition stays what the name means.
            return;
        }
        let symbol = statement
            .and_then(|statement| self.declare_variable(name, statement, scope))
            .or(earlier);
        let symbol = symbol.filter(|&symbol| {
            given.value.is_known() || self.out.record[symbol].kind == SymbolKind::Variable
        });
        let binding = self.out.bind_in(scope, name.text(), BindingKind::Assigned, given.value);
        (binding.ty, binding.symbol) = (given.ty, symbol);
        if is_elsewhere {
            binding.until = binding.at;
        }
    }

    /// Handles `T = TypeVar(..)` and `Alias = Union[..]`, and says whether it was one.
    fn special_assignment(&mut self, node: Node<'a>, name: Node<'a>) -> bool {
        let Some(right) = node.field("right").map(without_parentheses) else { return false };
        if right.kind() == "call" && last_name_text(right) == "TypeVar" {
            let bound = super::keyword(right, "bound")
                .map_or(ExprId::UNKNOWN, |bound| self.annotation(bound));
            let variable = self.out.expr(Expr::TypeVariable { bound });
            self.assign_name(name, variable.into(), Some(node));
            return true;
        }
        let is_alias = node.field("type").is_some_and(|ty| last_name_text(ty) == "TypeAlias")
            || right.kind() == "subscript"
                && right.field("value").is_some_and(super::annotations::is_type_former);
        if is_alias && self.out.scope_kind() == ScopeKind::Module {
            self.alias(name, node, right, None);
            return true;
        }
        false
    }
}

/// The name and alias of one item of an import.
fn imported(item: Node<'_>) -> (&str, Option<&str>) {
    match item.field("alias") {
        Some(alias) => (item.field_text("name"), Some(alias.text())),
        None => (item.text(), None),
    }
}
