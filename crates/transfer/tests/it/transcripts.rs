use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Site;

fn user(content: impl Into<Value>) -> Value {
    json!({ "type": "user", "message": { "content": content.into() } })
}

fn assistant(text: &str) -> Value {
    json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": text }] } })
}

fn queue(operation: &str, content: &str) -> Value {
    json!({ "type": "queue-operation", "operation": operation, "content": content })
}

fn attachment(prompt: impl Into<Value>, origin: &str) -> Value {
    let it =
        json!({ "type": "queued_command", "prompt": prompt.into(), "origin": { "kind": origin } });
    json!({ "type": "attachment", "attachment": it })
}

fn result(text: &str) -> Value {
    user(json!([{ "type": "tool_result", "content": text }]))
}

/// What an import stores of these records, which the hook's capture must store too.
fn turns(records: &[Value]) -> Vec<String> {
    let lines = records.iter().cloned().zip(10..).map(|(mut record, second)| {
        record["sessionId"] = "s".into();
        record["timestamp"] = format!("2026-01-01T00:00:{second}Z").into();
        record.to_string() + "\n"
    });
    let (imported, captured) = (Site::new(), Site::new());
    let file = imported.file("s.jsonl", lines.collect::<String>());
    imported.import(&file);
    assert!(captured.memory.chat().capture_transcript(&file, Duration::MAX).unwrap());
    let [imported, captured] = [imported, captured].map(|site| {
        let mut turns = site.records("turn");
        turns.sort_by_key(|it| (it["created_at"].to_string(), it["arrival"].as_i64()));
        turns.iter().map(|it| it["content"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    });
    assert_eq!(imported, captured);
    imported
}

macro_rules! cases {
    ($($name:ident: $records:expr => $turns:expr;)+) => {$(
        #[test]
        fn $name() {
            assert_eq!(turns(&$records), $turns);
        }
    )+};
}

cases! {
    a_prompt_typed_in_mid_turn_is_a_turn:
        [attachment("also lint", "human"), attachment(json!([{ "type": "text", "text": "and test" }]), "human")]
        => ["also lint", "and test"];
    a_queued_prompt_and_its_attachment_are_one_turn:
        [queue("enqueue", "A"), assistant("B"), queue("remove", "A"), attachment("A", "human"), assistant("C")]
        => ["B", "A", "C"];
    a_removal_after_the_attachment_adds_nothing:
        [queue("enqueue", "A"), attachment("A", "human"), queue("remove", "A"), assistant("B")] => ["A", "B"];
    queued_prompts_that_are_sent_together_are_one_turn:
        [queue("enqueue", "A"), queue("enqueue", "B"), user("A\nB")] => ["A\nB"];
    a_prompt_that_only_the_queue_records_is_a_turn:
        [queue("remove", "A"), assistant("B"), queue("enqueue", "C")] => ["A", "B", "C"];
    a_prompt_that_was_taken_back_is_none:
        [queue("enqueue", "A"), queue("popAll", "A"), user("B")] => ["B"];
    another_agents_message_is_none:
        [queue("enqueue", "A"), attachment("A", "peer"), user("B")] => ["B"];
    a_commands_arguments_are_a_turn:
        [user("<command-message>plan</command-message>\n<command-name>/plan</command-name>\n<command-args>use walnuts</command-args>"),
         user("<command-name>/clear</command-name><command-args></command-args>")]
        => ["/plan use walnuts"];
    a_shell_command_and_a_memory_are_turns:
        [user("<bash-input>ls</bash-input>"), user("<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>"),
         user("<user-memory-input>tabs</user-memory-input>")]
        => ["! ls", "tabs"];
    the_reason_for_refusing_a_tool_is_a_turn:
        [result("The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nkeep it"),
         result("The user doesn't want to proceed with this tool use. STOP."), result("log: the user said: no")]
        => ["keep it"];
    an_answer_to_a_question_is_a_turn:
        [result("User has answered your questions: \"Which?\"=\"SQLite\". You can now continue.")]
        => ["\"Which?\"=\"SQLite\""];
    what_the_client_wrote_is_left_out:
        [user(json!([{ "type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>" }, { "type": "text", "text": "Why?" }])),
         user("[Request interrupted by user for tool use]"), user("<ide_selection lines=\"2\">x</ide_selection>"),
         json!({ "type": "assistant", "message": { "model": "<synthetic>", "content": "No response requested." } })]
        => ["Why?"];
    the_users_own_tags_stay:
        [user("Is <b>a</b> < `<system-reminder>x</system-reminder>`?")]
        => ["Is <b>a</b> < `<system-reminder>x</system-reminder>`?"];
}

#[test]
fn a_very_long_turn_is_stored_in_parts() {
    let long = "é".repeat(600_000);
    assert_eq!(turns(&[user(&*long)]).concat(), long);
}
