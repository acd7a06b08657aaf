//! Routes (Express and its kin, Fastify, NestJS), injection (NestJS, Angular), message handlers and test blocks.

use super::functions::Place;
use super::{Walker, arguments, is_function, last_name, property_name, string_contents, unwrapped};
use crate::languages::walk::Walk;
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind, SymbolId, SymbolKind};
use crate::recorder::{Declaration, join_route};

const VERBS: [&str; 8] = ["get", "post", "put", "patch", "delete", "head", "options", "all"];
const SERVERS: [&str; 9] = [
    "express",
    "fastify",
    "koa",
    "@koa/router",
    "koa-router",
    "hono",
    "restify",
    "polka",
    "elysia",
];
/// What a variable that takes routes tends to be called, at the end of its name.
const ROUTER_NAMES: [&str; 5] = ["app", "router", "routes", "server", "fastify"];
/// Decorators of classes whose constructors are injected.
const INJECTED: [&str; 11] = [
    "Injectable",
    "Controller",
    "Component",
    "Directive",
    "Pipe",
    "Resolver",
    "Module",
    "NgModule",
    "WebSocketGateway",
    "Service",
    "injectable",
];

/// The name of a decorator, and its first argument.
fn parts(decorator: Node<'_>) -> (&str, Option<Node<'_>>) {
    let Some(inner) = decorator.first_named() else { return ("", None) };
    (last_name(inner.field("function").unwrap_or(inner)).text(), arguments(inner).next())
}

fn property<'a>(object: Node<'a>, name: &str) -> Option<Node<'a>> {
    object
        .named_children()
        .find(|pair| pair.field("key").map(property_name) == Some(name))?
        .field("value")
}

/// The strings in a string or an array of them.
fn strings(node: Node<'_>) -> Vec<&str> {
    string_contents(node).map_or_else(
        || node.named_children().filter_map(string_contents).collect(),
        |only| vec![only],
    )
}

pub(super) fn controller_prefix<'a>(decorators: &[Node<'a>]) -> Option<&'a str> {
    let argument = decorators
        .iter()
        .map(|&decorator| parts(decorator))
        .find(|(name, _)| *name == "Controller")?
        .1;
    let path = argument.map(|argument| property(argument, "path").unwrap_or(argument));
    Some(path.and_then(string_contents).unwrap_or_default())
}

impl<'a> Walker<'a, '_> {
    /// A decorator is a call, with parentheses or without.
    pub(super) fn decorate(&mut self, decorators: &[Node<'a>]) {
        for inner in decorators.iter().filter_map(|decorator| decorator.first_named()) {
            let value = self.path(inner);
            if inner.kind() != "call_expression" {
                let call = self.out.call(value, &[ExprId::UNKNOWN]);
                self.out.refer(ReferenceKind::Call, call, last_name(inner));
            }
        }
    }

    /// The value of something that has been walked already, for a reference of another kind.
    fn again(&mut self, node: Node<'a>) -> ExprId {
        match node.kind() {
            "identifier" | "member_expression" => self.dotted(node.text(), crate::Space::VALUE),
            // `forwardRef(() => Cart)`
            "call_expression" => arguments(node)
                .next()
                .and_then(|it| it.field("body"))
                .map_or(ExprId::UNKNOWN, |it| self.again(it)),
            _ => {
                let texts: Vec<_> =
                    strings(node).into_iter().map(|text| self.out.text(text)).collect();
                self.out.union(&texts)
            }
        }
    }

    pub(super) fn decorated_method(&mut self, decorators: &[Node<'a>], method: SymbolId) {
        for &decorator in decorators {
            let (name, argument) = parts(decorator);
            let is_verb = VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(name));
            match (name, argument, self.route_prefix) {
                (
                    "EventPattern" | "MessagePattern" | "OnEvent" | "SubscribeMessage",
                    Some(topic),
                    _,
                ) => {
                    let topic = self.again(topic);
                    self.out.refer(ReferenceKind::Subscribes, topic, decorator);
                }
                ("RabbitSubscribe", Some(options), _) => {
                    let topic = ["routingKey", "queue", "exchange"]
                        .iter()
                        .find_map(|key| property(options, key));
                    let topic = topic.map_or(ExprId::UNKNOWN, |topic| self.again(topic));
                    self.out.refer(ReferenceKind::Subscribes, topic, decorator);
                }
                (_, _, Some(prefix)) if is_verb => {
                    let handler = self.out.expr(Expr::Symbol(method));
                    for path in argument.map_or(vec![""], strings) {
                        self.out.route(
                            verb_name(name),
                            &join_route(prefix, path),
                            decorator,
                            handler,
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// Records that the class being walked is injected with `wanted`.
    fn inject(&mut self, wanted: ExprId, node: Node<'a>) {
        let owner = self.this.fields.map_or(self.out.owner, |(_, class)| class);
        self.owned_by(owner, |walker| walker.out.refer(ReferenceKind::Injects, wanted, node));
    }

    pub(super) fn injected_parameter(&mut self, parameter: Node<'a>, ty: ExprId) {
        if self.out.record[self.out.owner].kind != SymbolKind::Constructor {
            return;
        }
        let method = parameter
            .parent()
            .and_then(Node::parent)
            .filter(|method| method.kind() == "method_definition");
        let class = method.and_then(Node::parent).and_then(Node::parent);
        let is_injected = class.is_some_and(|class| {
            super::decorators(class).iter().any(|&it| INJECTED.contains(&parts(it).0))
        });
        if !self.injected_property(&super::decorators(parameter), ty, parameter) && is_injected {
            self.inject(ty, parameter);
        }
    }

    /// `@Inject(TOKEN) field: Type`. Says whether there was such a decorator.
    pub(super) fn injected_property(
        &mut self,
        decorators: &[Node<'a>],
        ty: ExprId,
        node: Node<'a>,
    ) -> bool {
        let mark = decorators
            .iter()
            .map(|&it| parts(it))
            .find(|(name, _)| name.starts_with("Inject") || *name == "inject");
        let Some((_, token)) = mark else { return false };
        let token = token.map_or(ExprId::UNKNOWN, |token| self.again(token));
        self.inject(token, node);
        self.inject(ty, node);
        true
    }

    /// Angular's `inject(Cart)`, which gives an instance.
    pub(super) fn injected_by_call(&mut self, call: Node<'a>, wanted: ExprId) -> Option<ExprId> {
        let record = &self.out.record;
        let import = self.out.bound("inject")?.import?;
        record[record[import].module].starts_with("@angular/").then(|| {
            self.inject(wanted, call);
            self.out.wrap(Expr::Instance, wanted)
        })
    }

    /// Declares the routes of `app.get("/x", ..)`, `app.route("/x").get(..)` or `app.route({..})`, and gives the first.
    pub(super) fn routes(&mut self, call: Node<'a>) -> Option<SymbolId> {
        let callee = call.field("function")?;
        let (verb, first) = (callee.field("property")?, arguments(call).next()?);
        if verb.text() == "route" && first.kind() == "object" {
            let path = property(first, "url")
                .or_else(|| property(first, "path"))
                .and_then(string_contents)?;
            let handler =
                property(first, "handler").map_or(ExprId::UNKNOWN, |handler| self.again(handler));
            for verb in strings(property(first, "method")?) {
                self.out.route(verb, path, call, handler);
            }
            return None;
        }
        if !VERBS.contains(&verb.text()) {
            return None;
        }
        let receivers = || {
            std::iter::successors(callee.field("object"), |link| {
                link.field("function")?.field("object")
            })
        };
        let chained = receivers().find(|link| {
            link.field("function").is_some_and(|it| it.field_text("property") == "route")
        });
        let path =
            string_contents(chained.and_then(|route| arguments(route).next()).unwrap_or(first))?;
        let handler = arguments(call).skip(usize::from(chained.is_none())).last().map(unwrapped)?;
        let router = last_name(receivers().last()?).text().to_ascii_lowercase();
        let is_router = ROUTER_NAMES.iter().any(|name| router.ends_with(name));
        let record = &self.out.record;
        let serves =
            || record.imports.iter().any(|import| SERVERS.contains(&&record[import.module]));
        let is_client = matches!(&*router, "axios" | "http" | "https" | "client" | "request");
        if !path.starts_with(['/', '*'])
            || handler.kind() == "object"
            || !(is_router || !is_client && serves())
        {
            return None;
        }
        let route = self.out.route(verb_name(verb.text()), path, call, ExprId::UNKNOWN);
        // In a chain, a route is its own link alone.
        self.out.narrow_symbol(
            route,
            verb,
            arguments(call).find(|it| is_function(*it)).and_then(|it| it.field("body")),
        );
        Some(route)
    }

    pub(super) fn route_argument(&mut self, route: SymbolId, argument: Node<'a>) -> ExprId {
        if is_function(unwrapped(argument)) && argument.field("name").is_none() {
            let owner = if self.out.owner == SymbolId::FILE { route } else { self.out.owner };
            return self.owned_by(owner, |walker| walker.visit(argument));
        }
        let handler = self.visit(argument);
        if !matches!(argument.kind(), "string" | "template_string" | "object") {
            self.owned_by(route, |walker| {
                walker.out.refer(ReferenceKind::Handler, handler, argument);
            });
        }
        handler
    }

    /// Walks `describe("..", fn)` or `it("..", fn)` in a test file, and says whether `call` was one.
    pub(super) fn test_block(&mut self, call: Node<'a>) -> bool {
        if !self.out.in_test_file {
            return false;
        }
        let word = call.field_text("function").split(['.', '(', '`']).next().unwrap_or_default();
        let is_suite = matches!(word, "describe" | "suite" | "context")
            || call.field_text("function") == "test.describe";
        let title = arguments(call)
            .next()
            .filter(|title| matches!(title.kind(), "string" | "template_string"));
        let body = arguments(call).find(|argument| is_function(*argument));
        let (Some(title), Some(body), true) =
            (title, body, is_suite || matches!(word, "it" | "test" | "specify"))
        else {
            return false;
        };
        // A title is prose, whatever it names.
        crate::words(title.text()).for_each(|(_, word)| self.out.explained.declared(word));
        let name = crate::summary::clip(title.text().trim_matches(['"', '\'', '`']), 120);
        let walk = |walker: &mut Self| {
            walker.call_with(call, |walker| arguments(call).map(|it| walker.visit(it)).collect())
        };
        if is_suite {
            self.suites.push(name);
            walk(self);
            self.suites.pop();
        } else {
            let (suites, name) = (self.suites.join(".").replace('\\', ""), name.replace('\\', ""));
            let declaration =
                Place::new(title, call).declaration(SymbolKind::Function, body.field("body"));
            let test = self.declare(
                Declaration { name: &name, qualifier: Some(&suites), ..declaration },
                call,
            );
            self.out.record[test].is_test = true;
            self.owned_by(test, walk);
        }
        true
    }
}

fn verb_name(word: &str) -> &str {
    if word.eq_ignore_ascii_case("all") { "ANY" } else { word }
}
