//! Declares symbols.

use std::ops::Range;

use super::Recorder;
use crate::parse::Node;
use crate::record::{Symbol, SymbolId, SymbolKind};
use crate::summary;

/// What a language says of a symbol that it meets.
pub(crate) struct Declaration<'a, 's> {
    pub(crate) kind: SymbolKind,
    pub(crate) name: &'s str,
    /// Where the name stands.
    pub(crate) name_node: Node<'a>,
    /// All of it, with decorators and attributes.
    pub(crate) bytes: Range<u32>,
    /// Where the signature shown to people starts.
    pub(crate) head: u32,
    /// Where its body starts, and so its signature ends.
    pub(crate) body: u32,
    /// What stands before its name in the qualname, if not that of [`Recorder::owner`].
    pub(crate) qualifier: Option<&'s str>,
    /// What tells it from others of its qualname: parameter types, a trait.
    pub(crate) overload: &'s str,
}

impl<'a, 's> Declaration<'a, 's> {
    /// A symbol that spans `node`, with the body in its `body` field if it has one.
    pub(crate) fn new(kind: SymbolKind, name: Node<'a>, node: Node<'a>) -> Self
    where
        'a: 's,
    {
        let bytes = node.bytes();
        let body = node.field("body").map_or(bytes.end, |body| body.bytes().start);
        Self {
            kind,
            name: name.text(),
            name_node: name,
            head: bytes.start,
            bytes,
            body,
            qualifier: None,
            overload: "",
        }
    }
}

impl Recorder {
    /// Adds a symbol under the current owner. It is neither bound nor made the owner.
    pub(crate) fn declare(&mut self, declaration: Declaration<'_, '_>) -> SymbolId {
        let Declaration { kind, name, name_node, bytes, head, body, qualifier, overload } =
            declaration;
        self.explained.declared(name);
        let qualname = match qualifier.unwrap_or(&self.record[self.owner].qualname) {
            "" => name.to_owned(),
            outer => format!("{}.{name}", summary::clip(outer, 400)),
        };
        // Many names may share one long head.
        let head = if self.must_stop() { "" } else { name_node.source(head..body) };
        self.record.symbols.push(Symbol {
            kind,
            name: name.into(),
            key: [kind.scope().as_str(), ":", &qualname, overload].concat(),
            qualname,
            parent: Some(self.owner),
            name_line: name_node.line(),
            bytes,
            signature: summary::signature(head),
            ..Symbol::default()
        });
        self.bodies.push(body);
        SymbolId(self.record.symbols.len() as u32 - 1)
    }

    /// Stretches `symbol` over a further overload, whose signature becomes the one shown.
    pub(crate) fn redeclare(&mut self, symbol: SymbolId, declaration: &Declaration<'_, '_>) {
        let head = declaration.name_node.source(declaration.head..declaration.body);
        self.explained.declared(declaration.name);
        self.bodies[symbol.0 as usize] = declaration.body;
        let symbol = &mut self.record[symbol];
        symbol.bytes.end = declaration.bytes.end;
        symbol.name_line = declaration.name_node.line();
        symbol.signature = summary::signature(head);
    }

    /// Makes a symbol start at `name`, and its signature end at `body`: for one link of a chain of calls.
    pub(crate) fn narrow_symbol(&mut self, id: SymbolId, name: Node<'_>, body: Option<Node<'_>>) {
        let symbol = &mut self.record[id];
        let body = body.map_or(symbol.bytes.end, |body| body.bytes().start);
        (symbol.bytes.start, symbol.name_line) = (name.bytes().start, name.line());
        symbol.signature = summary::signature(name.source(symbol.bytes.start..body));
        self.bodies[id.0 as usize] = body;
    }
}
