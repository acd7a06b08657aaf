//! Statements, and the local names that they bind.

use super::Walker;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ScopeKind};
use crate::recorder::Recorder;

impl Walk<'_> for Walker<'_> {
    fn recorder(&mut self) -> &mut Recorder {
        self.out
    }

    fn dispatch(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "import_spec" => self.import(node),
            "function_declaration" | "method_declaration" => self.function(node),
            "type_spec" | "type_alias" => self.type_declaration(node),
            "var_declaration" | "const_declaration" => self.variables(node),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                self.block(|walker| walker.children(node));
            }
            "short_var_declaration" | "assignment_statement" => {
                let values = self.values(node.field("right"));
                self.assign(node, &values);
            }
            "receive_statement" => {
                let received = self.field(node, "right");
                self.assign(node, &[received]);
            }
            "range_clause" => {
                let collection = self.field(node, "right");
                let pair =
                    ["rangeKey", "rangeValue"].map(|part| self.out.result_of(collection, part));
                self.assign(node, &pair);
            }
            "inc_statement" | "dec_statement" => {
                node.named_children().for_each(|target| self.write(target, true));
            }
            "type_switch_statement" => self.type_switch(node),
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }
}

impl Walker<'_> {
    /// The blank identifier binds nothing.
    pub(super) fn bind_local(&mut self, name: &str, ty: ExprId, value: ExprId) {
        if !matches!(name, "_" | "") {
            self.out.bind_local(name, ty, value);
        }
    }

    /// One value for each of `count` names: the parts of a call's result, or a value and its `ok`.
    pub(super) fn spread(&mut self, values: &[ExprId], count: usize) -> Vec<ExprId> {
        match *values {
            [tuple] if count > 1 && tuple.is_known() => {
                let part = |index| Expr::Nth {
                    tuple,
                    index,
                    otherwise: if index == 0 { tuple } else { ExprId::UNKNOWN },
                };
                (0..count as u32).map(|index| self.out.expr(part(index))).collect()
            }
            _ => values.to_vec(),
        }
    }

    fn assign(&mut self, node: Node<'_>, values: &[ExprId]) {
        let targets: Vec<_> = node.items("left").collect();
        if node.child(":=").is_none() {
            return targets
                .into_iter()
                .for_each(|target| self.write(target, node.child("=").is_none()));
        }
        let values = self.spread(values, targets.len());
        for (index, target) in targets.into_iter().enumerate() {
            // A name that this scope has already keeps its type.
            if self.out.bound_in(self.out.scope, target.text()).is_none() {
                self.bind_local(
                    target.text(),
                    ExprId::UNKNOWN,
                    values.get(index).copied().unwrap_or_default(),
                );
            }
        }
    }

    /// Storing into an element counts as writing the variable that holds it.
    fn write(&mut self, target: Node<'_>, also_reads: bool) {
        match (target.kind(), target.field("operand")) {
            ("identifier" | "selector_expression", _) if target.text() != "_" => {
                let (place, name) = (self.path(target), target.field("field").unwrap_or(target));
                self.out.refer_write(place, name, also_reads);
            }
            ("index_expression", Some(collection)) => {
                self.field(target, "index");
                self.write(collection, true);
            }
            _ => drop(self.visit(target)),
        }
    }

    fn type_switch(&mut self, node: Node<'_>) {
        self.out.open_scope(ScopeKind::Block);
        self.field(node, "initializer");
        let value = self.field(node, "value");
        for case in
            node.children().filter(|case| matches!(case.kind(), "type_case" | "default_case"))
        {
            let types: Vec<_> =
                case.fields("type").filter(|ty| ty.is_named()).map(|ty| self.ty(ty)).collect();
            self.out.open_scope(ScopeKind::Block);
            let ty = if let [only] = types[..] { only } else { ExprId::UNKNOWN };
            self.bind_local(node.field_text("alias"), ty, value);
            case.child("statement_list").into_iter().for_each(|body| self.children(body));
            self.out.close_scope();
        }
        self.out.close_scope();
    }
}
