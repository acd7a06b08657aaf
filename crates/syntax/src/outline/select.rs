//! Paths from one node of a syntax tree to others.

use crate::parse::Node;

/// Steps with spaces between them. Of paths joined by `, `, the first that finds anything counts.
///
/// | Step | Leads to |
/// |---|---|
/// | `kind`, `.field`, `*` | The children of that kind, in that field, or that are named |
/// | `a\|b` | The children that either matches |
/// | `step=x/y` | Those whose text is `x` or `y` |
/// | `step:first`, `step:last` | One of them |
/// | `step?` | The node itself, if the step finds nothing |
/// | `&step` | The node itself, if it matches |
/// | `^step` | The parent, if it matches |
pub(super) type Selector = &'static str;

pub(super) fn select(node: Node<'_>, selector: Selector) -> Vec<Node<'_>> {
    let follow = |path: Selector| {
        path.split(' ').fold(vec![node], |nodes, step| {
            nodes.into_iter().flat_map(|node| take_step(node, step)).collect()
        })
    };
    selector.split(", ").map(follow).find(|found| !found.is_empty()).unwrap_or_default()
}

fn take_step(node: Node<'_>, step: Selector) -> Vec<Node<'_>> {
    let children = |test| node.children().filter(move |&child| matches(child, test));
    if let Some(step) = step.strip_suffix('?') {
        Some(take_step(node, step)).filter(|found| !found.is_empty()).unwrap_or_else(|| vec![node])
    } else if let Some(test) = step.strip_prefix('^') {
        node.parent().into_iter().filter(|&parent| matches(parent, test)).collect()
    } else if let Some(test) = step.strip_prefix('&') {
        Some(node).into_iter().filter(|&node| matches(node, test)).collect()
    } else if let Some(test) = step.strip_suffix(":first") {
        children(test).take(1).collect()
    } else if let Some(test) = step.strip_suffix(":last") {
        children(test).last().into_iter().collect()
    } else {
        children(step).collect()
    }
}

pub(super) fn matches(node: Node<'_>, test: Selector) -> bool {
    test.split('|').any(|test| match test.split_once('=').filter(|it| !it.1.is_empty()) {
        Some((test, texts)) => matches(node, test) && texts.split('/').any(|it| it == node.text()),
        None if test == "*" => node.is_named(),
        None => test.strip_prefix('.').map_or(node.kind() == test, |field| node.role() == field),
    })
}
