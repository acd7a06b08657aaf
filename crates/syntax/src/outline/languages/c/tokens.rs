//! What counts in a fingerprint of C or C++: every lexeme, in any layout.

use super::conditionals::{directive, lines};
use crate::outline::lexer::{Dialect, Lexeme, Sort, lex};
use crate::tokens::{Token, canonical_number};

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let lexemes: Vec<_> = lex(text, Dialect::C).collect();
    let lines: Vec<_> = lines(&lexemes).collect();
    let mut tokens = Vec::with_capacity(lexemes.len());
    let is_include = |line: &[Lexeme<'_>]| directive(line) == Some("include");
    for run in lines.chunk_by(|a, b| is_include(a) && is_include(b)) {
        let (line, last) = (run[0], run[0][run[0].len() - 1]);
        if is_include(line) {
            let mut files: Vec<String> =
                run.iter().map(|line| line.iter().map(|it| it.text).collect()).collect();
            files.sort_unstable();
            files.dedup();
            let end = run[run.len() - 1].last().map_or(last.end(), Lexeme::end);
            tokens.push(Token::new(files.concat().into(), line[0].start..end));
            continue;
        }
        for (index, lexeme) in line.iter().enumerate() {
            // `#define A (x)` is not `#define A(x)`.
            if index == 3 && directive(line) == Some("define") && lexeme.start > line[2].end() {
                tokens.push(Token::new(" ".into(), lexeme.start..lexeme.start + 1));
            }
            push(&mut tokens, lexeme);
        }
        if directive(line).is_some() {
            tokens.push(Token::new("\n".into(), last.start..last.end()));
        }
    }
    tokens
}

fn push<'a>(tokens: &mut Vec<Token<'a>>, lexeme: &Lexeme<'a>) {
    let is_string = |text: &str| text.len() > 1 && text.starts_with('"') && text.ends_with('"');
    match tokens.last_mut() {
        // A formatter may break a long string in two.
        Some(last) if is_string(lexeme.text) && is_string(&last.text) => {
            let joined = last.text.to_mut();
            joined.pop();
            joined.push_str(&lexeme.token().text[1..]);
            last.bytes.end = lexeme.end();
        }
        Some(last) if lexeme.text == "}" && last.text == "," => *last = lexeme.token(),
        _ if lexeme.sort == Sort::Number => {
            let number = canonical_number(&lexeme.text.replace('\'', "")).into_owned();
            tokens.push(Token::new(number.into(), lexeme.start..lexeme.end()));
        }
        _ => tokens.push(lexeme.token()),
    }
}
