//! Questions about source text that several languages ask.

/// Splits `text` at each `separator` that is not between `brackets`.
pub(super) fn split_outside(
    text: &str,
    separator: char,
    brackets: [char; 2],
) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from(c == brackets[0]) - i32::from(c == brackets[1]);
        c == separator && depth == 0
    })
}

pub(super) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// Whether an operator of the C family gives a truth value.
pub(super) fn gives_truth(operator: &str) -> bool {
    matches!(operator, "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||")
}
