//! Types, paths and generics.

use super::{Walker, identifier, last_name};
use crate::languages::text::is_capitalised;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, List, Parameter, ReferenceKind, Space};

impl WalkTypes<'_> for Walker<'_> {
    fn is_type(item: Node<'_>) -> bool {
        !matches!(item.kind(), "lifetime" | "removed_trait_bound" | "use_bounds")
    }

    fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" | "identifier" if node.text() == "Self" => self.out.this(),
            "type_identifier" if node.text() == "_" => ExprId::UNKNOWN,
            "type_identifier" | "scoped_type_identifier" | "identifier" | "scoped_identifier" => {
                let ty = self.path(node, Space::TYPE);
                self.out.refer(ReferenceKind::UsesType, ty, last_name(node));
                ty
            }
            "primitive_type" => self.out.builtin(node.text(), &[]),
            "generic_type" | "generic_type_with_turbofish" => {
                let base = self.type_field(node, "type");
                let arguments = self.types(node.field("type_arguments"));
                match (last_name(node).text(), arguments.last()) {
                    ("Future" | "BoxFuture" | "LocalBoxFuture", Some(&output)) => output,
                    _ => self.out.apply(base, &arguments),
                }
            }
            "reference_type"
            | "pointer_type"
            | "type_binding"
            | "higher_ranked_trait_bound"
            | "parameter" => self.type_field(node, "type"),
            "abstract_type" | "dynamic_type" => self.type_field(node, "trait"),
            "bounded_type" | "trait_bounds" | "bracketed_type" => {
                let mut parts = self.types(node);
                parts.retain(|&part| !self.out.record.last_name(part).is_some_and(is_marker));
                self.out.all(&parts)
            }
            "qualified_type" => {
                self.type_field(node, "alias");
                self.type_field(node, "type")
            }
            "array_type" => {
                self.field(node, "length");
                let element = self.type_field(node, "element");
                self.out.builtin("Slice", &[element])
            }
            "tuple_type" => match self.types(node)[..] {
                [only] if node.child(",").is_none() => only,
                ref parts => self.out.tuple(parts),
            },
            "unit_type" | "never_type" => self.out.expr(Expr::Null),
            "function_type" => {
                let callable = self.out.new_callable();
                let types = self.types(node.field("parameters"));
                self.out.record[callable].parameters =
                    types.into_iter().map(|ty| Parameter { ty, ..Parameter::default() }).collect();
                self.out.record[callable].returns = self.type_field(node, "return_type");
                self.out.expr(Expr::Lambda(callable))
            }
            _ => ExprId::UNKNOWN,
        }
    }
}

impl Walker<'_> {
    pub(super) fn self_type(&mut self) -> ExprId {
        let this = self.out.this();
        self.out.wrap(Expr::TypeOf, this)
    }

    /// What a name or path means, without a reference to its last name.
    pub(super) fn path(&mut self, node: Node<'_>, space: Space) -> ExprId {
        match (node.kind(), node.field("path"), node.field("name")) {
            ("scoped_identifier" | "scoped_type_identifier", None, Some(name)) => {
                self.segments(&["", identifier(name)], space)
            }
            ("scoped_identifier" | "scoped_type_identifier", Some(outer), Some(name)) => {
                let object = self.path(outer, Space::TYPE);
                if is_capitalised(last_name(outer).text()) && outer.text() != "Self" {
                    self.out.refer(ReferenceKind::UsesType, object, last_name(outer));
                }
                self.out.member(object, identifier(name), space)
            }
            ("generic_type" | "generic_type_with_turbofish", ..) => {
                let base =
                    node.field("type").map_or(ExprId::UNKNOWN, |base| self.path(base, space));
                let arguments = self.types(node.field("type_arguments"));
                if space == Space::TYPE { self.out.apply(base, &arguments) } else { base }
            }
            ("identifier" | "type_identifier", ..)
                if node.text() == "Self" && space != Space::TYPE =>
            {
                self.out.this()
            }
            ("self", ..) if space != Space::TYPE => self.out.lookup("self", space),
            (
                "identifier" | "type_identifier" | "self" | "super" | "crate" | "metavariable",
                ..,
            ) => self.segments(&[identifier(node)], space),
            _ => self.ty(node),
        }
    }

    /// Binds the type parameters of an item in the current scope, with the bounds of its `where` clause too.
    pub(super) fn type_parameters(&mut self, item: Node<'_>) -> List {
        let declared = item.items("type_parameters");
        let nodes: Vec<_> = declared
            .filter(|node| matches!(node.kind(), "type_parameter" | "const_parameter"))
            .collect();
        let variables: Vec<_> =
            nodes.iter().map(|node| self.out.type_variable(node.field_text("name"))).collect();
        // A default stands in as a last bound: it is what a parameter that is not given will be.
        let mut bounds: Vec<_> = nodes
            .iter()
            .map(|&node| {
                vec![self.type_field(node, "bounds"), self.type_field(node, "default_type")]
            })
            .collect();
        for predicate in item.child("where_clause").into_iter().flat_map(Node::named_children) {
            let bound = self.type_field(predicate, "bounds");
            let name = predicate.field_text("left");
            if let Some(index) = nodes.iter().position(|node| node.field_text("name") == name) {
                bounds[index].push(bound);
            } else if let Some(outer) = self.out.bound(name)
                && let Expr::TypeVariable { bound: earlier } = self.out.record[outer.value]
            {
                // A method may ask more of its `impl` block's parameter. Calls elsewhere would not compile without it.
                self.set_bounds(outer.value, vec![earlier, bound]);
            }
        }
        variables
            .iter()
            .zip(bounds)
            .for_each(|(&variable, bounds)| self.set_bounds(variable, bounds));
        self.out.list(&variables)
    }

    fn set_bounds(&mut self, variable: ExprId, mut bounds: Vec<ExprId>) {
        bounds.retain(|bound| bound.is_known());
        self.out.record[variable] = Expr::TypeVariable { bound: self.out.all(&bounds) };
    }
}

/// Traits without methods, which would only blur a bound.
fn is_marker(name: &str) -> bool {
    matches!(name, "Send" | "Sync" | "Sized" | "Unpin" | "UnwindSafe" | "RefUnwindSafe")
}
