//! Routes of `net/http`, Gin, Echo, chi, Fiber, gorilla/mux and httprouter; Kafka topics and environment
//! variables that are named in structs.

use super::{Walker, string_contents};
use crate::parse::Node;
use crate::record::{Expr, ExprId, ReferenceKind};
use crate::recorder::{join_route, nested_prefix};

const VERBS: [&str; 9] =
    ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE"];
const ROUTERS: [&str; 6] = [
    "gin-gonic/gin",
    "labstack/echo",
    "go-chi/chi",
    "gofiber/fiber",
    "gorilla/mux",
    "julienschmidt/httprouter",
];
const KAFKA_CLIENTS: [&str; 4] = ["/sarama", "/kafka-go", "/confluent-kafka-go", "/franz-go"];
/// Routers nest no deeper than this.
const MAX_GROUPS: usize = 16;

impl Walker<'_> {
    fn imports_any(&self, libraries: &[&str]) -> bool {
        let record = &self.out.record;
        record
            .imports
            .iter()
            .any(|import| libraries.iter().any(|library| record[import.module].contains(library)))
    }

    /// Declares the routes that a call registers, if it does.
    pub(super) fn route(&mut self, call: Node<'_>, callee: ExprId, arguments: &[ExprId]) {
        let (Expr::Member { object: router, name, .. }, [first, second, ..]) =
            (self.out.record[callee], arguments)
        else {
            return;
        };
        let Some(first) = self.verb_or_text(*first) else { return };
        let method = self.out.record[name].to_ascii_uppercase();
        let (verb, path) = match method.as_str() {
            "HANDLE" | "HANDLEFUNC" | "HANDLER" | "HANDLERFUNC" | "METHOD" | "METHODFUNC"
            | "ADD" => match (first.split_once(' '), self.out.known_text(*second)) {
                (None, Some(path)) if arguments.len() > 2 && VERBS.contains(&first.as_str()) => {
                    (first.as_str(), path)
                }
                _ if !method.starts_with("HANDLE") => return,
                (Some((verb, path)), _) if VERBS.contains(&verb) => (verb, path.trim_start()),
                _ => ("ANY", first.as_str()),
            },
            "ANY" | "ALL" if self.imports_any(&ROUTERS) => ("ANY", first.as_str()),
            verb if VERBS.contains(&verb) && self.imports_any(&ROUTERS) => (verb, first.as_str()),
            _ => return,
        };
        let prefix = self.group_prefix(router).unwrap_or_else(|| enclosing_prefix(call));
        let last = if self.imports_any(&["labstack/echo"]) && method != "ADD" {
            Some(second)
        } else {
            arguments.last()
        };
        let handler = last.map_or(ExprId::UNKNOWN, |&handler| self.unwrapped(handler));
        let is_path = path.starts_with('/') || (path.is_empty() && !prefix.is_empty());
        let is_client =
            self.out.record.last_name(router) == Some("http") && !method.starts_with("HANDLE");
        if !is_path
            || is_client
            || matches!(self.out.record[handler], Expr::Text(_) | Expr::Null | Expr::Instance(_))
        {
            return;
        }
        let path = join_route(&prefix, path);
        let handler = if matches!(self.out.record[handler], Expr::Lambda(_)) {
            ExprId::UNKNOWN
        } else {
            handler
        };
        let listed = listed_methods(call);
        for verb in if listed.is_empty() { vec![verb.to_owned()] } else { listed } {
            self.out.route(&verb, &path, call, handler);
        }
    }

    fn verb_or_text(&self, value: ExprId) -> Option<String> {
        let constant =
            self.out.record.last_name(value).and_then(|name| name.strip_prefix("Method"));
        self.out.known_text(value).map(str::to_owned).or(constant.map(str::to_ascii_uppercase))
    }

    /// The function inside `http.HandlerFunc(f)` or `middleware(f)`; for `makeHandler()`, that function.
    fn unwrapped(&self, mut handler: ExprId) -> ExprId {
        let record = &self.out.record;
        while let Expr::Call { callee, arguments } = record[handler] {
            let is_wrapper = |inner: ExprId| match record[inner] {
                Expr::Name { name, .. } => {
                    self.out.bound(&record[name]).is_none_or(|binding| binding.symbol.is_some())
                }
                Expr::Member { .. } | Expr::Call { .. } | Expr::Lambda(_) => true,
                _ => false,
            };
            match record[arguments] {
                [inner] if is_wrapper(inner) => handler = inner,
                _ => return callee,
            }
        }
        handler
    }

    /// The prefix of a router made by `Group("/v1")` or `PathPrefix("/v1").Subrouter()`.
    fn group_prefix(&self, mut router: ExprId) -> Option<String> {
        let record = &self.out.record;
        let mut prefixes = Vec::new();
        for _ in 0..MAX_GROUPS * 3 {
            router = match record[router] {
                Expr::Name { .. } => self.out.bound_value(router).unwrap_or_default(),
                Expr::Member { object, .. } => object,
                Expr::Call { callee, arguments } => {
                    if matches!(record.last_name(callee), Some("Group" | "PathPrefix")) {
                        prefixes.extend(
                            record[arguments]
                                .first()
                                .and_then(|&prefix| self.out.known_text(prefix)),
                        );
                    }
                    callee
                }
                _ => break,
            };
        }
        (!prefixes.is_empty()).then(|| nested_prefix(&prefixes))
    }

    /// `Topic: "orders"` in a message, writer or reader of a Kafka client.
    pub(super) fn topic_field(&mut self, body: Node<'_>, field: Node<'_>, value: ExprId) {
        if !matches!(field.text(), "Topic" | "GroupTopics") || !self.imports_any(&KAFKA_CLIENTS) {
            return;
        }
        let type_of = |body: Node<'_>| body.previous().map(|ty| ty.field_text("name").to_owned());
        let mut bodies = std::iter::successors(Some(body), |node| node.parent())
            .filter(|n| n.kind() == "literal_value");
        let kind = match bodies
            .find_map(|body| type_of(body).filter(|name| name != "TopicPartition"))
            .as_deref()
        {
            Some("ProducerMessage" | "Message" | "Record" | "Writer" | "WriterConfig") => {
                ReferenceKind::Publishes
            }
            Some("ReaderConfig") => ReferenceKind::Subscribes,
            _ => return,
        };
        self.out.refer(kind, value, field);
    }

    /// The `q.Name` of `q, err := channel.QueueDeclare("orders", …)` is what was asked for.
    pub(super) fn queue_name(&self, value: ExprId) -> Option<ExprId> {
        let record = &self.out.record;
        let Expr::Member { object, name, .. } = record[value] else { return None };
        let queue =
            self.out.bound(record.last_name(object).filter(|_| &record[name] == "Name")?)?;
        let Expr::Nth { tuple: call, .. } = record[queue.value] else { return None };
        let Expr::Call { callee, arguments } = record[call] else { return None };
        record[arguments]
            .first()
            .copied()
            .filter(|_| record.last_name(callee) == Some("QueueDeclare"))
    }

    /// `env:"PORT"` and `envconfig:"PORT"` fill a field from the environment.
    pub(super) fn struct_tag(&mut self, field: Node<'_>) {
        let Some((tag, text)) =
            field.field("tag").and_then(|tag| Some((tag, string_contents(tag)?)))
        else {
            return;
        };
        let values = text
            .split(' ')
            .filter_map(|part| part.strip_prefix("env:\"").or(part.strip_prefix("envconfig:\"")));
        for name in values
            .filter_map(|value| value.split([',', '"']).next())
            .filter(|name| !matches!(*name, "" | "-"))
        {
            let name = self.out.text(name);
            self.out.refer(ReferenceKind::ReadsEnv, name, tag);
        }
    }
}

fn method_name(call: Node<'_>) -> &str {
    call.field("function").map_or("", |function| function.field_text("field"))
}

/// The prefix given by the `Route("/v1", func(r chi.Router) {…})` calls around `node`.
fn enclosing_prefix(node: Node<'_>) -> String {
    let groups = node.ancestors().filter(|&call| method_name(call) == "Route");
    let prefixes: Vec<_> = groups
        .filter_map(|call| string_contents(call.field("arguments")?.first_named()?))
        .collect();
    nested_prefix(&prefixes)
}

/// The verbs of a `.Methods("GET", http.MethodPost)` later in the chain.
fn listed_methods(call: Node<'_>) -> Vec<String> {
    let mut chain = std::iter::successors(Some(call), |call| {
        call.parent().filter(|_| call.role() == "operand")?.parent()
    });
    let listed =
        chain.find(|&call| method_name(call) == "Methods").and_then(|call| call.field("arguments"));
    let verb =
        |node| string_contents(node).or_else(|| node.field_text("field").strip_prefix("Method"));
    listed.into_iter().flat_map(Node::named_children).filter_map(verb).map(str::to_owned).collect()
}
