//! `name = value` and `name: value`.

use super::{Occurrence, declared_value, is_caption, skip_emphasis};
use crate::Syntax;
use crate::literals::{self, bare, quoted};
use crate::names::{Label, Link};
use crate::text::{
    after, first_line, head, indentation, is_in, is_name_letter, pieces, skip_blanks, skip_space,
    starts_with_any_case,
};

impl<'t> Occurrence<'t> {
    pub(super) fn read_assignment(
        &self,
        operator: &str,
        is_tight: bool,
        rest: &'t str,
        found: &mut Vec<&'t str>,
    ) {
        if operator == ":" {
            let is_in_address = is_tight && self.before.ends_with(':') && !rest.starts_with(' ');
            if rest.starts_with([':', '/']) || is_in_address {
                return;
            }
            // A type stands between the name and its value.
            if let Some(value) = declared_value(rest).filter(|_| self.syntax != Syntax::Settings)
                && (quoted(skip_blanks(value)).is_some() || self.syntax == Syntax::Code)
            {
                return self.read_assignment("=", false, value, found);
            }
            // Swift's computed property.
            if let Some(body) = rest.strip_prefix(" String ") {
                return self.read_call(body, found);
            }
        }
        let is_tight = is_tight && !rest.starts_with([' ', '\t']);
        let start = if self.syntax == Syntax::Code && operator == "=" {
            skip_space(rest)
        } else {
            skip_emphasis(rest)
        };
        // YAML's anchors and tags stand before the value.
        let is_tagged =
            self.syntax == Syntax::Settings && (start.starts_with('&') || start.starts_with("!!"));
        let start = head(start, 60)
            .split_once(' ')
            .filter(|it| is_tagged && !it.0.contains('\n'))
            .map_or(start, |it| &start[it.0.len() + 1..]);
        // Rust takes an array out of a literal so.
        let start = start.strip_prefix('*').filter(|it| it.starts_with("b\"")).unwrap_or(start);
        let is_comparison = matches!(operator, "==" | "===" | "!=" | "!==" | "->" | "→");
        // In `ok ? password : "none"` nothing is bound.
        let is_branch = operator == ":" && self.line().contains(" ? ");
        let link = if is_comparison || is_branch { Link::Likely } else { Link::Bound };
        if let Some(lines) = literals::here_document(start) {
            lines.for_each(|line| _ = self.offer(Link::Likely, line, found));
            return;
        }
        let opening = first_line(head(start, 400)).trim_end();
        if matches!(opening, "" | "|" | "|-" | ">" | ">-") && self.syntax != Syntax::Code {
            return self.read_block(start, !opening.is_empty(), found);
        }
        let is_found = if let Some((literal, _)) = quoted(start) {
            let literal = literals::unwrapped(literal);
            let literal = literals::default_in(literal).unwrap_or(literal);
            let is_code_span = start.starts_with('`') && self.syntax == Syntax::Prose;
            let is_caption = !matches!(operator, "=" | ":=") && is_caption(literal)
                || !literal.is_ascii() && !literal.contains(|it: char| it.is_ascii_digit());
            let is_unsure = is_caption
                || is_code_span && (self.label < Label::Password || literal.contains('_'));
            is_code_span && self.read_pair(start, found)
                || self.offer(if is_unsure { Link::Likely } else { link }, literal, found)
        } else {
            self.read_bare(operator, is_tight, link, start, found)
        };
        // A literal may be joined to others, or be an argument or a default.
        let is_joined = is_found && quoted(start).is_some();
        for literal in
            literals::in_expression(start).into_iter().skip(usize::from(quoted(start).is_some()))
        {
            let is_sure = self.label == Label::Password && !is_comparison
                || is_joined
                || start.starts_with("() =>")
                || starts_with_any_case(start.trim_start_matches(['"', '\'']), "bearer ");
            self.offer(
                if is_sure && self.syntax != Syntax::Settings {
                    Link::Likely
                } else {
                    Link::Nearby
                },
                literal,
                found,
            );
        }
    }

    /// A value without quotes.
    fn read_bare(
        &self,
        operator: &str,
        is_tight: bool,
        link: Link,
        start: &'t str,
        found: &mut Vec<&'t str>,
    ) -> bool {
        let mut value = bare(start);
        let rest = after(start, value);
        let remainder = first_line(head(rest, 200));
        let remainder = remainder.split(" #").next().unwrap_or(remainder).trim_end();
        let starts_line = self
            .line()
            .trim_start_matches([' ', '\t', '-'])
            .chars()
            .all(|it| is_name_letter(it) || ".-\"'".contains(it));
        let is_argument = rest.starts_with([',', ')']) || self.line().ends_with('(');
        let link = match self.syntax {
            Syntax::Code => return self.read_pair(start, found),
            _ if is_in("token bearer basic apikey bot", value) && rest.starts_with(' ') => {
                value = bare(skip_blanks(rest));
                Link::Likely
            }
            _ if is_argument => Link::Likely,
            _ if operator == ":-" => link,
            _ if is_tight && operator == "=" => {
                let is_field = self.before.ends_with([';', '&', '?']) || rest.starts_with(';');
                let is_data = self.syntax == Syntax::Settings
                    || self.is_variable()
                    || self.is_flag()
                    || is_field
                    || starts_line && self.label == Label::Password && !value.contains('_');
                if is_data { link } else { Link::Likely }
            }
            Syntax::Settings if starts_line => {
                value = &start[..value.len() + remainder.len()];
                // Kubernetes and Compose refer to a stored secret by its name.
                let may_be_name = self.label < Label::Password
                    && !self.is_variable()
                    && value.contains(['-', '_']);
                if may_be_name || is_caption(value) { Link::Likely } else { link }
            }
            _ if self.is_plain_password(operator, value, remainder) => link,
            _ => Link::Likely,
        };
        // In `Cookie: session=V` the value has a name of its own.
        let value = match value.split_once('=') {
            Some((name, inner))
                if operator == ":"
                    && inner.len() > 2
                    && self.label < Label::Secret
                    && name.bytes().all(|it| it.is_ascii_lowercase()) =>
            {
                inner
            }
            _ => value,
        };
        self.read_pair(start, found) || self.offer(link, value, found)
    }

    /// Whether in prose a plain word is the password itself: it ends the line, and the name is
    /// that of a setting or follows a user's name.
    fn is_plain_password(&self, operator: &str, value: &str, remainder: &str) -> bool {
        let lines = self.before.rsplit('\n').take(2);
        let follows_user = lines
            .flat_map(|line| line.split(':').rev().skip(1))
            .filter_map(|it| pieces(it).last())
            .any(|it| is_in("user username login", it));
        let is_setting = self.is_variable() && self.name.contains('_');
        let is_participle = ["ed", "ing", "ly", "able"].iter().any(|it| value.ends_with(it));
        self.label == Label::Password
            && operator == ":"
            && remainder.is_empty()
            && !is_participle
            && !value.contains('_')
            && (follows_user || is_setting || value.len() >= 15)
    }

    /// `credentials: admin / V`, `auth: admin:V`.
    pub(super) fn read_pair(&self, start: &'t str, found: &mut Vec<&'t str>) -> bool {
        let is_pair = self.syntax != Syntax::Code
            && pieces(self.name).last().is_some_and(|it| is_in("credentials creds auth", it))
            || self.before.ends_with('/');
        let password = is_pair.then(|| crate::commands::password_of_pair(start)).flatten();
        found.extend(password);
        password.is_some()
    }

    /// A value on the lines below its name: YAML's blocks and lists, or a fenced block.
    pub(super) fn read_block(&self, start: &'t str, is_scalar: bool, found: &mut Vec<&'t str>) {
        let indent = self.line().len() - self.line().trim_start_matches([' ', '\t', '-']).len();
        for line in literals::indented(start, indent).take(60) {
            let item = line.strip_prefix("- ").unwrap_or(line);
            match item.split_once(": ") {
                Some((key, value)) if is_in("value default", key) => {
                    self.offer(Link::Likely, literals::value(value).0, found)
                }
                Some((key, value)) => {
                    let is_about = pieces(key)
                        .last()
                        .is_some_and(|it| is_in("id name ref sha hash version", it));
                    self.label >= Label::Secret
                        && !is_about
                        && self.offer(Link::Nearby, literals::value(value).0, found)
                }
                None if is_scalar => self.offer(Link::Bound, item, found),
                None => {
                    literals::value(item).1.len() <= 1
                        && self.offer(Link::Likely, literals::value(item).0, found)
                }
            };
        }
        let is_fence = |line: &&str| line.is_empty() || line.starts_with("```");
        let next = head(start, 2000).lines().skip(1).take(4).find(|it| !is_fence(&it.trim()));
        if let Some(line) =
            next.filter(|it| self.syntax == Syntax::Prose || indentation(it) > indent)
        {
            let (value, rest) = literals::value(line.trim());
            if rest.len() <= 1 && !value.contains('=') | value.ends_with('=') && rest != ":" {
                self.offer(Link::Likely, value, found);
            }
        }
    }
}
