use serde_json::{Value, json};

use crate::support::{Sandbox, column, with};

#[test]
fn an_id_is_replaced_within_its_namespace_only() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let text = "  {\"looks\": \"like JSON\"}\r\nwalnut ";
    for (namespace, id, text) in
        [("a b", "c", "pebble"), ("a", "b c", "gravel"), ("a b", "c", text)]
    {
        server.call("memory_upsert", json!({ "namespace": namespace, "id": id, "text": text }));
    }
    assert_eq!(server.call("memory_get", json!({ "namespace": "a b", "id": "c" }))["text"], text);
    let mut count = |namespace, query| {
        server.call("memory_search", json!({ "namespace": namespace, "query": query }))["count"]
            .clone()
    };
    assert_eq!(
        [
            count("a b", "pebble"),
            count("a b", "walnut"),
            count("a", "gravel"),
            count("new", "gravel")
        ],
        [0, 1, 1, 0]
    );
    let all = server.call("memory_namespaces", json!({}));
    assert_eq!(
        all["namespaces"],
        json!([{ "name": "a", "count": 1 }, { "name": "a b", "count": 1 }])
    );
}

#[test]
fn a_small_or_filtered_collection_is_not_crowded_out_in_any_mode() {
    let sandbox = Sandbox::with_model();
    let mut server = sandbox.serve();
    let entry = |number: u32, text: &str, rare: bool| json!({ "id": number, "text": text, "metadata": { "rare": rare, "size": 2, "in": ["x"] } });
    let close: Vec<Value> = (0..120).map(|number| entry(number, "red apples", false)).collect();
    let weak: Vec<Value> =
        (200..203).map(|number| entry(number, "a shop that once sold apples", true)).collect();
    for (namespace, entries) in [("big", &close), ("big", &weak), ("small", &weak)] {
        server.call("memory_upsert_bulk", json!({ "namespace": namespace, "entries": entries }));
    }
    server.settle();
    for mode in ["keyword", "semantic", "hybrid"] {
        for place in [
            json!({ "namespace": "small" }),
            json!({ "namespace": "big", "filter": { "rare": true, "size": 2.0, "in": "x" } }),
        ] {
            let found = server.call(
                "memory_search",
                with(json!({ "query": "red apples", "top_k": 3, "mode": mode }), place),
            );
            let mut ids = column(&found["matches"], "id");
            ids.sort_unstable();
            assert_eq!(ids, ["200", "201", "202"], "{mode}");
        }
    }
    assert_eq!(
        server.call("memory_upsert", json!({ "namespace": "small", "text": "one" }))["dimensions"],
        384
    );
}

#[test]
fn the_end_of_a_long_text_is_found_and_shown() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let text = format!("{} The walnut is here.", "Nothing to see in this sentence. ".repeat(1000));
    server.call("memory_upsert", json!({ "namespace": "n", "id": "long", "text": text }));
    let found =
        &server.call("memory_search", json!({ "namespace": "n", "query": "walnut" }))["matches"][0];
    let shown = found["text"].as_str().unwrap();
    assert!(found["truncated"] == true && shown.contains("walnut") && shown.len() < 9000);
    assert_eq!(server.call("memory_get", json!({ "namespace": "n", "id": "long" }))["text"], text);
}

#[test]
fn bulk_writes_are_all_or_nothing_and_deletion_is_exact() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    let mut server = sandbox.serve();
    let bulk = |entries: Value| json!({ "namespace": "n", "entries": entries });
    server.refused(
        "memory_upsert_bulk",
        bulk(json!([{ "text": "fine" }, { "text": "nul\0" }])),
        "invalid_args",
    );
    server.refused(
        "memory_upsert_bulk",
        bulk(vec![json!({ "text": "x" }); 1001].into()),
        "limit_exceeded",
    );
    assert_eq!(server.call("memory_namespaces", json!({}))["namespaces"], json!([]));

    server.call(
        "memory_upsert_bulk",
        bulk(
            ["a", "b", "c"].map(|id| json!({ "id": id, "text": format!("zyxwvutsrq{id}") })).into(),
        ),
    );
    let first = server.call("memory_list", json!({ "namespace": "n", "limit": 2 }));
    let rest =
        server.call("memory_list", json!({ "namespace": "n", "cursor": first["next_cursor"] }));
    assert_eq!(
        (column(&first["entries"], "id"), column(&rest["entries"], "id")),
        (vec!["a", "b"], vec!["c"])
    );
    for (ids, deleted) in [(json!([]), 0), (json!(""), 0), (json!(["a", "z"]), 1), (json!(null), 2)]
    {
        assert_eq!(
            server.call("memory_delete", json!({ "namespace": "n", "ids": ids }))["deleted"],
            deleted
        );
    }
    assert!(!sandbox.home_holds(b"wvutsrq"));
}

#[test]
fn a_call_that_forgets_its_namespace_is_told_so() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    let mut server = sandbox.serve();
    for (tool, arguments) in [
        ("memory_search", json!({ "query": "q", "top_k": 3 })),
        ("memory_delete", json!({ "ids": ["1"] })),
    ] {
        let hint = server.refused(tool, arguments, "invalid_args")["hint"].to_string();
        assert!(hint.contains("`namespace`"), "{hint}");
    }
}
