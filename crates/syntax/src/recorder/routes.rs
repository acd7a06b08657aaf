//! Declares HTTP routes.

use super::{Declaration, Recorder};
use crate::parse::Node;
use crate::record::{ExprId, ReferenceKind, SymbolId, SymbolKind};

impl Recorder {
    /// Adds the route `VERB /path`, declared by `node`, that runs `handler`.
    pub(crate) fn route(
        &mut self,
        verb: &str,
        path: &str,
        node: Node<'_>,
        handler: ExprId,
    ) -> SymbolId {
        let slash = if path.starts_with('/') { "" } else { "/" };
        let name = format!("{} {slash}{path}", verb.to_ascii_uppercase());
        let declaration = Declaration::new(SymbolKind::Route, node, node);
        let route = self.declare(Declaration { name: &name, qualifier: Some(""), ..declaration });
        let owner = std::mem::replace(&mut self.owner, route);
        self.refer(ReferenceKind::Handler, handler, node);
        self.owner = owner;
        route
    }
}

/// A route's path under the prefix of its controller or router.
pub(crate) fn join_route(prefix: &str, path: &str) -> String {
    match (prefix.trim_end_matches('/'), path) {
        (prefix, "") => prefix.to_owned(),
        (prefix, path) => format!("{prefix}/{}", path.trim_start_matches('/')),
    }
}

/// The prefix that nested routers add up to, given their own from the inside out.
pub(crate) fn nested_prefix(prefixes: &[impl AsRef<str>]) -> String {
    prefixes.iter().rev().fold(String::new(), |outer, path| join_route(&outer, path.as_ref()))
}
