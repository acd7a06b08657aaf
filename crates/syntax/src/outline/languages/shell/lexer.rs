//! Splits a shell script into the tokens that count in a fingerprint. The grammar misreads
//! ordinary scripts, and misreads them otherwise once they are formatted.
//!
//! Every simple command ends in a `;`, however it was ended. A word is one token or several, of
//! which the later ones are marked as opening a group.

use std::borrow::Cow;
use std::ops::Range;

use crate::outline::guards;
use crate::tokens::Token;

/// Deeper expansions are text.
const MAX_DEPTH: usize = 64;
const OPERATORS: [&str; 20] = [
    ";;&", "&>>", "<<<", "<<-", ";;", ";&", "&&", "||", "|&", "&>", "<<", ">>", "<&", ">&", "<>",
    ">|", "&", "|", "<", ">",
];
/// The reserved words that no argument follows.
const RESERVED: [&str; 13] =
    ["if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}", "!", "esac"];

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    Lexer::run(text).tokens
}

/// The script without what the grammar misreads: the patterns of a `case`, and assignments that
/// stand together with no command.
pub(super) fn stand_in(text: &str) -> Option<String> {
    let mut bytes = guards::only_ascii(text).unwrap_or_else(|| text.to_owned()).into_bytes();
    for (range, filler) in Lexer::run(text).covered {
        bytes[range].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = filler);
    }
    String::from_utf8(bytes).ok()
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Where the script or here document ends.
    end: usize,
    /// Where the text starts that is in no token yet.
    taken: usize,
    is_in_word: bool,
    is_in_backticks: bool,
    depth: usize,
    /// The operator and delimiter of each here document that starts on the next line.
    heredocs: Vec<(&'a str, &'a str)>,
    tokens: Vec<Token<'a>>,
    /// What the grammar is not shown, and the character in its place.
    covered: Vec<(Range<usize>, u8)>,
}

/// The simple command that is being read.
#[derive(Default)]
struct Command<'a> {
    first: &'a str,
    words: usize,
    /// Where each of its assignments ends.
    assignments: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Subshell,
    CaseHead,
    CasePatterns,
    CaseBody,
}

impl<'a> Lexer<'a> {
    fn run(text: &'a str) -> Self {
        let at = text.len() - text.trim_start_matches('\u{feff}').len();
        let (is_in_word, is_in_backticks, depth, heredocs, tokens, covered) = Default::default();
        let (end, taken) = (text.len(), at);
        let mut lexer = Self {
            text,
            at,
            end,
            taken,
            is_in_word,
            is_in_backticks,
            depth,
            heredocs,
            tokens,
            covered,
        };
        while lexer.at < end {
            lexer.commands();
            lexer.take(1);
        }
        lexer
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..self.end]
    }

    fn advance(&mut self, bytes: usize) {
        self.at = (self.at + bytes).min(self.end);
    }

    fn skip(&mut self, bytes: usize) {
        self.advance(bytes);
        self.taken = self.at;
    }

    /// Makes a token of the next bytes, spelt as given.
    fn take_as(&mut self, bytes: usize, spelling: impl Into<Cow<'a, str>>) {
        self.advance(bytes);
        let mut token = Token::new(spelling.into(), self.taken as u32..self.at as u32);
        token.opens = u16::from(std::mem::replace(&mut self.is_in_word, true));
        self.tokens.push(token);
        self.taken = self.at;
    }

    /// Makes a token of the text so far and the next bytes, if there are any.
    fn take(&mut self, bytes: usize) {
        self.advance(bytes);
        match self.text.get(self.taken..self.at) {
            None | Some("") => {}
            Some(text) if text.contains('\r') => self.take_as(0, text.replace("\r\n", "\n")),
            Some(text) => self.take_as(0, text),
        }
    }

    fn skip_space(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r', ..] => self.skip(1),
                [b'\\', b'\n', ..] => self.skip(2),
                [b'\\', b'\r', b'\n', ..] => self.skip(3),
                rest @ [b'#', ..] => self.skip(memchr::memchr(b'\n', rest).unwrap_or(rest.len())),
                _ => break,
            }
        }
        self.is_in_word = false;
    }

    /// Reads up to a `)` or backtick that was not opened here.
    fn commands(&mut self) {
        let (mut command, mut within) = (Command::default(), Vec::new());
        loop {
            self.skip_space();
            let (rest, inner) = (self.rest(), within.last().copied());
            let operator = OPERATORS.into_iter().find(|it| rest.starts_with(it.as_bytes()));
            match (rest, operator) {
                ([], _) => break,
                ([b'`', ..], _) if self.is_in_backticks => break,
                ([b')', ..], _) if inner.is_none() => break,
                ([b'<' | b'>', b'(', ..], _) => self.command_word(&mut command, &mut within),
                (_, Some(operator)) if operator.contains(['<', '>']) => {
                    self.redirection(operator);
                    command.words += 1;
                }
                (_, Some(operator)) if operator.starts_with(';') => {
                    self.end_command(&mut command, true);
                    if operator == ";;" {
                        self.skip(2);
                    } else {
                        self.take(operator.len());
                    }
                    expect_patterns(&mut within);
                }
                (_, Some(operator)) => {
                    self.end_command(&mut command, false);
                    self.take(operator.len());
                }
                ([mark @ (b'\n' | b';'), ..], _) => {
                    if inner != Some(Within::CaseHead) {
                        self.end_command(&mut command, true);
                    }
                    self.skip(1);
                    if *mark == b'\n' {
                        self.heredoc_bodies();
                    }
                }
                ([b'(', ..], _) if inner == Some(Within::CasePatterns) => {
                    self.covered.push((self.at..self.at + 1, b' '));
                    self.skip(1);
                }
                ([b'(', b'(', ..], _) => {
                    self.arithmetic();
                    command.words += 1;
                }
                ([b'(', after @ ..], _) => {
                    command = Command::default();
                    if after.trim_ascii_start().starts_with(b")") {
                        self.skip(rest.len() - after.trim_ascii_start().len() + 1);
                    } else {
                        within.push(Within::Subshell);
                        self.take(1);
                    }
                }
                ([b')', ..], _) => {
                    self.end_command(&mut command, true);
                    let is_pattern = within.pop() == Some(Within::CasePatterns);
                    within.extend(is_pattern.then_some(Within::CaseBody));
                    self.take(1);
                }
                _ => self.command_word(&mut command, &mut within),
            }
        }
        self.end_command(&mut command, true);
    }

    fn end_command(&mut self, command: &mut Command<'_>, is_marked: bool) {
        let Command { words, assignments, .. } = std::mem::take(command);
        if let Some((_, earlier)) = assignments.split_last().filter(|_| assignments.len() == words)
        {
            self.covered.extend(earlier.iter().map(|&end| (end..end + 1, b';')));
        }
        let end = self.tokens.last().map(|it| it.bytes.end).filter(|_| is_marked && words > 0);
        self.tokens.extend(end.map(|end| Token::new(";".into(), end..end)));
    }

    fn command_word(&mut self, command: &mut Command<'a>, within: &mut Vec<Within>) {
        if (command.first, command.words) == ("for", 2) && self.rest().starts_with(b"do") {
            self.end_command(command, true);
        }
        let (start, is_assignment) = (self.at, self.word());
        let (word, inner) = (self.text.get(start..self.at).unwrap_or_default(), within.last());
        match (inner, word, command.words) {
            (Some(Within::CasePatterns | Within::CaseBody), "esac", 0) => drop(within.pop()),
            (Some(Within::CasePatterns), ..) => self.covered.push((start..self.at, b'x')),
            (Some(Within::CaseHead), "in", 1) => {
                expect_patterns(within);
                *command = Command::default();
            }
            (_, "case", 0) => within.push(Within::CaseHead),
            (_, "function", 0) => {
                self.tokens.pop();
                self.skip_space();
                self.word();
            }
            (_, _, 0) if RESERVED.contains(&word) => {}
            _ => {
                command.first = if command.words == 0 { word } else { command.first };
                command.words += 1;
                command.assignments.extend(is_assignment.then_some(self.at));
            }
        }
    }

    fn redirection(&mut self, operator: &'a str) {
        // The 2 of `2>` is no argument.
        let follows = self.tokens.last().filter(|it| it.bytes.end as usize == self.at);
        self.is_in_word = follows.is_some_and(|it| it.text.parse::<u8>().is_ok());
        self.take(operator.len());
        if matches!(operator, "<<" | "<<-") {
            self.skip_space();
            let start = self.at;
            self.word();
            self.heredocs.push((operator, self.text.get(start..self.at).unwrap_or_default()));
        }
    }

    fn heredoc_bodies(&mut self) {
        for (operator, delimiter) in std::mem::take(&mut self.heredocs) {
            let (name, outer_end) = (delimiter.replace(['"', '\'', '\\'], ""), self.end);
            let mut lines = self.rest().split_inclusive(|it| *it == b'\n').peekable();
            let is_body = |line: &&[u8]| line.trim_ascii() != name.as_bytes();
            self.end = self.at
                + std::iter::from_fn(|| lines.next_if(is_body)).map(<[u8]>::len).sum::<usize>();
            while let rest @ [first, ..] = self.rest() {
                let starts_line = self.text.as_bytes()[self.at - 1] == b'\n';
                if *first == b'\t' && starts_line && operator == "<<-" {
                    self.take(0);
                    self.skip(rest.iter().take_while(|it| **it == b'\t').count());
                } else if *first == b'\n' {
                    self.take(1);
                } else if name == delimiter {
                    self.character(true);
                } else {
                    self.advance(1);
                }
            }
            self.take(0);
            self.end = outer_end;
            self.skip(lines.next().map_or(0, |line| line.trim_ascii_end().len()));
            self.skip(usize::from(self.rest().starts_with(b"\r")));
            self.skip(usize::from(self.rest().starts_with(b"\n")));
        }
    }

    /// Says whether it is an assignment.
    fn word(&mut self) -> bool {
        let (start, rest) = (self.at, self.rest());
        let name = rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'_').count();
        let sign =
            [&b"="[..], b"+="].into_iter().find(|it| name > 0 && rest[name..].starts_with(it));
        if let Some(sign) = sign {
            self.take(name);
            self.take(sign.len());
            if self.rest().starts_with(b"(") {
                self.nested(Self::array);
            }
        }
        loop {
            let is_glob = self.at > start && b"?*+@!".contains(&self.text.as_bytes()[self.at - 1]);
            match self.rest() {
                [sign @ (b'<' | b'>'), b'(', ..] if self.at == start => {
                    self.substitution(2, if *sign == b'<' { "<(" } else { ">(" });
                }
                [b'(', ..] if is_glob => self.advance(balanced(self.rest())),
                [b'`', ..] if self.is_in_backticks => break,
                []
                | [
                    b' ' | b'\t' | b'\r' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>',
                    ..,
                ]
                | [b'\\', b'\n', b' ' | b'\t' | b'\n', ..]
                | [b'\\', b'\r', b'\n', ..] => break,
                _ => self.character(false),
            }
        }
        self.take(0);
        sign.is_some()
    }

    fn array(&mut self) {
        self.take(1);
        loop {
            self.skip_space();
            let start = self.at;
            match self.rest() {
                [] | [b')', ..] => return self.take(1),
                [b'\n', ..] => self.skip(1),
                _ => drop(self.word()),
            }
            self.take(usize::from(self.at == start));
        }
    }

    /// Reads one character of a word or string, or the quotation or expansion that it starts.
    fn character(&mut self, is_quoted: bool) {
        match self.rest() {
            [b'\\', ..] => self.advance(2),
            [b'$', b'(', b'(', ..] => {
                self.take(1);
                self.arithmetic();
            }
            [b'$', b'(', ..] => self.substitution(2, "$("),
            [b'`', ..] if !self.is_in_backticks => self.substitution(1, "$("),
            [b'$', b'{', ..] => self.nested(|it| it.through(2, b'}', is_quoted)),
            [b'$', b'\'', ..] if !is_quoted => {
                self.advance(2);
                while !matches!(self.rest(), [] | [b'\'', ..]) {
                    self.advance(1 + usize::from(self.rest()[0] == b'\\'));
                }
                self.advance(1);
            }
            [b'"', ..] if !is_quoted => {
                self.take(0);
                self.nested(|it| it.through(1, b'"', true));
                self.take(0);
            }
            [b'\'', after @ ..] if !is_quoted => {
                let length = memchr::memchr(b'\'', after).unwrap_or(after.len());
                self.take(0);
                // `'a'` is `"a"`, unless one of them would read it otherwise.
                if after[..length].iter().any(|it| b"\\$`\"\r".contains(it)) {
                    self.take(length + 2);
                } else {
                    self.take_as(
                        length + 2,
                        format!("\"{}\"", String::from_utf8_lossy(&after[..length])),
                    );
                }
            }
            _ => self.advance(1),
        }
    }

    fn through(&mut self, opening: usize, closing: u8, is_quoted: bool) {
        self.advance(opening);
        while let Some(&next) = self.rest().first().filter(|it| **it != closing) {
            self.character(is_quoted && next != b'"');
        }
        self.advance(1);
    }

    fn substitution(&mut self, opening: usize, spelling: &'static str) {
        self.nested(|it| {
            it.take(0);
            it.take_as(opening, spelling);
            let outer = std::mem::replace(&mut it.is_in_backticks, opening == 1);
            it.commands();
            it.is_in_backticks = outer;
            it.take_as(1, ")");
        });
    }

    fn arithmetic(&mut self) {
        let whole = &self.rest()[..balanced(self.rest())];
        let spelling = String::from_utf8_lossy(whole).replace("\\\n", "");
        self.take_as(whole.len(), spelling.split_whitespace().collect::<String>());
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.advance(1);
        }
        self.depth += 1;
        read(self);
        self.depth -= 1;
    }
}

fn expect_patterns(within: &mut [Within]) {
    if let Some(case) = within.last_mut().filter(|it| **it != Within::Subshell) {
        *case = Within::CasePatterns;
    }
}

/// The length of what the parenthesis at the start encloses.
fn balanced(text: &[u8]) -> usize {
    let mut depth = 0;
    let closes = |byte: &u8| {
        depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
        depth == 0
    };
    text.iter().position(closes).map_or(text.len(), |at| at + 1)
}
