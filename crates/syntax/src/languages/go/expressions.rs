//! Expressions.

use super::{Walker, string_contents};
use crate::languages::text::gives_truth;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{BindingKind, Expr, ExprId, ReferenceKind, Space};

impl Walker<'_> {
    pub(super) fn expression(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "selector_expression" => {
                let value = self.path(node);
                self.out.refer(ReferenceKind::Read, value, node.field("field").unwrap_or(node));
                self.queue_name(value).unwrap_or(value)
            }
            "call_expression" => self.call(node),
            "interpreted_string_literal" | "raw_string_literal" => {
                self.out.text(string_contents(node).unwrap_or_default())
            }
            "int_literal" | "iota" => self.out.literal("int", &[]),
            "nil" => self.out.expr(Expr::Null),
            "parenthesized_expression" | "literal_element" => self.first(node),
            "unary_expression" => {
                let operand = self.field(node, "operand");
                if node.child("<-").is_some() {
                    self.out.result_of(operand, "rangeValue")
                } else {
                    operand
                }
            }
            "binary_expression" => self.binary(node),
            "index_expression" => {
                let collection = self.field(node, "operand");
                self.field(node, "index");
                self.out.result_of(collection, "rangeValue")
            }
            "slice_expression" => self.values(node).first().copied().unwrap_or_default(),
            "type_conversion_expression"
                if node.field("type").is_some_and(|ty| ty.kind() == "generic_type") =>
            {
                self.generic_call(node)
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                self.field(node, "operand");
                let ty = self.type_field(node, "type");
                self.out.wrap(Expr::Instance, ty)
            }
            "composite_literal" => {
                let ty = self.type_field(node, "type");
                let instance = self.out.wrap(Expr::Instance, ty);
                node.field("body").map_or(instance, |body| self.literal(body, instance))
            }
            "func_literal" => {
                let callable = self.out.new_callable();
                self.body(node, callable, &[]);
                self.out.expr(Expr::Lambda(callable))
            }
            "variadic_argument" => {
                self.children(node);
                self.out.expr(Expr::Spread)
            }
            kind if kind.ends_with("_type") || kind == "type_identifier" => self.ty(node),
            _ => {
                self.children(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A name or selector, without a reference to the name itself. It may be a value, a type or a package.
    pub(super) fn path(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "identifier" | "type_identifier" | "package_identifier" => {
                self.out.lookup(node.text(), Space::ANY)
            }
            "selector_expression" => {
                let object = self.field(node, "operand");
                self.out.member(object, node.field_text("field"), Space::ANY)
            }
            "qualified_type" => {
                let object = self.out.lookup(node.field_text("package"), Space::ANY);
                self.out.member(object, node.field_text("name"), Space::ANY)
            }
            _ => self.visit(node),
        }
    }

    fn binary(&mut self, node: Node<'_>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        match node.field_text("operator") {
            operator if gives_truth(operator) => self.out.literal("bool", &[]),
            "+" => self.out.sum(left, right),
            "*" if node.field("left").is_some_and(|left| left.kind() == "int_literal") => right,
            _ => left,
        }
    }

    fn call(&mut self, node: Node<'_>) -> ExprId {
        let (Some(mut function), Some(list)) = (node.field("function"), node.field("arguments"))
        else {
            return ExprId::UNKNOWN;
        };
        match function.kind() {
            "identifier"
                if matches!(function.text(), "make" | "new")
                    && self.out.bound(function.text()).is_none() =>
            {
                let ty = list.first_named().map_or(ExprId::UNKNOWN, |ty| self.ty(ty));
                for size in list.named_children().skip(1) {
                    self.visit(size);
                }
                return self.out.wrap(Expr::Instance, ty);
            }
            // `(*T)(x)` is a conversion.
            "parenthesized_expression"
                if function.first_named().is_some_and(|inner| inner.child("*").is_some()) =>
            {
                self.children(list);
                let ty = self.ty(function);
                return self.out.wrap(Expr::Instance, ty);
            }
            "func_literal" => {
                let (literal, arguments) = (self.visit(function), self.values(list));
                return self.out.call(literal, &arguments);
            }
            _ => {}
        }
        let mut type_arguments = self.types(node.field("type_arguments"));
        if let Some((generic, argument)) = self.instantiated(function) {
            (function, type_arguments) = (generic, vec![self.ty(argument)]);
        }
        let mut callee = self.path(function);
        // A local that starts as one function may be given another.
        if let Some(local) =
            self.out.bound(function.text()).filter(|it| it.kind == BindingKind::Sequential)
            && matches!(self.out.record[local.value], Expr::Name { .. } | Expr::Member { .. })
        {
            callee = self.out.union(&[callee, ExprId::UNKNOWN]);
        }
        let arguments = self.values(list);
        let call = self.invoke(function, callee, &type_arguments, &arguments);
        self.route(node, callee, &arguments);
        call
    }

    /// Splits `F[T]`, unless it is more likely an element of a table of functions.
    fn instantiated<'a>(&self, function: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let (generic, argument) = (function.field("operand")?, function.field("index")?);
        let is_value = |node: Node<'_>| {
            let first = node.descendants().find(|part| part.kind() == "identifier");
            let binding = first.and_then(|name| self.out.bound(name.text()));
            binding.is_some_and(|binding| {
                let is_function = binding
                    .symbol
                    .is_some_and(|symbol| !self.out.record[symbol].callables.is_empty());
                binding.space == Space::VALUE && !is_function
            })
        };
        let is_name =
            matches!(argument.kind(), "identifier" | "selector_expression" | "unary_expression");
        (is_name && !is_value(generic) && !is_value(argument)).then_some((generic, argument))
    }

    /// The grammar reads `F[T](x)` as a conversion.
    fn generic_call(&mut self, node: Node<'_>) -> ExprId {
        let Some((generic, function)) =
            node.field("type").and_then(|ty| Some((ty, ty.field("type")?)))
        else {
            return ExprId::UNKNOWN;
        };
        let callee = self.path(function);
        let type_arguments = self.types(generic.field("type_arguments"));
        let argument = self.field(node, "operand");
        self.invoke(function, callee, &type_arguments, &[argument])
    }

    fn invoke(
        &mut self,
        function: Node<'_>,
        callee: ExprId,
        type_arguments: &[ExprId],
        arguments: &[ExprId],
    ) -> ExprId {
        let callee = self.out.apply(callee, type_arguments);
        let call = self.out.call(callee, arguments);
        self.out.refer(ReferenceKind::Call, call, function.field("field").unwrap_or(function));
        call
    }

    /// The elements of a composite literal that makes `instance`.
    fn literal(&mut self, body: Node<'_>, instance: ExprId) -> ExprId {
        let written =
            body.parent().and_then(|literal| literal.field("type")).map_or("", Node::kind);
        let is_collection = matches!(
            written,
            "map_type" | "slice_type" | "array_type" | "implicit_length_array_type"
        );
        let mut texts = Vec::new();
        let mut item = None;
        for element in body.named_children() {
            let field = element.field("key").and_then(Node::first_named);
            let field = field.filter(|key| key.kind() == "identifier" && !is_collection);
            let content = element.field("value").unwrap_or(element);
            let value = match content.child("literal_value") {
                Some(nested) => {
                    let item =
                        *item.get_or_insert_with(|| self.out.result_of(instance, "rangeValue"));
                    self.literal(nested, item)
                }
                None => self.visit(content),
            };
            if let Some(field) = field {
                let place = self.out.member(instance, field.text(), Space::VALUE);
                self.out.refer(ReferenceKind::Write, place, field);
                self.topic_field(body, field, value);
            } else {
                self.field(element, "key");
                texts.push(value);
            }
        }
        // The strings of a `[]string` are kept, since they may name topics.
        if body
            .previous()
            .is_some_and(|ty| ty.kind() == "slice_type" && ty.field_text("element") == "string")
        {
            let any = self.out.union(&texts);
            return self.out.literal("Slice", &[any]);
        }
        instance
    }
}
