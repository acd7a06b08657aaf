//! Searches that could miss without a word: beside a huge collection, and under another model.
//! The models are mocks behind `embedding.url`, so that thousands of vectors cost nothing.

use serde_json::{Value, json};

use crate::support::{MockModel, Sandbox, column, fact, with};

#[test]
fn three_weak_matches_are_found_beside_25_000_close_ones() {
    let sandbox = Sandbox::offline();
    MockModel::serve(&sandbox);
    let mut server = sandbox.serve();
    for batch in 0..25 {
        let entry = |number| json!({ "id": batch * 1000 + number, "text": "apple" });
        let entries: Vec<Value> = (0..1000).map(entry).collect();
        server.call("memory_upsert_bulk", json!({ "namespace": "big", "entries": entries }));
    }
    let weak = ["a", "b", "c"].map(|id| json!({ "id": id, "text": "pear, pear and one apple" }));
    server.call("memory_upsert_bulk", json!({ "namespace": "small", "entries": weak }));
    server.settle();
    for mode in ["keyword", "semantic", "hybrid"] {
        let question = json!({ "namespace": "small", "query": "apple", "top_k": 3, "mode": mode });
        let found = server.call("memory_search", question);
        let mut ids = column(&found["matches"], "id");
        ids.sort_unstable();
        assert_eq!((ids, found.get("degraded")), (vec!["a", "b", "c"], None), "{mode}");
    }
}

#[test]
fn another_model_of_equal_or_other_width_is_reported_and_never_mixed() {
    for other in ["mock-b", "mock-wide"] {
        let sandbox = Sandbox::offline().on_sqlite();
        MockModel::serve(&sandbox);
        // The main store follows the setting. A file that a call names stays as it is.
        let (main, file) = (json!({}), json!({ "database": sandbox.path("kept.db") }));
        let mut server = sandbox.serve();
        server.settle();
        for (number, fruit) in ["apple", "pear"].iter().cycle().take(20).enumerate() {
            for store in [&main, &file] {
                server.remember(with(fact(fruit, &format!("{fruit} {number}")), store.clone()));
            }
        }
        drop(server);

        sandbox.text(&["config", "set", "embedding.model", other]);
        sandbox.text(&["index"]);
        let mut server = sandbox.serve();
        server.settle();
        let mut search = |query: &str, store: &Value| {
            let question = json!({ "query": query, "limit": 10 });
            server.call("semantic_search", with(question, store.clone()))
        };
        let by_keyword = search("apple", &file);
        let mismatch = by_keyword["degraded"].to_string();
        assert!(mismatch.contains("mock-a") && mismatch.contains(other), "{by_keyword}");
        assert_eq!(column(&by_keyword["items"], "title"), ["apple"; 10]);
        assert_eq!(search("cider", &file)["result_count"], 0);

        let by_meaning = search("cider", &main);
        assert_eq!(column(&by_meaning["items"], "title"), ["apple"; 10], "{by_meaning}");
    }
}
