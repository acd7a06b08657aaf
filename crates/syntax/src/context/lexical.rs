//! Conditions that no syntax tree shows: those of a preprocessor, and those within the functions
//! of C and C++, which are only split into tokens.

use std::ops::Range;

use crate::parse::Parsed;
use crate::record::Context;
use crate::tokens::Token;
use crate::{Fingerprint, Language};

const MAX_CHAIN: usize = 64;

/// A position in [`LexicalHeads::heads`].
type Head = Option<u32>;

#[derive(Default)]
pub(super) struct LexicalHeads {
    /// Each with its lines, and the one around it.
    heads: Vec<(Fingerprint, (u32, u32), Head)>,
    /// The innermost `#if` over each line, from the first.
    by_line: Vec<Head>,
    /// The innermost `if`, loop or `case` over each token.
    by_token: Vec<Head>,
}

pub(super) fn is_c(language: Language) -> bool {
    matches!(language.name(), "c" | "c++")
}

impl LexicalHeads {
    pub(super) fn of(parsed: &Parsed<'_>, tokens: &[Token<'_>], language: Language) -> Self {
        let mut heads = Self::default();
        if is_c(language) || matches!(language.name(), "c#" | "swift") {
            heads.read_preprocessor(parsed.text);
        }
        if is_c(language) {
            heads.read_statements(parsed, tokens);
        }
        heads
    }

    /// Counts those over a token, which stands on `line`.
    pub(super) fn add_to(&self, context: &mut Context, token: usize, line: u32) {
        for innermost in [self.by_token.get(token), self.by_line.get(line as usize - 1)] {
            let chain = std::iter::successors(innermost.copied().flatten(), |at| {
                self.heads[*at as usize].2
            });
            for (hash, lines, _) in chain.take(MAX_CHAIN).map(|at| self.heads[at as usize]) {
                context.add(hash, lines);
            }
        }
    }

    fn push(&mut self, hash: Fingerprint, lines: (u32, u32), outer: Head) -> u32 {
        self.heads.push((hash, lines, outer));
        self.heads.len() as u32 - 1
    }

    fn read_preprocessor(&mut self, text: &str) {
        let lines: Vec<&str> = text.lines().collect();
        let (mut over, mut outer): (Head, Vec<Head>) = (None, Vec::new());
        for (index, line) in lines.iter().enumerate() {
            self.by_line.push(over);
            let Some(words) = line.trim_start().strip_prefix('#').map(str::trim_start) else {
                continue;
            };
            if words.starts_with("endif") {
                over = outer.pop().flatten();
            }
            if !words.starts_with("if") && !words.starts_with("el") {
                continue;
            }
            if words.starts_with("if") {
                outer.push(over);
            }
            let continued = lines[index..]
                .iter()
                .take(MAX_CHAIN)
                .take_while(|it| it.trim_end().ends_with('\\'));
            let own = &lines[index..lines.len().min(index + continued.count() + 1)];
            let spelling: String = own.iter().flat_map(|it| code_of(it)).collect();
            let next = lines[index + 1..]
                .iter()
                .map(|it| code_of(it).collect::<String>())
                .take(4)
                .find(|it| !it.is_empty());
            let defined = next.as_deref().and_then(|it| it.strip_prefix("#define"));
            let is_include_guard = outer.len() == 1
                && defined.is_some()
                && spelling.strip_prefix("#ifndef") == defined;
            if !is_include_guard {
                let first = index as u32 + 1;
                over = Some(self.push(
                    Fingerprint::of_parts([&*spelling]),
                    (first, first + own.len() as u32 - 1),
                    over,
                ));
            }
        }
    }

    fn read_statements(&mut self, parsed: &Parsed<'_>, tokens: &[Token<'_>]) {
        // For each open brace, the heads over its block, and those over the statement that it is in.
        let mut blocks: Vec<(Head, Head)> = Vec::new();
        let (mut base, mut over, mut ended): (Head, Head, Head) = (None, None, None);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let head = head_at(tokens, at);
            self.by_token.resize(head.as_ref().map_or(at + 1, |it| it.end), over);
            match (&*token.text, head) {
                (keyword, Some(head)) => {
                    let lines = parsed
                        .lines()
                        .spanned(&(token.bytes.start..tokens[head.end - 1].bytes.end));
                    let outer = match keyword {
                        "else" => ended,
                        "case" | "default" => blocks.last().and_then(|(_, block)| *block),
                        _ => over,
                    };
                    over = Some(self.push(
                        Fingerprint::of_tokens(&tokens[head.clone()]),
                        lines,
                        outer,
                    ));
                    base = if matches!(keyword, "case" | "default") { over } else { base };
                    at = head.end - 1;
                }
                ("{", _) => blocks.push((std::mem::replace(&mut base, over), over)),
                ("}", _) => {
                    (base, ended) = blocks.pop().unwrap_or_default();
                    over = base;
                }
                (";", _) => (ended, over) = (over, base),
                _ => {}
            }
            at += 1;
        }
    }
}

/// A line's characters without its layout and comment.
fn code_of(line: &str) -> impl Iterator<Item = char> {
    let code = line.split("//").next().and_then(|it| it.split("/*").next()).unwrap_or_default();
    code.chars().filter(|it| !it.is_whitespace() && *it != '\\')
}

/// The tokens of the `if (..)`, `else`, loop or `case ..:` that starts at `at`.
fn head_at(tokens: &[Token<'_>], at: usize) -> Option<Range<usize>> {
    const MAX_TOKENS: usize = 500;
    let mut rest = tokens[at + 1..].iter().take(MAX_TOKENS).map(|it| &*it.text);
    let mut depth = 0;
    let length = match &*tokens[at].text {
        _ if at > 0 && tokens[at - 1].text == "#" => return None,
        "else" => 0,
        "default" if rest.next() == Some(":") => 1,
        "case" => {
            let is_colon = |at: usize| tokens.get(at).is_some_and(|it| it.text == ":");
            (at + 1..at + MAX_TOKENS)
                .find(|it| is_colon(*it) && !is_colon(it - 1) && !is_colon(it + 1))?
                - at
        }
        "if" | "while" | "for" | "switch" | "catch" => {
            1 + rest.position(|it| {
                depth += i32::from(it == "(") - i32::from(it == ")");
                depth == 0 && it == ")"
            })?
        }
        _ => return None,
    };
    Some(at..at + length + 1)
}

/// The statement in which the name at `at` is assigned to, in C or C++.
pub(super) fn assignment_at(text: &str, tokens: &[Token<'_>], at: usize) -> Option<Range<u32>> {
    const OPERATORS: [&str; 12] =
        ["+=", "-=", "*=", "/=", "%=", "|=", "&=", "^=", "<<=", ">>=", "++", "--"];
    let after = |at: usize| text.get(tokens.get(at)?.bytes.start as usize..);
    let mut next = at + 1;
    while let Some(rest) = after(next) {
        next += match rest.as_bytes() {
            [b'[', ..] => 1 + tokens[next..].iter().take(100).position(|it| it.text == "]")?,
            [b'.', ..] => 2,
            [b'-', b'>', ..] => 2 + usize::from(tokens[next].text == "-"),
            _ => break,
        };
    }
    let (rest, before) = (after(next)?, text.get(..tokens[at].bytes.start as usize)?);
    let is_assigned = (rest.starts_with('=') && !rest.starts_with("=="))
        || OPERATORS.iter().any(|it| rest.starts_with(it))
        || before.ends_with("++")
        || before.ends_with("--");
    let last = is_assigned.then(|| {
        tokens[at..].iter().take(1000).take_while(|it| !matches!(&*it.text, ";" | "\n")).last()
    })??;
    Some(
        tokens[at].bytes.start - 2 * u32::from(before.ends_with("++") || before.ends_with("--"))
            ..last.bytes.end,
    )
}

/// `size(3)` after the colon of a constructor, if the name at `at` starts that.
pub(super) fn initialiser_at(tokens: &[Token<'_>], at: usize) -> Option<Range<u32>> {
    let is_listed = matches!(&*tokens.get(at.checked_sub(1)?)?.text, ":" | ",")
        && matches!(&*tokens.get(at + 1)?.text, "(" | "{");
    let mut depth = 0;
    let last = tokens[at + 1..].iter().take(if is_listed { 1000 } else { 0 }).find(|it| {
        depth +=
            i32::from(matches!(&*it.text, "(" | "{")) - i32::from(matches!(&*it.text, ")" | "}"));
        depth == 0
    })?;
    Some(tokens[at].bytes.start..last.bytes.end)
}

/// Whether the name at `at` follows a type, and so is declared there.
pub(super) fn is_declared_at(tokens: &[Token<'_>], at: usize) -> bool {
    let mut before =
        tokens[..at].iter().rev().take(4).skip_while(|it| matches!(&*it.text, "*" | "&"));
    before.next().is_some_and(|it| {
        it.text.starts_with(char::is_alphabetic)
            && !matches!(&*it.text, "else" | "return" | "do" | "case")
    })
}
