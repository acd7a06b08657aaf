//! Agents that change the same notes at once. None is starved, and none undoes another's work.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::support::{Client, Conduct, MockModel, Sandbox, column, eventually, fact, with};

#[test]
fn two_agents_editing_one_note_keep_every_version() {
    let sandbox = &Sandbox::offline();
    let id = &sandbox.serve().remember(fact("Shared", "start"));
    std::thread::scope(|scope| {
        for field in ["title", "content"] {
            scope.spawn(move || {
                let mut server = sandbox.serve();
                for edit in 0..15 {
                    server.call(
                        "update_note",
                        json!({ "note_id": id, field: format!("edit {edit}") }),
                    );
                }
            });
        }
    });
    let history = sandbox.serve().call("note_history", json!({ "note_id": id }));
    let last = &history["versions"][30];
    assert_eq!(
        (&last["version"], &last["title"], &last["content"]),
        (&json!(31), &json!("edit 14"), &json!("edit 14"))
    );
}

/// Makes a call while another server changes a note without pause, until the call is answered.
fn beside_a_restless_editor(
    sandbox: &Sandbox,
    id: &str,
    call: impl FnOnce() -> Value + Send,
) -> Value {
    let mut rival = sandbox.serve();
    rival.settle();
    std::thread::scope(|scope| {
        let slow = scope.spawn(call);
        for edit in (0..).take_while(|_| !slow.is_finished()) {
            rival.attempt("update_note", json!({ "note_id": id, "tags": [format!("t{edit}")] }));
        }
        slow.join().unwrap()
    })
}

fn with_slow_model(sandbox: &Sandbox) -> (Arc<MockModel>, Client) {
    let mock = MockModel::serve(sandbox);
    mock.set(Conduct::Dawdle("apple"));
    let mut server = sandbox.serve();
    server.settle();
    (mock, server)
}

#[test]
fn a_slow_edit_is_not_starved_by_quick_ones_and_undoes_none() {
    let sandbox = &Sandbox::offline();
    let (_mock, mut server) = with_slow_model(sandbox);
    let id = &server.remember(fact("Shared", "start"));
    beside_a_restless_editor(sandbox, id, || {
        server.call("update_note", json!({ "note_id": id, "content": "apple" }))
    });
    let history = server.call("note_history", json!({ "note_id": id }));
    let versions = history["versions"].as_array().unwrap();
    let ours = versions.iter().position(|it| it["content"] == "apple").unwrap();
    assert_eq!(versions[ours]["tags"], versions[ours - 1]["tags"]);
    assert!(column(&history["versions"], "content")[ours..].iter().all(|it| *it == "apple"));
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

#[test]
fn a_slow_replacement_is_not_starved_and_is_embedded_once() {
    let sandbox = &Sandbox::offline();
    let (mock, mut server) = with_slow_model(sandbox);
    let id = &server.remember(fact("Shared", "start"));
    let saved = beside_a_restless_editor(sandbox, id, || {
        server.call("remember_note", with(fact("New", "apple"), json!({ "supersedes": [id] })))
    });
    assert_eq!(saved["superseded"], json!([id]));
    server.settle();
    assert_eq!(mock.times_heard("apple"), 1);
    assert_eq!(server.titles("list_notes", json!({})), ["New"]);
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

/// Sends a call, and lets another server make one while the first is being embedded.
fn overtaken(
    sandbox: &Sandbox,
    (mock, server): &mut (Arc<MockModel>, Client),
    (tool, slow): (&str, Value),
    quick: Value,
) -> [bool; 2] {
    let mut rival = sandbox.serve();
    rival.settle();
    let before = mock.times_heard("apple");
    server.send("tools/call", json!({ "name": tool, "arguments": slow }));
    eventually("the slow call's text", || mock.times_heard("apple") > before);
    let quick_failed = rival.attempt(tool, quick).1;
    [server.receive()["result"]["isError"] == false, !quick_failed]
}

#[test]
fn a_new_text_keeps_the_anchors_that_another_agent_gave_meanwhile() {
    let sandbox = &Sandbox::offline();
    sandbox.write("old.py", "a = 1\n");
    sandbox.write("new.py", "b = 2\n");
    let mut slow = with_slow_model(sandbox);
    let id = slow.1.remember(with(fact("Shared", "start"), json!({ "anchors": ["old.py"] })));
    let rewrite = ("update_note", json!({ "note_id": id, "content": "apple" }));
    let moor = json!({ "note_id": id, "anchors": ["new.py"] });
    assert_eq!(overtaken(sandbox, &mut slow, rewrite, moor), [true, true]);
    let note = &slow.1.call("hydrate", json!({ "item_id": id }))["item"];
    assert_eq!(note["content"], "apple");
    assert_eq!(column(&note["freshness"]["anchors"], "ref"), ["new.py"]);
}

#[test]
fn two_notes_cannot_be_retired_in_favour_of_each_other() {
    let sandbox = &Sandbox::offline();
    let mut slow = with_slow_model(sandbox);
    let [one, other] = ["apple", "pear"].map(|fruit| slow.1.remember(fact(fruit, fruit)));
    let replace = |old, new| json!({ "note_id": old, "replacement_note_id": new });
    let first = ("deprecate_note", replace(&one, &other));
    let [first, second] = overtaken(sandbox, &mut slow, first, replace(&other, &one));
    assert_ne!(first, second);
    assert_eq!(slow.1.titles("list_notes", json!({})).len(), 1);
}
