//! The parameters of a function, read from its text.

use crate::code::{Line, bracketed, items};
use crate::words::{is_letter, occurrences};

/// What a class is called through, besides its own name.
const CONSTRUCTORS: [&str; 5] = ["__init__", "constructor", "initialize", "init", "new"];
const MOST_LINES: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Parameters {
    pub(super) names: Vec<String>,
    required: usize,
    pub(super) is_variadic: bool,
}

impl Parameters {
    /// Whether a call may give this many.
    pub(super) fn take(&self, count: usize) -> bool {
        count >= self.required && (count <= self.names.len() || self.is_variadic)
    }

    /// Whether a call with these arguments is in order.
    pub(super) fn fit(&self, arguments: &[String]) -> bool {
        let keywords = arguments.iter().filter_map(|it| it.split_once('=')).map(|it| it.0.trim());
        let mut keywords = keywords.filter(|it| it.chars().all(is_letter));
        self.take(arguments.len())
            && (self.is_variadic || keywords.all(|it| self.names.iter().any(|name| name == it)))
    }

    /// Whether the arguments that bear their parameters' names still do in `later`.
    pub(super) fn names_hold(&self, later: &Self, arguments: &[String]) -> bool {
        let mut named =
            arguments.iter().enumerate().filter(|(at, it)| self.names.get(*at) == Some(it));
        named.all(|(at, it)| later.names.get(at) == Some(it))
    }
}

/// Those of the function `name`, or of its constructor if it is a class, and the line that has them.
/// `None` if it has several forms.
pub(super) fn parameters<'l>(lines: &'l [Line], name: &str) -> Option<(Parameters, &'l Line)> {
    let is_python_class =
        |line: &Line| line.spelling.starts_with(" class ") && line.text.ends_with(':');
    let list = |name: &str| {
        let heads = lines.iter().enumerate().filter(|it| !is_python_class(it.1));
        let mut forms = heads.filter_map(|(at, line)| {
            crate::declared_names(&line.text).find(|it| *it == name)?;
            let rest = &line.text[occurrences(&line.text, name).last()? + name.len()..];
            let rest = &rest[rest.find('(')?..];
            let text =
                if rest == "(" { wrapped(lines, at)? } else { joined(rest, &lines[at + 1..]) };
            Some((read(bracketed(&text)?), line))
        });
        forms.next().filter(|first| forms.all(|it| it.0 == first.0))
    };
    let is_class = name.starts_with(char::is_uppercase);
    list(name).or_else(|| CONSTRUCTORS.into_iter().filter(|_| is_class).find_map(list))
}

fn joined(start: &str, lines: &[Line]) -> String {
    lines.iter().take(MOST_LINES).fold(start.to_owned(), |text, it| text + &it.text)
}

/// The parameters under the line `head`, unless one takes several lines. A line of nothing but the
/// closing bracket is not among the lines, and leaves a gap in their numbers.
fn wrapped(lines: &[Line], head: usize) -> Option<String> {
    let follows = |at: usize| lines.get(at).is_some_and(|it| it.number == lines[at - 1].number + 1);
    let is_listed = |it: &&Line| it.parent == Some(head) && it.text.ends_with(',');
    let next = head + 1 + lines[head + 1..].iter().take_while(is_listed).count();
    let closes = |at: usize| {
        lines.get(at).is_some_and(|it| it.text.matches(')').count() > it.text.matches('(').count())
    };
    let end = match (follows(next), closes(next)) {
        (false, false) => next,
        (true, false) if follows(next + 1) && !closes(next + 1) => return None,
        _ => next + 1,
    };
    Some(joined("(", &lines[head + 1..end]) + ")")
}

fn read(list: &str) -> Parameters {
    let mut read = Parameters { names: Vec::new(), required: 0, is_variadic: false };
    for item in items(list) {
        let declared = item.split('=').next().unwrap_or(item).replace("::", ".");
        let head = declared.split(':').next().unwrap_or_default();
        let mut words = head.split(|it| !is_letter(it)).filter(|it| !it.is_empty());
        // Go puts the name first, and C and Java last.
        let is_go = head.split_once(' ').is_some_and(|it| {
            it.1.starts_with(['*', '['])
                || it.1.starts_with(char::is_uppercase)
                || ["string", "int", "bool", "int64", "error"].contains(&it.1)
        }) && !declared.contains(':')
            && !head.starts_with("final ");
        let Some(name) = (if is_go { words.next() } else { words.next_back() }) else { continue };
        if item.starts_with('*') || item.contains("...") {
            read.is_variadic = true;
        } else if !matches!(name, "self" | "cls" | "this") {
            read.required += usize::from(!item.contains('=') && !head.ends_with('?'));
            read.names.push(name.to_owned());
        }
    }
    read
}
