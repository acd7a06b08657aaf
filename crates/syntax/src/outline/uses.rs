//! The names that code calls or reads. They are recorded as they are spelt, and never resolved.

use super::Kinds;
use super::extract::Walker;
use super::lexer::{Dialect, Sort, lex};
use super::rule::parts;
use super::select::{Selector, select};
use crate::parse::Node;
use crate::record::{ExprId, Reference, ReferenceKind, Space};
use crate::recorder::Recorder;

/// Words of C and C++ that are followed by a parenthesis, or precede a call, and name nothing.
const C_KEYWORDS: [&str; 29] = [
    "bool",
    "double",
    "float",
    "long",
    "unsigned",
    "alignof",
    "case",
    "catch",
    "char",
    "co_await",
    "co_return",
    "co_yield",
    "decltype",
    "defined",
    "delete",
    "do",
    "else",
    "for",
    "if",
    "int",
    "new",
    "noexcept",
    "not",
    "return",
    "sizeof",
    "switch",
    "throw",
    "void",
    "while",
];

/// How the nodes of some kinds use a name.
pub(super) enum Use {
    /// They call what the selector finds.
    Call(Kinds, Selector),
    /// They make an instance of it.
    New(Kinds, Selector),
    /// They read it, unless they are what a call calls.
    Read(Kinds, Selector),
    /// They are names that call a method, unless the function has said of one that it binds a local.
    Bare(Kinds, fn(Node<'_>) -> bool),
    /// They hold C or C++ that was not parsed, in which a name before a parenthesis is called.
    InText(Kinds),
}

/// What is done with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Call,
    New,
    Read,
}

impl<'a> Walker<'a, '_> {
    pub(super) fn record_uses(&mut self, node: Node<'a>) {
        let is = |kinds: Kinds| kinds.contains(&node.kind());
        for rule in self.outline.uses {
            let (verb, found) = match *rule {
                Use::Call(kinds, selector) if is(kinds) => (Verb::Call, select(node, selector)),
                Use::New(kinds, selector) if is(kinds) => (Verb::New, select(node, selector)),
                Use::Read(kinds, selector) if is(kinds) => (Verb::Read, select(node, selector)),
                Use::Bare(kinds, binds) if is(kinds) => {
                    if binds(node) {
                        self.locals.insert(node.text());
                    }
                    if self.locals.contains(node.text())
                        || matches!(node.role(), "method" | "name" | "alias")
                    {
                        return;
                    }
                    (Verb::Call, vec![node])
                }
                Use::InText(kinds) if is(kinds) => return self.calls_in_text(node),
                _ => continue,
            };
            if let Some(name) = found.first().and_then(|&path| self.last_name(path)) {
                if !self.handled.contains(&name.bytes().start) {
                    self.handled = name.bytes();
                    record(self.out, verb, name, name.bytes().start, name.text());
                }
                return;
            }
        }
    }

    fn last_name(&self, mut path: Node<'a>) -> Option<Node<'a>> {
        while self.outline.paths.contains(&path.kind()) {
            path = parts(path).last()?;
        }
        let is_word = path.text().starts_with(|c: char| c.is_alphabetic() || c == '_');
        (is_word && path.named_children().next().is_none()).then_some(path)
    }

    fn calls_in_text(&mut self, code: Node<'a>) {
        // A constructor's initialisers stand before its body, and were not parsed either.
        let start = code.previous().unwrap_or(code).bytes().end.min(code.bytes().start);
        let lexemes: Vec<_> = lex(code.source(start..code.bytes().end), Dialect::C).collect();
        let is_name = |at: usize| {
            lexemes
                .get(at)
                .is_some_and(|it| it.sort == Sort::Word && !C_KEYWORDS.contains(&it.text))
        };
        for at in (0..lexemes.len()).filter(|&at| is_name(at)) {
            let mut rest = lexemes[at + 1..].iter().map(|it| it.text).take(24).peekable();
            if rest.next_if_eq(&"<").is_some() {
                let mut depth = 1;
                rest.find(|&text| {
                    depth += i32::from(text == "<") - i32::from(text == ">");
                    depth == 0 || matches!(text, ";" | "&&" | "||" | ")")
                });
            }
            let before = at.wrapping_sub(1);
            let (verb, name) = match (rest.next(), lexemes.get(before).map(|it| it.text)) {
                (_, Some("new")) => (Verb::New, at),
                // `Cart cart(items)`
                (Some("("), _) if is_name(before) => (Verb::New, before),
                (Some("("), _) => (Verb::Call, at),
                _ => continue,
            };
            let name = &lexemes[name];
            record(self.out, verb, code, start + name.start, name.text);
        }
    }
}

/// Records the use of `name`, which stands at `offset` in the file of `node`, by the current owner.
pub(super) fn record(out: &mut Recorder, verb: Verb, node: Node<'_>, offset: u32, name: &str) {
    let receiver = receiver(node.source(0..offset));
    let object = match receiver {
        Some("") | None => ExprId::UNKNOWN,
        Some(receiver) => out.lookup(receiver, Space::ANY),
    };
    let used = match receiver {
        Some(_) => out.member(object, name, Space::ANY),
        None => out.lookup(name, Space::ANY),
    };
    let (kind, expr) = match verb {
        Verb::New => (ReferenceKind::Call, out.construct(used, &[])),
        Verb::Call => (ReferenceKind::Call, out.call(used, &[])),
        Verb::Read => (ReferenceKind::Read, used),
    };
    let line = node.line_at(offset);
    out.record.references.push(Reference { from: out.owner, kind, expr, line });
}

/// The name before the `.`, `::` or `->` that `before` ends with. Empty if the receiver is no name.
fn receiver(before: &str) -> Option<&str> {
    let rest = [".", "::", "->"].iter().find_map(|operator| before.strip_suffix(operator))?;
    let rest = rest.trim_end_matches(['?', '!', '&']).trim_end();
    Some(&rest[rest.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..])
}
