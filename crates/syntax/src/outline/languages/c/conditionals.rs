//! Chooses the branches of `#if` that can be parsed together.

use crate::outline::lexer::{Dialect, Lexeme, lex};

/// A file's lines: each is code, or one directive.
pub(super) fn lines<'l, 'a>(lexemes: &'l [Lexeme<'a>]) -> impl Iterator<Item = &'l [Lexeme<'a>]> {
    lexemes.chunk_by(|_, next| !next.starts_line)
}

/// The word after a line's `#`, if it is a directive.
pub(super) fn directive<'a>(line: &[Lexeme<'a>]) -> Option<&'a str> {
    line.first()
        .filter(|it| it.starts_line && it.text == "#")
        .map(|_| line.get(1).map_or("", |it| it.text))
}

struct Conditional {
    /// How many brackets were open, and where the last code ended, when the branch started.
    depth: i32,
    last_code: u32,
    is_shown: bool,
    /// A branch was shown beside which no other can stand.
    is_settled: bool,
}

/// Each line, with whether the parser is to see it, or for a directive what follows it.
///
/// All branches are shown if each holds whole declarations. If one holds only part of a declaration, the
/// later ones are hidden.
pub(super) fn choose<'l, 'a>(
    lexemes: &'l [Lexeme<'a>],
) -> impl Iterator<Item = (&'l [Lexeme<'a>], bool)> {
    let mut open: Vec<Conditional> = Vec::new();
    let (mut depth, mut last_code, mut is_between) = (0, 0, true);
    lines(lexemes).map(move |line| {
        let is_shown = open.last().is_none_or(|it| it.is_shown);
        match (directive(line), open.last_mut()) {
            (Some("if" | "ifdef" | "ifndef"), _) => {
                let is_never =
                    matches!(line, [_, _, condition] if matches!(condition.text, "0" | "false"));
                open.push(Conditional {
                    depth,
                    last_code,
                    is_shown: is_shown && !is_never,
                    is_settled: !is_shown,
                });
            }
            (Some("else" | "elif" | "elifdef" | "elifndef"), Some(it)) => {
                it.is_settled |= depth != it.depth || (last_code != it.last_code && !is_between);
                (it.is_shown, it.last_code) = (!it.is_settled, last_code);
            }
            (Some("endif"), _) => drop(open.pop()),
            (None, _) if is_shown => {
                for lexeme in line {
                    depth += i32::from(matches!(lexeme.text, "(" | "{"))
                        - i32::from(matches!(lexeme.text, ")" | "}"));
                    (last_code, is_between) =
                        (lexeme.end(), matches!(lexeme.text, ";" | "}" | "," | "]"));
                }
            }
            _ => {}
        }
        (line, open.last().is_none_or(|it| it.is_shown))
    })
}

/// C#'s grammar parses only the first branch. Each other that can stand beside it is shown as a further `#if`.
pub(in crate::outline::languages) fn csharp_stand_in(text: &str) -> Option<String> {
    if !text.contains("#el") {
        return None;
    }
    let lexemes: Vec<_> = lex(text, Dialect::CSharp).collect();
    let mut stand_in = text.to_owned();
    for (line, _) in choose(&lexemes).filter(|(_, is_shown)| *is_shown) {
        match directive(line) {
            Some("else") => stand_in.replace_range(line[1].bytes(), "if X"),
            Some("elif") => stand_in.replace_range(line[1].bytes(), "if  "),
            _ => {}
        }
    }
    Some(stand_in)
}
