use std::process::Stdio;

use serde_json::json;

use crate::support::{Client, Sandbox, binary, eventually, fact};

#[test]
fn every_revision_can_call_a_tool_and_logs_stay_off_the_wire() {
    let sandbox = Sandbox::offline();
    let start = || {
        Client::spawn(
            sandbox.command(&["serve"]).env("MOORLINE_LOG", "trace").stderr(Stdio::null()),
        )
    };
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = start();
        let hello = server.initialize(revision);
        assert!(
            hello["protocolVersion"] == revision
                && hello["instructions"].as_str().unwrap().len() < 2048
        );
        server.call("index_paths", json!({}));
        server.refused("hydrate", json!({ "item_id": "none" }), "not_found");
    }
    let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
    let mut server = start();
    let discovered = server.request("server/discover", json!({ "_meta": meta }));
    assert_eq!(discovered["result"]["supportedVersions"].as_array().unwrap().len(), 5);
    let reply = server.request(
        "tools/call",
        json!({ "_meta": meta, "name": "remember_note", "arguments": fact("t", "c") }),
    );
    assert_eq!(
        (&reply["result"]["resultType"], &reply["result"]["isError"]),
        (&json!("complete"), &json!(false))
    );
}

#[test]
fn every_bad_line_is_answered_and_the_server_goes_on() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let call = |text: &str| {
        format!(
            r#""method":"tools/call","params":{{"name":"health","arguments":{{"id":5,"x":{text}}}}}"#
        )
    };
    let huge = format!("\"{}\"", "x".repeat(17 << 20));
    for (line, id) in [
        (b"not json".to_vec(), json!(null)),
        (b"\xff\xfe".to_vec(), json!(null)),
        (b"[]".to_vec(), json!(null)),
        (br#"{"jsonrpc":"2.0","id":"a"}"#.to_vec(), json!("a")),
        (br#"{"jsonrpc":"2.0","id":"b","method":"tools/call","params":7}"#.to_vec(), json!("b")),
        (br#"{"jsonrpc":"2.0","id":"c","method":"no/such"}"#.to_vec(), json!("c")),
        (format!(r#"{{{},"jsonrpc":"2.0","id":91}}"#, call(r#""\ud83d""#)).into(), json!(91)),
        (
            format!(r#"{{"id":92,{}}}"#, call(&("[".repeat(500) + &"]".repeat(500)))).into(),
            json!(92),
        ),
        (format!(r#"{{"id":93,{}}}"#, call(&huge)).into(), json!(93)),
        (format!(r#"{{{},"jsonrpc":"2.0","id":94}}"#, call(&huge)).into(), json!(94)),
    ] {
        server.send_line(&line);
        let reply = server.receive();
        assert!(reply["id"] == id && reply["error"]["code"].is_i64(), "{id}: {reply}");
    }
    server.send_line("\r");
    let unknown = server.request("tools/call", json!({ "name": "helth" }));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("`health`"));
    server.call("health", json!({}));
}

#[test]
fn a_list_of_requests_gets_a_list_of_replies() {
    let sandbox = Sandbox::offline();
    let mut server = Client::spawn(&mut sandbox.command(&["serve"]));
    server.initialize("2025-03-26");
    let ping = |id: &str| json!({ "jsonrpc": "2.0", "id": id, "method": "ping" });
    server.send_line(json!([ping("a"), 7, ping("b")]).to_string());
    assert_eq!(server.receive().as_array().map(Vec::len), Some(3));
}

#[test]
fn a_long_call_reports_progress_and_can_be_cancelled() {
    let sandbox = Sandbox::offline().on_sqlite();
    let mut server = sandbox.serve();
    server.remember(fact("first", "text"));
    let holder = rusqlite::Connection::open(sandbox.home.join("store.db")).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    let batch =
        json!({ "batch": [{ "tool": "remember_note", "args": fact("cancelled", "text") }] });
    let id = server.send(
        "tools/call",
        json!({ "name": "m3_call", "arguments": batch, "_meta": { "progressToken": "p" } }),
    );
    let progress = server.receive();
    assert_eq!(
        (&progress["method"], &progress["params"]["progressToken"]),
        (&json!("notifications/progress"), &json!("p"))
    );
    server.send_line(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }).to_string());
    server.call("list_notes", json!({}));
    drop(holder);
    server.remember(fact("last", "text"));
    assert_eq!(server.titles("list_notes", json!({})), ["last", "first"]);
}

#[test]
fn the_server_answers_what_it_has_read_and_ends_with_its_input() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    server.send("tools/call", json!({ "name": "remember_note", "arguments": fact("t", "c") }));
    server.input = None;
    assert_eq!(server.receive()["result"]["isError"], false);
    eventually("the exit", || {
        server.child.try_wait().unwrap().is_some_and(|status| status.success())
    });
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_its_parent_although_its_input_stays_open() {
    let sandbox = Sandbox::offline();
    let mut shell = sandbox.program("sh");
    let mut parent = Client::spawn(shell.args(["-c", "\"$0\" serve; true", binary()]));
    parent.initialize("2025-11-25");
    parent.child.kill().unwrap();
    // Writing fails once no process is left to read.
    let input = parent.input.as_mut().unwrap();
    eventually("the exit", || std::io::Write::write_all(input, b"\n").is_err());
}

#[cfg(unix)]
#[test]
fn the_server_ends_with_its_input_although_nobody_reads_its_output() {
    use std::io::Write;
    let sandbox = Sandbox::offline();
    let mut command = sandbox.command(&["serve"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let mut input = server.stdin.take().unwrap();
    writeln!(
        input,
        "{}",
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello })
    )
    .unwrap();
    // The replies are more than a pipe holds.
    for id in 1..=8 {
        writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": id, "method": "tools/list" }))
            .unwrap();
    }
    drop(input);
    eventually("the exit", || server.try_wait().unwrap().is_some());
    server.wait().unwrap();
}

#[test]
fn the_handshake_and_keyword_search_do_not_wait_for_the_model() {
    let mut sandbox = Sandbox::offline();
    for first in (0..5000).step_by(1000) {
        let entries: Vec<_> =
            (first..first + 1000).map(|it| json!({ "text": format!("entry {it}") })).collect();
        sandbox.serve().call("memory_upsert_bulk", json!({ "namespace": "n", "entries": entries }));
    }
    let stalled_hub = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    sandbox.variables.retain(|(name, _)| *name != "HF_HUB_OFFLINE");
    sandbox
        .variables
        .push(("HF_ENDPOINT", format!("http://{}", stalled_hub.local_addr().unwrap())));
    let mut server = sandbox.serve();
    let _unanswered = stalled_hub.accept().unwrap();
    assert!(server.request("tools/list", json!({}))["result"]["tools"].is_array());
    assert_eq!(
        server.call("memory_search", json!({ "namespace": "n", "query": "4999" }))["count"],
        1
    );
    server.remember(fact("Nut", "walnut"));
    let found = server.call("semantic_search", json!({ "query": "walnut" }));
    assert!(found["result_count"] == 1 && found["degraded"].is_array(), "{found}");
}

#[test]
fn a_note_and_the_brief_are_resources_and_the_chores_are_prompts() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    server.remember(fact("Nut", "a walnut"));
    let listed = server.request("resources/list", json!({}))["result"]["resources"].clone();
    assert_eq!(listed.as_array().map(Vec::len), Some(2));
    for resource in listed.as_array().unwrap() {
        let read = server.request("resources/read", json!({ "uri": resource["uri"] }));
        assert!(
            read["result"]["contents"][0]["text"].as_str().unwrap().contains("a walnut"),
            "{read}"
        );
    }
    assert_eq!(
        server.request("resources/read", json!({ "uri": "moorline://notes/none" }))["error"]["code"],
        -32002
    );
    let prompt = server.request(
        "prompts/get",
        json!({ "name": "write_handoff", "arguments": { "focus": "the cart" } }),
    );
    assert!(
        prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().ends_with("the cart")
    );
    assert_eq!(
        server.request("prompts/list", json!({}))["result"]["prompts"][1]["name"],
        "review_stale_notes"
    );
}
