use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact, with};

#[test]
fn another_process_finds_a_note_by_a_paraphrase_and_by_its_exact_id() {
    let sandbox = Sandbox::with_model();
    let mut writer = sandbox.serve();
    writer.settle();
    writer.remember(fact("Rounding", "Prices are rounded before tax is added, see SHOP-4821."));
    writer.remember(fact("Deploys", "Never ship to production on a Friday afternoon."));
    writer.remember(fact("Fonts", "Headings use a serif typeface, see SHOP-4812."));

    let mut reader = sandbox.serve();
    reader.settle();
    assert_eq!(reader.search("avoid releasing just ahead of the weekend")[0], "Deploys");
    assert_eq!(reader.search("SHOP-4812")[0], "Fonts");
    let result =
        reader.call("semantic_search", json!({ "query": "rounded prices", "explain": true }));
    assert!(result.get("degraded").is_none() && result.to_string().len() < 2000, "{result}");
    assert_eq!(result["items"][0]["explain"]["keyword_rank"], 1);
    assert_eq!(result["items"][0]["explain"]["dense_rank"], 1);
    let unanswered =
        reader.call("semantic_search", json!({ "query": "Who painted the Sistine Chapel?" }));
    assert_eq!(unanswered["confidence_state"], "low");
}

#[test]
fn offline_search_is_by_keyword_and_the_vectors_catch_up() {
    let mut sandbox = Sandbox::offline();
    let mut offline = sandbox.serve();
    let stored =
        offline.call("remember_note", fact("Deploys", "Never ship to production on a Friday."));
    offline.remember(fact("Fonts", "Headings use a serif typeface."));
    let found = offline.call("semantic_search", json!({ "query": "friday" }));
    assert_eq!(column(&found["items"], "title"), ["Deploys"]);
    assert!(found["degraded"].is_array() && stored["degraded"].is_array());
    assert_eq!(offline.call("health", json!({}))["pending_embeddings"], 2);
    drop(offline);

    sandbox.allow_model();
    let mut online = sandbox.serve();
    online.settle();
    assert_eq!(online.search("avoid releasing just ahead of the weekend")[0], "Deploys");
    assert_eq!(online.call("self_test", json!({}))["status"], "ok");
}

#[test]
fn a_query_is_text_in_any_script() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for (title, content) in [
        ("phase", "phase: beta needs C++ (draft)"),
        ("zh", "缓存每天凌晨清理"),
        ("ja", "設定ファイルを更新する"),
        ("fr", "Le café ferme tôt"),
        ("code", "parseHttpHeader in src/net/wire_format.rs since v2.14.1"),
    ] {
        server.remember(fact(title, content));
    }
    for (queries, title) in [
        (&["phase: beta", "\"beta", "beta AND", "C++ (draft"][..], "phase"),
        (&["缓存"], "zh"),
        (&["設定"], "ja"),
        (&["CAFE"], "fr"),
        (&["parseHttpHeader", "http header", "wire_format.rs", "2.14.1"], "code"),
    ] {
        for query in queries {
            assert_eq!(server.search(query).first().map(String::as_str), Some(title), "{query}");
        }
    }
    assert!(server.search("*").is_empty());
}

#[test]
fn tiers_scopes_and_filters_apply_before_the_cut_off() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for number in 0..12 {
        server.remember(fact(&format!("cache {number}"), "cache cache cache"));
    }
    let weak = "A long remark that mentions the cache only once among many other words";
    server.remember(with(
        fact("tagged", weak),
        json!({ "tags": ["Ops", "redis"], "kind": "lesson" }),
    ));
    server.remember(with(fact("handoff", weak), json!({ "kind": "handoff" })));
    server.remember(with(fact("global", weak), json!({ "scope": "global" })));

    let mut only = |filter| {
        server.titles("semantic_search", with(json!({ "query": "cache", "limit": 1 }), filter))
    };
    assert_eq!(only(json!({ "tags": ["ops", "redis"] })), ["tagged"]);
    assert_eq!(only(json!({ "kinds": "lesson" })), ["tagged"]);
    assert_eq!(only(json!({ "tier_filter": ["episodic"] })), ["handoff"]);
    assert_eq!(only(json!({ "scope": "global" })), ["global"]);
    assert!(only(json!({ "until": "2001-01-01" })).is_empty());
    assert!(only(json!({ "source_filter": "markdown" })).is_empty());
    assert_eq!(only(json!({ "since": "2001-01-01 09:00", "limit": 500 })).len(), 13);
    assert_eq!(only(json!({ "scope": "hybrid", "limit": 500 })).len(), 14);
    assert_eq!(server.search("redis"), ["tagged"]);
}

#[test]
fn five_hits_fit_their_budget_and_show_the_passage_that_matched() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let filler = "Überall stehen weitere Wörter ohne Bedeutung. ".repeat(200);
    for number in 0..5 {
        let note = fact(
            &format!("{number} {}", "long title ".repeat(40)),
            &format!("{filler} walnut grove. {filler}"),
        );
        server.remember(with(note, json!({ "tags": ["billing", "deployment", "architecture"] })));
    }
    let result = server.call("semantic_search", json!({ "query": "walnut" }));
    assert!(result.to_string().len() <= 2500, "{}", result.to_string().len());
    assert!(column(&result["items"], "compressed_summary").iter().all(|it| it.contains("walnut")));
    assert_eq!(result["result_count"], 5);
    let roomy = server.call("semantic_search", json!({ "query": "walnut", "summary_chars": 600 }));
    assert!(
        column(&roomy["items"], "compressed_summary")
            .iter()
            .all(|it| (400..=600).contains(&it.chars().count()))
    );
}

#[test]
fn a_promoted_note_is_found_once_from_everywhere() {
    let sandbox = Sandbox::offline();
    let mut shop = sandbox.serve();
    let id = shop.remember(fact("Tabs", "indent with tabs"));
    let mut blog = sandbox.serve_in(&sandbox.repository("blog"));
    let hybrid = json!({ "query": "tabs", "scope": "hybrid" });
    assert!(blog.titles("semantic_search", hybrid.clone()).is_empty());
    assert_eq!(shop.call("promote_note", json!({ "note_id": id }))["action"], "promoted");
    assert_eq!(blog.titles("semantic_search", hybrid.clone()), ["Tabs"]);
    assert_eq!(shop.titles("semantic_search", hybrid), ["Tabs"]);
    assert_eq!(shop.titles("recent_context", json!({ "scope": "hybrid" })), ["Tabs"]);
    assert_eq!(shop.search("tabs"), ["Tabs"]);
    assert!(blog.search("tabs").is_empty());
}

#[test]
fn each_worktree_resumes_its_own_handoff() {
    let sandbox = Sandbox::offline();
    sandbox.commit("start");
    let fix = sandbox.path("shop-fix");
    sandbox.git(&["worktree", "add", "-q", "-b", "fix", fix.to_str().unwrap()]);
    let mut server = sandbox.serve();
    let handoff = |title| with(fact(title, "half done"), json!({ "kind": "handoff" }));
    server.remember(handoff("on main"));
    server.remember(with(handoff("on fix"), json!({ "root": fix })));
    server.remember(fact("newest", "a fact"));

    let here = server.call("recent_context", json!({}));
    assert_eq!(column(&here["items"], "title"), ["on main", "newest", "on fix"]);
    assert_eq!(here["items"][2]["other_worktree"], true);
    assert_eq!(server.titles("recent_context", json!({ "root": fix, "limit": 1 })), ["on fix"]);
    let hook = server.call("recent_context", json!({ "format": "hook" }));
    assert!(hook["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("on main"));
    server.refused("recent_context", json!({ "root": sandbox.repository("blog") }), "invalid_args");
}

#[test]
fn links_are_followed_in_both_directions() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let id = server.remember(with(fact("Fix", "the fix"), json!({ "source_refs": ["issue://7"] })));
    let link = json!({ "source_uri": "jira:EPIC-1", "target_uri": "issue://7", "relation_type": "contains" });
    let first = server.call("link_entities", link.clone());
    assert_eq!(server.call("link_entities", link.clone()), first);

    let around = |depth: u32| json!({ "uri": format!("note://{id}"), "depth": depth });
    assert_eq!(
        column(&server.call("get_related_entities", around(1))["relations"], "type"),
        ["references"]
    );
    assert_eq!(
        column(&server.call("get_related_entities", around(2))["relations"], "type"),
        ["references", "contains"]
    );
    assert_eq!(server.call("unlink_entities", link.clone())["changed"], true);
    assert_eq!(server.call("unlink_entities", link.clone())["changed"], false);
    server.refused("link_entities", with(link, json!({ "source_uri": "note:7" })), "invalid_args");
}

#[test]
fn a_reference_too_long_for_a_link_is_kept_in_its_note() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    // Random, since PostgreSQL compresses a key before it measures it.
    let mut random = fastrand::Rng::with_seed(7);
    let signature: String = (0..6000).map(|_| random.alphanumeric()).collect();
    let url = format!("https://files.example/report?{signature}");
    let id = server.remember(with(fact("Report", "See it."), json!({ "source_refs": [url] })));
    let item = &server.call("hydrate", json!({ "item_id": id }))["item"];
    assert_eq!((&item["source_refs"], item.get("relations")), (&json!([url]), None));
}

#[test]
fn no_write_grows_past_a_limit_that_its_import_would_then_refuse() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let handoff = |more| with(json!({ "from_agent": "a", "to_agent": "b", "task": "t" }), more);
    let turn = json!({ "conversation_id": "c", "role": "user", "content": "t", "model_id": "m" });
    let full_metadata = json!({ "metadata": { "k": "v".repeat((64 << 10) - 8) } });
    let tag = format!("{} password=a1b2c3d4", "x".repeat(238));
    for (tool, arguments) in [
        (
            "memory_handoff",
            handoff(json!({ "context_ids": (0..64).collect::<Vec<_>>(), "task_id": 1 })),
        ),
        ("memory_handoff", handoff(json!({ "note": "=".repeat((1 << 20) - 1) }))),
        ("remember_note", with(fact("t", "c"), json!({ "tags": [tag] }))),
        ("chatlog_write", with(turn, full_metadata)),
    ] {
        server.refused(tool, arguments, "limit_exceeded");
    }
}

#[test]
fn no_vector_rides_along_in_a_result() {
    fn numbers(value: &Value) -> usize {
        match value {
            Value::Number(_) => 1,
            Value::Array(items) => items.iter().map(numbers).sum(),
            Value::Object(members) => members.values().map(numbers).sum(),
            _ => 0,
        }
    }
    let sandbox = Sandbox::with_model();
    let mut server = sandbox.serve();
    server.settle();
    for line in ["Builds run nightly.", "Builds are signed.", "Builds take an hour."] {
        server.remember(fact(line, line));
    }
    let found = server.call("semantic_search", json!({ "query": "builds" }));
    assert!(found["result_count"] == 3 && found.get("degraded").is_none(), "{found}");
    assert!(found.to_string().len() < 2000, "{found}");
    assert_eq!(numbers(&found), 4, "three scores and a count: {found}");
}
