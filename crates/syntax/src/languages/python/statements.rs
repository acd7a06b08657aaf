//! Statements: imports and control flow.

use super::assignments::Given;
use super::{Walker, positional, without_parentheses};
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{BindingKind, ExprId, ReferenceKind, ScopeId, Space};
use crate::recorder::Recorder;

impl<'a> Walk<'a> for Walker<'a, '_> {
    fn recorder(&mut self) -> &mut Recorder {
        self.out
    }

    fn dispatch(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "function_definition" | "class_definition" | "decorated_definition" => {
                self.definition(node);
            }
            "import_statement" => self.import(node),
            "import_from_statement" => self.import_from(node),
            "future_import_statement" => {}
            "assignment" => return self.assignment(node),
            "augmented_assignment" => self.augmented_assignment(node),
            "type_alias_statement" => self.type_alias(node),
            "global_statement" | "nonlocal_statement" => self.outer_names(node),
            "return_statement" => {
                let value = node.first_named().map(|value| self.visit(value));
                self.body.returned.extend(value);
            }
            "if_statement" | "elif_clause" | "while_statement" => self.conditional(node),
            "else_clause" | "case_clause" => self.branch(|walker| walker.children(node)),
            "for_statement" => self.branch(|walker| {
                walker.loop_head(node);
                walker.field(node, "body");
                walker.field(node, "alternative");
            }),
            "except_clause" => self.branch(|walker| walker.except(node)),
            "with_item" => self.with_item(node),
            "case_pattern" => self.case_pattern(node),
            "assert_statement" => {
                self.children(node);
                node.first_named().into_iter().for_each(|test| self.narrow(test));
            }
            _ => return self.expression(node),
        }
        ExprId::UNKNOWN
    }
}

impl<'a> Walker<'a, '_> {
    fn conditional(&mut self, node: Node<'a>) {
        self.field(node, "condition");
        self.branch(|walker| {
            node.field("condition").into_iter().for_each(|test| walker.narrow(test));
            walker.field(node, "consequence");
            walker.field(node, "body");
        });
        for alternative in node.fields("alternative") {
            self.visit(alternative);
        }
        let last = node.field("consequence").and_then(|block| block.named_children().last());
        let leaves = last.is_some_and(|it| {
            matches!(it.kind(), "return_statement" | "raise_statement" | "continue_statement")
        });
        let negated = node.field("condition").filter(|test| {
            leaves && test.kind() == "not_operator" && node.kind() == "if_statement"
        });
        negated.and_then(Node::first_named).into_iter().for_each(|test| self.narrow(test));
    }

    /// Gives `x` its tested type for the rest of the branch, if `test` implies `isinstance(x, T)`.
    pub(super) fn narrow(&mut self, test: Node<'a>) {
        let test = without_parentheses(test);
        if test.kind() == "boolean_operator" && test.field_text("operator") == "and" {
            test.named_children().for_each(|side| self.narrow(side));
        } else if test.kind() == "call" && test.field_text("function") == "isinstance" {
            let mut arguments = positional(test);
            if let (Some(subject), Some(class)) = (arguments.next(), arguments.next())
                && subject.kind() == "identifier"
            {
                let ty = self.unreferenced(|walker| walker.alternatives(class));
                self.out.narrow(subject.text(), ty);
            }
        }
    }

    /// A class, or a tuple of classes of which any may be meant.
    fn alternatives(&mut self, classes: Node<'a>) -> ExprId {
        if classes.kind() != "tuple" {
            return self.ty(classes);
        }
        let classes = self.types(classes);
        self.out.union(&classes)
    }

    pub(super) fn loop_head(&mut self, node: Node<'a>) {
        let items = self.field(node, "right");
        let item = self.item_of(items);
        node.field("left").into_iter().for_each(|target| self.assign(target, item.into(), None));
    }

    pub(super) fn item_of(&mut self, iterable: ExprId) -> ExprId {
        let iterator = self.out.result_of(iterable, "__iter__");
        self.out.result_of(iterator, "__next__")
    }

    fn except(&mut self, node: Node<'a>) {
        for child in node.named_children() {
            match (child.kind(), child.first_named(), child.field("alias")) {
                ("as_pattern", Some(classes), Some(alias)) => {
                    let ty = self.alternatives(classes);
                    self.assign(alias, Given { ty, ..Given::default() }, None);
                }
                _ => drop(self.visit(child)),
            }
        }
    }

    fn with_item(&mut self, node: Node<'a>) {
        let Some(item) = node.field("value").map(without_parentheses) else { return };
        if let ("as_pattern", Some(manager), Some(alias)) =
            (item.kind(), item.first_named(), item.field("alias"))
        {
            let is_async = node
                .parent()
                .and_then(Node::parent)
                .is_some_and(|with| with.child("async").is_some());
            let manager = self.visit(manager);
            let value =
                self.out.result_of(manager, if is_async { "__aenter__" } else { "__enter__" });
            self.assign(alias, value.into(), None);
        } else {
            self.visit(item);
        }
    }

    fn case_pattern(&mut self, pattern: Node<'a>) {
        for node in pattern.descendants() {
            let is_class = node.parent_kind() == "class_pattern";
            match node.kind() {
                "dotted_name" if is_class || node.only_named().is_none() => {
                    let value = self.dotted(node.text());
                    self.out.refer(ReferenceKind::Read, value, node);
                    if is_class {
                        self.matched_as(node, value, pattern);
                    }
                }
                "dotted_name" => self.assign_name(node, Given::default(), None),
                "identifier" if matches!(node.parent_kind(), "as_pattern" | "splat_pattern") => {
                    let class = node
                        .previous()
                        .and_then(Node::previous)
                        .and_then(|it| it.child("class_pattern"))
                        .and_then(Node::first_named);
                    let ty = class.map_or(ExprId::UNKNOWN, |class| self.dotted(class.text()));
                    self.assign_name(node, Given { ty, ..Given::default() }, None);
                }
                _ => {}
            }
        }
    }

    /// `case Cart():` tells the type of the variable that is matched.
    fn matched_as(&mut self, name: Node<'a>, class: ExprId, pattern: Node<'a>) {
        let is_whole = name.parent().and_then(Node::parent) == Some(pattern)
            && pattern.next().is_none_or(|it| it.kind() != ",")
            && pattern.previous().is_none_or(|it| it.kind() != ",");
        let statement = pattern.parent().and_then(Node::parent).and_then(Node::parent);
        if let Some(subject) = statement
            .and_then(|it| it.field("subject"))
            .filter(|it| is_whole && it.kind() == "identifier")
        {
            self.out.narrow(subject.text(), class);
        }
    }

    fn outer_names(&mut self, node: Node<'a>) {
        for name in node.named_children().map(Node::text) {
            let enclosing = self.out.bound(name).filter(|_| node.kind() == "nonlocal_statement");
            self.body
                .outer_names
                .push((name, enclosing.map_or(ScopeId::FILE, |binding| binding.scope)));
        }
    }

    fn import(&mut self, node: Node<'a>) {
        for item in node.fields("name") {
            let (module, alias) = imported(item);
            // `import a.b` binds `a`.
            let bound =
                if alias.is_some() { module } else { module.split('.').next().unwrap_or(module) };
            let value = self.out.module(bound);
            let import = self.out.import(module, "", alias.unwrap_or_default(), item);
            self.out.bind(alias.unwrap_or(bound), BindingKind::Assigned, value).import =
                Some(import);
        }
    }

    fn import_from(&mut self, node: Node<'a>) {
        let specifier: String = node.field_text("module_name").split_whitespace().collect();
        let module = self.out.module(&specifier);
        if node.child("wildcard_import").is_some() {
            let import = self.out.import(&specifier, "*", "", node);
            self.out.wildcard(module, Some(import));
        }
        for item in node.fields("name") {
            let (name, alias) = imported(item);
            let value = self.out.member(module, name, Space::ANY);
            let import = self.out.import(&specifier, name, alias.unwrap_or_default(), item);
            self.out.bind(alias.unwrap_or(name), BindingKind::Assigned, value).import =
                Some(import);
        }
    }
}

/// The name and alias of one item of an import.
fn imported(item: Node<'_>) -> (&str, Option<&str>) {
    match item.field("alias") {
        Some(alias) => (item.field_text("name"), Some(alias.text())),
        None => (item.text(), None),
    }
}
