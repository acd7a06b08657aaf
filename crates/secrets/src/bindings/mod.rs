//! Values that are bound to a credential's name: by an assignment, a call, markup or a sentence.

mod assignment;
mod call;
mod entry;
mod nearby;
mod sentence;

use crate::Syntax;
use crate::literals;
use crate::names::{Label, Link, is_product, is_vague, label};
use crate::text::{
    after, first_line, head, indentation, is_in, is_name_letter, is_upper_case, last_line, pieces,
    range_in, skip_blanks, span, tail,
};
use crate::values::is_hash;

/// "Password" where it is not written in ASCII letters, or is several words.
const FOREIGN: [&str; 11] = [
    "contraseña",
    "Contraseña",
    "пароль",
    "Пароль",
    "mot de passe",
    "Mot de passe",
    "hasło",
    "密码",
    "密碼",
    "パスワード",
    "비밀번호",
];
/// Under these, a bare `key` is a credential.
const KEY_HEADINGS: &str =
    "api auth encryption jwt license mailgun openai sendgrid signing stripe twilio";
/// The longest first, where one starts another.
const OPERATORS: [&str; 22] = [
    "===", "!==", "||=", "??=", "::=", "==", "!=", ":=", "=>", "?=", "+=", "<-", "->", ":-", "||",
    "??", "?:", "\\\\", "=", ":", "：", "→",
];

pub(crate) fn find<'t>(text: &'t str, syntax: Syntax, found: &mut Vec<&'t str>) {
    let (mut rest, mut previous) = (text, "");
    loop {
        let (gap, from_name) = span(rest, |it| !is_name_letter(it));
        let name = span(from_name, |it| is_name_letter(it) || it == '-').0.trim_end_matches('-');
        if name.is_empty() {
            break;
        }
        rest = after(text, name);
        if name == "REDACTED" {
            rest = &rest[head(rest, 40).find(']').unwrap_or(0)..];
        } else if let Some(label) = label(
            if matches!(gap, " " | ".") || is_its_key(previous, gap, name) { previous } else { "" },
            name,
        ) {
            let known = found.len();
            let occurrence = Occurrence::new(text, name, label, syntax);
            occurrence.read(found);
            if found.len() == known {
                occurrence.read_before(found);
            }
            if found.len() == known {
                occurrence.read_nearby(found);
            }
            if found.len() == known {
                occurrence.read_back_reference(found);
            }
            // What was found is not searched again.
            let ends = found[known..].iter().map(|it| range_in(text, it).end);
            rest = &text[ends.fold(text.len() - rest.len(), usize::max)..];
        }
        previous = name;
    }
    for word in FOREIGN.iter().filter(|word| word.is_ascii() || !text.is_ascii()) {
        for (_, name) in text.match_indices(word) {
            Occurrence::new(text, name, Label::Password, syntax).read(found);
        }
    }
}

/// Whether `name` is the first key under a heading that makes it a credential: `jwt:`, `[stripe]`.
fn is_its_key(heading: &str, gap: &str, name: &str) -> bool {
    is_in("key", name)
        && is_in(KEY_HEADINGS, heading)
        && gap.contains([':', ']'])
        && !gap.contains(',')
}

/// One occurrence of a credential's name.
struct Occurrence<'t> {
    name: &'t str,
    label: Label,
    /// That of its own surroundings, so a comment in a program is prose.
    syntax: Syntax,
    /// A few lines of what is before it.
    before: &'t str,
    after: &'t str,
}

impl<'t> Occurrence<'t> {
    fn new(text: &'t str, name: &'t str, label: Label, syntax: Syntax) -> Self {
        let (before, after) = (tail(&text[..range_in(text, name).start], 200), after(text, name));
        let line = last_line(before);
        let is_comment =
            ["#", "//", "/*", "* ", "-- "].iter().any(|it| line.trim_start().starts_with(it))
                || line.contains(" // ")
                || line.contains(" # ");
        let is_in_string = ['"', '\'', '`']
            .iter()
            .any(|quote| line.matches(*quote).count() % 2 == 1 && !after.starts_with(*quote));
        let syntax = if is_comment || is_in_string { Syntax::Prose } else { syntax };
        let is_parameter = before.ends_with(['?', '&']) && after.starts_with('=');
        let is_given = syntax == Syntax::Prose && after.starts_with(" is ") && is_qualified(line);
        let is_used =
            ["with the ", "using the ", "with this "].iter().any(|it| before.ends_with(it));
        let is_flag = before.ends_with(" --");
        let is_named = label == Label::Key
            && (is_parameter
                || is_in("key", name)
                    && (is_given || is_used || is_flag || is_under_heading(before))
                || names_a_service(name, after));
        let label = if is_named { Label::NamedKey } else { label };
        Self { name, label, syntax, before, after }
    }

    fn line(&self) -> &'t str {
        last_line(self.before)
    }

    fn is_flag(&self) -> bool {
        self.before.ends_with('-')
            && self.before.trim_end_matches('-').ends_with([' ', '"', '\'', '`'])
    }

    /// Whether it is written like an environment variable.
    fn is_variable(&self) -> bool {
        is_upper_case(self.name) && self.name.is_ascii()
    }

    /// After a user's name, "pass" is no longer vague.
    fn is_vague(&self) -> bool {
        let follows_user = || pieces(self.line()).any(|it| is_in("login user username", it));
        is_vague(self.name) && !(is_in("pass", self.name) && follows_user())
    }

    fn offer(&self, link: Link, value: &'t str, found: &mut Vec<&'t str>) -> bool {
        let link = if is_vague(self.name) { link.min(Link::Likely) } else { link };
        // The header's scheme is no part of the credential.
        let value = match value.split_once(' ') {
            Some((scheme, rest)) if is_in("token bearer basic apikey key bot", scheme) => rest,
            _ => value,
        };
        let is_own_name =
            pieces(value).map(str::to_lowercase).eq(pieces(self.name).map(str::to_lowercase));
        let between = || first_line(head(self.after, 200)).split_once(value).map_or("", |it| it.0);
        // "The commit that fixed the token is …".
        let is_commit = self.syntax == Syntax::Prose
            && link != Link::Bound
            && is_hash(value)
            && [self.line(), between()].into_iter().any(speaks_of_commits);
        let is_secret = !is_own_name && !is_commit && self.label.accepts(link, value);
        found.extend(is_secret.then_some(value));
        is_secret
    }

    fn read(&self, found: &mut Vec<&'t str>) {
        let contracted = ["'s ", "’s "].iter().find_map(|it| self.after.strip_prefix(it));
        if contracted.is_some_and(|it| self.offer(Link::Likely, literals::value(it).0, found)) {
            return;
        }
        // The name may be in quotes, in a subscript or in bold.
        let closing = span(head(self.after, 6), |it| "\"'`]*\\”".contains(it)).0;
        let is_quoted = closing.contains(['"', '\'']);
        let rest = after(self.after, closing);
        let next = skip_blanks(rest);
        if self.read_entry(rest, found) {
            return;
        }
        if let Some(operator) = OPERATORS.iter().find(|it| next.starts_with(**it)) {
            let is_tight = rest.len() == next.len();
            self.read_assignment(operator, is_tight, &next[operator.len()..], found);
        } else if is_quoted && next.starts_with([',', ')']) {
            self.read_argument(next, found);
        } else if let Some(value) = declared_value(rest).filter(|_| !is_quoted) {
            self.read_assignment("=", false, value, found);
        } else if rest.starts_with(['(', '{']) || rest.starts_with(".equals(") {
            self.read_call(rest, found);
        } else if !is_quoted || self.syntax == Syntax::Prose {
            self.read_sentence(rest, found);
        }
    }
}

fn speaks_of_commits(text: &str) -> bool {
    pieces(text).any(|it| is_in("commit commits merged revision sha", it))
}

/// Whether the words before "key" make it somebody's, as in "our Acme events key" or "my new key".
fn is_qualified(line: &str) -> bool {
    let mut words = line.split_whitespace().rev().take(2);
    is_in("correct my new old our right your", words.clone().next().unwrap_or_default())
        || words.any(|it| it.chars().all(char::is_alphabetic) && is_product(it))
}

/// Whether the line that ends `before` is nested under a heading that makes its `key` a credential.
fn is_under_heading(before: &str) -> bool {
    let own = indentation(last_line(before));
    let mut above = before.rsplit('\n').skip(1).filter(|it| !it.trim().is_empty());
    let heading = above.find(|it| indentation(it) < own).and_then(|it| pieces(it).last());
    heading.is_some_and(|it| is_in(KEY_HEADINGS, it))
}

/// "The key for the weather API", which is no key of a map.
fn names_a_service(name: &str, after: &str) -> bool {
    let mut words = pieces(first_line(head(after, 60))).take(5);
    is_in("key", name)
        && after.starts_with(' ')
        && words.next().is_some_and(|it| is_in("for to of", it))
        && words.take_while(|it| *it != "is").any(|it| is_in("account api sandbox service", it))
}

/// What follows the `=` of a declaration, given what follows its name: ` string =`, `[32] =`,
/// ` &'static str =`, ` { get; set; } =`.
fn declared_value(rest: &str) -> Option<&str> {
    let (between, _) = first_line(head(rest, 60)).split_once('=')?;
    let value = &rest[between.len() + 1..];
    let kind = between.trim().trim_end_matches(':');
    let is_type = kind.chars().all(|it| is_name_letter(it) || " &'[]<>()?!.|*;{}".contains(it))
        && kind.matches('(').count() == kind.matches(')').count()
        && pieces(kind).count() <= 4
        && (kind.starts_with('[')
            || pieces(kind).any(|it| {
                is_in(
                    "str string byte bytes char varchar nvarchar text u final get optional any",
                    it,
                )
            }));
    (is_type && !value.starts_with(['=', '>'])).then_some(value)
}

/// `text` from its first word on, past blanks and Markdown's bold.
fn skip_emphasis(text: &str) -> &str {
    let is_bold = |it: &&str| !it.starts_with('*');
    let text = skip_blanks(text.strip_prefix("* ").or(text.strip_prefix("_ ")).unwrap_or(text));
    let text = text
        .strip_prefix("**")
        .filter(is_bold)
        .or(text.strip_prefix("__ "))
        .or(text.strip_prefix("</b>"))
        .map_or(text, skip_blanks);
    text.strip_prefix("**").filter(is_bold).unwrap_or(text)
}

/// Whether it may be the caption of a field, or its translation: `Passwort`, `mot de passe`.
fn is_caption(value: &str) -> bool {
    let mut letters = value.chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && letters.all(char::is_lowercase);
    is_capitalised || (2..=3).contains(&value.split(' ').count())
}
