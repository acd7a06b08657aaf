//! The head of a block: the condition of an `if`, the key of a pair, the name of a call.

use std::ops::Range;

use super::has_word;
use crate::parse::Node;

const CONTROL: [&str; 25] = [
    "if",
    "elif",
    "elsif",
    "elseif",
    "else",
    "unless",
    "guard",
    "ternary",
    "switch",
    "case",
    "when",
    "match",
    "for",
    "foreach",
    "while",
    "until",
    "try",
    "catch",
    "except",
    "finally",
    "rescue",
    "with",
    "using",
    "synchronized",
    "lock",
];
/// The fields that say what the rest of a node belongs to.
const LABELS: [&str; 8] =
    ["name", "key", "left", "pattern", "declarator", "function", "macro", "constructor"];
/// A label is among a node's first children.
const LABEL_REACH: usize = 6;
const MAX_PARTS: usize = 200;

/// Whether it decides if, when or how often its parts run.
pub(super) fn is_control(node: Node<'_>) -> bool {
    has_word(node, &CONTROL)
        && !["_block", "_body", "_clause_list"].iter().any(|it| node.kind().ends_with(it))
        && !node.kind().starts_with("preproc")
}

/// The parts of `parent` that stand before `child` and say what it is for.
pub(super) fn of(parent: Node<'_>, child: Node<'_>) -> Vec<Range<u32>> {
    let mut head = Vec::new();
    if is_control(parent) {
        control(parent, Some(child), &mut head);
    } else if !LABELS.contains(&child.role()) {
        let earlier = || parent.children().take(LABEL_REACH).take_while(|it| *it != child);
        let labels = earlier().filter(|it| LABELS.contains(&it.role()));
        // A symbol is known by its key, which survives more than its head does.
        let is_declaration = has_word(
            parent,
            &[
                "function",
                "method",
                "class",
                "struct",
                "enum",
                "interface",
                "mod",
                "trait",
                "namespace",
                "constructor",
                "record",
                "binary",
                "boolean",
            ],
        ) && !has_word(parent, &["call", "invocation"]);
        head.extend(labels.filter(|_| !is_declaration).map(|label| match label.role() {
            "function" => label.named_children().take(LABEL_REACH).last().unwrap_or(label).bytes(),
            _ => label.bytes(),
        }));
    }
    head
}

fn control(node: Node<'_>, until: Option<Node<'_>>, head: &mut Vec<Range<u32>>) {
    let mut is_past_head = has_word(node, &["else", "finally"]);
    for part in node.children().take(MAX_PARTS).take_while(|it| Some(*it) != until) {
        let is_body = matches!(part.role(), "body" | "consequence")
            || has_word(part, &["block", "body", "compound", "statements", "then"]);
        if !part.is_named() {
            head.extend(part.text().ends_with(char::is_alphabetic).then(|| part.bytes()));
            is_past_head |= matches!(part.kind(), "{" | ":" | "then" | "do" | "=>" | "->")
                || matches!(
                    (node.kind(), part.kind()),
                    ("case_statement", "in") | ("case_item", ")")
                );
        } else if part.role() == "alternative" {
            control(part, None, head);
        } else if is_body {
            is_past_head = true;
        } else if !is_past_head {
            head.push(part.bytes());
        } else if !part.kind().ends_with("_clause") {
            break;
        }
    }
}
