//! Calls that take a name and a value, and functions named for a credential.

use super::Occurrence;
use crate::literals::{self, quoted};
use crate::names::Link;
use crate::text::{
    after, head, is_in, is_name_letter, pieces, skip_space, span, starts_with_any_case,
};

impl<'t> Occurrence<'t> {
    /// `define("PASSWORD", "V")`, `getenv("PASSWORD") or "V"`.
    pub(super) fn read_argument(&self, next: &'t str, found: &mut Vec<&'t str>) {
        let opening = self.line().trim_end_matches(|it| is_name_letter(it) || ".-".contains(it));
        let is_first = opening.trim_end_matches(['"', '\'', ' ']).ends_with('(');
        let rest = skip_space(&next[1..]);
        let literal = if next.starts_with(',') {
            let named = ["default=", "default: ", "defaultValue: "]
                .iter()
                .find_map(|it| rest.strip_prefix(it));
            quoted(named.unwrap_or(rest)).map(|it| literals::unwrapped(it.0))
        } else {
            let fallbacks = ["or ", "||", "??", "?:", ".unwrap_or", ".orElse", ".getOrElse", "{"];
            let has_default = fallbacks.iter().any(|it| rest.starts_with(it));
            has_default.then(|| literals::in_expression(rest).first().copied()).flatten()
        };
        let callee = pieces(opening).last().unwrap_or_default();
        let is_setting = is_first && (self.is_variable() || is_in("property put", callee));
        if let Some(literal) = literal {
            self.offer(if is_setting { Link::Bound } else { Link::Likely }, literal, found);
        }
    }

    /// `setPassword("V")`, `password{"V"}`, and a function that only gives a literal back.
    pub(super) fn read_call(&self, rest: &'t str, found: &mut Vec<&'t str>) {
        let inside = skip_space(&rest[head(rest, 10).find(['(', '{']).map_or(0, |at| at + 1)..]);
        if let Some((literal, next)) = quoted(inside) {
            let is_setter = starts_with_any_case(self.name, "set")
                || self.name.starts_with("with")
                || rest.starts_with('{');
            let is_only = next.starts_with([')', '}']);
            self.offer(
                if is_setter && is_only { Link::Bound } else { Link::Likely },
                literal,
                found,
            );
        } else if let Some(body) = inside.strip_prefix(')') {
            let opening =
                span(head(body, 80), |it| is_name_letter(it) || " \t\r\n:{=->&".contains(it)).0;
            let is_body = opening.contains(['{', '=']) || opening.contains("return");
            if let Some((literal, _)) = quoted(after(body, opening)).filter(|_| is_body) {
                self.offer(Link::Likely, literal, found);
            }
        }
    }
}
