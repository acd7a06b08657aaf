//! The blocks and links of reStructuredText.

use std::ops::Range;

use super::{Form, Outline, code_blocks, is_in, lines};

const CODE: &str = "code code-block sourcecode";
const INCLUDING: &str = "include literalinclude image figure";
/// Directives whose content tells of the past, or is no prose.
const SKIPPED: &str = "versionchanged versionadded versionremoved deprecated toctree raw math \
                       testcode doctest testsetup todo";
/// Roles whose text is no name in the code.
const PLAIN_ROLES: &str = "ref term pep rfc issue pr ghissue abbr guilabel kbd mimetype mailheader";

pub(super) fn read(text: &str) -> Outline {
    let mut outline = Outline::of(text);
    let all: Vec<(usize, &str)> = lines(text, 0..text.len()).collect();
    let span = |rows: Range<usize>| match &all[rows] {
        [] => 0..0,
        rows => rows[0].0..rows[rows.len() - 1].0 + rows[rows.len() - 1].1.len(),
    };
    let (mut at, mut underlines) = (0, Vec::new());
    while let Some(&(start, line)) = all.get(at) {
        let (words, first) = (line.trim(), at);
        at += 1;
        if words.is_empty() || is_rule(words) {
            continue;
        }
        if let Some(rest) = words.strip_prefix(".. ") {
            let end = at + nested(&all[at..], line);
            let (name, argument) = rest.split_once("::").unwrap_or(("", ""));
            let argument = argument.trim();
            let argument_end = start + line.trim_end().len();
            let bytes = argument_end - argument.len()..argument_end;
            match name {
                "" => outline.add(span(first..at), Form::Comment),
                _ if is_in(CODE, name) => {
                    code_blocks::read(&mut outline, text, span(at..end), argument);
                }
                _ if is_in(INCLUDING, name) => {
                    outline.links.push(bytes);
                    outline.add(span(first..at), Form::Markup);
                }
                _ if is_in(SKIPPED, name) => {}
                _ => {
                    while at < end && all[at - 1].1.trim_end().ends_with('\\') {
                        let mark = all[at - 1].0 + all[at - 1].1.trim_end().len();
                        outline.blank(mark - 1..mark);
                        at += 1;
                    }
                    outline.blank(start..bytes.start);
                    outline.add(span(first..at), Form::Prose);
                    continue;
                }
            }
            at = end;
        } else if let Some(mark) =
            all.get(at).filter(|it| is_rule(it.1)).map(|it| it.1.as_bytes()[0])
        {
            underlines.extend((!underlines.contains(&mark)).then_some(mark));
            let level = underlines.iter().take_while(|it| **it != mark).count() + 1;
            outline.add(span(first..at), Form::Heading(level));
        } else {
            at += all[at..].iter().take_while(|it| continues_paragraph(it.1)).count();
            roles(&mut outline, text, span(first..at));
            outline.add(span(first..at), Form::Prose);
            if all[at - 1].1.trim_end().ends_with("::") {
                let end = at + nested(&all[at..], all[at - 1].1);
                code_blocks::read(&mut outline, text, span(at..end), "");
                at = end;
            }
        }
    }
    outline
}

/// How many of the rows are indented more than `head`.
fn nested(rows: &[(usize, &str)], head: &str) -> usize {
    let indent = |line: &str| line.len() - line.trim_start().len();
    rows.iter().take_while(|it| it.1.trim().is_empty() || indent(it.1) > indent(head)).count()
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3
        && line.starts_with(|it: char| it.is_ascii_punctuation())
        && line.trim_end().bytes().all(|it| it == line.as_bytes()[0] || b" +".contains(&it))
}

fn continues_paragraph(line: &str) -> bool {
    let line = line.trim();
    !line.is_empty()
        && !is_rule(line)
        && !["- ", "* ", "#. ", ".. ", "| "].iter().any(|it| line.starts_with(it))
}

/// Leaves of `` :func:`~cart.total` `` the backticks and the name, and of a link nothing.
fn roles(outline: &mut Outline, text: &str, bytes: Range<usize>) {
    let mut at = bytes.start;
    while let Some(open) = text[at..bytes.end].find('`').map(|it| at + it) {
        let quote = if text[open..bytes.end].starts_with("``") { "``" } else { "`" };
        let start = open + quote.len();
        let Some(end) = text[start..bytes.end].find(quote).map(|it| start + it) else { return };
        let before = text[at..open].rsplit([' ', '\n', '(']).next().unwrap_or_default();
        let role = before.strip_suffix(':').filter(|_| before.starts_with(':'));
        at = end + quote.len();
        if quote == "``" {
            continue;
        }
        let titled = text[start..end].strip_suffix('>').and_then(|it| it.rfind('<'));
        let target = titled.map_or(start..end, |it| start + it + 1..end - 1);
        let name = role.and_then(|it| it.rsplit(':').next()).unwrap_or_default();
        outline.blank(open - role.map_or(0, |_| before.len())..open);
        if is_in("doc download", name) || (titled.is_some() && role.is_none()) {
            outline.links.push(target);
            outline.blank(open..at);
        } else if text[at..].starts_with('_') || is_in(PLAIN_ROLES, name) {
            outline.blank(open..at);
        } else {
            let marks = text[target.clone()].bytes().take_while(|it| b"~!.".contains(it)).count();
            outline.blank(start..target.start + if name == "file" { 0 } else { marks });
            outline.blank(target.end..end);
        }
    }
}
