//! Expressions.

use super::{Walker, last_name, positional, string_contents};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, ScopeKind, Space};

impl<'a> Walker<'a, '_> {
    pub(super) fn expression(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "identifier" | "attribute" => {
                let value = self.path(node);
                self.out.refer(ReferenceKind::Read, value, last_name(node).unwrap_or(node));
                value
            }
            "call" => self.call(node),
            "subscript" => self.subscript(node),
            "string" | "concatenated_string" => self.string(node),
            "integer" | "true" | "false" => self.out.literal("int", &[]),
            "float" => self.out.literal("float", &[]),
            "none" => self.out.expr(Expr::Null),
            "parenthesized_expression" | "await" => self.first(node),
            "keyword_argument" => {
                let (name, value) =
                    (self.out.name(node.field_text("name")), self.field(node, "value"));
                self.out.expr(Expr::Keyword { name, value })
            }
            "list_splat" | "dictionary_splat" => {
                self.children(node);
                self.out.expr(Expr::Spread)
            }
            "tuple" | "expression_list" => {
                let items = self.values(node);
                self.out.tuple(&items)
            }
            kind @ ("list" | "set") => self.collection(kind, node),
            "dictionary" => self.dictionary(node),
            "list_comprehension" => self.comprehension("list", node),
            "set_comprehension" => self.comprehension("set", node),
            "dictionary_comprehension" => self.comprehension("dict", node),
            "generator_expression" => self.comprehension("Iterator", node),
            "lambda" => self.lambda(node),
            "named_expression" => {
                let value = self.field(node, "value");
                node.field("name")
                    .into_iter()
                    .for_each(|name| self.assign(name, value.into(), None));
                value
            }
            "conditional_expression" => {
                let sides: Vec<_> = self.values(node).into_iter().step_by(2).collect();
                self.out.union(&sides)
            }
            "comparison_operator" => {
                // `"KEY" in os.environ` reads the key.
                if let (&[key, object], true) =
                    (&self.values(node)[..], node.field_text("operators").ends_with("in"))
                    && matches!(self.out.record[key], Expr::Text(_))
                {
                    let read = self.out.expr(Expr::Key { object, key, item: ExprId::UNKNOWN });
                    self.out.refer(ReferenceKind::Read, read, node);
                }
                ExprId::UNKNOWN
            }
            "boolean_operator" => self.boolean(node),
            "binary_operator" => self.binary(node),
            "yield" => {
                let value = self.first(node);
                let item = if node.child("from").is_some() { self.item_of(value) } else { value };
                self.body.yielded.push(item);
                ExprId::UNKNOWN
            }
            _ => {
                self.children(node);
                ExprId::UNKNOWN
            }
        }
    }

    /// A name or attribute, without a reference to the name itself.
    pub(super) fn path(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "identifier" => self.out.lookup(node.text(), Space::ANY),
            "attribute" => {
                let object = self.field(node, "object");
                match node.field_text("attribute") {
                    "__class__" => self.out.wrap(Expr::TypeOf, object),
                    name => self.out.member(object, name, Space::ANY),
                }
            }
            _ => self.visit(node),
        }
    }

    /// The value of a dotted name given as text.
    pub(super) fn dotted(&mut self, text: &str) -> ExprId {
        let mut names = text.split('.').map(str::trim);
        let first = self.out.lookup(names.next().unwrap_or_default(), Space::ANY);
        names.take(16).fold(first, |object, name| self.out.member(object, name, Space::ANY))
    }

    fn call(&mut self, node: Node<'a>) -> ExprId {
        let Some(function) = node.field("function") else { return ExprId::UNKNOWN };
        // The grammar reads `[*f(x)]` as a call of `*f`.
        let function = if function.kind() == "list_splat" {
            function.first_named().unwrap_or(function)
        } else {
            function
        };
        if function.text() == "super" {
            return self.out.wrap(Expr::Super, self.out.subject());
        }
        let callee = self.path(function);
        let arguments = match node.field("arguments") {
            Some(list) if list.kind() == "argument_list" => self.values(list),
            generator => generator.map(|generator| self.visit(generator)).into_iter().collect(),
        };
        let call = self.out.call(callee, &arguments);
        let name = last_name(function).filter(|_| function.kind() != "call");
        self.out.refer(ReferenceKind::Call, call, name.or(node.field("arguments")).unwrap_or(node));
        let name = name.map_or("", Node::text);
        self.framework_call(name, node, &arguments);
        match (name, &arguments[..]) {
            ("type", &[value]) if function.kind() == "identifier" => {
                self.out.wrap(Expr::TypeOf, value)
            }
            ("import_module", &[_]) => {
                let path = super::positional(node).next().and_then(super::string_contents);
                path.map_or(call, |path| self.out.module(path))
            }
            ("append" | "add", &[item]) => {
                let class = if name == "add" { "set" } else { "list" };
                function
                    .field("object")
                    .into_iter()
                    .for_each(|container| self.store(container, class, &[item]));
                call
            }
            ("cast", [_, _]) => {
                let ty = self.unreferenced(|walker| {
                    positional(node).next().map_or(ExprId::UNKNOWN, |ty| walker.ty(ty))
                });
                self.out.wrap(Expr::Instance, ty)
            }
            ("copy" | "deepcopy", &[value])
                if matches!(function.field_text("object"), "" | "copy") =>
            {
                value
            }
            _ => call,
        }
    }

    fn subscript(&mut self, node: Node<'a>) -> ExprId {
        let object = self.field(node, "value");
        let keys: Vec<_> = node.fields("subscript").map(|key| self.visit(key)).collect();
        let Some(first) = node.field("subscript").filter(|_| object.is_known()) else {
            return ExprId::UNKNOWN;
        };
        if first.kind() == "slice" {
            return object;
        }
        let item = self.out.result_of(object, "__getitem__");
        if let Ok(index) = first.text().parse() {
            return self.out.expr(Expr::Nth { tuple: object, index, otherwise: item });
        }
        let value = self.out.expr(Expr::Key { object, key: keys[0], item });
        self.out.refer(ReferenceKind::Read, value, first);
        value
    }

    fn string(&mut self, node: Node<'a>) -> ExprId {
        let contents = string_contents(node);
        if contents.is_none() {
            self.children(node);
        }
        self.out.text(contents.unwrap_or_default())
    }

    fn collection(&mut self, class: &str, node: Node<'a>) -> ExprId {
        let items = self.values(node);
        // `__all__` is kept whole, as a tuple, since wildcard imports depend on every name in it.
        if node.role() == "right"
            && node.parent().is_some_and(|parent| parent.field_text("left") == "__all__")
        {
            return self.out.tuple(&items);
        }
        let item = self.out.union(&items);
        self.out.literal(class, &[item])
    }

    fn dictionary(&mut self, node: Node<'a>) -> ExprId {
        let mut values = Vec::new();
        for entry in node.named_children() {
            if entry.kind() == "pair" {
                self.field(entry, "key");
                values.push(self.field(entry, "value"));
            } else {
                self.visit(entry);
            }
        }
        let value = self.out.union(&values);
        self.out.literal("dict", &[ExprId::UNKNOWN, value])
    }

    fn comprehension(&mut self, class: &str, node: Node<'a>) -> ExprId {
        self.out.open_scope(ScopeKind::Block);
        for clause in node.named_children().filter(|clause| clause.role() != "body") {
            if clause.kind() == "for_in_clause" {
                self.loop_head(clause);
            } else {
                self.children(clause);
                clause.first_named().into_iter().for_each(|test| self.narrow(test));
            }
        }
        let contents = match node.field("body") {
            Some(pair) if pair.kind() == "pair" => self.values(pair),
            _ => vec![self.field(node, "body")],
        };
        self.out.close_scope();
        self.out.literal(class, &contents)
    }

    fn boolean(&mut self, node: Node<'a>) -> ExprId {
        let left = self.field(node, "left");
        if node.field_text("operator") == "or" {
            let right = self.field(node, "right");
            return self.out.union(&[left, right]);
        }
        self.branch(|walker| {
            if let Some(test) = node.field("left").filter(|left| left.kind() == "call") {
                walker.narrow(test);
            }
            walker.field(node, "right")
        })
    }

    fn binary(&mut self, node: Node<'a>) -> ExprId {
        let (left, right) = (self.field(node, "left"), self.field(node, "right"));
        let method = match node.field_text("operator") {
            "+" => "__add__",
            "-" => "__sub__",
            "*" => "__mul__",
            "%" => "__mod__",
            "&" => "__and__",
            "|" => "__or__",
            "/" => "__truediv__",
            _ => return ExprId::UNKNOWN,
        };
        if !left.is_known() {
            return left;
        }
        let callee = self.out.member(left, method, Space::ANY);
        self.out.call(callee, &[right])
    }
}
