//! Each stated limit, at its edge and far past it, with the server's memory capped.

use serde_json::{Value, json};

use crate::support::{Sandbox, column, fact, with};

/// A server that needs more dies, and the test with it.
fn capped() -> Sandbox {
    let mut sandbox = Sandbox::offline();
    if cfg!(target_os = "linux") {
        let cap = r#"ulimit -d 524288 && ulimit -t 60 && exec "$@""#;
        sandbox.launcher = ["sh", "-c", cap, "sh"].map(str::to_owned).into();
    }
    sandbox
}

/// Makes arguments that have a given size.
type OfSize<'a> = &'a dyn Fn(usize) -> Value;

#[test]
fn each_limit_of_an_argument_holds_at_its_edge_and_far_past_it() {
    let sandbox = capped();
    sandbox
        .write("lines.txt", (0..65).map(|it| format!("line {it}\n")).collect::<Vec<_>>().concat());
    let mut server = sandbox.serve();
    let nested = |depth: usize| (0..depth).fold(json!(1), |inner, _| json!({ "k": inner }));
    let entry = |more| with(json!({ "namespace": "n", "text": "t" }), more);
    let labels = |key: &str, size: usize, label: fn(usize) -> String| {
        with(fact(key, "c"), json!({ key: (1..=size).map(label).collect::<Vec<_>>() }))
    };
    let turn = json!({ "content": "t", "role": "user", "conversation_id": "c" });
    let cases: [(&str, OfSize<'_>, usize, usize); 13] = [
        ("remember_note", &|size| fact("t", &"=".repeat(size)), 1 << 20, 15 << 20),
        ("remember_note", &|size| fact(&"é".repeat(size), "c"), 500, 1 << 20),
        ("remember_note", &|size| labels("tags", size, |it| it.to_string()), 64, 64_000),
        ("remember_note", &|size| labels("source_refs", size, |it| it.to_string()), 64, 64_000),
        (
            "remember_note",
            &|size| labels("anchors", size, |it| format!("lines.txt:{it}")),
            64,
            64_000,
        ),
        ("semantic_search", &|size| json!({ "query": "q".repeat(size) }), 8 << 10, 8 << 20),
        ("memory_upsert", &|size| entry(json!({ "id": "é".repeat(size) })), 256, 1 << 20),
        ("memory_upsert", &|size| entry(json!({ "namespace": "é".repeat(size) })), 256, 1 << 20),
        ("memory_upsert", &|size| entry(json!({ "metadata": nested(size) })), 32, 120),
        (
            "memory_upsert",
            &|size| entry(json!({ "metadata": { "k": "v".repeat(size - 8) } })),
            64 << 10,
            8 << 20,
        ),
        (
            "memory_upsert_bulk",
            &|size| json!({ "namespace": "n", "entries": vec![json!({ "text": "t" }); size] }),
            1000,
            50_000,
        ),
        ("chatlog_write_bulk", &|size| json!({ "items": vec![&turn; size] }), 1000, 20_000),
        (
            "m3_call",
            &|size| json!({ "batch": vec![json!({ "tool": "list_scopes" }); size] }),
            100,
            50_000,
        ),
    ];
    for (tool, arguments, limit, far) in cases {
        server.call(tool, arguments(limit));
        let code = if tool == "m3_call" { "batch_too_large" } else { "limit_exceeded" };
        for size in [limit + 1, far] {
            let error = server.refused(tool, arguments(size), code).to_string();
            assert!(error.contains(&limit.to_string()) && error.len() < 1000, "{error:.1000}");
        }
    }
    assert_eq!(server.call("server_info", json!({}))["storage_stats"]["project_notes"], 5);
}

#[test]
fn a_message_is_read_up_to_its_limits_and_refused_past_them() {
    let sandbox = capped();
    let mut server = sandbox.serve();
    let ping = r#"{"jsonrpc":"2.0","id":"it","method":"ping""#;
    let padded = |size: usize| format!("{ping}{}}}", " ".repeat(size - ping.len() - 1));
    server.send_line(padded(16 << 20));
    assert_eq!(server.receive()["result"], json!({}));
    let list = |size: usize| format!("[{}0]", "0,".repeat(size - 1));
    server.send_line(list(1000));
    assert_eq!(server.receive().as_array().map(Vec::len), Some(1000));
    let crumbs = format!(r#"{ping},"params":{{"x":{}}}}}"#, list(8_000_000));
    for line in [padded((16 << 20) + 1), padded(600 << 20), list(1001), list(8_000_000), crumbs] {
        server.send_line(line);
        let reply = server.receive();
        assert!(reply["error"]["message"].as_str().unwrap().contains("over the limit"), "{reply}");
    }
    server.remember(fact("Still", "working"));
}

#[test]
fn a_file_is_read_up_to_its_limit_and_named_past_it() {
    let sandbox = capped();
    for (extension, text, limit) in
        [("md", "# Page\n\nwalnut\n", 5 << 20), ("py", "def walnut(): pass\n", 2 << 20)]
    {
        for (name, size) in [("edge", limit), ("over", limit + 1)] {
            let padding = format!("{}\n", " ".repeat(99)).repeat(size / 100);
            sandbox.write(
                &format!("{name}.{extension}"),
                &format!("{text}{padding}{padding}")[..size],
            );
        }
        let far = std::fs::File::create(sandbox.project.join(format!("far.{extension}"))).unwrap();
        far.set_len(if cfg!(unix) { 50 << 30 } else { 50 << 20 }).unwrap();
    }
    let mut server = sandbox.serve();
    let (documents, code) =
        (server.call("index_paths", json!({})), server.call("tmf_warm", json!({})));
    assert_eq!(column(&documents["skipped"], "path"), ["far.md", "over.md"]);
    assert_eq!(column(&code["skipped"], "path"), ["far.py", "over.py"]);
    assert_eq!(server.search("walnut"), ["Page"]);
    assert_eq!(
        server.call("tmf_retrieve", json!({ "query": "walnut" }))["claims"][0]["path"],
        "edge.py"
    );
}
