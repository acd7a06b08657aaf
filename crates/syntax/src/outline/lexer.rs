//! Splits C, C++, C# and SQL into words, literals and marks. It needs no grammar, so nothing is an error.

use std::ops::Range;

use crate::tokens::Token;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    C,
    CSharp,
    Sql,
    /// SQL in whose strings a backslash escapes.
    MySql,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Word,
    Number,
    /// A string, a character or a quoted name.
    Quoted,
    Mark,
    Comment,
}

#[derive(Clone, Copy)]
pub(super) struct Lexeme<'a> {
    pub(super) sort: Sort,
    pub(super) text: &'a str,
    pub(super) start: u32,
    /// Whether it is the first on its line. A backslash before a line break continues the line.
    pub(super) starts_line: bool,
}

impl<'a> Lexeme<'a> {
    pub(super) fn end(&self) -> u32 {
        self.start + self.text.len() as u32
    }

    pub(super) fn bytes(&self) -> Range<usize> {
        self.start as usize..self.end() as usize
    }

    pub(super) fn token(&self) -> Token<'a> {
        let text = if self.text.contains('\r') {
            self.text.replace("\r\n", "\n").into()
        } else {
            self.text.into()
        };
        Token::new(text, self.start..self.end())
    }
}

/// The lexemes of `text`, without its comments.
pub(super) fn lex(text: &str, dialect: Dialect) -> impl Iterator<Item = Lexeme<'_>> {
    let (mut rest, mut starts_line) = (text, true);
    std::iter::from_fn(move || {
        loop {
            let first = rest.chars().next()?;
            if let Some(after) = rest.strip_prefix("\\\n").or_else(|| rest.strip_prefix("\\\r\n")) {
                rest = after;
            } else if first.is_whitespace() || first == '\u{feff}' {
                starts_line |= first == '\n';
                rest = &rest[first.len_utf8()..];
            } else {
                let (sort, length) = measure(rest, first, dialect);
                let start = (text.len() - rest.len()) as u32;
                let (found, after) = rest.split_at(rest.ceil_char_boundary(length));
                rest = after;
                if sort != Sort::Comment {
                    let starts_line = std::mem::take(&mut starts_line);
                    return Some(Lexeme { sort, text: found, start, starts_line });
                }
            }
        }
    })
}

/// The sort and length of the lexeme that `text` starts with.
fn measure(text: &str, first: char, dialect: Dialect) -> (Sort, usize) {
    let is_sql = matches!(dialect, Dialect::Sql | Dialect::MySql);
    let line = || text.find('\n').unwrap_or(text.len());
    let through = |from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    let run = |is_part: fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
    match (first, dialect) {
        ('/', _) if text.starts_with("/*") => (Sort::Comment, through(2, "*/")),
        ('/', _) if !is_sql && text.starts_with("//") => (Sort::Comment, line()),
        ('-', _) if is_sql && text.starts_with("--") => (Sort::Comment, line()),
        ('#', Dialect::MySql) => (Sort::Comment, line()),
        ('"', Dialect::CSharp) if text.starts_with("\"\"\"") => {
            let quotes = run(|c| c == '"');
            (Sort::Quoted, through(quotes, &text[..quotes]))
        }
        ('@', Dialect::CSharp) if text.starts_with("@\"") => {
            (Sort::Quoted, quoted(text, 1, false, true))
        }
        ('\'' | '"', _) => (Sort::Quoted, quoted(text, 0, dialect != Dialect::Sql, is_sql)),
        ('`', _) if is_sql => (Sort::Quoted, quoted(text, 0, false, false)),
        ('E' | 'e', Dialect::Sql) if text[1..].starts_with('\'') => {
            (Sort::Quoted, quoted(text, 1, true, true))
        }
        ('$', Dialect::Sql) => {
            let tag = text[1..].find(|c| !is_word(c)).map_or(text.len(), |length| length + 1);
            match text.get(..=tag).filter(|tag| tag.len() > 1 && tag.ends_with('$')) {
                Some(tag) => (Sort::Quoted, through(tag.len(), tag)),
                None => (Sort::Word, tag),
            }
        }
        ('0'..='9', _) if is_sql => (Sort::Number, run(|c| is_word(c) || c == '.')),
        ('0'..='9', _) => (Sort::Number, run(|c| is_word(c) || matches!(c, '.' | '\''))),
        _ if is_word(first) => {
            let (word, after) = text.split_at(run(is_word));
            let delimiter = after.strip_prefix('"').filter(|_| {
                dialect == Dialect::C && matches!(word, "R" | "LR" | "uR" | "UR" | "u8R")
            });
            match delimiter
                .and_then(|it| Some(&it[..it.bytes().take(17).position(|byte| byte == b'(')?]))
            {
                Some(delimiter) => {
                    (Sort::Quoted, through(word.len() + 1, &format!("){delimiter}\"")))
                }
                None => (Sort::Word, word.len()),
            }
        }
        _ if matches!(text.get(..2), Some("::" | "->" | "++" | "--" | "&&" | "||")) => {
            (Sort::Mark, 2)
        }
        _ => (Sort::Mark, 1),
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the literal whose quote is at `open`. One of several lines doubles a quote to hold it.
fn quoted(text: &str, open: usize, has_escapes: bool, has_lines: bool) -> usize {
    let (bytes, mut at) = (text.as_bytes(), open + 1);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' if has_escapes => at += 1 + usize::from(bytes[at..].starts_with(b"\\\r\n")),
            b'\n' if !has_lines => return at - usize::from(bytes[at - 1] == b'\r'),
            _ if byte != bytes[open] => {}
            _ if has_lines && bytes.get(at + 1) == Some(&byte) => at += 1,
            _ => return at + 1,
        }
        at += 1;
    }
    text.len()
}
