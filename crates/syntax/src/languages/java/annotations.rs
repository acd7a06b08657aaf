//! Reading annotations. They are known by their simple names, as frameworks' own documents write them.

use super::Walker;
use super::types::simple_name;
use crate::languages::walk::{Walk, WalkTypes};
use crate::parse::Node;
use crate::record::{ExprId, ReferenceKind};

/// The annotations of a declaration.
pub(super) fn annotations(declaration: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    declaration.child("modifiers").into_iter().flat_map(Node::named_children)
}

pub(super) fn name_of(annotation: Node<'_>) -> &str {
    annotation.field("name").map_or("", |name| simple_name(name).text())
}

/// The declaration's first annotation with one of these names.
pub(super) fn annotated<'a>(declaration: Node<'a>, names: &[&str]) -> Option<Node<'a>> {
    annotations(declaration).find(|&annotation| names.contains(&name_of(annotation)))
}

/// The values given for any of `keys`, with arrays spread out. A lone value has the key `value`.
pub(super) fn elements<'a>(annotation: Node<'a>, keys: &[&str]) -> Vec<Node<'a>> {
    let arguments = annotation.items("arguments");
    let values = arguments.filter_map(|argument| match argument.field("key") {
        Some(key) => argument.field("value").filter(|_| keys.contains(&key.text())),
        None => keys.contains(&"value").then_some(argument),
    });
    let spread = |value: Node<'a>| match value.kind() {
        "element_value_array_initializer" => value.named_children().collect(),
        _ => vec![value],
    };
    values.flat_map(spread).collect()
}

impl Walker<'_> {
    pub(super) fn annotations(&mut self, declaration: Node<'_>) {
        annotations(declaration).for_each(|annotation| self.annotation(annotation));
    }

    pub(super) fn annotation(&mut self, annotation: Node<'_>) {
        self.type_field(annotation, "name");
        for argument in annotation.items("arguments") {
            let value = argument
                .field("value")
                .filter(|_| argument.kind() == "element_value_pair")
                .unwrap_or(argument);
            let text = self.visit(value);
            self.placeholders(text, value);
            if value.kind() == "element_value_array_initializer" {
                for item in value.named_children().filter(|item| item.kind() == "string_literal") {
                    let text = self.visit(item);
                    self.placeholders(text, item);
                }
            }
        }
        self.framework_annotation(annotation);
    }

    /// Reads an element's value once more. One with annotations inside is no string, and would be read over and over.
    pub(super) fn constant(&mut self, element: Node<'_>) -> ExprId {
        let is_plain = element.descendants().all(|part| part.kind() != "annotation");
        if is_plain { self.visit(element) } else { ExprId::UNKNOWN }
    }

    /// Each `${db.host:default}` in an annotation's string reads a key, or a variable if it is in capitals.
    fn placeholders(&mut self, text: ExprId, node: Node<'_>) {
        let Some(text) =
            self.out.known_text(text).filter(|text| text.contains("${")).map(str::to_owned)
        else {
            return;
        };
        for key in text.split("${").skip(1).filter_map(|rest| rest.split([':', '}']).next()) {
            let is_variable =
                key.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            let kind =
                if is_variable { ReferenceKind::ReadsEnv } else { ReferenceKind::ReadsConfigKey };
            let key = self.out.text(key);
            self.out.refer(kind, key, node);
        }
    }
}
