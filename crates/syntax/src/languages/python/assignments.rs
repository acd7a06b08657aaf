//! Assignments, and the variables and fields that they declare.

use super::{Walker, last_name_text, without_parentheses};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    Binding, BindingKind, Expr, ExprId, ReferenceKind, ScopeId, ScopeKind, Space, SymbolId,
    SymbolKind,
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
    pub(super) fn assignment(&mut self, node: Node<'a>) -> ExprId {
        let Some(target) = node.field("left") else { return ExprId::UNKNOWN };
        let right = node.field("right");
        let is_name = target.kind() == "identifier";
        if is_name && self.special_assignment(node, target) {
            return ExprId::UNKNOWN;
        }
        // The value's calls belong to the variable that it initialises.
        let declared =
            is_name.then(|| self.declare_variable(target, node, self.out.scope)).flatten();
        let (ty, value) = self.owned_by(declared.unwrap_or(self.out.owner), |walker| {
            (walker.type_field(node, "type"), walker.field(node, "right"))
        });
        if let Some(right) = right {
            self.note_router(target, right);
        }
        if let Some(symbol) = declared {
            let value = if is_enum_member(node) {
                let member = self.out.wrap(Expr::Instance, self.out.subject());
                self.out.all(&[member, value])
            } else {
                value
            };
            let binding = self.out.bind_symbol(symbol, BindingKind::Assigned);
            (binding.value, binding.ty) = (value, ty);
        } else {
            self.assign(target, Given { value, ty }, Some(node));
        }
        value
    }

    pub(super) fn augmented_assignment(&mut self, node: Node<'a>) {
        match node.field("left") {
            Some(left) if left.kind() == "subscript" => self.write_item(left),
            Some(left) => {
                let target = self.visit(left);
                self.out.refer(ReferenceKind::Write, target, left);
            }
            None => {}
        }
        self.field(node, "right");
    }

    /// `table[key] = ..` writes to `table`.
    fn write_item(&mut self, subscript: Node<'a>) {
        if let Some(container) = subscript.field("value") {
            let written = self.visit(container);
            if matches!(container.kind(), "identifier" | "attribute") {
                self.out.refer(ReferenceKind::Write, written, subscript);
            }
        }
        subscript.fields("subscript").for_each(|key| _ = self.visit(key));
    }

    /// Notes that a variable or field which was given a literal `class` may now hold `contents`.
    pub(super) fn store(&mut self, container: Node<'a>, class: &str, contents: &[ExprId]) {
        let earlier = match (container.kind(), self.body.receiver) {
            ("identifier", _) => self.out.bound_in(self.out.scope, container.text()),
            ("attribute", Some((receiver, members)))
                if container.field_text("object") == receiver =>
            {
                self.out.bound_in(members, container.field_text("attribute"))
            }
            _ => None,
        };
        let record = &self.out.record;
        let is_literal = |it: &Binding| {
            !it.ty.is_known()
                && matches!(record[it.value], Expr::Instance(ty) if record.last_name(ty) == Some(class))
        };
        let may_be_own = contents.iter().any(|&it| {
            matches!(record[it], Expr::Name { .. } | Expr::Call { .. } | Expr::Member { .. })
        });
        if let Some(earlier) = earlier.filter(|it| may_be_own && is_literal(it)) {
            let (name, value) = (last_name_text(container), self.out.literal(class, contents));
            let binding = self.out.bind_in(earlier.scope, name, BindingKind::Assigned, value);
            (binding.symbol, binding.until) = (earlier.symbol, binding.at);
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
        let declaration = Declaration { body, ..Declaration::new(kind, name, statement) };
        Some(self.owned_by(owner, |walker| walker.out.declare(declaration)))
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
            "subscript" => {
                self.write_item(target);
                target.field("value").into_iter().for_each(|container| {
                    self.store(container, "dict", &[ExprId::UNKNOWN, given.value]);
                });
            }
            _ => drop(self.visit(target)),
        }
    }

    pub(super) fn assign_name(
        &mut self,
        name: Node<'a>,
        given: Given,
        statement: Option<Node<'a>>,
    ) {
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
        let is_definition = self.methods.contains(&(scope, name.text()))
            || earlier.is_some_and(|symbol| self.out.record[symbol].kind != SymbolKind::Variable);
        if is_elsewhere && is_definition {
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
            let bound =
                super::keyword(right, "bound").map_or(ExprId::UNKNOWN, |bound| self.ty(bound));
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

fn is_enum_member(assignment: Node<'_>) -> bool {
    let class = assignment.parent().and_then(Node::parent).and_then(Node::parent);
    let mut bases = class
        .and_then(|class| class.field("superclasses"))
        .into_iter()
        .flat_map(Node::named_children);
    bases.any(|base| {
        ["Enum", "Flag", "Choices"].iter().any(|kind| last_name_text(base).ends_with(kind))
    })
}
