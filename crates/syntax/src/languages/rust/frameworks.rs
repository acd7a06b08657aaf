//! Routes of axum, Actix Web, Rocket and Poem, and environment variables named in attributes.

use super::attributes::{arguments, attributes, settings};
use super::expressions::CALLABLE;
use super::{Walker, identifier, last_name, string_contents};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, SymbolId};
use crate::recorder::{join_route, nested_prefix};

const VERBS: [&str; 9] =
    ["get", "post", "put", "patch", "delete", "head", "options", "trace", "any"];

/// A call and those before it in its chain of methods, last first.
fn chain(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let calls = std::iter::successors(Some(call), |call| call.field("function")?.field("value"));
    calls.take_while(|call| call.kind() == "call_expression")
}

fn argument(call: Node<'_>, index: usize) -> Option<Node<'_>> {
    call.field("arguments")?.named_children().nth(index)
}

impl Walker<'_> {
    /// `#[get("/carts")]` and `#[route("/carts", method = "GET")]`.
    pub(super) fn attribute_routes(&mut self, function: Node<'_>, symbol: SymbolId) {
        for (name, attribute) in
            attributes(function).filter(|(name, _)| *name == "route" || VERBS.contains(name))
        {
            let Some(path) = arguments(attribute).find_map(string_contents) else { continue };
            let handler = self.out.expr(Expr::Symbol(symbol));
            let verbs =
                if name == "route" { settings(attribute, "method").collect() } else { vec![name] };
            for verb in verbs {
                self.out.route(verb, path, attribute, handler);
            }
        }
    }

    /// `.route("/carts", get(list).post(add))`, `.route("/carts", web::get().to(list))`
    /// and `web::resource("/carts").route(web::get().to(list))`.
    pub(super) fn builder_routes(&mut self, call: Node<'_>, method: &str) {
        if !matches!(method, "route" | "at") {
            return;
        }
        let (Some(list), Some(first)) = (call.field("arguments"), argument(call, 0)) else {
            return;
        };
        let (path, routing) = match argument(call, 1) {
            Some(routing) => (self.path_text(first), routing),
            None => (Some(String::new()), first),
        };
        let Some(path) = path.map(|path| join_route(&self.route_prefix(call), &path)) else {
            return;
        };
        let target = chain(routing)
            .find(|&call| last_name(call).text() == "to")
            .and_then(|to| argument(to, 0));
        for step in chain(routing).filter(|&step| VERBS.contains(&last_name(step).text())) {
            let Some(handler) = argument(step, 0).or(target) else { continue };
            let handler = match handler.kind() {
                "identifier" | "scoped_identifier" => self.path(handler, CALLABLE),
                "generic_function" => {
                    handler.field("function").map_or(ExprId::UNKNOWN, |f| self.path(f, CALLABLE))
                }
                _ => ExprId::UNKNOWN,
            };
            self.out.route(last_name(step).text(), &path, list, handler);
        }
    }

    fn path_text(&mut self, node: Node<'_>) -> Option<String> {
        let constant = (node.kind() == "identifier").then(|| self.path(node, CALLABLE));
        let text = string_contents(node).or_else(|| self.out.known_text(constant?));
        text.filter(|path| path.is_empty() || path.starts_with('/')).map(str::to_owned)
    }

    /// The paths of the `nest`, `scope` and `resource` calls that `call` is written in.
    fn route_prefix(&mut self, call: Node<'_>) -> String {
        let mut prefixes = Vec::new();
        let lists = call.ancestors().filter(|node| node.kind() == "arguments");
        for outer in std::iter::once(call).chain(lists.filter_map(Node::parent)) {
            let nest = Some(outer).filter(|&outer| last_name(outer).text() == "nest");
            let group = nest.or(chain(outer)
                .last()
                .filter(|&head| matches!(last_name(head).text(), "scope" | "resource")));
            prefixes.extend(group.and_then(|group| self.path_text(argument(group, 0)?)));
        }
        nested_prefix(&prefixes)
    }

    /// `#[arg(env = "PORT")]`, or `#[arg(env)]` for the field's own name in capitals.
    pub(super) fn environment_attribute(&mut self, field: Node<'_>, name: Node<'_>) {
        for (_, attribute) in
            attributes(field).filter(|(name, _)| matches!(*name, "arg" | "clap" | "structopt"))
        {
            let Some(key) = arguments(attribute).find(|word| word.text() == "env") else {
                continue;
            };
            let is_bare = key.next().is_none_or(|sign| sign.kind() != "=");
            let own_name = is_bare.then(|| identifier(name).to_uppercase());
            let variable = self.out.text(
                own_name.as_deref().or(settings(attribute, "env").next()).unwrap_or_default(),
            );
            self.out.refer(ReferenceKind::ReadsEnv, variable, attribute);
        }
    }
}
