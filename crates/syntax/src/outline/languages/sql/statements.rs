//! Where the statements of a script end, in any of the common dialects.

use crate::outline::lexer::{Dialect, Lexeme, Sort, lex};
use crate::record::SymbolKind;

const ROUTINES: [&str; 5] = ["function", "procedure", "proc", "trigger", "package"];
const OBJECTS: [&str; 4] = ["table", "view", "type", "domain"];
const OTHERS: [&str; 3] = ["index", "sequence", "policy"];

pub(super) fn is(lexeme: &Lexeme<'_>, word: &str) -> bool {
    lexeme.text.eq_ignore_ascii_case(word)
}

pub(super) fn is_any(lexeme: &Lexeme<'_>, words: &[&str]) -> bool {
    words.iter().any(|word| is(lexeme, word))
}

pub(super) struct Script<'a> {
    lexemes: Vec<Lexeme<'a>>,
    dialect: Dialect,
    /// Whether lines of `GO` or `/` end its routines, which semicolons then do not.
    has_batches: bool,
}

pub(super) struct Statement<'l, 'a> {
    pub(super) lexemes: &'l [Lexeme<'a>],
    /// What it creates, and where the word is that says so.
    pub(super) creates: Option<(SymbolKind, usize)>,
}

impl<'a> Script<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let is_mysql = |line: &str| {
            let start = line.get(..9).unwrap_or_default();
            start.eq_ignore_ascii_case("delimiter")
                || (start.eq_ignore_ascii_case("create ta") && line.contains('`'))
                || line.starts_with(") ENGINE")
        };
        let dialect = if text.lines().any(is_mysql) { Dialect::MySql } else { Dialect::Sql };
        let mut script =
            Self { lexemes: lex_around_data(text, dialect), dialect, has_batches: false };
        script.has_batches = (0..script.lexemes.len()).any(|at| script.ends_batch(at));
        script
    }

    pub(super) fn statements(&self) -> impl Iterator<Item = Statement<'_, 'a>> {
        let mut start = 0;
        std::iter::from_fn(move || {
            let rest = self.lexemes.get(start..).filter(|rest| !rest.is_empty())?;
            let creates = creates(rest);
            let is_routine = creates.is_some_and(|(kind, _)| kind == SymbolKind::Function);
            let length = self.end(start, is_routine) - start;
            start += length;
            Some(Statement {
                lexemes: &rest[..length],
                creates: creates.filter(|it| it.1 < length),
            })
        })
    }

    /// `lexemes` with those inside each routine's quoted body in its place, unless its layout matters.
    pub(super) fn with_bodies(&self, lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
        let is_foreign = lexemes
            .windows(2)
            .any(|it| is(&it[0], "language") && !it[1].text.to_lowercase().contains("sql"));
        let mut all: Vec<Lexeme<'a>> = Vec::with_capacity(lexemes.len());
        for lexeme in lexemes {
            let is_body = !is_foreign
                && lexeme.sort == Sort::Quoted
                && all.last().is_some_and(|it| is_any(it, &["as", "do"]));
            let tag =
                lexeme.text.strip_prefix('$').and_then(|rest| rest.find('$')).map(|at| at + 2);
            match tag
                .filter(|_| is_body)
                .and_then(|tag| Some((tag, lexeme.text.get(tag..lexeme.text.len() - tag)?)))
            {
                Some((tag, body)) => {
                    let start = lexeme.start + tag as u32;
                    all.extend(
                        lex(body, self.dialect).map(|it| Lexeme { start: start + it.start, ..it }),
                    );
                }
                None => all.push(*lexeme),
            }
        }
        all
    }

    fn ends_batch(&self, at: usize) -> bool {
        let lexeme = &self.lexemes[at];
        let is_alone =
            lexeme.starts_line && self.lexemes.get(at + 1).is_none_or(|next| next.starts_line);
        is_alone
            && (is(lexeme, "go")
                || (lexeme.text == "/" && at > 0 && self.lexemes[at - 1].text == ";"))
    }

    /// The place after the statement that starts at `start`.
    fn end(&self, start: usize, is_routine: bool) -> usize {
        let lexemes = &self.lexemes;
        if self.ends_batch(start) {
            return start + 1;
        }
        // A command of the client ends with its line.
        if lexemes[start].text == "\\" || is(&lexemes[start], "delimiter") {
            return (start + 1..lexemes.len())
                .find(|&at| lexemes[at].starts_line)
                .unwrap_or(lexemes.len());
        }
        let (mut blocks, mut has_locals) = (0, false);
        for at in start + 1..lexemes.len() {
            let (before, lexeme) = (&lexemes[at - 1], &lexemes[at]);
            let next_is = |words| lexemes.get(at + 1).is_some_and(|next| is_any(next, words));
            let is_open = is_routine && (blocks > 0 || has_locals);
            let starts_another = || {
                lexeme.starts_line
                    && creates(&lexemes[at..]).is_some_and(|(kind, _)| {
                        !is_open || (kind == SymbolKind::Function && blocks <= 0)
                    })
            };
            if self.ends_batch(at)
                || (lexeme.starts_line && is(lexeme, "delimiter") && !is_routine)
                || starts_another()
            {
                return at;
            }
            if lexeme.text == ";" && !is_open {
                return at + 1;
            }
            if is_any(lexeme, &["as", "is"]) && blocks == 0 && self.has_batches {
                has_locals |= lexemes.get(at + 1).is_some_and(|next| next.sort != Sort::Quoted);
            } else if (is(lexeme, "begin") && !next_is(&["tran", "transaction", ";"]))
                || (is(lexeme, "case") && !is(before, "end"))
            {
                blocks += 1;
            } else if is(lexeme, "end") && !next_is(&["if", "loop", "while", "repeat", "for"]) {
                blocks -= 1;
            }
        }
        lexemes.len()
    }
}

/// What the statement that `lexemes` start with creates, and where the word is that says so.
fn creates(lexemes: &[Lexeme<'_>]) -> Option<(SymbolKind, usize)> {
    lexemes.first().filter(|first| is(first, "create"))?;
    let head = lexemes.iter().take(20).take_while(|it| !is_any(it, &[";", "(", "as", "on", "for"]));
    head.enumerate().find_map(|(at, word)| {
        let kinds = [
            (&ROUTINES[..], SymbolKind::Function),
            (&OBJECTS, SymbolKind::Class),
            (&OTHERS, SymbolKind::Variable),
        ];
        kinds.into_iter().find(|(words, _)| is_any(word, words)).map(|(_, kind)| (kind, at))
    })
}

/// The lexemes of a script, in which the rows after a `COPY ... FROM stdin;` are one.
fn lex_around_data(text: &str, dialect: Dialect) -> Vec<Lexeme<'_>> {
    const COPY: &str = "FROM stdin;";
    let (mut lexemes, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let rows = text[start..].find(COPY).map_or(text.len(), |at| start + at + COPY.len());
        let end = text[rows..].find("\n\\.").map_or(text.len(), |at| rows + at + 3);
        let code = lex(&text[start..rows], dialect);
        lexemes.extend(code.map(|it| Lexeme { start: it.start + start as u32, ..it }));
        if rows < end {
            lexemes.push(Lexeme {
                sort: Sort::Quoted,
                text: &text[rows..end],
                start: rows as u32,
                starts_line: true,
            });
        }
        start = end;
    }
    lexemes
}
