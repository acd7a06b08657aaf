use serde_json::json;

use crate::support::{Sandbox, fact, with};

#[test]
fn arguments_are_read_as_models_send_them() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let loose = json!({ "title": 42, "content": "[\"stays\", \"text\"]", "kind": "LESSON", "tags": "[\"a\",\"b\"]", "tier": null });
    let id = server.remember(loose);
    let item = &server.call("hydrate", json!({ "item_id": id }))["item"];
    assert_eq!(
        (&item["content"], &item["tags"]),
        (&json!("[\"stays\", \"text\"]"), &json!(["a", "b"]))
    );

    let native = server.call(
        "semantic_search",
        json!({ "query": "stays", "limit": 5, "tags": ["a"], "explain": true }),
    );
    let strings = json!({ "query": "stays", "limit": "5", "tags": "a", "explain": "true", "scope": "Project", "since": null });
    let dispatched =
        server.call("m3_call", json!({ "tool": "semantic_search", "args": strings.to_string() }));
    assert_eq!(
        (&dispatched["result"]["items"], &native["result_count"]),
        (&native["items"], &json!(1))
    );
}

#[test]
fn a_wrong_argument_is_named_with_what_is_allowed() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for (tool, arguments, parts) in [
        (
            "memory_search",
            json!({ "namspace": "n", "query": "q" }),
            &["namspace", "`namespace`"][..],
        ),
        (
            "remember_note",
            with(fact("t", "c"), json!({ "kind": "rumour" })),
            &["`kind`", "rumour", "lesson"],
        ),
        ("remember_note", fact("t", "  "), &["`content`", "blank"]),
        ("remember_note", fact("t\0", "c"), &["`title`", "U+0000"]),
        ("semantic_search", json!({ "query": "q", "limit": "many" }), &["`limit`", "many"]),
        (
            "semantic_search",
            json!({ "query": "q", "since": "03/04/2026" }),
            &["`since`", "ambiguous"],
        ),
        (
            "semantic_search",
            json!({ "query": "q", "tier_filter": [] }),
            &["`tier_filter`", "durable"],
        ),
        ("get_related_entities", json!({ "uri": "a:b", "depth": 4 }), &["`depth`", "1 to 3"]),
    ] {
        let error = server.refused(tool, arguments, "invalid_args");
        assert!(
            parts.iter().all(|part| error["message"].as_str().unwrap().contains(part)),
            "{error}"
        );
    }
    assert!(server.titles("list_notes", json!({})).is_empty());
}
