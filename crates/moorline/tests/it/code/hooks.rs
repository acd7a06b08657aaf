use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::code::anchors::{CART, rounding};
use crate::support::{Sandbox, fact, with};

/// What a hook prints. It must succeed, and say nothing on standard error.
#[track_caller]
pub(super) fn raw(sandbox: &Sandbox, arguments: &[&str], input: &str) -> String {
    let mut command = sandbox.command(arguments);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A hook that has nothing to do may be gone before its input is.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The context that a hook adds; empty if it is silent.
#[track_caller]
pub(crate) fn hook(sandbox: &Sandbox, name: &str, event: Value) -> String {
    let event = with(json!({ "session_id": "one", "cwd": sandbox.project }), event);
    let printed = raw(sandbox, &["hook", name], &event.to_string());
    if printed.is_empty() {
        return printed;
    }
    assert!(name != "after-tool" || printed.chars().count() <= 1000, "{printed}");
    let output: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(output.as_object().unwrap().len(), 1);
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

/// The context of a hook that must say all of `parts`. A hook leaves out what a stalled machine
/// gives it no time for, so it has three sessions to say them in.
#[track_caller]
pub(super) fn hook_saying(sandbox: &Sandbox, name: &str, event: &Value, parts: &[&str]) -> String {
    let mut told = String::new();
    for attempt in 0..3 {
        let session = json!({ "session_id": format!("{attempt}") });
        told = hook(sandbox, name, with(event.clone(), session));
        if parts.iter().all(|part| told.contains(part)) {
            return told;
        }
    }
    panic!("{told} should say {parts:?}");
}

fn used(sandbox: &Sandbox, tool: &str, input: Value) -> Value {
    json!({ "tool_name": tool, "tool_input": with(json!({ "file_path": sandbox.project.join("cart.py") }), input) })
}

fn shop() -> (Sandbox, String) {
    let sandbox = Sandbox::offline();
    sandbox.write("cart.py", CART);
    sandbox.write(
        "pay.py",
        "from cart import Cart\n\ndef pay(cart: Cart):\n    return cart.total([])\n",
    );
    sandbox.commit("start");
    let id = sandbox.serve().remember(rounding());
    (sandbox, id)
}

#[test]
fn a_read_brings_the_notes_on_those_lines_once_to_each_context() {
    let (sandbox, id) = shop();
    let read = |input: Value, more: Value| {
        hook(&sandbox, "after-tool", with(used(&sandbox, "Read", input), more))
    };
    assert_eq!(read(json!({ "offset": 6, "limit": 2 }), json!({})), "");
    let told = read(json!({}), json!({}));
    assert!(told.contains(&id) && told.contains("rounds before tax"), "{told}");
    assert_eq!(read(json!({}), json!({})), "");
    assert_eq!(read(json!({}), json!({ "session_id": "../two" })), told);
    assert_eq!(read(json!({}), json!({ "agent_id": "child" })), told);

    hook(&sandbox, "session-start", json!({ "source": "resume" }));
    assert_eq!(read(json!({}), json!({})), "");
    hook(&sandbox, "session-start", json!({ "source": "compact" }));
    assert_eq!(read(json!({}), json!({})), told);
}

#[test]
fn what_does_not_fit_waits_for_the_next_read() {
    let (sandbox, _) = shop();
    let mut server = sandbox.serve();
    let mut ids: Vec<String> = (0..6)
        .map(|n| server.remember(fact(&format!("Note {n}"), &"`Cart.clear` \"é\" ".repeat(90))))
        .collect();
    for _ in 0..6 {
        let told = hook(&sandbox, "after-tool", used(&sandbox, "Read", json!({})));
        ids.retain(|id| !told.contains(id));
    }
    assert!(ids.is_empty());
}

#[test]
fn an_edit_names_the_notes_that_it_made_stale() {
    let (sandbox, id) = shop();
    let edit = |text: &str, old: &str, new: &str, session: &str| {
        sandbox.write("cart.py", text.replace(old, new));
        let event = used(&sandbox, "Edit", json!({ "old_string": old, "new_string": new }));
        hook(&sandbox, "after-tool", with(event, json!({ "session_id": session })))
    };
    assert_eq!(edit(CART, "= []", "= list()", "one"), "");
    let told = edit(CART, ", 2", ", 3", "one");
    assert!(
        told.contains(&format!("confirm_note(note_id=\"{id}\")")) && told.contains("update_note"),
        "{told}"
    );
    assert_eq!(edit(CART, ", 2", ", 4", "one"), "");
    // Stale already, so not by this edit.
    assert_eq!(edit(&CART.replace(", 2", ", 4"), "= []", "= list()", "two"), "");
}

#[test]
fn a_changed_signature_or_a_lost_symbol_brings_its_callers() {
    for is_indexed in [false, true] {
        let (sandbox, _) = shop();
        if is_indexed {
            sandbox.json(&["call", "tmf_warm"]);
        }
        for (text, news) in [
            (CART.replace("self, items", "self, items, region"), "signature of Cart.total changed"),
            (CART.replace("total", "sum_up"), "Cart.total is now Cart.sum_up"),
            ("class Cart:\n    pass\n".to_owned(), "Cart.total is gone"),
        ] {
            sandbox.write("cart.py", &text);
            let event = used(&sandbox, "Write", json!({ "content": text }));
            hook_saying(&sandbox, "after-tool", &event, &[news, "pay.py:4 pay"]);
        }
    }
}

#[test]
fn a_shell_command_brings_the_notes_on_what_it_shows_or_made_stale() {
    let (sandbox, id) = shop();
    let ran = |command: &str| {
        hook(
            &sandbox,
            "after-tool",
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
        )
    };
    assert_eq!(ran("git add cart.py"), "");
    assert!(ran("cat 'cart.py'|wc").contains(&id));
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    assert!(ran("patch cart.py < fix").contains("confirm_note"));
}

#[test]
fn cursor_is_answered_in_its_own_shape() {
    let (sandbox, id) = shop();
    let event = json!({ "hook_event_name": "postToolUse", "conversation_id": "one", "workspace_roots": [sandbox.project] });
    let event = with(event, used(&sandbox, "Read", json!({ "file_path": "cart.py" }))).to_string();
    let output: Value =
        serde_json::from_str(&raw(&sandbox, &["hook", "after-tool"], &event)).unwrap();
    assert!(output["additional_context"].as_str().unwrap().contains(&id));
    assert_eq!(raw(&sandbox, &["hook", "after-tool"], &event), "");
}

#[test]
fn a_file_is_judged_in_its_own_worktree() {
    let (sandbox, _) = shop();
    let other = sandbox.path("other");
    sandbox.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    std::fs::write(other.join("cart.py"), CART.replace(", 2", ", 3")).unwrap();
    let event = used(&sandbox, "Read", json!({ "file_path": other.join("cart.py") }));
    let told = hook(&sandbox, "after-tool", event);
    // Without `root`, the calls that it suggests would reach the server's own worktree.
    let root = format!("both with root={}", json!(other.canonicalize().unwrap()));
    assert!(told.contains("Stale note") && told.contains(&root), "{told}");
    let stale = sandbox.serve().call("stale_notes", json!({ "root": other }));
    assert!(stale["items"][0]["freshness"]["hint"].as_str().unwrap().ends_with(&root), "{stale}");
}

#[test]
fn a_session_starts_with_its_handoff_recent_notes_and_what_went_stale() {
    let (sandbox, id) = shop();
    let mut server = sandbox.serve();
    let other = sandbox.path("other");
    sandbox.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    for n in 0..12 {
        server.remember(fact(&format!("Fact {n}"), &"Long. ".repeat(200)));
    }
    server.remember(
        json!({ "title": "Mine", "content": "Finish the tax table.", "kind": "handoff" }),
    );
    server.remember(
        json!({ "title": "Theirs", "content": "Paint.", "kind": "handoff", "root": other }),
    );
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    let parts = ["Finish the tax table.", "Fact 11", &id, "cart.py::Cart.total changed"];
    let told = hook_saying(&sandbox, "session-start", &json!({ "source": "startup" }), &parts);
    assert!(!told.contains("Theirs") && told.len() < 2500, "{told}");
}

#[test]
fn a_hook_is_silent_whatever_goes_wrong() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.write("cart.py", CART);
    let read = with(used(&sandbox, "Read", json!({})), json!({ "session_id": "one" })).to_string();
    let all_silent = || {
        for event in ["session-start", "before-tool", "after-tool", "stop", "session-end"] {
            for input in ["", "{", "[]", r#"{"tool_input": 1, "cwd": "/no/such"}"#, &read] {
                assert_eq!(raw(&sandbox, &["hook", event], input), "");
            }
        }
    };
    all_silent();
    assert!(!sandbox.home.exists());
    std::fs::create_dir(&sandbox.home).unwrap();
    std::fs::write(sandbox.home.join("store.db"), "no database").unwrap();
    all_silent();
    for arguments in
        [&["hook"][..], &["hook", "other"], &["--project", "x", "hook", "after-tool", "--bad"]]
    {
        assert_eq!(raw(&sandbox, arguments, &read), "");
    }
}

#[test]
fn a_transcript_is_kept_only_when_that_was_asked_for() {
    let sandbox = Sandbox::offline();
    let turn = json!({
        "type": "user", "uuid": "u1", "sessionId": "one", "timestamp": "2026-01-02T03:04:05Z",
        "message": { "role": "user", "content": "Why is the oven cold?" },
    });
    std::fs::write(sandbox.path("one.jsonl"), format!("{turn}\n")).unwrap();
    let kept = || {
        assert_eq!(
            hook(&sandbox, "session-end", json!({ "transcript_path": sandbox.path("one.jsonl") })),
            ""
        );
        sandbox.serve().call("chatlog_search", json!({ "query": "oven" }))["count"].clone()
    };
    assert_eq!(kept(), 0);
    sandbox.text(&["config", "set", "chat.capture", "true"]);
    // What one end has no time for is left to the next.
    assert!((0..3).any(|_| kept() == 1));
    assert_eq!(kept(), 1);
}

#[test]
fn a_hook_says_how_to_call_a_tool_that_is_not_listed() {
    let (sandbox, _) = shop();
    sandbox.text(&["config", "set", "tools.list", "m3_call,update_note"]);
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    let event = used(&sandbox, "Read", json!({}));
    hook_saying(&sandbox, "after-tool", &event, &["Call confirm_note through m3_call."]);
}

#[test]
fn a_command_that_names_no_file_brings_the_notes_that_it_made_stale() {
    let (sandbox, id) = shop();
    let ran = || {
        let event = json!({ "tool_name": "Bash", "tool_input": { "command": "make tidy" } });
        hook(&sandbox, "after-tool", event)
    };
    hook(&sandbox, "session-start", json!({}));
    assert_eq!(ran(), "");
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    assert!(ran().contains(&id));
    assert_eq!(ran(), "");
}

#[test]
fn vs_code_is_understood_in_its_own_words() {
    let (sandbox, id) = shop();
    let input =
        json!({ "filePath": sandbox.project.join("cart.py"), "startLine": 1, "endLine": 4 });
    let event = json!({ "hookEventName": "PostToolUse", "sessionId": "one", "tool_name": "read_file", "tool_input": input });
    assert!(raw(&sandbox, &["hook", "after-tool"], &event.to_string()).contains(&id));
    assert_eq!(raw(&sandbox, &["hook", "after-tool"], &event.to_string()), "");
}
