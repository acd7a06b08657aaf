use std::path::{Path, PathBuf};

use moorline_test_support::transcript::{Format, Transcript};
use serde_json::{Value, json};

use crate::code::hooks::{hook, hook_saying, raw};
use crate::support::{Sandbox, column, fact, with};

const TAX: &str =
    "def tax(amount):\n    return round(amount * 0.2, 2)\n\ndef fee():\n    return 1\n";
const RULE: &str = "No, use four digits: the ledger rejects fewer.";
const NO_LEDGER: &str = "ModuleNotFoundError: No module named 'ledger'";

fn line(digits: u8) -> String {
    format!("    return round(amount * 0.2, {digits})")
}

/// A session with a correction and a fix, which has changed `tax.py`.
pub(crate) fn corrected(sandbox: &Sandbox, format: Format) -> Transcript {
    sandbox.write("tax.py", TAX);
    let mut session = Transcript::new(format, "past", &sandbox.project);
    session.user("Make tax more precise").edit("tax.py", &line(2), &line(3)).agent("Three.");
    session.user(RULE).edit("tax.py", &line(3), &line(4)).run("pytest", 1, NO_LEDGER);
    session.run("pip install ledger", 0, "").run("pytest", 0, "").agent("Four.");
    session
}

fn shop(format: Format) -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::offline().on_sqlite();
    let transcript = corrected(&sandbox, format).save(&sandbox.path("transcripts"));
    (sandbox, transcript)
}

fn of_past(transcript: &Path) -> Value {
    json!({ "session_id": "past", "transcript_path": transcript })
}

fn stop(sandbox: &Sandbox, event: Value) -> String {
    let event = with(json!({ "cwd": sandbox.project, "hook_event_name": "Stop" }), event);
    raw(sandbox, &["hook", "stop"], &event.to_string())
}

fn count(sandbox: &Sandbox) -> Value {
    sandbox.json(&["episodes", "list"])["count"].clone()
}

#[test]
fn nothing_is_captured_until_that_is_agreed_to() {
    let (sandbox, transcript) = shop(Format::Claude);
    sandbox.text(&["setup", "--yes", "--client", "claude-code"]);
    stop(&sandbox, of_past(&transcript));
    hook(&sandbox, "session-end", of_past(&transcript));
    assert_eq!(count(&sandbox), 0);
    assert!([RULE, NO_LEDGER].iter().all(|it| !sandbox.home_holds(it.as_bytes())));
    sandbox.text(&["setup", "--yes", "--capture", "--client", "claude-code"]);
    stop(&sandbox, of_past(&transcript));
    assert_eq!(count(&sandbox), 1);
}

#[test]
fn setup_offers_the_past_sessions_of_this_project_alone() {
    let sandbox = Sandbox::offline().on_sqlite();
    corrected(&sandbox, Format::Claude).save(&sandbox.path("user/.claude/projects/-shop"));
    let codex = sandbox.path("user/.codex/sessions/2026/03/04");
    Transcript::new(Format::Codex, "ours", &sandbox.project).user("Ours").save(&codex);
    Transcript::new(Format::Codex, "theirs", &sandbox.repository("other"))
        .user("Theirs")
        .save(&codex);
    let offered = sandbox.json(&["setup", "--yes", "--capture"]);
    assert_eq!(
        offered["episodes"],
        json!({ "capture": true, "past_transcripts": 2, "taken": null })
    );
    assert_eq!(
        sandbox.json(&["setup", "--yes", "--past-sessions"])["episodes"]["taken"]["added"],
        2
    );
    assert_eq!(
        column(&sandbox.json(&["episodes", "list"])["episodes"], "session"),
        ["past", "ours"]
    );
    assert_eq!(sandbox.json(&["setup", "--yes"])["episodes"]["past_transcripts"], 0);
}

#[test]
fn import_reads_every_clients_transcript() {
    for format in [Format::Claude, Format::CodexWithItems, Format::Gemini, Format::GeminiDocument] {
        let (sandbox, transcript) = shop(format);
        let report = sandbox.json(&["import", transcript.parent().unwrap().to_str().unwrap()]);
        assert_eq!(report["counts"]["episodes"]["added"], 1, "{format:?}");
        let found = sandbox.json(&["episodes", "list", "ledger"]);
        let shown = sandbox.text(&["episodes", "show", column(&found["episodes"], "id")[0]]);
        assert!(shown.contains(RULE) && shown.contains("tax.py::tax"), "{shown}");
        assert_eq!(sandbox.run(&["episodes", "erase", "past"]).status.code(), Some(2));
        sandbox.text(&["episodes", "erase", "past", "--yes"]);
        assert_eq!(count(&sandbox), 0);
    }
}

#[test]
fn a_correction_comes_once_before_an_edit_or_after_a_read_in_every_client() {
    let (sandbox, transcript) = shop(Format::Claude);
    sandbox.text(&["episodes", "take", transcript.to_str().unwrap()]);
    let edit = json!({ "file_path": "tax.py", "old_string": line(4), "new_string": line(4) });
    let patch =
        format!("*** Begin Patch\n*** Update File: tax.py\n@@\n-{}\n+x\n*** End Patch", line(4));
    for (verb, event, tool, input, is_told) in [
        ("after-tool", "PostToolUse", "Read", json!({ "file_path": "tax.py" }), true),
        ("after-tool", "PostToolUse", "Read", json!({ "file_path": "tax.py", "offset": 4 }), false),
        ("before-tool", "PreToolUse", "Edit", edit.clone(), true),
        (
            "before-tool",
            "PreToolUse",
            "Edit",
            json!({ "file_path": "tax.py", "old_string": "return 1", "new_string": "" }),
            false,
        ),
        ("before-tool", "PreToolUse", "apply_patch", json!({ "command": patch }), true),
        ("after-tool", "PostToolUse", "Bash", json!({ "command": "sed -n '1,2p' tax.py" }), true),
        ("after-tool", "PostToolUse", "Bash", json!({ "command": "sed -n '4,5p' tax.py" }), false),
        ("after-tool", "AfterTool", "read_file", json!({ "file_path": "tax.py" }), true),
        ("after-tool", "AfterTool", "replace", edit, true),
    ] {
        let session = format!("{tool} {input}");
        let event = json!({ "session_id": session, "hook_event_name": event, "tool_name": tool, "tool_input": input });
        let told = hook(&sandbox, verb, event.clone());
        assert_eq!(
            (told.contains(RULE), told.lines().count()),
            (is_told, 2 * usize::from(is_told)),
            "{event}"
        );
        assert_eq!(hook(&sandbox, verb, event), "");
    }
    let own = json!({ "session_id": "past", "tool_name": "Read", "tool_input": { "file_path": "tax.py" } });
    assert_eq!(hook(&sandbox, "after-tool", own), "");
}

#[test]
fn a_failed_command_brings_its_note_and_its_earlier_fix_in_every_client() {
    let (sandbox, transcript) = shop(Format::Claude);
    sandbox.text(&["episodes", "take", transcript.to_str().unwrap()]);
    let id = sandbox.serve().remember(fact("Tests", "Start Redis before pytest."));
    let gemini = json!({ "llmContent": format!("Output: {NO_LEDGER}\nExit Code: 1") });
    for (event, is_told) in [
        (
            json!({ "hook_event_name": "PostToolUseFailure", "error": format!("Exit code 1\n{NO_LEDGER}") }),
            true,
        ),
        (json!({ "hook_event_name": "PostToolUse", "tool_response": NO_LEDGER }), true),
        (json!({ "hook_event_name": "AfterTool", "tool_response": gemini }), true),
        (
            json!({ "hook_event_name": "PostToolUse", "tool_response": { "stdout": NO_LEDGER } }),
            false,
        ),
        (
            json!({ "hook_event_name": "PostToolUseFailure", "error": NO_LEDGER, "is_interrupt": true }),
            false,
        ),
    ] {
        let call = json!({ "session_id": event.to_string(), "tool_name": "Bash", "tool_input": { "command": "pytest -q" } });
        let told = hook(&sandbox, "after-tool", with(call, event));
        assert_eq!(
            (told.contains(&id), told.contains("pip install ledger")),
            (is_told, is_told),
            "{told}"
        );
    }
}

#[test]
fn the_agent_is_asked_once_a_session() {
    let (sandbox, transcript) = shop(Format::Claude);
    assert_eq!(stop(&sandbox, with(of_past(&transcript), json!({ "stop_hook_active": true }))), "");
    // Without an id, the request could not be remembered.
    assert_eq!(stop(&sandbox, json!({ "transcript_path": transcript })), "");
    let asked: Value = serde_json::from_str(&stop(&sandbox, of_past(&transcript))).unwrap();
    assert!(asked["decision"] == "block" && asked["reason"].as_str().unwrap().contains(RULE));
    hook(&sandbox, "session-start", with(of_past(&transcript), json!({ "source": "compact" })));
    corrected(&sandbox, Format::Claude)
        .user("No, never round the fee")
        .agent("Yes.")
        .save(&sandbox.path("transcripts"));
    assert_eq!(stop(&sandbox, of_past(&transcript)), "");
}

#[test]
fn the_agent_is_not_asked_if_it_saved_or_the_setting_is_off() {
    let (sandbox, transcript) = shop(Format::Codex);
    let saved = corrected(&sandbox, Format::Codex).remember().save(&sandbox.path("saved"));
    assert_eq!(stop(&sandbox, json!({ "session_id": "saved", "transcript_path": saved })), "");
    sandbox.text(&["config", "set", "hooks.ask_to_save", "false"]);
    assert_eq!(stop(&sandbox, of_past(&transcript)), "");
    sandbox.text(&["config", "set", "hooks.ask_to_save", "true"]);
    assert_ne!(stop(&sandbox, of_past(&transcript)), "");
}

#[test]
fn a_briefing_rebuilds_the_handoff_after_a_compaction_or_a_crash() {
    let (sandbox, transcript) = shop(Format::Gemini);
    let start = |event| hook(&sandbox, "session-start", event);
    let told = start(with(of_past(&transcript), json!({ "source": "compact" })));
    assert!(told.contains(RULE) && told.contains("tax.py::tax"), "{told}");

    sandbox.text(&["config", "set", "episodes.capture", "true"]);
    let later = sandbox.path("later");
    start(of_past(&later.join("session-past.jsonl")));
    let transcript = corrected(&sandbox, Format::Claude).save(&later);
    // What one hook has no time for is left to the next.
    assert!((0..3).any(|_| start(json!({ "source": "startup" })).contains(RULE)));
    assert!((0..3).any(|_| {
        hook(&sandbox, "session-end", of_past(&transcript));
        start(json!({ "source": "startup" })).is_empty()
    }));
}

#[test]
fn a_revert_comes_as_the_one_line_of_history_unless_a_correction_does() {
    let (sandbox, transcript) = shop(Format::Claude);
    sandbox.commit("Start");
    let today = std::fs::read_to_string(sandbox.project.join("tax.py")).unwrap();
    sandbox.write("tax.py", today.replace("round(amount * 0.2, 4)", "cached_rate() * amount"));
    sandbox.commit("Cache the rate");
    sandbox.write("tax.py", today);
    sandbox
        .commit("Revert \"Cache the rate\"\n\nThe cache served yesterday's rate after midnight.");
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "tax.py" } });
    hook_saying(&sandbox, "after-tool", &read, &["taken back", "after midnight"]);
    sandbox.text(&["episodes", "take", transcript.to_str().unwrap()]);
    let told = hook(&sandbox, "after-tool", read);
    assert!(told.contains(RULE) && told.lines().count() == 2, "{told}");
}
