//! Routes and injection in Flask, FastAPI, Starlette, aiohttp and Django.

use super::{Walker, keyword, last_name_text, positional, string_contents};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, SymbolId};
use crate::recorder::join_route;

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "trace"];

impl<'a> Walker<'a, '_> {
    /// Remembers the prefix of `router = APIRouter(prefix="/carts")` and its like.
    pub(super) fn note_router(&mut self, target: Node<'a>, value: Node<'a>) {
        if value.kind() == "call"
            && let Some(prefix) = keyword(value, "prefix")
                .or_else(|| keyword(value, "url_prefix"))
                .and_then(string_contents)
        {
            self.route_prefixes.insert(target.text(), prefix);
        }
    }

    pub(super) fn framework_decorator(&mut self, call: Node<'a>, function: SymbolId) {
        let name = last_name_text(call);
        let handler = self.out.expr(Expr::Symbol(function));
        match name {
            "route" => self.routes(call, "GET", handler),
            "api_route" | "view" => self.routes(call, "ANY", handler),
            "websocket" => self.routes(call, "WS", handler),
            _ if VERBS.contains(&name) => self.routes(call, name, handler),
            _ => {}
        }
    }

    pub(super) fn framework_call(&mut self, name: &str, call: Node<'a>, arguments: &[ExprId]) {
        let record = &self.out.record;
        let named = |wanted: &[&str]| {
            arguments.iter().find_map(|&argument| match record[argument] {
                Expr::Keyword { name, value } if wanted.contains(&&record[name]) => Some(value),
                _ => None,
            })
        };
        let at = |index: usize| {
            arguments
                .get(index)
                .copied()
                .filter(|&value| !matches!(record[value], Expr::Keyword { .. }))
        };
        match name {
            "Depends" | "Security" => {
                if let Some(provider) = at(0).or_else(|| named(&["dependency"])) {
                    self.out.refer(ReferenceKind::Injects, provider, call);
                }
            }
            "path" | "re_path" if self.is_imported_from(name, "django.") => {
                let path = positional(call).next().and_then(string_contents);
                let view = at(1).filter(|&view| record.last_name(view) != Some("include"));
                if let (Some(path), Some(view)) = (path, view) {
                    self.out.route(
                        "ANY",
                        path.trim_start_matches('^').trim_end_matches('$'),
                        call,
                        view,
                    );
                }
            }
            "add_url_rule" => {
                self.routes(call, "GET", named(&["view_func"]).or(at(2)).unwrap_or_default());
            }
            "add_api_route" | "add_route" | "Route" => {
                self.routes(call, "GET", named(&["endpoint"]).or(at(1)).unwrap_or_default());
            }
            _ => {
                let is_aiohttp = call
                    .field("function")
                    .is_some_and(|function| function.field_text("object") == "web");
                let verb = name
                    .strip_prefix("add_")
                    .or(is_aiohttp.then_some(name))
                    .filter(|verb| VERBS.contains(verb));
                if let (Some(verb), Some(handler)) = (verb, at(1)) {
                    self.routes(call, verb, handler);
                }
            }
        }
    }

    fn is_imported_from(&self, name: &str, package: &str) -> bool {
        let record = &self.out.record;
        let import = self.out.bound(name).and_then(|binding| binding.import);
        import.is_some_and(|import| record[record[import].module].starts_with(package))
    }

    /// One route for each of the call's `methods`, if its first argument is a URL path.
    fn routes(&mut self, call: Node<'a>, default_verb: &str, handler: ExprId) {
        let path =
            positional(call).next().or_else(|| keyword(call, "path")).and_then(string_contents);
        let Some(path) = path.filter(|path| path.is_empty() || path.starts_with('/')) else {
            return;
        };
        let router = call.field("function").map_or("", |function| function.field_text("object"));
        let path = join_route(self.route_prefixes.get(router).unwrap_or(&""), path);
        let methods = keyword(call, "methods").into_iter().flat_map(Node::named_children);
        let mut verbs: Vec<_> = methods.filter_map(string_contents).collect();
        if verbs.is_empty() {
            verbs.push(default_verb);
        }
        for verb in verbs {
            self.out.route(verb, &path, call, handler);
        }
    }

    /// Each field of a Pydantic settings class is read from the variable of its name.
    pub(super) fn settings_class(&mut self, class: Node<'a>) {
        let mut bases = class.items("superclasses");
        let Some(body) = class
            .field("body")
            .filter(|_| bases.any(|base| last_name_text(base) == "BaseSettings"))
        else {
            return;
        };
        let prefix = body
            .descendants()
            .find(|node| node.text() == "env_prefix")
            .and_then(|name| string_contents(name.next()?.next()?));
        for field in body
            .named_children()
            .filter_map(Node::first_named)
            .filter(|it| it.field("type").is_some())
        {
            let alias = field
                .field("right")
                .and_then(|it| keyword(it, "validation_alias").or_else(|| keyword(it, "alias")));
            let name =
                [prefix.unwrap_or_default(), field.field_text("left")].concat().to_uppercase();
            let variable = self.out.text(alias.and_then(string_contents).unwrap_or(&name));
            self.out.refer(ReferenceKind::ReadsEnv, variable, field);
        }
    }

    /// A bare `Depends()` injects the parameter's own type.
    pub(super) fn injected_parameter(&mut self, parameter: Node<'a>, ty: ExprId) {
        let is_bare = |node: Node<'_>| {
            node.kind() == "call"
                && last_name_text(node) == "Depends"
                && node.text().ends_with("()")
        };
        if ty.is_known() && parameter.descendants().any(is_bare) {
            self.out.refer(ReferenceKind::Injects, ty, parameter);
        }
    }
}
