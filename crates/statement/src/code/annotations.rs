//! Type annotations, which come and go without changing what code does.

use std::borrow::Cow;

/// A line of Python or TypeScript without the types of its parameters, result or variable.
/// `is_parameter` says that the line continues a function's head.
pub(super) fn without_annotations<'l>(
    path: &str,
    line: &'l str,
    is_parameter: bool,
) -> Cow<'l, str> {
    let ending = path.rsplit('.').next();
    let is_python = ending == Some("py");
    let code = line.trim_start();
    let starts = |words: &[&str]| words.iter().any(|it| code.starts_with(it));
    let is_head = starts(&["def ", "async def ", ") ->", "):"])
        || code.contains("function ")
        || code.ends_with("=> {");
    let is_variable = if is_python {
        code.split_once(": ")
            .is_some_and(|it| !it.0.contains([' ', '(', '"', '\'']) && it.1.contains(" = "))
    } else {
        starts(&["const ", "let ", "export const "])
    };
    let is_typed = is_python || matches!(ending, Some("ts" | "tsx"));
    if !is_typed || !(is_head || is_variable || is_parameter) {
        return line.into();
    }
    let (mut kept, mut depth, mut annotation) = (String::new(), 0, None);
    let mut is_value = false;
    for (at, letter) in line.char_indices() {
        let rest = &line[at..];
        let ends = matches!(letter, ',' | ')' | '=') || rest == "{" || rest == ":";
        annotation = annotation.filter(|opened| !(ends && depth <= *opened));
        let opens = (rest.starts_with(": ") && !is_value) || rest.starts_with("->");
        annotation = annotation.or(opens.then_some(depth));
        is_value = (is_value || letter == '=') && !(is_head && matches!(letter, ',' | '(' | ')'));
        let is_arrow = line[..at].ends_with(['-', '=']);
        depth += i32::from("([{<".contains(letter))
            - i32::from(")]}".contains(letter) || (letter == '>' && !is_arrow));
        kept.extend(annotation.is_none().then_some(letter));
    }
    kept.into()
}
