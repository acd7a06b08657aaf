//! Reranking, and changing the model.

use moorline_embed::MINILM;
use moorline_sql::Dialect;
use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, with};

fn fill(client: &mut Client) {
    let texts = [
        ("pet", "The dog needs a walk."),
        ("ci", "Builds run nightly."),
        ("db", "We chose PostgreSQL."),
    ];
    for (id, text) in texts {
        client.call("memory_upsert", json!({ "namespace": "n", "id": id, "text": text }));
    }
}

fn search(client: &mut Client, query: &str, more: Value) -> Value {
    client.call("memory_search", with(json!({ "namespace": "n", "query": query }), more))
}

#[test]
fn a_changed_model_is_adopted_once_it_loads_and_an_older_server_steps_back() {
    let sandbox = Sandbox::with_model();
    let mut old = sandbox.serve();
    fill(&mut old);
    old.settle();

    let missing = sandbox.project.join("no-such-model");
    std::fs::create_dir(&missing).unwrap();
    sandbox.text(&["config", "set", "embedding.model", missing.to_str().unwrap()]);
    sandbox.run(&["index"]);
    assert!(!sandbox.run(&["model", "adopt"]).status.success());
    assert_eq!(old.call("health", json!({}))["pending_embeddings"], 0);

    sandbox.text(&["config", "set", "embedding.model", MINILM]);
    sandbox.text(&["index"]);
    if sandbox.database().dialect() == Dialect::Postgres {
        // One replica's setting must not move a shared store: it steps back until a person does.
        let mut odd_one_out = sandbox.serve();
        odd_one_out.settle();
        assert!(search(&mut odd_one_out, "dog", json!({}))["degraded"].is_array());
        assert!(search(&mut old, "dog", json!({}))["degraded"].is_null());
        assert_eq!(sandbox.json(&["model", "adopt"])["changed"], true);
    }
    let stale = search(&mut old, "dog", json!({}));
    assert!(stale["degraded"][0].as_str().unwrap().contains(MINILM), "{stale}");
    assert_eq!(column(&stale["matches"], "id"), ["pet"]);

    let mut new = sandbox.serve();
    new.settle();
    let found = search(&mut new, "puppy", json!({ "mode": "semantic" }));
    assert!(found["degraded"].is_null() && found["matches"][0]["id"] == "pet", "{found}");
    assert_eq!(sandbox.json(&["model", "adopt"])["changed"], false);
}

#[test]
fn rerank_keeps_to_the_limit_and_says_when_it_has_no_model() {
    let options = json!({ "rerank": true, "top_k": 1 });
    let offline = Sandbox::offline();
    let mut client = offline.serve();
    fill(&mut client);
    let found = search(&mut client, "dog builds", options.clone());
    assert!(
        found["count"] == 1 && found["degraded"].to_string().contains("not reranked"),
        "{found}"
    );

    let sandbox = Sandbox::with_model();
    fill(&mut sandbox.serve());
    let arguments = with(json!({ "namespace": "n", "query": "when does CI build?" }), options);
    let found = sandbox.json(&["call", "memory_search", &arguments.to_string()]);
    assert!(found["degraded"].is_null(), "{found}");
    assert_eq!(column(&found["matches"], "id"), ["ci"]);
}

#[test]
fn a_date_in_the_query_favours_the_notes_of_that_day() {
    let sandbox = Sandbox::offline();
    let row = |month: u32| {
        let time = format!("2025-{month:02}-07T12:00:00Z");
        json!({ "id": month.to_string(), "type": "decision", "title": format!("Month {month}"),
                "content": "We decided on the cache.", "created_at": time, "updated_at": time })
    };
    let export = json!({ "exported_at": "2026-01-01T00:00:00Z", "item_count": 9, "items": (1..=9).map(row).collect::<Vec<_>>() });
    let file = sandbox.path("m3.json");
    std::fs::write(&file, export.to_string()).unwrap();
    sandbox.text(&["import", file.to_str().unwrap()]);
    let mut client = sandbox.serve();
    assert_eq!(client.search("what was decided on the cache?")[0], "Month 9");
    assert_eq!(client.search("what was decided on the cache in March?")[0], "Month 3");
}
