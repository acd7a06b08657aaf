//! A few marked lines in an agent's standing instructions.

const START: &str = "<!-- moorline:start -->";
const END: &str = "<!-- moorline:end -->";
const LINES: &str = "\
## Memory (Moorline)
- Call `recent_context` when you start, and `semantic_search` before you decide or debug.
- When you learn what the code does not say, call `remember_note` once the edit is done, with names of code in backticks.
- A note marked `changed` or `missing` may be wrong: check it, then `confirm_note`, `update_note` or `deprecate_note`.
- Before you stop with work unfinished, leave a note of kind `handoff`.";

pub(super) fn set_instructions(text: &str, wanted: bool) -> String {
    let block = format!("{START}\n{LINES}\n{END}");
    // An earlier mark has lost its end, and what follows that one is the user's.
    let around =
        text.rsplit_once(START).and_then(|(before, rest)| Some((before, rest.split_once(END)?.1)));
    match (around, wanted) {
        (Some((before, after)), true) => format!("{before}{block}{after}"),
        (Some((before, after)), false) => {
            let before =
                before.strip_suffix('\n').filter(|it| it.ends_with('\n')).unwrap_or(before);
            format!("{before}{}", after.strip_prefix('\n').unwrap_or(after))
        }
        (None, true) if text.trim().is_empty() => format!("{block}\n"),
        (None, true) => format!("{}\n\n{block}\n", text.strip_suffix('\n').unwrap_or(text)),
        (None, false) => text.to_owned(),
    }
}
