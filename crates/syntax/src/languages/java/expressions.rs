//! Expressions. Their types are followed closely enough to choose among overloads.

use super::{Walker, string_contents};
use crate::languages::text::{gives_truth, is_capitalised};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expected, Expr, ExprId, ReferenceKind, Space};

/// A name before a dot may be a variable or a type.
const QUALIFIER: Space = Space::VALUE.or(Space::TYPE);

impl Walker<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        if let Some(ty) = literal_type(node) {
            return self.out.literal(ty, &[]);
        }
        match node.kind() {
            "identifier" | "field_access" => self.read(node, Space::VALUE),
            "method_invocation" => self.invocation(node),
            "object_creation_expression" => self.creation(node),
            "method_reference" => self.method_reference(node),
            "lambda_expression" => self.lambda(node),
            "switch_expression" => self.switch(node),
            "this" => self.out.this(),
            "super" => self.out.wrap(Expr::Super, self.out.subject()),
            "null_literal" => self.out.expr(Expr::Null),
            "string_literal" => self.out.text(string_contents(node).unwrap_or_default()),
            "parenthesized_expression" | "expression_statement" | "unary_expression" => {
                let inner = self.first(node);
                if node.child("!").is_some() { self.out.literal("boolean", &[]) } else { inner }
            }
            "update_expression" => {
                node.first_named().map_or(ExprId::UNKNOWN, |target| self.write(target, true))
            }
            "assignment_expression" => {
                let value = self.field(node, "right");
                let target = node
                    .field("left")
                    .map_or(ExprId::UNKNOWN, |left| self.write(left, node.child("=").is_none()));
                if matches!(self.out.record[value], Expr::Lambda(_)) {
                    let ty = self.out.wrap(Expr::TypeOf, target);
                    self.out.expect(value, Expected::Type(ty));
                }
                target
            }
            "binary_expression" => self.binary(node),
            "ternary_expression" => {
                self.field(node, "condition");
                let mut sides =
                    vec![self.field(node, "consequence"), self.field(node, "alternative")];
                sides.retain(|&side| self.out.record[side] != Expr::Null);
                self.out.union(&sides)
            }
            "instanceof_expression" => {
                self.field(node, "left");
                self.field(node, "pattern");
                let ty = self.type_field(node, "right");
                node.field("name")
                    .into_iter()
                    .for_each(|name| self.out.bind_local(name.text(), ty, ExprId::UNKNOWN));
                self.out.literal("boolean", &[])
            }
            "cast_expression" => {
                let types: Vec<_> = node.fields("type").map(|ty| self.ty(ty)).collect();
                let (ty, value) = (self.out.all(&types), self.field(node, "value"));
                self.out.expect(value, Expected::Type(ty));
                self.out.wrap(Expr::Instance, ty)
            }
            "class_literal" => {
                let ty = node.first_named().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                let class = self.out.builtin("Class", &[ty]);
                self.out.expr(Expr::Instance(class))
            }
            "array_access" => {
                let array = self.field(node, "array");
                self.field(node, "index");
                self.out.result_of(array, "element")
            }
            "array_creation_expression" => {
                node.fields("dimensions")
                    .chain(node.field("value"))
                    .for_each(|part| self.children(part));
                let element = self.type_field(node, "type");
                let array = self.with_dimensions(element, node);
                self.out.wrap(Expr::Instance, array)
            }
            "array_initializer" | "element_value_array_initializer" => {
                let items = self.values(node);
                let item = self.out.union(&items);
                self.out.literal("Array", &[item])
            }
            "annotation" | "marker_annotation" => {
                self.annotation(node);
                ExprId::UNKNOWN
            }
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => self.ty(node),
            _ => {
                self.children(node);
                ExprId::UNKNOWN
            }
        }
    }

    fn read(&mut self, node: Node<'_>, space: Space) -> ExprId {
        let value = self.path(node, space);
        self.out.refer(ReferenceKind::Read, value, node.field("field").unwrap_or(node));
        value
    }

    /// What stands before a dot.
    fn qualifier(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "field_access" => self.read(node, QUALIFIER),
            _ => self.visit(node),
        }
    }

    /// A name or field access, without a reference to the name itself.
    pub(super) fn path(&mut self, node: Node<'_>, space: Space) -> ExprId {
        let (Some(object), Some(field)) = (node.field("object"), node.field("field")) else {
            return self.out.lookup(node.text(), space);
        };
        if space == QUALIFIER
            && let Some(path) = self.full_class_name(node)
        {
            return self.qualified(&path, Space::TYPE, false);
        }
        let object = self.qualifier(object);
        match field.kind() {
            "this" => self.out.wrap(Expr::Instance, object),
            _ => self.out.member(object, field.text(), space),
        }
    }

    /// The parts of `com.shop.Cart`: two or more lower-case names that are no variable, then one like a class's.
    fn full_class_name<'a>(&self, node: Node<'a>) -> Option<Vec<&'a str>> {
        let class = node.field_text("field");
        if !is_capitalised(class) || !class.contains(char::is_lowercase) {
            return None;
        }
        let mut path = vec![class];
        for part in std::iter::successors(node.field("object"), |part| part.field("object")) {
            let name = part.field("field").unwrap_or(part);
            if name.kind() != "identifier" || is_capitalised(name.text()) {
                return None;
            }
            path.push(name.text());
        }
        path.reverse();
        self.out.bound(path[0]).is_none().then_some(path)
    }

    fn invocation(&mut self, node: Node<'_>) -> ExprId {
        let Some(name) = node.field("name") else { return ExprId::UNKNOWN };
        let callee = match node.field("object") {
            Some(object) => {
                let receiver = self.qualifier(object);
                // `Greeter.super.greet()` calls the interface's own method.
                let is_of_interface =
                    node.children().any(|child| child.kind() == "super" && child != object);
                let receiver = if is_of_interface {
                    self.out.wrap(Expr::Instance, receiver)
                } else {
                    receiver
                };
                self.out.member(receiver, name.text(), Space::METHOD)
            }
            None => self.out.lookup(name.text(), Space::METHOD),
        };
        let type_arguments = self.types(node.field("type_arguments"));
        let callee = self.out.apply(callee, &type_arguments);
        let arguments = self.values(node.field("arguments"));
        let call = self.out.call(callee, &arguments);
        self.out.refer(ReferenceKind::Call, call, name);
        self.functional_route(node, &arguments);
        // Every class has these, with these results.
        match (name.text(), arguments.len()) {
            ("toString", _) => self.out.text(""),
            ("hashCode", 0) => self.out.literal("int", &[]),
            ("equals", 1) => self.out.literal("boolean", &[]),
            ("getClass", 0) => self.out.literal("Class", &[]),
            // Each string of a list may name a topic.
            ("of" | "asList", 2..)
                if matches!(node.field_text("object"), "List" | "Set" | "Arrays")
                    && self.out.known_text(arguments[0]).is_some() =>
            {
                let any = self.out.union(&arguments);
                self.out.literal(
                    if node.field_text("object") == "Set" { "Set" } else { "List" },
                    &[any],
                )
            }
            _ => call,
        }
    }

    fn method_reference(&mut self, node: Node<'_>) -> ExprId {
        let (Some(first), Some(name)) = (node.first_named(), node.children().last()) else {
            return ExprId::UNKNOWN;
        };
        let object = self.qualifier(first);
        let method = if name.kind() == "new" { super::CONSTRUCTOR } else { name.text() };
        let function = self.out.member(object, method, Space::METHOD);
        self.out.refer(ReferenceKind::Handler, function, name);
        if name.kind() == "new" { self.out.getter(object) } else { function }
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let is_text = |value: ExprId| matches!(self.out.record[value], Expr::Text(_));
        let literal = |role| node.field(role).and_then(literal_type);
        match (node.field_text("operator"), literal("left"), literal("right")) {
            (operator, ..) if gives_truth(operator) => self.out.literal("boolean", &[]),
            ("+", None, None) => self.out.sum(left, right),
            ("+", ..) if is_text(left) || is_text(right) => self.out.text(""),
            ("<<" | ">>" | ">>>", ..) => left,
            (_, Some("char"), _) | (_, _, Some("char")) => self.out.literal("int", &[]),
            (_, Some("int"), _) | (_, _, Some("long" | "float" | "double")) => right,
            _ => self.out.wrap(Expr::Like, left),
        }
    }
}

fn literal_type(node: Node<'_>) -> Option<&'static str> {
    Some(match node.kind() {
        "true" | "false" => "boolean",
        "character_literal" => "char",
        kind if kind.ends_with("_integer_literal") && node.text().ends_with(['l', 'L']) => "long",
        kind if kind.ends_with("_integer_literal") => "int",
        kind if kind.ends_with("_point_literal") && node.text().ends_with(['f', 'F']) => "float",
        kind if kind.ends_with("_point_literal") => "double",
        _ => return None,
    })
}
