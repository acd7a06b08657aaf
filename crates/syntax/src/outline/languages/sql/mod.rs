//! SQL: tables with their columns, views, routines, triggers, types, indexes and sequences.
//!
//! No grammar covers the dialects and their procedural languages, so statements are found among the lexemes.

mod statements;

use std::ops::Range;
use std::sync::LazyLock;

use crate::languages::{Frontend, Quirks};
use crate::outline::docs;
use crate::outline::lexer::{Lexeme, Sort};
use crate::outline::uses::{self, Verb};
use crate::parse::{Grammar, Node};
use crate::record::{SymbolId, SymbolKind};
use crate::recorder::{Declaration, Recorder};
use crate::tokens::{Token, TokenRule};
use statements::{Script, Statement, is, is_any};

pub(crate) static FRONTEND: Frontend = Frontend {
    grammar: LazyLock::new(|| Grammar::none().lexed_by(tokens)),
    extract,
    treat: |_| TokenRule::Plain,
    quirks: Quirks::NONE,
};

const CONSTRAINTS: [&str; 12] = [
    "check",
    "constraint",
    "exclude",
    "foreign",
    "fulltext",
    "index",
    "key",
    "like",
    "period",
    "primary",
    "spatial",
    "unique",
];
/// Words that are followed by a parenthesis and are no function.
const KEYWORDS: [&str; 19] = [
    "all", "and", "any", "as", "check", "else", "exists", "from", "if", "in", "join", "key", "not",
    "on", "or", "over", "then", "unique", "values",
];

/// Names are blind to letter case, unless they are quoted.
fn tokens(text: &str) -> Vec<Token<'_>> {
    let token = |lexeme: Lexeme<'_>| match lexeme.sort {
        Sort::Word => Token::new(lexeme.text.to_lowercase().into(), lexeme.start..lexeme.end()),
        _ => lexeme.token().into_owned(),
    };
    let script = Script::new(text);
    let statements = script.statements();
    statements.flat_map(|statement| script.with_bodies(statement.lexemes)).map(token).collect()
}

fn extract(root: Node<'_>, out: &mut Recorder) {
    let script = Script::new(root.text());
    for statement in script.statements() {
        if out.must_stop() {
            return;
        }
        out.owner = SymbolId::FILE;
        let used = declare(root, &statement, out).unwrap_or(0);
        record_uses(root, &script.with_bodies(&statement.lexemes[used..]), out);
    }
}

/// Declares what a statement creates and makes that the owner. Gives the place after its name.
fn declare(root: Node<'_>, statement: &Statement<'_, '_>, out: &mut Recorder) -> Option<usize> {
    let ((kind, sort), lexemes) = (statement.creates?, statement.lexemes);
    let is_filler = |it: &Lexeme<'_>| is_any(it, &["if", "not", "exists", "concurrently", "body"]);
    let first = sort + 1 + lexemes[sort + 1..].iter().position(|it| !is_filler(it))?;
    let (mut parts, after) = dotted(lexemes, first);
    let name = parts.pop().filter(|_| !is(&lexemes[first], "on"))?;
    let list = list(&lexemes[after..]);
    let is_routine = kind == SymbolKind::Function;
    let is_body =
        |it: &&Lexeme<'_>| is_any(it, &["as", "begin", "is"]) || (!is_routine && it.text == "(");
    let bytes = lexemes[0].start..lexemes[lexemes.len() - 1].end();
    let body = lexemes[after..].iter().find(is_body).map_or(bytes.end, |it| it.start);
    let overload = if is_routine { format!("/{}", list.len()) } else { String::new() };
    let place = Place { bytes, name: lexemes[first].start, body };
    out.owner = add(root, out, kind, (Some(&parts.join(".")), name), &overload, place);
    if is_any(&lexemes[sort], &["table", "type"]) {
        for column in list.into_iter().filter(|it| !is_any(&it[0], &CONSTRAINTS)) {
            let bytes = column[0].start..column[column.len() - 1].end();
            let body = column.iter().find(|it| is(it, "default")).map_or(bytes.end, |it| it.start);
            if let Some(name) = dotted(column, 0).0.pop() {
                add(
                    root,
                    out,
                    SymbolKind::Variable,
                    (None, name),
                    "",
                    Place { name: bytes.start, bytes, body },
                );
            }
        }
    }
    Some(after)
}

/// Where a symbol, its name and its body start.
struct Place {
    bytes: Range<u32>,
    name: u32,
    body: u32,
}

fn add(
    root: Node<'_>,
    out: &mut Recorder,
    kind: SymbolKind,
    (qualifier, name): (Option<&str>, &str),
    overload: &str,
    place: Place,
) -> SymbolId {
    let (head, body, name_line) = (place.bytes.start, place.body, root.line_at(place.name));
    let bytes = place.bytes;
    let written = root.source(place.name..bytes.end).split([' ', '(', '\n']).next();
    out.explained.declared_in(written.unwrap_or_default(), name);
    let id = out.declare(Declaration {
        kind,
        name,
        name_node: root,
        bytes,
        head,
        body,
        qualifier,
        overload,
    });
    out.record[id].name_line = name_line;
    out.record[id].doc = docs::above(root.source(0..head), "--");
    id
}

/// The parts of the name that starts at `at`, without their quotes, and the place after it.
fn dotted<'a>(lexemes: &[Lexeme<'a>], mut at: usize) -> (Vec<&'a str>, usize) {
    let mut parts = Vec::new();
    loop {
        // `[name]`, a temporary `#name`, or a placeholder such as `@extschema@`
        at += lexemes
            .iter()
            .skip(at)
            .take(2)
            .take_while(|it| is_any(it, &["[", "@", "#", ":"]))
            .count();
        let Some(part) = lexemes.get(at).filter(|it| matches!(it.sort, Sort::Word | Sort::Quoted))
        else {
            return (parts, at.min(lexemes.len()));
        };
        parts.push(part.text.trim_matches(['"', '`', '\'']));
        at += 1;
        if lexemes
            .get(at)
            .is_some_and(|it| it.text == "]" || (it.text == "@" && it.start == part.end()))
        {
            at += 1;
        }
        if lexemes.get(at).is_none_or(|it| it.text != ".") {
            return (parts, at);
        }
        at += 1;
    }
}

/// The items between the parentheses that `lexemes` start with.
fn list<'l, 'a>(lexemes: &'l [Lexeme<'a>]) -> Vec<&'l [Lexeme<'a>]> {
    let (mut items, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, lexeme) in lexemes.iter().enumerate() {
        depth += i32::from(lexeme.text == "(") - i32::from(lexeme.text == ")");
        if depth <= 0 || (depth == 1 && lexeme.text == ",") {
            items.extend(lexemes.get(start..at).filter(|item| !item.is_empty()));
            start = at + 1;
        }
        if depth <= 0 {
            break;
        }
    }
    items
}

/// Records the functions that are called, and the tables that are named.
fn record_uses(root: Node<'_>, lexemes: &[Lexeme<'_>], out: &mut Recorder) {
    let mut at = 0;
    while at < lexemes.len() {
        let (parts, after) = dotted(lexemes, at);
        let is_after = |words| at > 0 && is_any(&lexemes[at - 1], words);
        let is_called = lexemes.get(after).is_some_and(|it| it.text == "(");
        let verb = if is_after(&["into", "references", "table", "update"])
            || (is_after(&["from", "join"]) && !is_called)
        {
            Some(Verb::Read)
        } else {
            (is_called || is_after(&["call", "exec"])).then_some(Verb::Call)
        };
        if let (Some(verb), Some(name)) = (verb, parts.last())
            && !is_any(&lexemes[after - 1], &KEYWORDS)
            && !lexemes[after - 1].text.starts_with('\'')
        {
            uses::record(out, verb, root, lexemes[after - 1].start, name);
        }
        at = after.max(at + 1);
    }
}
