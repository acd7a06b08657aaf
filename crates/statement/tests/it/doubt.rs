use moorline_statement::{Change, Role, Severity, Statement};

use crate::{FETCH, assess};

macro_rules! cases {
    ($severity:ident: $($name:ident: $note:literal, $from:literal => $to:literal;)+) => {$(
        #[test]
        fn $name() {
            let found = assess($note, FETCH, $from, $to);
            assert_eq!(found.severity, Severity::$severity, "{found:?}");
        }
    )+};
}

cases! { Suspect:
    a_name_of_the_note_leaves: "fetch() calls check_signature on each response.", "        check_signature(response)\n" => "";
    an_operator_changes_on_its_line: "fetch() tries again when the response status is a server error.", ">= 500" => "> 500";
    a_bound_is_no_longer_included: "fetch() tries again from status 500 up.", ">= 500" => "> 500";
    a_list_that_allows_no_more_grows: "The only header of fetch() is Accept, for application/json.", "json\"}" => "json\", \"Host\": host}";
    two_steps_change_places: "fetch() checks the signature before it reads the body.",
        "check_signature(response)\n        body = response.read(5_000)" => "body = response.read(5_000)\n        check_signature(response)";
    a_step_falls_under_a_new_condition: "fetch() always checks the signature of the response.",
        "check_signature(response)" => "if verify:\n            check_signature(response)";
    a_fault_that_it_warns_of_gets_a_guard: "fetch() silently takes an empty url.", "    headers = " => "    if not url:\n        raise Blank\n    headers = ";
    nothing_shows_which_lines_the_note_means: "fetch() is safe to call from several threads.", "open_session(indent=3)" => "SHARED";
}

cases! { Incidental:
    a_line_of_logging_comes: "fetch() is safe to call from several threads.", "    for attempt" => "    log.debug(url)\n    for attempt";
    another_line_changes: "fetch() checks the signature before it reads the body.", "application/json" => "text/plain";
    types_are_added: "fetch() has a timeout, and verify is an option.", "(url, timeout=10 * 60, verify=True):" => "(url: str, timeout: int | None = 10 * 60, verify: bool = True) -> str:";
    a_local_variable_is_renamed: "fetch() is safe to call from several threads.", "body" => "payload";
    a_line_is_wrapped: "fetch() passes headers and timeout to session.get.", "get(url, headers=headers, timeout=timeout)" => "get(\n            url,\n            headers=headers,\n            timeout=timeout,\n        )";
}

#[test]
fn a_separator_is_known_by_its_name() {
    let code = (
        "csv.py",
        "row",
        "def row(cells):\n    cells = map(quote, cells)\n    check(cells)\n    return \", \".join(cells)\n",
    );
    let found = assess("row() puts a comma between quoted cells.", code, "\", \"", "\"; \"");
    assert_eq!(found.severity, Severity::Suspect);
}

#[test]
fn lines_that_went_to_a_helper_are_not_gone() {
    let (path, name, before) = FETCH;
    let after = &before.replace("check_signature(response)", "vet(response)");
    let elsewhere = "def vet(response):\n    check_signature(response)\n";
    let change = Change {
        path,
        is_program: true,
        name,
        role: Role::Subject,
        before,
        after,
        elsewhere,
        others_before: "",
    };
    let note = Statement::of("", "fetch() calls check_signature on what it gets.");
    assert_eq!(note.assess(&change).severity, Severity::Incidental);
    assert_ne!(note.assess(&Change { elsewhere: "", ..change }).severity, Severity::Incidental);
}

#[test]
fn code_that_is_named_for_context_may_change_where_the_note_is_silent() {
    let (path, name, before) = FETCH;
    let after = &before.replace("open_session(indent=3)", "SHARED");
    let change = Change {
        path,
        is_program: true,
        name,
        role: Role::Context,
        before,
        after,
        elsewhere: "",
        others_before: "",
    };
    let note = Statement::of("", "sync() waits a second between calls of fetch().");
    assert_eq!(note.assess(&change).severity, Severity::Incidental);
}

#[test]
fn other_types_in_a_head_are_incidental_and_another_default_is_not() {
    let code = ("log.rs", "emit", "fn emit(line: &str) {\n    queue.push(line);\n}\n");
    let found = assess("emit() may block for ever.", code, "&str", "impl Display");
    assert_eq!((found.severity, found.excerpt.lines().count()), (Severity::Incidental, 2));
    let code = ("log.kt", "emit", "fun emit(wait: Boolean = true) {\n    queue.push(wait)\n}\n");
    assert_eq!(
        assess("emit() may block for ever.", code, "true", "false").severity,
        Severity::Suspect
    );
}

#[test]
fn a_member_joins_those_that_the_note_lists() {
    let code = ("queue.rs", "Overflow", "enum Overflow {\n    Block,\n    Overrun,\n}\n");
    let found =
        assess("Overflow has just Block and Overrun.", code, "Overrun,", "Overrun,\n    Discard,");
    assert_eq!(found.severity, Severity::Suspect);
}

#[test]
fn a_path_that_the_note_gives_leaves_the_code() {
    let code = (
        "mail.py",
        "post",
        "def post(mail):\n    mail.check()\n    mail.sign()\n    send(API + 'api/mail.send.json')\n",
    );
    let found = assess(
        "post() checks and signs mail for mail.send.json.",
        code,
        "mail.send.json",
        "v3/mail/send",
    );
    assert_eq!(found.severity, Severity::Suspect);
}
