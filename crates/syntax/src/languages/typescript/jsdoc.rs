//! The types that JavaScript declares in JSDoc comments.

use super::{Walker, start_of};
use crate::Language;
use crate::languages::text::split_outside;
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{BindingKind, ExprId, Space};

const MAX_DEPTH: usize = 6;

/// The `{type}` and the word after it, for each tag whose name starts with `tag`.
fn tags<'t>(doc: &'t str, tag: &'static str) -> impl Iterator<Item = (&'t str, &'t str)> {
    doc.split(tag).skip(1).filter_map(|rest| {
        let (ty, after) =
            rest.trim_start_matches('s').trim_start().strip_prefix('{')?.split_once('}')?;
        let name = after.trim_start().trim_start_matches('[');
        Some((ty, name.split(|c: char| c.is_whitespace() || matches!(c, ']' | '=' | '*')).next()?))
    })
}

pub(super) fn parameter<'t>(doc: &'t str, name: &str) -> Option<&'t str> {
    tags(doc, "@param").find(|tag| tag.1 == name).map(|tag| tag.0)
}

pub(super) fn returns(doc: &str) -> Option<&str> {
    tags(doc, "@return").next().map(|tag| tag.0)
}

pub(super) fn variable(doc: &str) -> Option<&str> {
    tags(doc, "@type").next().map(|tag| tag.0)
}

impl<'a> Walker<'a, '_> {
    /// The JSDoc comment of a declaration, or of the place that a function is assigned to.
    pub(super) fn jsdoc(&self, node: Node<'a>) -> &'a str {
        if self.out.record.language != Language::JavaScript {
            return "";
        }
        let is_place = |holder: &Node<'_>| {
            matches!(
                holder.kind(),
                "variable_declarator" | "assignment_expression" | "pair" | "field_definition"
            )
        };
        let holder = std::iter::successors(Some(node), |node| node.parent().filter(is_place))
            .last()
            .unwrap_or(node);
        start_of(holder)
            .preceding()
            .next()
            .map(Node::text)
            .filter(|text| text.starts_with("/**"))
            .unwrap_or_default()
    }

    /// Binds the file's `@typedef {Type} Name` tags.
    pub(super) fn typedefs(&mut self, root: Node<'a>) {
        if self.out.record.language != Language::JavaScript {
            return;
        }
        for comment in root.children_with_comments().filter(|child| child.is_comment()) {
            for (ty, name) in tags(comment.text(), "@typedef") {
                let ty = self.documented_type(Some(ty), comment);
                self.out.bind(name, BindingKind::Hoisted, ty).space = Space::TYPE;
            }
        }
    }

    /// A comment is no part of a fingerprint, so the types in it give no edges of their own.
    pub(super) fn documented_type(&mut self, text: Option<&str>, node: Node<'a>) -> ExprId {
        self.unreferenced(|walker| {
            text.map_or(ExprId::UNKNOWN, |text| walker.parse_type(text, node, 0))
        })
    }

    fn parse_type(&mut self, text: &str, node: Node<'a>, depth: usize) -> ExprId {
        let text = text.trim().trim_matches(['?', '!', '=']);
        let parts = |walker: &mut Self, text: &str, separator| -> Vec<_> {
            split_outside(text, separator, ['<', '>'])
                .map(|part| walker.parse_type(part, node, depth + 1))
                .collect()
        };
        if depth > MAX_DEPTH {
            ExprId::UNKNOWN
        } else if split_outside(text, '|', ['<', '>']).nth(1).is_some() {
            let alternatives = parts(
                self,
                text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(text),
                '|',
            );
            self.out.union(&alternatives)
        } else if let Some(item) = text.strip_suffix("[]") {
            let item = self.parse_type(item, node, depth + 1);
            self.out.builtin("Array", &[item])
        } else if let Some((base, inside)) =
            text.strip_suffix('>').and_then(|text| text.split_once('<'))
        {
            let (base, arguments) = (
                self.parse_type(base.trim_end_matches('.'), node, depth + 1),
                parts(self, inside, ','),
            );
            self.out.apply(base, &arguments)
        } else if let Some((specifier, name)) =
            text.strip_prefix("import(").and_then(|text| text.split_once(')'))
        {
            self.imported_type(
                specifier.trim_matches(['"', '\'']),
                name.trim_start_matches('.'),
                node,
            )
        } else if text == "this" {
            self.out.this()
        } else if !text.is_empty()
            && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '.'))
        {
            self.named_type(text, node)
        } else {
            ExprId::UNKNOWN
        }
    }
}
