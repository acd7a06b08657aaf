//! Markup, and entries whose name and value are separate fields.

use super::Occurrence;
use crate::Syntax;
use crate::literals::{self, quoted};
use crate::names::Link;
use crate::text::{after, head, is_in, is_name_letter, pieces, skip_blanks, span, tail};

impl<'t> Occurrence<'t> {
    /// `<password>V<`, and a name and a value that are fields of one entry: `name: PASSWORD`
    /// with `value: V`, or `variable "password"` with `default = "V"`.
    pub(super) fn read_entry(&self, rest: &'t str, found: &mut Vec<&'t str>) -> bool {
        let opening = self.line().trim_end_matches(|it| is_name_letter(it) || ".-:".contains(it));
        let element = |text: &'t str| {
            let content = head(text, 2000).trim_start();
            span(content.strip_prefix("<![CDATA[").unwrap_or(content), |it| it != '<' && it != '\n')
                .0
                .trim_end_matches("]]>")
                .trim()
        };
        if let Some(content) = rest.strip_prefix('>') {
            let content = element(content);
            let is_closed = head(after(rest, content), 40)
                .trim_start()
                .trim_start_matches("]]>")
                .starts_with("</");
            let is_tag = opening.ends_with('<') || self.after.starts_with(['"', '\'']);
            // Between the tags of a page stands the label of a field.
            let link = if opening.ends_with('<') || opening.ends_with("key=\"") {
                Link::Bound
            } else {
                Link::Likely
            };
            return is_tag && is_closed && self.offer(link, content, found);
        }
        if let Some(rest) = rest.strip_prefix("</key>").or_else(|| rest.strip_prefix("</name>")) {
            let tag = head(rest, 80).trim_start();
            let content = tag.strip_prefix("<string>").or_else(|| tag.strip_prefix("<value>"));
            return content
                .is_some_and(|it| self.offer(Link::Bound, element(after(rest, &it[..0])), found));
        }
        let field = opening.trim_end_matches([' ', '"', '\'', '=', ':']);
        let is_entry = field.len() < opening.len()
            && pieces(tail(field, 12)).last().is_some_and(|it| is_in("name key variable", it));
        if !is_entry || !skip_blanks(rest).starts_with(['\r', '\n', ',', '{', 'v', 'V']) {
            return false;
        }
        let entry = span(head(rest, 400), |it| !"}>".contains(it)).0;
        let lines = if rest.trim_start().starts_with('{') { 6 } else { 2 };
        let value = entry.split('\n').take(lines).find_map(|line| {
            let word = pieces(line).find(|it| is_in("value default", it))?;
            let value = skip_blanks(after(rest, word).trim_start_matches(['"', '\'']))
                .strip_prefix([':', '='])?;
            Some(skip_blanks(value))
        });
        value.is_some_and(|it| {
            let link = if quoted(it).is_some() || self.syntax != Syntax::Code {
                Link::Bound
            } else {
                Link::Nearby
            };
            self.offer(link, literals::value(it).0, found)
        })
    }
}
