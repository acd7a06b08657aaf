//! The formats with one key a line: `.properties` and `.env`.

use super::Keys;
use crate::Skip;

/// The end of the line that holds `from`, before its line break.
fn line_end(text: &str, from: usize) -> usize {
    text[from..].find(['\n', '\r']).map_or(text.len(), |length| from + length)
}

/// The first byte at or after `from` that is not white space, if any.
fn next_word(text: &str, from: usize) -> Option<usize> {
    text[from..].find(|c: char| !c.is_whitespace()).map(|gap| from + gap)
}

/// The first of `marks` in `text` that no backslash escapes.
fn find_unescaped(text: &str, marks: &[char]) -> Option<usize> {
    let mut escaped = false;
    text.find(|c: char| {
        let found = !escaped && marks.contains(&c);
        escaped = !escaped && c == '\\';
        found
    })
}

pub(super) fn read_properties(text: &str, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    keys.open(false)?;
    let mut end = 0;
    while let Some(start) = next_word(text, end) {
        end = line_end(text, start);
        if text[start..].starts_with(['#', '!']) {
            continue;
        }
        let mut line = text[start..end].to_owned();
        while line.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
            && end < text.len()
        {
            line.pop();
            let next = end + if text[end..].starts_with("\r\n") { 2 } else { 1 };
            end = line_end(text, next);
            line.push_str(text[next..end].trim_start());
        }
        let (key, rest) =
            line.split_at(find_unescaped(&line, &['=', ':', ' ', '\t']).unwrap_or(line.len()));
        let rest = rest.trim_start();
        keys.key(&key.replace('\\', ""), start)?;
        keys.scalar("string", rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start(), end);
    }
    keys.close(0);
    Ok(())
}

pub(super) fn read_env(text: &str, keys: &mut Keys<'_, '_>) -> Result<(), Skip> {
    keys.open(false)?;
    let mut end = 0;
    let mut in_armour = false;
    while let Some(start) = next_word(text, end) {
        end = line_end(text, start);
        let line = &text[start..end];
        if line.starts_with('#') {
            continue;
        }
        // The lines of an unquoted PEM block end in `=`, and must not be taken for keys.
        let entry = line.split_once('=').filter(|_| !in_armour);
        let entry = entry.map(|(key, value)| {
            (key.strip_prefix("export ").unwrap_or(key).trim(), value.trim_start())
        });
        let Some((key, value)) =
            entry.filter(|(key, value)| is_variable_name(key) && *value != "=")
        else {
            keys.outline.mark_unparsed(start..end);
            in_armour = (in_armour || line.contains("-----BEGIN")) && !line.contains("-----END");
            continue;
        };
        keys.key(key, start)?;
        if let Some(quote @ ('"' | '\'' | '`')) = value.chars().next() {
            let inside = end - value.len() + 1;
            let rest = &text[inside..];
            let length =
                if quote == '"' { find_unescaped(rest, &[quote]) } else { rest.find(quote) };
            keys.outline.record.has_errors |= length.is_none();
            let contents = &rest[..length.unwrap_or(rest.len())];
            end = line_end(text, inside + contents.len());
            let after =
                without_comment(&text[inside + contents.len()..end]).trim_start_matches(quote);
            // Single quotes keep `$NAME` and escapes as they are.
            let is_literal = quote == '\'' && contents.contains(['$', '\\']);
            keys.scalar(
                if is_literal { "literal" } else { "string" },
                &[contents, after].concat(),
                end,
            );
        } else {
            in_armour = value.contains("-----BEGIN") && !value.contains("-----END");
            keys.scalar("string", without_comment(value), end);
        }
    }
    keys.close(0);
    Ok(())
}

fn without_comment(value: &str) -> &str {
    value.split(" #").next().unwrap_or_default().trim_end()
}

fn is_variable_name(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.' | '-'))
}
