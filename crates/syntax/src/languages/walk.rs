//! The steps through a tree that are the same in every language.

use crate::parse::Node;
use crate::record::{ExprId, ScopeKind, SymbolId};
use crate::recorder::Recorder;

/// A walk over a file's statements and expressions.
pub(super) trait Walk<'a>: Sized {
    fn recorder(&mut self) -> &mut Recorder;

    /// What [`Walk::visit`] does in this language.
    fn dispatch(&mut self, node: Node<'a>) -> ExprId;

    /// Records what `node` declares and uses, and gives its value if it is an expression.
    fn visit(&mut self, node: Node<'a>) -> ExprId {
        if self.recorder().must_stop() { ExprId::UNKNOWN } else { self.dispatch(node) }
    }

    fn children(&mut self, node: Node<'a>) {
        self.last_value(node);
    }

    /// Visits every child, and gives the value of the last.
    fn last_value(&mut self, node: Node<'a>) -> ExprId {
        node.named_children().fold(ExprId::UNKNOWN, |_, child| self.visit(child))
    }

    /// Visits every child, and gives their values.
    fn values(&mut self, list: impl Into<Option<Node<'a>>>) -> Vec<ExprId> {
        let items = list.into().into_iter().flat_map(Node::named_children);
        items.filter(|&item| Self::is_value(item)).map(|item| self.visit(item)).collect()
    }

    /// Whether a child of a list of values is one of them.
    fn is_value(_item: Node<'a>) -> bool {
        true
    }

    /// Visits the first child alone.
    fn first(&mut self, node: Node<'a>) -> ExprId {
        node.first_named().map_or(ExprId::UNKNOWN, |child| self.visit(child))
    }

    fn field(&mut self, node: Node<'a>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |child| self.visit(child))
    }

    /// Walks code whose references come from `owner`.
    fn owned_by<T>(&mut self, owner: SymbolId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.recorder().owner, owner);
        let result = walk(self);
        self.recorder().owner = outer;
        result
    }

    /// Walks code whose names are bound in a scope of its own.
    fn block<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.recorder().open_scope(ScopeKind::Block);
        let result = walk(self);
        self.recorder().close_scope();
        result
    }

    /// Walks code that may not run.
    fn branch<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let branch = self.recorder().open_branch();
        let result = walk(self);
        self.recorder().close_branch(branch);
        result
    }

    /// Walks something for its value alone, and drops its references.
    fn unreferenced(&mut self, walk: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let before = self.recorder().record.references.len();
        let value = walk(self);
        self.recorder().record.references.truncate(before);
        value
    }
}

/// A walk over the types that a file writes.
pub(super) trait WalkTypes<'a> {
    /// Records the names that a type uses, and gives the type.
    fn ty(&mut self, node: Node<'a>) -> ExprId;

    fn type_field(&mut self, node: Node<'a>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |ty| self.ty(ty))
    }

    /// The type of every child.
    fn types(&mut self, list: impl Into<Option<Node<'a>>>) -> Vec<ExprId> {
        let items = list.into().into_iter().flat_map(Node::named_children);
        items.filter(|&item| Self::is_type(item)).map(|item| self.ty(item)).collect()
    }

    /// Whether a child of a list of types is one of them.
    fn is_type(_item: Node<'a>) -> bool {
        true
    }
}
