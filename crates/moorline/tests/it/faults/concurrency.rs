use std::collections::HashSet;

use serde_json::json;

use crate::support::{Sandbox, fact};

#[test]
fn fifty_saves_sent_at_once_survive_a_kill() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    for number in 0..50 {
        server.send(
            "tools/call",
            json!({ "name": "remember_note", "arguments": fact(&number.to_string(), "marker") }),
        );
    }
    assert!((0..50).all(|_| server.receive()["result"]["isError"] == false));
    drop(server);
    let found =
        sandbox.serve().titles("semantic_search", json!({ "query": "marker", "limit": 50 }));
    assert_eq!(HashSet::<String>::from_iter(found).len(), 50);
}

#[test]
fn four_processes_writing_from_the_first_start_beside_an_indexer_lose_nothing() {
    const WRITERS: usize = 4;
    const EACH: usize = 100;
    let sandbox = &Sandbox::with_model();
    for file in 0..200 {
        sandbox.write(&format!("docs/{file}.md"), format!("# Page {file}\n\nText {file}.\n"));
    }
    let repeats: HashSet<String> = std::thread::scope(|scope| {
        scope.spawn(|| sandbox.json(&["index"]));
        let write = move |writer: usize| {
            let mut server = sandbox.serve();
            let repeated = server.remember(fact("Builds", "builds run nightly"));
            for note in 0..EACH {
                server.remember(fact(&format!("w{writer}n{note}"), "marker"));
            }
            repeated
        };
        let writers: Vec<_> =
            (0..WRITERS).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().map(|writer| writer.join().unwrap()).collect()
    });
    assert_eq!(repeats.len(), 1, "a note sent by all is stored once");

    let mut server = sandbox.serve();
    server.settle();
    let stored = &server.call("server_info", json!({}))["storage_stats"]["project_notes"];
    assert_eq!(stored, WRITERS * EACH + 1);
    for title in
        (0..WRITERS).flat_map(|writer| (0..EACH).map(move |note| format!("w{writer}n{note}")))
    {
        let best =
            &server.call("semantic_search", json!({ "query": title, "explain": true }))["items"][0];
        assert!(
            best["title"] == title
                && best["explain"]["keyword_rank"] == 1
                && best["explain"]["similarity"].is_number(),
            "{title}: {best}"
        );
    }
    assert_eq!(sandbox.store_faults(), [""; 0]);
}

#[test]
fn a_store_of_a_newer_version_is_refused_untouched() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.json(&["remember", "kept"]);
    let file = sandbox.home.join("store.db");
    let newer = moorline_store::SCHEMA.version() + 1;
    rusqlite::Connection::open(&file).unwrap().pragma_update(None, "user_version", newer).unwrap();
    let before = std::fs::read(&file).unwrap();
    let error = sandbox.serve().refused("remember_note", fact("t", "c"), "unavailable");
    let message = error["message"].as_str().unwrap();
    assert!(
        [newer, newer - 1].iter().all(|it| message.contains(&format!("version {it}"))),
        "{message}"
    );
    assert_eq!(sandbox.run(&["search", "kept"]).status.code(), Some(1));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}
