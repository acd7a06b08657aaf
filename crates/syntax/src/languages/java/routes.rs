//! Routes of Spring, Jakarta REST, Micronaut, Javalin and Spark.

use super::Walker;
use super::annotations::{annotated, annotations, elements, name_of};
use super::frameworks::class_of;
use super::types::simple_name;
use crate::parse::Node;
use crate::record::{Expr, ExprId, SymbolId};
use crate::recorder::join_route;

const VERBS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

impl Walker<'_> {
    pub(super) fn routes(&mut self, method: Node<'_>, symbol: SymbolId) {
        let Some(class) = class_of(method) else { return };
        for annotation in annotations(method) {
            let name = name_of(annotation);
            let word = name.trim_end_matches("Mapping").to_ascii_uppercase();
            let is_jakarta = VERBS.contains(&name);
            let is_micronaut = !is_jakarta && !name.ends_with("Mapping");
            let mut verbs = match name {
                "RequestMapping" => {
                    elements(annotation, &["method"]).iter().map(|&verb| last_word(verb)).collect()
                }
                _ if is_micronaut && annotated(class, &["Controller"]).is_none() => continue,
                _ if VERBS.contains(&word.as_str()) => vec![word.as_str()],
                _ => continue,
            };
            // Retrofit spells a client's request `@GET("path")`.
            if annotated(class, &["FeignClient", "RegisterRestClient"]).is_some()
                || is_jakarta && annotation.field("arguments").is_some()
            {
                continue;
            }
            if verbs.is_empty() {
                verbs.push("ANY");
            }
            let base = annotated(
                class,
                if is_micronaut { &["Controller"] } else { &["RequestMapping", "Path"] },
            );
            let own = if is_jakarta { annotated(method, &["Path"]) } else { Some(annotation) };
            let [prefixes, paths] = [base, own].map(|annotation| {
                let texts =
                    annotation.map(|annotation| self.texts(annotation, &["value", "path", "uri"]));
                texts.filter(|texts| !texts.is_empty()).unwrap_or_else(|| vec![String::new()])
            });
            let handler = self.out.expr(Expr::Symbol(symbol));
            for path in
                prefixes.iter().flat_map(|prefix| paths.iter().map(|path| join_route(prefix, path)))
            {
                for verb in &verbs {
                    // Three lists multiply.
                    if self.out.must_stop() {
                        return;
                    }
                    self.out.route(verb, &path, own.unwrap_or(annotation), handler);
                }
            }
        }
    }

    /// `route().GET("/carts", handler::list)` and `route(GET("/carts"), handler::list)` in Spring,
    /// `app.get("/carts", handler::list)` in Javalin and Spark.
    pub(super) fn functional_route(&mut self, call: Node<'_>, arguments: &[ExprId]) {
        let record = &self.out.record;
        let (&[first, .., handler], Some(name)) = (arguments, call.field("name")) else { return };
        let (verb, path) = match record[first] {
            Expr::Call { callee, arguments } if matches!(name.text(), "route" | "andRoute") => (
                record.last_name(callee).unwrap_or_default(),
                record[arguments].first().copied().unwrap_or_default(),
            ),
            _ => (name.text(), first),
        };
        let Some(verb) = VERBS.into_iter().find(|known| known.eq_ignore_ascii_case(verb)) else {
            return;
        };
        let last = call
            .field("arguments")
            .and_then(|list| list.named_children().last())
            .map_or("", Node::kind);
        if let Some(path) =
            self.out.known_text(path).filter(|path| path.starts_with('/')).map(str::to_owned)
        {
            let handler = match last {
                "method_reference" => handler,
                "lambda_expression" => ExprId::UNKNOWN,
                _ => return,
            };
            self.out.route(verb, &path, call.field("arguments").unwrap_or(call), handler);
        }
    }
}

/// `GET` for `RequestMethod.GET`.
fn last_word(constant: Node<'_>) -> &str {
    simple_name(constant.field("field").unwrap_or(constant)).text()
}
