//! `explore`, and the list of tools for coding.

use serde_json::json;

use super::graph_lookup::with_shop;
use crate::support::{Sandbox, column, fact};

#[test]
fn the_answer_is_plain_text_with_notes_and_their_verdicts() {
    let sandbox = with_shop(Sandbox::offline());
    sandbox.write("retry.py", "MAX_RETRIES = 5\n");
    let mut server = sandbox.serve();
    let id = server.remember(fact("Retries", "`MAX_RETRIES` is 5."));
    sandbox.write("retry.py", "MAX_RETRIES = 9\n");
    let call = json!({ "name": "explore", "arguments": { "question": "how many retries" } });
    let result = &server.request("tools/call", call)["result"];
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.starts_with("## retry.py\n") && result["structuredContent"].is_null(), "{result}");
    assert!(
        text.contains("1\tMAX_RETRIES = 9") && text.contains("## Notes\n- [contradicted"),
        "{text}"
    );
    assert!(!text.contains(&id) && !text.contains("claim_"), "{text}");

    let asked =
        server.call("explore", json!({ "question": "MAX_RETRIES", "ids": true })).to_string();
    assert!(asked.contains(&id) && asked.contains("claim_"), "{asked}");
    for size in [200, 300, 600] {
        let small = server.call("explore", json!({ "question": "retries", "max_chars": size }));
        assert!(small["text"].as_str().unwrap().chars().count() <= size, "{small}");
    }
}

#[test]
fn a_whole_report_is_a_valid_question() {
    let sandbox = with_shop(Sandbox::offline());
    let report = format!("Wrong price before tax\n{}", "It happens every day.\n".repeat(3000));
    let mut server = sandbox.serve();
    let found = server.call("tmf_retrieve", json!({ "query": report }));
    assert_eq!(found["claims"][0]["qualname"], "net");
    let explored = server.call("explore", json!({ "question": report }));
    assert!(explored["text"].as_str().unwrap().starts_with("## price.py\n"), "{explored}");
    server.refused("explore", json!({ "question": " " }), "invalid_args");
}

#[test]
fn the_command_prints_the_text_and_makes_no_store() {
    let sandbox = with_shop(Sandbox::offline().on_sqlite());
    let text = sandbox.text(&["explore", "price", "before", "tax"]);
    assert!(text.contains("5\t    return amount * RATE\n"), "{text}");
    assert!(sandbox.text(&["explore", "cart.py"]).starts_with("## cart.py (12 lines)\n"));
    assert!(sandbox.text(&["explore", "zebra"]).starts_with("No code matches."));
    assert!(!sandbox.home.join("store.db").exists());
}

#[test]
fn only_source_files_wait_for_a_vector() {
    let sandbox = with_shop(Sandbox::offline());
    sandbox.write("tests/test_cart.py", "def test_total():\n    pass\n");
    sandbox.write("settings.json", "{\"rate\": 2}\n");
    assert_eq!(sandbox.serve().call("tmf_warm", json!({}))["pending_embeddings"], 3);
}

#[test]
fn the_coding_list_is_short_and_names_only_its_own_tools() {
    let sandbox = Sandbox::offline();
    let mut server =
        crate::support::Client::spawn(&mut sandbox.command(&["serve", "--tools", "coding"]));
    let greeting = server.initialize("2025-06-18").to_string();
    let listing = server.request("tools/list", json!({}));
    let (names, text) = (column(&listing["result"]["tools"], "name"), listing.to_string());
    assert!(names.contains(&"explore") && names.len() <= 12, "{names:?}");
    assert!(text.len() <= 6600, "{} bytes", text.len());
    assert!(greeting.contains("Call explore first"), "{greeting}");
    assert!(!format!("{greeting}{text}").contains("through m3_call"), "{text}");
    assert_eq!(sandbox.run(&["serve", "--tools", "codng"]).status.code(), Some(2));
}
