//! Which names a line seems to declare. It narrows a search to the few files worth parsing.

use crate::words::is_letter;

fn introduces(word: &str) -> bool {
    matches!(
        word,
        "def"
            | "defp"
            | "defmacro"
            | "defmodule"
            | "class"
            | "fn"
            | "func"
            | "fun"
            | "function"
            | "const"
            | "let"
            | "var"
            | "val"
            | "static"
            | "struct"
            | "enum"
            | "union"
            | "interface"
            | "protocol"
            | "trait"
            | "type"
            | "typealias"
            | "typedef"
            | "module"
            | "object"
            | "record"
            | "extension"
            | "mixin"
            | "define"
            | "macro_rules"
            | "local"
            | "attr_accessor"
            | "attr_reader"
            | "case"
            | "resource"
            | "variable"
            | "output"
            | "TABLE"
            | "VIEW"
            | "FUNCTION"
            | "EXISTS"
            | "table"
            | "view"
            | "exists"
            | "actor"
            | "namespace"
    )
}

/// What follows one of these is used, not declared.
fn opens_statement(word: &str) -> bool {
    matches!(
        word,
        "return"
            | "if"
            | "elif"
            | "else"
            | "for"
            | "while"
            | "switch"
            | "match"
            | "when"
            | "new"
            | "await"
            | "throw"
            | "raise"
            | "yield"
            | "assert"
            | "import"
            | "from"
            | "use"
            | "with"
            | "not"
            | "and"
            | "or"
            | "in"
            | "defer"
            | "go"
            | "del"
            | "except"
            | "catch"
            | "unless"
    )
}

/// The names that a line may declare, in any language: after a keyword, after a type, or at its
/// start. It errs towards too many, which a parser then sorts out.
pub fn declared_names(line: &str) -> impl Iterator<Item = &str> {
    let line = line.trim();
    let is_comment = line.starts_with(['*', '/', '>']) || line.starts_with("# ");
    // A Go method's receiver comes before its name.
    let after_receiver = line.strip_prefix("func (").and_then(|it| it.split_once(')'));
    let line = after_receiver.map_or(line, |it| it.1);
    let (head, tail) = line.split_at(line.find(['(', '=', '{', ';']).unwrap_or(line.len()));
    let head =
        if line.starts_with("pub(") { line.split(['=', '{']).next().unwrap_or(line) } else { head };
    let words = move || head.split(|it| !is_letter(it)).filter(|it| !it.is_empty()).take(12);
    let first = words().next().filter(|it| !is_comment && !opens_statement(it));
    let has_keyword = first.is_some() && words().any(introduces);
    let is_member = head.contains('.') && !has_keyword && !tail.starts_with('=');
    let count = words().count();
    let opens_body = line.ends_with(['{', '(']) || line.ends_with("{}") || after_receiver.is_some();
    let is_bare_call =
        count == 1 && tail.starts_with('(') && !opens_body && !head.starts_with(char::is_uppercase);
    let is_prose = count > 3 && tail.is_empty() && !head.contains(':') && !has_keyword;
    let declares = first.is_some() && !is_member && !is_bare_call && !is_prose;
    let named =
        words().zip(words().skip(1)).filter(move |it| declares && introduces(it.0)).map(|it| it.1);
    // `total: int = 0` and `static int total = 0`; in `Cart::total(`, the last word.
    let typed = head.split_once(": ").map_or(head, |it| it.0).split('<').next();
    let before_type = typed.and_then(|it| it.rsplit(|it| !is_letter(it)).find(|it| !it.is_empty()));
    let last = words().last().filter(|_| !head.contains(": ") && !tail.starts_with('{'));
    // Go puts a field's type after its name.
    let field = first.filter(|_| tail.is_empty() && count > 1);
    named.chain(before_type.into_iter().chain(last).chain(field).filter(move |_| declares))
}
