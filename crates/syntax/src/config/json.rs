//! JSON, with comments and trailing commas.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::Keys;
use crate::Skip;
use crate::tokens::canonical_number;

pub(super) fn read(text: &str, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut after_key, mut read) = (false, 0);
    loop {
        let token = match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => continue,
            Ok(Some(token)) if after_key == (token == Token::Colon) => token,
            Ok(None) => break,
            // Past an error keys cannot be told from values, and a value must never become a key.
            _ => {
                keys.outline.mark_unparsed(read.min(text.len())..text.len());
                break;
            }
        };
        let (start, end) = (scanner.token_start(), scanner.token_end());
        (after_key, read) = (false, text.len() - text[end..].trim_start().len());
        match token {
            Token::Comma | Token::Colon => {}
            Token::OpenBrace => keys.open(false)?,
            Token::OpenBracket => keys.open(true)?,
            Token::CloseBrace | Token::CloseBracket => drop(keys.close(end)),
            _ if keys.wants_key() => {
                if text[end..].trim_start().starts_with([':', '/']) {
                    keys.key(
                        if let Token::String(name) = &token { name } else { &text[start..end] },
                        start,
                    )?;
                }
                after_key = true;
            }
            Token::String(value) => drop(keys.scalar("string", &value, end)),
            Token::Number(value) => drop(keys.scalar("", &canonical_number(value), end)),
            _ => drop(keys.scalar("", &text[start..end], end)),
        }
    }
    keys.note_replaced_tables();
    Ok(())
}
