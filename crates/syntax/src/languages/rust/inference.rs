//! The little of Rust's inference that runs backwards: a local that starts empty takes its type from what is
//! first put into it, and `Default::default()` from where it goes.

use super::expressions::CALLABLE;
use super::{Walker, identifier, last_name};
use crate::parse::Node;
use crate::record::{BindingKind, Expr, ExprId, ReferenceKind};

const CONTAINERS: [&str; 8] =
    ["Vec", "VecDeque", "BinaryHeap", "HashSet", "BTreeSet", "HashMap", "BTreeMap", "IndexMap"];

impl Walker<'_> {
    /// The place among the bindings of the local variable that `name` is.
    fn local(&self, name: Node<'_>) -> Option<usize> {
        let binding =
            self.out.bound(identifier(name)).filter(|it| it.kind == BindingKind::Sequential)?;
        self.out.record.bindings.binary_search_by_key(&binding.at, |binding| binding.at).ok()
    }

    /// After `let x;` or `let mut x = None;`, an assignment tells the type.
    pub(super) fn learn_from_assignment(&mut self, target: Node<'_>, value: ExprId) {
        let Some(index) = self.local(target) else { return };
        let record = &mut self.out.record;
        let first = record.bindings[index].value;
        if !first.is_known() || record.last_name(first) == Some("None") {
            record.bindings[index].value = value;
        }
    }

    /// After `let mut v = Vec::new();`, a `push` or `insert` tells the items' type.
    pub(super) fn learn_from_insertion(
        &mut self,
        receiver: Node<'_>,
        method: &str,
        arguments: &[ExprId],
    ) {
        let is_insertion = matches!(method, "push" | "push_back" | "push_front" | "insert");
        let Some(index) = self.local(receiver).filter(|_| is_insertion) else { return };
        let record = &self.out.record;
        let class = match record[record.bindings[index].value] {
            Expr::Instance(ty) if matches!(record[ty], Expr::Builtin(_)) => ty,
            Expr::Call { callee, .. }
                if matches!(record.last_name(callee), Some("new" | "with_capacity")) =>
            {
                match record[callee] {
                    Expr::Member { object, .. } if matches!(record[object], Expr::Name { .. }) => {
                        object
                    }
                    _ => return,
                }
            }
            _ => return,
        };
        let Some(name) = record.last_name(class).filter(|name| CONTAINERS.contains(name)) else {
            return;
        };
        let kept = if name.ends_with("Map") { 2 } else { 1 };
        let contents = &arguments[arguments.len().saturating_sub(kept)..];
        let types: Vec<_> =
            contents.iter().map(|&item| self.out.wrap(Expr::TypeOf, item)).collect();
        let filled = self.out.apply(class, &types);
        self.out.record.bindings[index].value = self.out.expr(Expr::Instance(filled));
    }

    /// If `node` is `Default::default()` and gives a value like `place`, records that type's `default` as called.
    pub(super) fn default_for(&mut self, node: Node<'_>, place: ExprId) {
        if node.kind() == "call_expression" && node.field_text("function") == "Default::default" {
            let class = self.out.wrap(Expr::TypeOf, place);
            let function = self.out.member(class, "default", CALLABLE);
            self.out.refer(ReferenceKind::Handler, function, last_name(node));
        }
    }
}
