use serde_json::json;

use crate::support::{Sandbox, fact, with};

const VALUE: &str = "madeup2049walnut";

/// Puts the value into a note, its history and anchor, a turn and a task.
fn store_everywhere(sandbox: &Sandbox) -> String {
    sandbox.write("settings.py", format!("API_KEY: str = '{VALUE}'\nRETRIES = 3\n"));
    let mut server = sandbox.serve();
    let said = format!("**Password:** {VALUE}");
    let id = server.remember(with(fact("Staging", &said), json!({ "anchors": ["settings.py"] })));
    server.call("update_note", json!({ "note_id": id, "content": format!("{said} for staging") }));
    let long = format!("{} staging {said}", "Some words. ".repeat(300));
    server
        .call("chatlog_write", json!({ "conversation_id": "c", "role": "user", "content": long }));
    server.call(
        "task_create",
        json!({ "title": "Rotate", "created_by": "me", "metadata": { "password": VALUE } }),
    );
    sandbox.write("settings.py", format!("API_KEY: str = '{VALUE}'\nRETRIES = 5\n"));
    id
}

fn all_that_is_shown(sandbox: &Sandbox, id: &str) -> String {
    let mut server = sandbox.serve();
    let calls = [
        ("semantic_search", json!({ "query": "staging" })),
        ("note_history", json!({ "note_id": id })),
        ("chatlog_search", json!({ "query": "staging" })),
        ("task_list", json!({})),
    ];
    let answers = calls.map(|(tool, arguments)| server.call(tool, arguments).to_string());
    let shown = answers.concat() + &sandbox.text(&["stale"]) + &sandbox.text(&["export", "-"]);
    assert!(shown.contains("+RETRIES = 5") && shown.contains("for staging"), "{shown}");
    shown
}

#[test]
fn a_credential_is_neither_stored_nor_shown() {
    let sandbox = Sandbox::offline().on_sqlite();
    let id = store_everywhere(&sandbox);
    assert!(!all_that_is_shown(&sandbox, &id).contains(VALUE));
    assert!(!sandbox.home_holds(VALUE.as_bytes()));
}

#[test]
fn what_was_stored_in_clear_is_masked_until_doctor_erases_it() {
    let sandbox = Sandbox::offline();
    sandbox.text(&["config", "set", "redact", "false"]);
    let id = store_everywhere(&sandbox);
    // As 0.1.0 wrote them.
    for table in ["notes", "note_history", "chat_turns", "tasks"] {
        let unstamp = r#"body = replace(body, '"masked":1,', '')"#;
        assert_eq!(sandbox.tamper(&format!("UPDATE {table} SET {unstamp} WHERE org = :org")), 1);
    }
    assert!(all_that_is_shown(&sandbox, &id).contains(VALUE));

    sandbox.text(&["config", "unset", "redact"]);
    assert!(!all_that_is_shown(&sandbox, &id).contains(VALUE));
    let report = sandbox.text(&["doctor"]);
    assert!(report.contains(&format!("in 1 note ({id}) and 1 chat turn")), "{report}");
    assert!(report.contains("1 task") && report.contains("--erase-credentials"), "{report}");

    sandbox.write("settings.py", "RETRIES = 5\n");
    sandbox.text(&["doctor", "--erase-credentials"]);
    assert!(sandbox.text(&["doctor"]).contains("none is stored in clear"));
    sandbox.text(&["config", "set", "redact", "false"]);
    assert!(!all_that_is_shown(&sandbox, &id).contains(VALUE));
    assert_eq!(sandbox.serve().search("staging"), ["Staging"]);
    assert!(!sandbox.home_holds(VALUE.as_bytes()) && sandbox.store_faults().is_empty());
}

#[test]
fn a_credential_in_the_working_tree_is_not_shown() {
    let sandbox = Sandbox::offline();
    let source = |tries| format!("def connect():\n    password = '{VALUE}'\n    return {tries}\n");
    sandbox.write("db.py", source(3));
    sandbox.write("staging.md", format!("# Staging\n\nAPI key: {VALUE}\n"));
    let mut server = sandbox.serve();
    let hits = server.call("semantic_search", json!({ "query": "staging" }));
    let block = server.call("hydrate", json!({ "item_id": hits["items"][0]["item_id"] }));
    let claims = server.call("tmf_retrieve", json!({ "query": "connect" }));
    let claim = json!({ "claim_id": claims["claims"][0]["claim_id"] });
    let explained = server.call("tmf_explain", with(claim.clone(), json!({ "full": true })));
    sandbox.write("db.py", source(5));
    for shown in
        [hits, block, explained, server.call("tmf_stale_slice", claim)].map(|it| it.to_string())
    {
        assert!(shown.contains("[REDACTED") && !shown.contains(VALUE), "{shown}");
    }
}

#[test]
fn a_heading_a_key_of_metadata_and_an_error_are_masked() {
    let (sandbox, said) = (Sandbox::offline(), format!("password: {VALUE}"));
    sandbox.write("AGENTS.md", format!("# Deploy {said}\n\nSome text.\n"));
    let found = sandbox.json(&["search", "deploy"]);
    let opened = sandbox.json(&["show", found["items"][0]["item_id"].as_str().unwrap()]);
    let mut server = sandbox.serve();
    server.call(
        "task_create",
        json!({ "title": "Rotate", "created_by": "me", "metadata": { &said: 1 } }),
    );
    let refused = String::from_utf8(sandbox.run(&["show", &said]).stderr).unwrap();
    for shown in [found.to_string(), opened.to_string(), sandbox.text(&["export", "-"]), refused] {
        assert!(shown.contains("[REDACTED") && !shown.contains(VALUE), "{shown}");
    }
}
