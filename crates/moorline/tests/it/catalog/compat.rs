//! Other products' names for Moorline's operations.

use serde_json::{Value, json};

use crate::code::anchors::CART;
use crate::support::{Client, Sandbox, column, with};

fn write(server: &mut Client, title: &str, more: Value) -> String {
    let row = json!({ "type": "fact", "title": title, "content": format!("{title} the ledger.") });
    server.call("memory_write", with(row, more))["id"].as_str().unwrap().to_owned()
}

fn found(server: &mut Client, more: Value) -> Vec<String> {
    let hits = server.call("memory_search", with(json!({ "query": "ledger" }), more));
    let mut titles: Vec<String> =
        column(&hits["items"], "title").into_iter().map(str::to_owned).collect();
    titles.sort();
    titles
}

#[test]
fn a_search_without_a_namespace_gives_m3s_records_with_verdicts() {
    let sandbox = Sandbox::offline();
    sandbox.write("cart.py", CART);
    let mut server = sandbox.serve();
    let id = write(
        &mut server,
        "Till",
        json!({ "content": "`Cart.total` rounds to 2 digits.", "importance": 0.8 }),
    );
    sandbox.write("cart.py", CART.replace(", 2", ", 3"));
    let hits =
        server.call("m3_call", json!({ "tool": "memory_search", "args": { "query": "digits" } }));
    let hit = &hits["result"]["items"][0];
    assert_eq!(
        (&hit["id"], &hit["type"], &hit["importance"]),
        (&json!(id), &json!("fact"), &json!(0.8))
    );
    assert_eq!(hit["freshness"]["severity"], "contradicted");
    assert_eq!(server.call("memory_get", json!({ "id": id[..8] }))["id"], id);

    let listed = server.request("tools/list", json!({}))["result"]["tools"].take();
    let search =
        listed.as_array().unwrap().iter().find(|it| it["name"] == "memory_search").unwrap();
    assert_eq!(search["inputSchema"]["required"], json!(["namespace", "query"]));
    assert!(!column(&listed, "name").contains(&"memory_update"));
}

#[test]
fn its_filters_apply_before_the_cut_off() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for number in 0..20 {
        write(&mut server, &format!("Ledger {number}"), json!({ "agent_id": "busy" }));
    }
    let mine = json!({ "agent_id": "me", "user_id": "u", "conversation_id": "c", "type": "plan" });
    write(&mut server, "Mine", mine);
    write(
        &mut server,
        "Shared",
        json!({ "agent_id": "busy", "scope": "org", "valid_to": "2020-01-01" }),
    );
    write(&mut server, "Draft", json!({ "type": "scratchpad", "agent_id": "me" }));
    write(&mut server, "Bench", json!({ "variant": "v1", "agent_id": "me" }));
    write(&mut server, "Ownerless", json!({}));
    for filter in [
        json!({ "agent_filter": "me" }),
        json!({ "user_id": "u" }),
        json!({ "conversation_id": "c" }),
        json!({ "type_filter": "plan" }),
    ] {
        assert_eq!(found(&mut server, with(filter, json!({ "k": 1 }))), ["Mine"]);
    }
    let me = |more| with(json!({ "requesting_agent": "me" }), more);
    assert_eq!(found(&mut server, me(json!({}))), ["Mine", "Shared"]);
    assert_eq!(found(&mut server, me(json!({ "as_of": "2999-01-01" }))), ["Mine"]);
    let all = json!({ "include_scratchpad": true, "include_bench_data": true });
    assert_eq!(found(&mut server, me(all)), ["Bench", "Draft", "Mine", "Shared"]);
    assert_eq!(found(&mut server, json!({ "variant": "v1" })), ["Bench"]);
    assert_eq!(found(&mut server, json!({ "scope": "org" })), ["Shared"]);
}

#[test]
fn a_memory_is_updated_linked_superseded_and_deleted() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let first = write(
        &mut server,
        "Read",
        json!({ "type": "plan", "importance": 0.9, "metadata": "{\"a\":1}" }),
    );
    let other = write(&mut server, "Close", json!({}));
    server.call("memory_update", json!({ "id": first, "content": "Audit the ledger.", "metadata": "{\"b\":2}", "importance": -1 }));
    server.call("memory_pin", json!({ "id": first }));
    let row = server.call("memory_get", json!({ "id": first }));
    assert_eq!(
        [&row["metadata_json"], &row["importance"], &row["pinned"]],
        [&json!("{\"b\":2}"), &json!(0.9), &json!(1)]
    );

    server.call("memory_link", json!({ "from_id": other, "to_id": first }));
    let private = write(&mut server, "Hide", json!({ "user_id": "u" }));
    server.call("memory_link", json!({ "from_id": private, "to_id": first }));
    assert_eq!(server.call("memory_graph", json!({ "memory_id": private }))["count"], 1);
    server.call("deprecate_note", json!({ "note_id": private }));
    server.refused("memory_link", json!({ "from_id": other, "to_id": "none" }), "not_found");
    let graph = |server: &mut Client| server.call("memory_graph", json!({ "memory_id": other }));
    assert_eq!(column(&graph(&mut server)["items"], "title"), ["Close", "Read"]);
    let exported = server.call("memory_export", json!({ "type_filter": "fact" }));
    assert_eq!(exported["items"][0]["relationships"][0]["to_id"], first);

    let next =
        server.call("memory_supersede", json!({ "old_id": first, "content": "Burn the ledger." }));
    let row = server.call("memory_get", json!({ "id": next["id"] }));
    assert_eq!(
        [&row["title"], &row["type"], &row["importance"], &row["metadata_json"]],
        [&json!("Read"), &json!("plan"), &json!(0.9), &json!("{}")]
    );
    assert_eq!(graph(&mut server)["count"], 1);
    let history = server.call("memory_history", json!({ "memory_id": first }));
    assert_eq!(column(&history["items"], "event"), ["create", "update", "supersede"]);

    server.refused("memory_delete", json!({ "id": other }), "destructive_gated");
    sandbox.open_gate();
    server.refused("memory_delete", json!({}), "invalid_args");
    server.call("memory_delete", json!({ "id": other, "hard": true }));
    assert_eq!(server.call("memory_get", json!({ "id": other }))["is_deleted"], 1);
    assert_eq!(found(&mut server, json!({})), ["Read"]);
}

#[test]
fn a_deleted_task_leaves_every_answer_even_after_an_export_and_import() {
    let (sandbox, copy) = (Sandbox::offline(), Sandbox::offline());
    let mut server = sandbox.serve();
    let task = json!({ "title": "Ship", "created_by": "a" });
    let parent = server.call("task_create", task.clone())["task"]["id"].take();
    let id =
        server.call("task_create", with(task, json!({ "parent_task_id": parent })))["task"]["id"]
            .take();
    let set = server.call("task_set_result", json!({ "task_id": id, "result_memory_id": "n1" }));
    assert_eq!(set["task"]["metadata"]["result_memory_id"], "n1");
    for _ in 0..2 {
        server.call("task_delete", json!({ "task_id": id }));
    }
    let file = sandbox.path("all.jsonl").display().to_string();
    sandbox.text(&["export", &file]);
    copy.text(&["import", &file]);
    assert_eq!(server.call("task_list", json!({}))["count"], 1);
    for mut server in [server, copy.serve()] {
        server.refused("task_get", json!({ "task_id": id }), "not_found");
        assert_eq!(server.call("task_tree", json!({ "root_task_id": parent }))["count"], 1);
    }
}

#[test]
fn save_memory_writes_what_search_memory_finds() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let event = json!({ "summary": "Refunds", "entities": [{ "name": "Quagga Bank", "type": "org" }], "content": "A week." });
    let first = server.call("save_memory", event)["event_id"].take();
    let payload =
        json!({ "summary": "Faster", "content": "A day.", "prev_event_id": first }).to_string();
    let next = server.call("save_memory", json!({ "summary": "Overruled", "payload": payload }));
    assert_eq!(next["item"]["title"], "Faster");
    assert_eq!(
        server.call("search_memory", json!({ "query": "quagga" }))["hits"][0]["event_id"],
        first
    );
    assert_eq!(
        server.call("memory_graph", json!({ "memory_id": first }))["edges"][0]["relationship_type"],
        "follows"
    );
}

#[test]
fn what_cannot_be_done_is_refused_with_what_to_do() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for (tool, args) in [
        ("memory_search", json!({ "query": "a", "recency_bias": 0.2 })),
        ("memory_search", json!({ "query": "a", "adaptive_k": true })),
        ("files_search", json!({ "query": "a", "include_history": true })),
        ("files_ingest", json!({ "path": ".", "extract_mode": "inline" })),
        ("chatlog_promote", json!({ "conversation_id": "c", "copy": false })),
        ("search_memory", json!({ "query": "a", "mode": "entities" })),
    ] {
        let refusal = server.refused(tool, args, "invalid_args");
        assert!(refusal["message"].as_str().unwrap().contains("cannot be honoured"), "{refusal}");
    }
    let absent = server.refused("m3_call", json!({ "tool": "memory_dedup" }), "unknown_tool");
    assert!(absent["hint"].as_str().unwrap().contains("lint_knowledge_base"), "{absent}");
    let help =
        server.call("m3_help_capabilities", json!({ "domain": "tasks", "query": "task_delete" }));
    assert_eq!(help["items"][0]["parameters"]["required"], json!(["task_id"]));
}
