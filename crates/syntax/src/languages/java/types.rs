//! Types and type parameters.

use super::Walker;
use crate::languages::text::is_capitalised;
use crate::languages::walk::WalkTypes;
use crate::parse::Node;
use crate::record::{Expr, ExprId, List, ReferenceKind, Space};

impl WalkTypes<'_> for Walker<'_> {
    fn ty(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "type_identifier" if node.text() == "var" => ExprId::UNKNOWN,
            "type_identifier" | "scoped_type_identifier" | "identifier" | "scoped_identifier" => {
                let ty = self.named_type(node);
                self.out.refer(ReferenceKind::UsesType, ty, node);
                ty
            }
            "generic_type" => {
                let base = node.first_named().map_or(ExprId::UNKNOWN, |base| self.ty(base));
                let arguments = self.types(node.child("type_arguments"));
                self.out.apply(base, &arguments)
            }
            "array_type" => {
                let element = self.type_field(node, "element");
                self.with_dimensions(element, node)
            }
            "integral_type" | "floating_point_type" | "boolean_type" => {
                self.out.builtin(node.text(), &[])
            }
            "void_type" => self.out.expr(Expr::Null),
            "annotated_type" | "wildcard" | "superclass" => {
                node.named_children().last().map_or(ExprId::UNKNOWN, |inner| self.ty(inner))
            }
            _ => ExprId::UNKNOWN,
        }
    }
}

impl Walker<'_> {
    fn named_type(&mut self, node: Node<'_>) -> ExprId {
        if node.is_leaf() {
            return self.out.lookup(node.text(), Space::TYPE);
        }
        let path = type_path(node);
        match path.split_first() {
            Some((first, rest)) if is_capitalised(first) => {
                let outer = self.out.lookup(first, Space::TYPE);
                rest.iter().fold(outer, |outer, name| self.out.member(outer, name, Space::TYPE))
            }
            Some(_) => self.qualified(&path, Space::TYPE, false),
            None => ExprId::UNKNOWN,
        }
    }

    pub(super) fn array_of(&mut self, element: ExprId) -> ExprId {
        self.out.builtin("Array", &[element])
    }

    /// `ty` with the brackets that `node` adds to it.
    pub(super) fn with_dimensions(&mut self, ty: ExprId, node: Node<'_>) -> ExprId {
        let brackets =
            node.fields("dimensions").flat_map(Node::children).filter(|token| token.kind() == "[");
        brackets.fold(ty, |element, _| self.array_of(element))
    }

    /// Binds the type parameters of a declaration in the current scope.
    pub(super) fn type_parameters(&mut self, declaration: Node<'_>) -> List {
        let nodes: Vec<_> = declaration.items("type_parameters").collect();
        let name = |node: Node<'_>| node.child("type_identifier").map_or("", Node::text).to_owned();
        let variables: Vec<_> =
            nodes.iter().map(|&node| self.out.type_variable(&name(node))).collect();
        for (&variable, node) in variables.iter().zip(nodes) {
            let bounds = self.types(node.child("type_bound"));
            self.out.record[variable] = Expr::TypeVariable { bound: self.out.all(&bounds) };
        }
        self.out.list(&variables)
    }
}

/// The parts of a dotted type name, without type arguments and annotations.
fn type_path(node: Node<'_>) -> Vec<&str> {
    match node.kind() {
        "identifier" | "type_identifier" => vec![node.text()],
        "scoped_type_identifier" | "scoped_identifier" | "generic_type" => {
            node.named_children().flat_map(type_path).collect()
        }
        _ => Vec::new(),
    }
}

/// The last name of a type: `Entry` for `Map.Entry<K, V>`.
pub(super) fn simple_name(ty: Node<'_>) -> Node<'_> {
    let inner = match ty.kind() {
        "generic_type" | "array_type" => ty.first_named(),
        "scoped_type_identifier" | "scoped_identifier" | "annotated_type" => {
            ty.named_children().last()
        }
        _ => None,
    };
    inner.map_or(ty, simple_name)
}
