//! An embedding server that fails, hangs, refuses a text or swaps its model, after a good start.

use std::sync::Arc;

use serde_json::{Value, json};

use super::assert_says;
use crate::support::{Client, Conduct, MockModel, Sandbox, column, eventually, fact, with};

fn started(sandbox: &Sandbox) -> (Arc<MockModel>, Client) {
    let mock = MockModel::serve(sandbox);
    let mut server = sandbox.serve();
    server.settle();
    (mock, server)
}

/// Once a server has embedded a backlog, it has looked at the model of each index that there is.
fn work_off_a_backlog(server: &mut Client) {
    let entries = json!({ "namespace": "n", "entries": [{ "id": 1, "text": "x" }] });
    server.call("memory_upsert_bulk", entries);
    server.settle();
}

/// The title of the hit nearest to a word that no text holds.
#[track_caller]
fn nearest(server: &mut Client, word: &str, source: &str) -> String {
    let question = json!({ "query": word, "limit": 1, "source_filter": source });
    let found = server.call("semantic_search", question);
    assert_eq!(found.get("degraded"), None);
    column(&found["items"], "title").concat()
}

#[test]
fn text_for_a_server_on_this_machine_never_goes_to_a_proxy() {
    let mut sandbox = Sandbox::offline();
    let proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    sandbox.variables.extend(["HTTPS_PROXY", "http_proxy"].map(|name| (name, url.clone())));
    sandbox.variables.push(("NO_PROXY", String::new()));
    let (mock, mut server) = started(&sandbox);
    server.remember(fact("Nut", "walnut"));
    assert!(proxy.accept().is_err() && mock.times_heard("walnut") > 0);
}

#[test]
fn an_outage_is_named_and_its_writes_get_their_vectors_later() {
    let sandbox = Sandbox::offline();
    let (mock, mut server) = started(&sandbox);
    // Neither status may cost the note its vector, though the second also means a refused text.
    for (status, fruit, drink) in [(401, "apple", "cider"), (500, "pear", "perry")] {
        mock.set(Conduct::Refuse(status, ""));
        let saved = server.call("remember_note", fact(fruit, fruit));
        assert_says(&saved["degraded"], "not today");
        sandbox.run(&["index"]);
        let health = server.call("health", json!({}));
        assert_says(&health["degraded"], &status.to_string());
        assert_eq!(
            [&health["status"], &health["pending_embeddings"]],
            [&json!("degraded"), &json!(1)]
        );

        mock.set(Conduct::Answer);
        server.settle();
        assert_eq!(nearest(&mut server, drink, "notes"), fruit);
        assert_eq!(server.call("health", json!({}))["status"], "ok");
    }
}

#[test]
fn a_server_that_hangs_costs_no_write_and_is_not_waited_for_twice() {
    let sandbox = Sandbox::offline();
    let (mock, mut server) = started(&sandbox);
    mock.set(Conduct::Hang);
    let saved =
        server.call("remember_note", with(fact("apple", "apple"), json!({ "timeout": 20 })));
    assert_says(&saved["degraded"], "timeout");
    let found = server.call("semantic_search", json!({ "query": "which apple" }));
    assert_eq!(column(&found["items"], "title"), ["apple"]);
    assert_says(&found["degraded"], "timeout");
    assert_eq!(mock.times_heard("which apple"), 0);
}

#[test]
fn a_text_that_is_refused_holds_up_no_other_and_can_be_offered_again() {
    let sandbox = Sandbox::offline();
    let (mock, mut server) = started(&sandbox);
    mock.set(Conduct::Refuse(400, "poison"));
    let long = format!("{}poison\n\n{}", "a walnut ".repeat(80), "pear ".repeat(100));
    let texts = [("refused", "poison"), ("in part", &long), ("later", "apple")];
    let entries = texts.map(|(id, text)| json!({ "id": id, "text": text }));
    server.call("memory_upsert_bulk", json!({ "namespace": "n", "entries": entries }));
    server.settle();
    for (query, id) in [("cider", "later"), ("perry", "in part"), ("poison", "refused")] {
        let found = server.call("memory_search", json!({ "namespace": "n", "query": query }));
        assert_eq!(found["matches"][0]["id"], id, "{found}");
    }
    assert_eq!(server.call("lint_knowledge_base", json!({})).get("degraded"), None);
    assert_eq!(sandbox.store_faults(), [""; 0]);

    mock.set(Conduct::Answer);
    let (refusals, others) = (mock.times_heard("poison"), mock.times_heard("apple"));
    sandbox.text(&["index"]);
    assert_eq!(mock.times_heard("poison"), refusals);
    sandbox.text(&["index", "--full"]);
    assert!(mock.times_heard("poison") > refusals);
    assert_eq!(mock.times_heard("apple"), others);
    // The mock's vector tells a text's length, and no word of this query is in any.
    let query = json!({ "namespace": "n", "query": "plum", "top_k": 5 });
    assert_says(&server.call("memory_search", query)["matches"], "refused");
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

#[test]
fn a_server_that_fails_in_part_costs_no_text_its_vector() {
    for conduct in [Conduct::Alternate, Conduct::Choke(100)] {
        let sandbox = Sandbox::offline();
        let (mock, mut server) = started(&sandbox);
        mock.set(conduct);
        let entries = (0..40).map(|id| json!({ "id": id, "text": "pear ".repeat(40 + id) }));
        let entries: Vec<Value> = entries.collect();
        server.call("memory_upsert_bulk", json!({ "namespace": "n", "entries": entries }));
        server.settle();
        mock.set(Conduct::Answer);
        let query = json!({ "namespace": "n", "query": "perry", "top_k": 50 });
        let found = server.call("memory_search", query);
        assert_eq!(found["matches"].as_array().unwrap().len(), 40);
    }
}

#[test]
fn vectors_that_waver_are_still_cached() {
    let sandbox = Sandbox::offline();
    let mock = MockModel::serve(&sandbox);
    mock.set(Conduct::Waver);
    for text in ["apple", "pear", "apple"] {
        sandbox.write("fruit.md", format!("# Fruit\n\n{text}\n"));
        sandbox.text(&["index", "--full"]);
    }
    assert_eq!(mock.times_heard("apple"), 1);
}

#[test]
fn a_process_that_began_with_the_old_model_takes_no_index_back() {
    let sandbox = Sandbox::offline();
    let (mock, mut old) = started(&sandbox);
    work_off_a_backlog(&mut old);
    mock.set(Conduct::Impersonate("mock-b"));
    sandbox.write("press.py", "def crush_pear():\n    pass\n");
    sandbox.text(&["index"]);
    let embedded = mock.times_heard("crush_pear");
    sandbox.write("mill.py", "def grind_apple():\n    pass\n");
    // With a claim pending, this drains the graph before it searches.
    assert_says(&old.call("tmf_retrieve", json!({ "query": "perry" })), "another model");
    assert_eq!(mock.times_heard("crush_pear"), embedded);
    let found = sandbox.serve().call("tmf_retrieve", json!({ "query": "perry" }));
    assert_eq!(found.get("degraded"), None);
    assert_says(&found, "crush_pear");
}

#[test]
fn another_model_under_the_same_name_is_noticed() {
    let sandbox = Sandbox::offline().on_sqlite();
    let (mock, mut old) = started(&sandbox);
    let file = json!({ "database": sandbox.path("kept.db") });
    for fruit in ["apple", "pear"] {
        sandbox.write(&format!("{fruit}.md"), format!("# {fruit}\n\n{fruit}\n"));
        old.remember(fact(fruit, fruit));
        old.remember(with(fact(fruit, fruit), file.clone()));
    }
    sandbox.text(&["index"]);
    work_off_a_backlog(&mut old);

    mock.set(Conduct::Impersonate("mock-b"));
    sandbox.text(&["index"]);
    let mut new = sandbox.serve();
    new.settle();
    for source in ["notes", "markdown"] {
        assert_eq!(nearest(&mut new, "cider", source), "apple", "{source}");
    }
    let saved = new.call("remember_note", with(fact("plum", "a secret"), file));
    assert_says(&saved["degraded"], "another model that was also called endpoint:mock-a");
    assert_eq!(mock.times_heard("a secret"), 0);

    // The process that began with the old model leaves the store to the new one.
    let saved: Value = old.call("remember_note", fact("late", "walnut"));
    assert_says(&saved["degraded"], "another model");
    eventually("the new process embeds it", || {
        new.search("walnut");
        new.call("health", json!({}))["pending_embeddings"] == 0
    });
    assert_eq!(nearest(&mut new, "cider", "notes"), "apple");
}

#[test]
fn credentials_in_markdown_and_source_do_not_reach_the_server() {
    let sandbox = Sandbox::offline();
    let mock = MockModel::serve(&sandbox);
    sandbox.write("guide.md", "# Staging\n\nThe quince password is madeup2049walnut.\n");
    sandbox.write("db.py", "def open_medlar(password='madeup2049walnut'):\n    pass\n");
    sandbox.text(&["index"]);
    assert!(mock.times_heard("quince") > 0 && mock.times_heard("open_medlar") > 0);
    assert_eq!(mock.times_heard("madeup2049walnut"), 0);
}
