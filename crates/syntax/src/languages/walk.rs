//! The steps through a tree that are the same in every language.

use crate::ExprId;
use crate::parse::Node;

pub(super) trait Walk<'a> {
    /// Records what `node` declares and uses, and gives its value.
    fn visit(&mut self, node: Node<'a>) -> ExprId;

    fn children(&mut self, node: Node<'a>) {
        for child in node.named_children() {
            self.visit(child);
        }
    }

    fn field(&mut self, node: Node<'a>, role: &str) -> ExprId {
        node.field(role).map_or(ExprId::UNKNOWN, |child| self.visit(child))
    }
}
