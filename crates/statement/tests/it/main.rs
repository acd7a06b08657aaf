//! The rules of reading notes and weighing changes.

mod any_text;
mod conflicts;
mod doubt;
mod evidence;
mod mentions;

use moorline_statement::{Assessment, Change, Role, Statement};

/// What replacing `from` by `to` in a function does to a note about it.
#[track_caller]
fn assess(note: &str, (path, name, code): (&str, &str, &str), from: &str, to: &str) -> Assessment {
    assert!(code.contains(from), "{from:?} is not in the code");
    let after = &code.replace(from, to);
    let (role, before) = (Role::Subject, code);
    let change = Change {
        path,
        is_program: true,
        name,
        role,
        before,
        after,
        elsewhere: "",
        others_before: "",
    };
    Statement::of("", note).assess(&change)
}

const FETCH: (&str, &str, &str) = (
    "client.py",
    "fetch",
    r#"def fetch(url, timeout=10 * 60, verify=True):
    headers = {"Accept": "application/json"}
    session = open_session(indent=3)
    for attempt in range(3):
        response = session.get(url, headers=headers, timeout=timeout)
        if response.status >= 500:
            continue
        check_signature(response)
        body = response.read(5_000)
        return body.decode("utf-8")
    raise GaveUp(url)
"#,
);
