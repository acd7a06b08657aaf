//! Files that say what a project depends on and how it is built.

pub(super) mod dockerfile;
pub(super) mod go_mod;
pub(super) mod make;
pub(super) mod requirements;
pub(super) mod script;
pub(super) mod xml;

/// The words of a command. Space between quotes is kept, and a backslash that continues a line is not.
fn words(text: &str) -> Vec<&str> {
    let (mut quote, mut is_escaped) = (None, false);
    let is_gap = |letter: char| {
        match quote {
            _ if is_escaped => {}
            Some(open) if open == letter => quote = None,
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            _ => {}
        }
        is_escaped = !is_escaped && letter == '\\';
        letter.is_whitespace() && (quote.is_none() || matches!(letter, '\n' | '\r'))
    };
    text.split(is_gap).filter(|word| !matches!(*word, "" | "\\")).collect()
}
