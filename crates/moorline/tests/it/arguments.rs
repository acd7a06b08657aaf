use serde_json::{Value, json};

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

/// Makes arguments that have a given size.
type OfSize<'a> = &'a dyn Fn(usize) -> Value;

#[test]
fn each_limit_holds_at_its_edge() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let nested = |depth: usize| (0..depth).fold(json!(1), |inner, _| json!({ "k": inner }));
    let entry = |more| with(json!({ "namespace": "n", "text": "t" }), more);
    let cases: [(&str, OfSize<'_>, usize); 7] = [
        ("remember_note", &|size| fact("t", &"=".repeat(size)), 1 << 20),
        ("remember_note", &|size| fact(&"é".repeat(size), "c"), 500),
        (
            "remember_note",
            &|size| with(fact("t", "c"), json!({ "tags": (0..size).collect::<Vec<_>>() })),
            64,
        ),
        ("semantic_search", &|size| json!({ "query": "q".repeat(size) }), 8 << 10),
        ("memory_upsert", &|size| entry(json!({ "id": "é".repeat(size) })), 256),
        ("memory_upsert", &|size| entry(json!({ "metadata": nested(size) })), 32),
        (
            "memory_upsert",
            &|size| entry(json!({ "metadata": { "k": "v".repeat(size - 8) } })),
            64 << 10,
        ),
    ];
    for (tool, arguments, limit) in cases {
        server.call(tool, arguments(limit));
        server.refused(tool, arguments(limit + 1), "limit_exceeded");
    }
}
