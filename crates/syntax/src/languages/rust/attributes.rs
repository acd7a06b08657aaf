//! Attributes and documentation, which the grammar leaves beside their item.

use super::{last_name, string_contents};
use crate::parse::Node;
use crate::summary;

/// The `#[…]` before an item, nearest first.
pub(super) fn attribute_items(item: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    item.preceding()
        .filter(|node| !node.is_comment())
        .take_while(|node| node.kind() == "attribute_item")
}

/// Each attribute of an item, with its last name: `test` for `#[tokio::test]`.
pub(super) fn attributes(item: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    attribute_items(item).filter_map(|item| {
        let attribute = item.child("attribute")?;
        Some((last_name(attribute.first_named()?).text(), attribute))
    })
}

pub(super) fn arguments(attribute: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    attribute.field("arguments").into_iter().flat_map(Node::children)
}

/// The strings of each `key = "…"` among an attribute's arguments.
pub(super) fn settings<'a>(attribute: Node<'a>, key: &'a str) -> impl Iterator<Item = &'a str> {
    let keys = arguments(attribute).filter(move |word| word.text() == key);
    keys.filter_map(|key| string_contents(key.next().filter(|sign| sign.kind() == "=")?.next()?))
}

/// The first paragraph of the `///` comments before an item.
pub(super) fn documentation(item: Node<'_>) -> String {
    let before =
        item.preceding().take_while(|node| node.is_comment() || node.kind() == "attribute_item");
    let comments: Vec<_> = before.filter(|node| node.field("outer").is_some()).collect();
    paragraph(comments.into_iter().rev())
}

/// The first paragraph of a file's `//!` comments.
pub(super) fn inner_documentation(root: Node<'_>) -> String {
    paragraph(
        root.children_with_comments()
            .filter(|node| node.is_comment() && node.field("inner").is_some()),
    )
}

fn paragraph<'a>(comments: impl Iterator<Item = Node<'a>>) -> String {
    let texts = comments.map(|comment| {
        comment.text().get(3..).unwrap_or_default().trim_end().trim_end_matches("*/")
    });
    summary::paragraph(
        texts.flat_map(|text| text.split('\n')).map(|line| line.trim().trim_start_matches("* ")),
    )
}
