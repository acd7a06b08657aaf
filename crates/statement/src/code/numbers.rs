//! The values in a line of code.

use std::ops::Range;

use super::http_status;
use crate::quantity::{Quantity, Unit};
use crate::words::{is_letter, subwords};

/// A number in code, or a product of numbers.
#[derive(Debug, Clone)]
pub(crate) struct Number {
    pub(crate) quantity: Quantity,
    pub(crate) bytes: Range<usize>,
}

/// The values of a line, each with the unit that the line gives it.
pub(crate) fn quantities(line: &str) -> Vec<Number> {
    let mut found: Vec<Number> = Vec::new();
    let mut end = 0;
    for (at, _) in line.match_indices(|it: char| it.is_ascii_digit()) {
        let before = line[..at].strip_suffix(['v', 'V']).unwrap_or(&line[..at]);
        if at < end {
            continue;
        }
        end = literal_end(line, at);
        // `TLSv1.2` and `VERSION_17` hold versions, and `utf8` holds no number.
        let is_suffix = before.ends_with(is_letter);
        let is_java = before.ends_with("VERSION_") || before.ends_with("JVM_");
        if is_suffix && !is_java && !line[at..end].contains('.') {
            continue;
        }
        let literal = &line[before.len()..end];
        let literal = if is_java { &literal.replace('_', ".") } else { literal };
        let Some(mut quantity) = Quantity::parse(literal) else { continue };
        quantity.is_version |=
            quantity.unit.is_none() && (is_suffix || is_version(before, &line[at..end]));
        found.push(Number { quantity, bytes: before.len()..end });
        while work_out(line, &mut found) {}
    }
    let mut start = 0;
    for number in &mut found {
        let (before, after) = (&line[start..number.bytes.start], &line[number.bytes.end..]);
        number.quantity.unit = number.quantity.unit.or_else(|| unit_around(before, after));
        start = number.bytes.end;
    }
    let status = |(code, bytes): (u16, _)| Number { quantity: Quantity::of(code.into()), bytes };
    found.extend(http_status::named_in(line).map(status));
    found
}

/// Joins the last two numbers if they are a product, or a sum in brackets, as in `1024 * (80 + 32)`.
fn work_out(line: &str, found: &mut Vec<Number>) -> bool {
    let [.., left, right] = &found[..] else { return false };
    let Some((a, b)) = left.quantity.amount().zip(right.quantity.amount()) else { return false };
    let (before, after) = (&line[..left.bytes.start], &line[right.bytes.end..]);
    let is_factor = |open: &str| open.trim_end().ends_with('*') || after[1..].starts_with(" *");
    let is_bracketed = after.starts_with(')')
        && before.strip_suffix('(').is_some_and(|it| !it.ends_with(is_letter) && is_factor(it));
    let amount = match line[left.bytes.end..right.bytes.start].trim() {
        "*" => a * b,
        "<<" => a * b.exp2(),
        "**" => a.powf(b),
        "+" if is_bracketed => a + b,
        _ => return false,
    };
    let brackets = usize::from(is_bracketed);
    let bytes = left.bytes.start - brackets..right.bytes.end + brackets;
    found.truncate(found.len() - 2);
    found.push(Number { quantity: Quantity::of(amount), bytes });
    true
}

fn literal_end(line: &str, start: usize) -> usize {
    let rest = &line[start..];
    let ends = |(at, letter): &(usize, char)| match letter {
        '.' => !rest[at + 1..].starts_with(|it: char| it.is_ascii_digit()),
        '-' => !(rest[..*at].ends_with('e') && rest[at + 1..].starts_with(char::is_numeric)),
        _ => !is_letter(*letter),
    };
    start + rest.char_indices().find(ends).map_or(rest.len(), |it| it.0)
}

/// `^2.1`, `~> 2.1`, `requests>=2.31`, `"3.10"`, `go 1.22`.
fn is_version(before: &str, literal: &str) -> bool {
    let name = before.trim_end_matches(['=', '<', '>', '!']);
    let is_required =
        name.len() < before.len() && before.len() - name.len() == 2 && name.ends_with(is_letter);
    let lowercase = before.to_ascii_lowercase();
    before.trim_end().ends_with(['^', '~', '@'])
        || before.trim_end().ends_with("~>")
        || (literal.contains('.')
            && (is_required
                || name.trim_end().trim_end_matches(['=', '<', '>']).ends_with(['"', '\''])
                || lowercase.contains("version")
                || lowercase == "go "))
}

/// `10.minutes`, `10 * time.Minute`, `10, TimeUnit.SECONDS`, `from_secs(10)`, `TIMEOUT_MS = 10`.
fn unit_around(before: &str, after: &str) -> Option<Unit> {
    let name = after.trim_start_matches([' ', '*', '.', ',']);
    let (name, rest) =
        name.split_at(name.find(|it| !is_letter(it) && it != '.').unwrap_or(name.len()));
    let is_next_argument = rest.trim_start().starts_with(['=', ':']);
    let following = name.rsplit('.').next().filter(|_| !is_next_argument).and_then(Unit::named);
    let call = before.rsplit(',').next().unwrap_or(before);
    // "Requests per second" are no seconds.
    let is_rate = subwords(call).any(|it| it.eq_ignore_ascii_case("per"));
    following.or_else(|| subwords(call).filter_map(Unit::named).last().filter(|_| !is_rate))
}
