use serde_json::{Value, json};

use crate::support::disk::files_under;
use crate::support::{Sandbox, column, fact, with};

fn save(title: &str) -> Value {
    json!({ "tool": "remember_note", "args": fact(title, "text") })
}

#[test]
fn each_item_of_a_batch_stands_alone() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let batch = json!([save("one"), { "tool": "hydrate", "args": { "item_id": "none" } }, 7, { "tool": "m3_call" },
        { "tool": "helth" }, with(save("dry"), json!({ "dry_run": true })), save("two")]);
    let result = server.call("m3_call", json!({ "tool": "ignored", "batch": batch }));
    let codes: Vec<_> = result["batch"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["error"].as_str().unwrap_or("ok"))
        .collect();
    assert_eq!(
        codes,
        ["ok", "not_found", "bad_batch_item", "not_dispatchable", "unknown_tool", "ok", "ok"]
    );
    assert_eq!(result["batch"][4]["did_you_mean"][0], "health");

    server.refused("m3_call", json!({}), "missing_tool");
    server.refused("m3_call", json!({ "batch": { "tool": "health" } }), "bad_batch");
    server.refused("m3_call", json!({ "batch": vec![save("many"); 101] }), "batch_too_large");
    assert_eq!(server.call("m3_call", json!({ "batch": [] })), json!({ "batch": [] }));
    assert_eq!(server.titles("list_notes", json!({})), ["two", "one"]);
}

#[test]
fn a_dry_run_checks_everything_and_creates_nothing() {
    let sandbox = Sandbox::offline().on_sqlite();
    let file = sandbox.path("new.db");
    let call = with(save("dry"), json!({ "database": file }));
    let passed = sandbox.json(&["call", "m3_call", &call.to_string(), "--dry-run"]);
    assert_eq!(passed["result"], json!({ "dry_run": true, "ok": true, "tool": "remember_note" }));
    sandbox.json(&["call", "remember_note", &fact("dry", "text").to_string(), "--dry-run"]);
    assert!(!file.exists() && !sandbox.home.exists());

    let mut server = sandbox.serve();
    server.refused(
        "m3_call",
        json!({ "tool": "remember_note", "args": { "title": "t" }, "dry_run": true }),
        "invalid_args",
    );
    let erase = json!({ "tool": "memory_delete", "args": { "namespace": "n" }, "dry_run": true });
    server.refused("m3_call", erase, "destructive_gated");
}

#[test]
fn the_gate_opens_and_closes_without_a_restart() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let erase = json!({ "namespace": "n" });
    let refusal = server.refused("memory_delete", erase.clone(), "destructive_gated");
    assert!(refusal["hint"].as_str().unwrap().contains("config set mcp.allow_destructive true"));
    assert_eq!(sandbox.run(&["call", "memory_delete", &erase.to_string()]).status.code(), Some(1));
    sandbox.json(&["call", "memory_delete", &erase.to_string(), "--yes"]);
    sandbox.open_gate();
    server.call("memory_delete", erase.clone());
    sandbox.text(&["config", "set", "mcp.allow_destructive", "false"]);
    server.refused(
        "m3_call",
        json!({ "tool": "memory_delete", "args": erase }),
        "destructive_gated",
    );
}

#[test]
fn another_store_holds_for_one_call_only() {
    let sandbox = Sandbox::offline().on_sqlite();
    let file = sandbox.path("side.db");
    sandbox.text(&["config", "set", "stores.side.path", file.to_str().unwrap()]);
    let mut server = sandbox.serve();
    server.call("m3_call", with(save("aside"), json!({ "database": file })));
    server.call("m3_call", save("at home"));
    let aside = server.call("m3_call", json!({ "tool": "list_notes", "store": "side" }));
    assert_eq!(column(&aside["result"]["items"], "title"), ["aside"]);
    assert_eq!(server.titles("list_notes", json!({ "store": "side" })), ["aside"]);
    assert_eq!(server.titles("list_notes", json!({})), ["at home"]);

    server.refused("m3_call", with(save("x"), json!({ "store": "nowhere" })), "unknown_store");
    server.refused(
        "m3_call",
        with(save("x"), json!({ "store": "side", "database": file })),
        "invalid_args",
    );
    let foreign = sandbox.path("foreign.db");
    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE theirs (x)").unwrap();
    let before = std::fs::read(&foreign).unwrap();
    server.refused("m3_call", with(save("x"), json!({ "database": foreign })), "invalid_args");
    assert_eq!(std::fs::read(&foreign).unwrap(), before);
}

#[test]
fn a_guess_at_database_leaves_the_working_tree_as_it_was() {
    let sandbox = Sandbox::offline().on_sqlite();
    sandbox.write("pkg/__init__.py", "");
    sandbox.commit("first");
    let other = sandbox.path("other");
    sandbox.git(&["worktree", "add", "-q", other.to_str().unwrap()]);
    let files = || [sandbox.project.clone(), other.clone()].map(|it| files_under(&it).into_keys());
    let files = || files().into_iter().flatten().collect::<Vec<_>>();
    let (before, mut server) = (files(), sandbox.serve());
    let absolute = ["shop/new/a.db", "shop/pkg/__init__.py", "none/../shop/a.db", "other/a.db"];
    let absolute = absolute.map(|it| json!(sandbox.path(it)));
    for guess in
        [json!("postgres"), json!("pkg/__init__.py"), json!("../a.db")].iter().chain(&absolute)
    {
        server.refused("m3_call", with(save("x"), json!({ "database": guess })), "invalid_args");
        server.refused("list_notes", json!({ "database": guess }), "invalid_args");
    }
    assert_eq!(files(), before);
    assert_eq!(std::fs::read(sandbox.project.join("pkg/__init__.py")).unwrap(), b"");
}

#[test]
fn a_read_of_a_store_that_is_not_there_says_so_and_makes_none() {
    let sandbox = Sandbox::offline().on_sqlite();
    let mut server = sandbox.serve();
    server.call("m3_call", save("at home"));
    let search =
        json!({ "tool": "semantic_search", "args": { "query": "text" }, "database": "~/new/a.db" });
    let found = server.call("m3_call", search.clone())["result"].take();
    assert!(
        found["result_count"] == 0 && found["warnings"].to_string().contains("no store"),
        "{found}"
    );
    assert!(!sandbox.path("user/new").exists());
    server
        .call("m3_call", with(save("aside"), json!({ "database": sandbox.path("user/new/a.db") })));
    assert_eq!(column(&server.call("m3_call", search)["result"]["items"], "title"), ["aside"]);
}

#[test]
fn a_held_lock_delays_a_write_or_times_it_out_and_shows_in_health() {
    let sandbox = Sandbox::offline().on_sqlite();
    let mut server = sandbox.serve();
    server.call("m3_call", save("first"));
    let holder = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    server.refused("m3_call", with(save("late"), json!({ "timeout": 0.3 })), "timeout");
    let waiting =
        server.send("tools/call", json!({ "name": "m3_call", "arguments": save("patient") }));
    assert_eq!(server.call("health", json!({}))["status"], "unavailable");
    assert_eq!(server.search("first"), ["first"]);
    drop(holder);
    let reply = server.receive();
    assert_eq!((&reply["id"], &reply["result"]["isError"]), (&json!(waiting), &json!(false)));
    assert_eq!(server.titles("list_notes", json!({})), ["patient", "first"]);
}
