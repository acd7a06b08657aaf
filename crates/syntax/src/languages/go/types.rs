//! Types and signatures.

use super::Walker;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{
    CallableId, Expr, ExprId, List, Parameter, ParameterKind, ReferenceKind, ScopeKind, Space,
};

/// A parameter or named result, to be bound once the whole signature has been read.
pub(super) type Local<'a> = (&'a str, ExprId);

impl WalkTypes<'_> for Walker<'_> {
    /// Also reads what the grammar took for an expression, such as the `pkg.T` of `new(pkg.T)`.
    fn ty(&mut self, node: Node<'_>) -> ExprId {
        let ty = match node.kind() {
            "type_identifier" | "identifier" => self.out.lookup(node.text(), Space::TYPE),
            "qualified_type" | "selector_expression" => {
                let parts: Vec<_> = node.named_children().map(Node::text).collect();
                let [package, name] = parts[..] else { return ExprId::UNKNOWN };
                let package = self.out.lookup(package, Space::TYPE);
                self.out.member(package, name, Space::TYPE)
            }
            _ => return self.composite_type(node),
        };
        self.out.refer(ReferenceKind::UsesType, ty, node);
        ty
    }
}

impl Walker<'_> {
    fn composite_type(&mut self, node: Node<'_>) -> ExprId {
        let container = |walker: &mut Self, name, roles: &[&str]| {
            let arguments: Vec<_> =
                roles.iter().map(|role| walker.type_field(node, role)).collect();
            walker.out.builtin(name, &arguments)
        };
        match node.kind() {
            "slice_type" | "array_type" | "implicit_length_array_type" => {
                self.field(node, "length");
                container(self, "Slice", &["element"])
            }
            "map_type" => container(self, "Map", &["key", "value"]),
            "channel_type" => container(self, "Channel", &["value"]),
            "generic_type" => {
                let base = self.type_field(node, "type");
                let arguments = self.types(node.field("type_arguments"));
                self.out.apply(base, &arguments)
            }
            "function_type" => {
                let callable = self.out.new_callable();
                self.signature(node, callable);
                self.out.expr(Expr::Lambda(callable))
            }
            "struct_type" | "interface_type" => {
                let scope = self.out.open_scope(ScopeKind::Members);
                let mut parts = self.members(node, false);
                self.out.close_scope();
                parts.insert(0, self.out.expr(Expr::Object(scope)));
                self.out.all(&parts)
            }
            // Pointers, parentheses and the terms of a constraint.
            _ => match self.types(node)[..] {
                [only] => only,
                _ => ExprId::UNKNOWN,
            },
        }
    }

    /// Binds the type parameters of a declaration in the current scope.
    pub(super) fn type_parameters(&mut self, declaration: Node<'_>) -> List {
        let groups = declaration.items("type_parameters");
        let names: Vec<_> =
            groups.flat_map(|group| group.fields("name").map(move |name| (name, group))).collect();
        let variables: Vec<_> =
            names.iter().map(|(name, _)| self.out.type_variable(name.text())).collect();
        for (&variable, &(_, group)) in variables.iter().zip(&names) {
            self.out.record[variable] =
                Expr::TypeVariable { bound: self.type_field(group, "type") };
        }
        self.out.list(&variables)
    }

    /// Fills in `callable`, and gives the names that a body would see.
    pub(super) fn signature<'a>(&mut self, node: Node<'a>, callable: CallableId) -> Vec<Local<'a>> {
        let mut locals = Vec::new();
        self.out.record[callable].parameters =
            self.parameters(node.field("parameters"), &mut locals);
        self.out.record[callable].returns = match node.field("result") {
            Some(list) if list.kind() == "parameter_list" => {
                let results = self.parameters(Some(list), &mut locals);
                match results.iter().map(|result| result.ty).collect::<Vec<_>>()[..] {
                    [only] => only,
                    ref several => self.out.tuple(several),
                }
            }
            Some(ty) => self.ty(ty),
            None => self.out.expr(Expr::Null),
        };
        locals
    }

    fn parameters<'a>(
        &mut self,
        list: Option<Node<'a>>,
        locals: &mut Vec<Local<'a>>,
    ) -> Vec<Parameter> {
        let mut parameters = Vec::new();
        for group in list.into_iter().flat_map(Node::named_children) {
            let ty = self.type_field(group, "type");
            let (kind, local_ty) = match group.kind() {
                "variadic_parameter_declaration" => {
                    (ParameterKind::Variadic, self.out.builtin("Slice", &[ty]))
                }
                _ => (ParameterKind::Required, ty),
            };
            let count = group.fields("name").count().max(1);
            parameters
                .extend(std::iter::repeat_n(Parameter { ty, kind, ..Parameter::default() }, count));
            locals.extend(group.fields("name").map(|name| (name.text(), local_ty)));
        }
        parameters
    }
}
