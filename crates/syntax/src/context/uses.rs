//! What one occurrence of a name does to the thing that it names.

use super::has_word;
use crate::parse::Node;

/// Methods that change a collection, in any language, by their first word.
const MUTATORS: [&str; 24] = [
    "add",
    "append",
    "clear",
    "concat",
    "delete",
    "discard",
    "extend",
    "fill",
    "insert",
    "merge",
    "pop",
    "prepend",
    "push",
    "put",
    "remove",
    "retain",
    "reverse",
    "set",
    "setdefault",
    "shift",
    "sort",
    "splice",
    "unshift",
    "update",
];
/// Nodes that only hold names together.
const WRAPPERS: [&str; 8] =
    ["pattern", "parenthesized", "assignable", "pointer", "unary", "splat", "await", "target"];
const LISTS: [&str; 6] = [
    "expression_list",
    "variable_list",
    "variable_name",
    "left_assignment_list",
    "tuple",
    "tuple_expression",
];
const ACCESSES: [&str; 9] = [
    "attribute",
    "member",
    "selector",
    "field",
    "access",
    "navigation",
    "index",
    "subscript",
    "scoped",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// The name is given a value.
    Assigns,
    /// A part of its value is set, or a method is called that changes it.
    Mutates,
    /// It is the receiver or first argument of a call whose result is unused.
    MayMutate,
}

/// What stands before the dot, if `name` is a member.
pub(super) fn object_of(name: Node<'_>) -> Option<Node<'_>> {
    name.previous().filter(|it| matches!(it.kind(), "." | "?." | "->" | "::"))?.previous()
}

fn is_first(node: Node<'_>) -> bool {
    node.parent().and_then(Node::first_named) == Some(node)
}

fn is_wrapper(node: Node<'_>) -> bool {
    LISTS.contains(&node.kind()) || (has_word(node, &WRAPPERS) && node.kind() != "as_pattern")
}

fn is_statement(node: Node<'_>) -> bool {
    node.parent().is_some_and(|it| {
        it.parent().is_none()
            || it.kind() == "expression_statement"
            || has_word(it, &["block", "statements", "body", "then"])
    })
}

/// The effect of the code around `name`, and that code.
pub(super) fn effect_on(name: Node<'_>) -> Option<(Effect, Node<'_>)> {
    let mut node = if object_of(name).is_some() { name.parent()? } else { name };
    let (mut member, mut is_called, mut mutates) = (None, false, false);
    loop {
        let parent = node.parent()?;
        let direct = if member.is_some() { Effect::Mutates } else { Effect::Assigns };
        if is_written(node, parent) {
            return Some((direct, parent));
        }
        // Go fills a variable through its address.
        if node.kind() == "unary_expression"
            && node.text().starts_with('&')
            && parent.kind() == "argument_list"
        {
            return Some((Effect::Mutates, parent.parent()?));
        }
        if has_word(parent, &["call", "invocation"]) && is_first(node) {
            let method = parent.field("method").or_else(|| parent.field("name")).or(member);
            mutates |= method.is_some_and(|it| it != name && is_mutator(it.text()));
            (member, is_called) = (Some(method.unwrap_or(name)), true);
        } else if has_word(parent, &ACCESSES)
            && is_first(node)
            && !has_word(parent, &["declaration", "definition", "initializer"])
        {
            member = parent.named_children().last();
        } else if has_word(parent, &["arguments", "argument"]) && is_first(node) && !is_called {
            let call = parent.parent().filter(|it| has_word(*it, &["call", "invocation"]));
            return call.filter(|it| is_statement(*it)).map(|it| (Effect::MayMutate, it));
        } else if !is_wrapper(parent) {
            break;
        }
        node = parent;
    }
    // To call a function changes nothing in the variable that holds it.
    if member == Some(name) {
        return None;
    }
    let effect = if mutates { Effect::Mutates } else { Effect::MayMutate };
    (is_called && (mutates || is_statement(node))).then_some((effect, node))
}

pub(super) fn is_assignment(code: Node<'_>) -> bool {
    has_word(code, &["assignment", "assign"]) && !is_wrapper(code)
}

/// The name after the dot, if `name` stands before one.
pub(super) fn member_after(name: Node<'_>) -> Option<Node<'_>> {
    name.next().filter(|it| matches!(it.kind(), "." | ":"))?.next()
}

fn is_mutator(method: &str) -> bool {
    let end = method.char_indices().skip(1).find(|(_, it)| !it.is_lowercase());
    MUTATORS
        .iter()
        .any(|it| it.eq_ignore_ascii_case(&method[..end.map_or(method.len(), |(at, _)| at)]))
}

fn is_written(node: Node<'_>, parent: Node<'_>) -> bool {
    let has_mark = |marks: &[&str]| {
        parent.children().take(3).any(|it| !it.is_named() && marks.contains(&it.kind()))
    };
    (is_first(node) && (is_assignment(parent) || parent.kind() == "named_expression"))
        || (is_first(node) && has_mark(&["++", "--", "del", "delete", "+=", "-="]))
        || (is_first(node) && parent.kind() == "binary" && has_mark(&["<<"]))
        || matches!(parent.kind(), "delete_statement" | "unset_statement" | "unset_command")
        || (is_first(node) && parent.kind() == "field_initializer" && has_mark(&["="]))
        || (node.role() == "left" && has_word(parent, &["for"]) && parent.kind() != "for_in_clause")
        || (node.role() == "alias" && matches!(parent.kind(), "as_pattern" | "aliased_import"))
        || (parent.kind() == "dotted_name"
            && parent.role() == "name"
            && parent.parent_kind().starts_with("import"))
}

/// The object and the statement, if Python's `setattr` or `globals()` sets the name in this string.
pub(super) fn set_by_name(content: Node<'_>) -> Option<(&str, Node<'_>)> {
    let outer = content.ancestors().nth(1)?;
    match outer.parent()? {
        call if call.field_text("function") == "setattr" => {
            Some((outer.first_named()?.text(), call))
        }
        statement if outer.field_text("value") == "globals()" && outer.role() == "left" => {
            Some(("", statement))
        }
        _ => None,
    }
}

/// Whether `name` is declared here as a local variable or parameter.
pub(super) fn declares(name: Node<'_>) -> bool {
    let outermost = name.ancestors().take_while(|it| is_wrapper(*it)).last().unwrap_or(name);
    let kinds = ["declaration", "declarator", "parameter", "parameters", "spec", "range"];
    let command = name.ancestors().take(2).find(|it| it.kind() == "declaration_command");
    if let Some(command) = command {
        return ["local", "declare", "typeset"].iter().any(|it| command.text().starts_with(it))
            && !command.text().contains(" -g");
    }
    !matches!(outermost.role(), "value" | "right" | "type")
        && outermost.parent().is_some_and(|it| has_word(it, &kinds))
}

/// Whether it holds code that runs only when called.
pub(super) fn is_function(node: Node<'_>) -> bool {
    has_word(node, &["function", "method", "lambda", "closure", "func", "constructor"])
        && !has_word(node, &["call", "invocation", "type", "declarator", "reference"])
}
