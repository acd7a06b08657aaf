//! Cases in which code graphs are known to go wrong without saying so.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, eventually};

fn callers(server: &mut Client, name: &str) -> Value {
    server.call("tmf_callers", json!({ "qualname": name, "limit": 500 }))
}

/// The counts of the whole graph, and the callers of `name`, after a refresh.
fn graph(server: &mut Client, name: &str) -> [Value; 2] {
    [callers(server, name), server.call("tmf_status", json!({}))]
}

fn cold_graph(sandbox: &Sandbox, name: &str) -> [Value; 2] {
    let home = tempfile::tempdir().unwrap();
    let mut server = Client::spawn(sandbox.command(&["serve"]).env("MOORLINE_HOME", home.path()));
    server.initialize("2025-11-25");
    graph(&mut server, name)
}

#[test]
fn a_java_call_goes_to_the_method_of_the_receivers_type() {
    let sandbox = Sandbox::offline();
    sandbox.write("Oven.java", "class Oven { void start() {} }");
    sandbox.write("Fan.java", "class Fan { void start() {} }");
    sandbox.write(
        "Kitchen.java",
        "class Kitchen {
          Oven oven;
          void field() { oven.start(); }
          void thisField() { this.oven.start(); }
          void parameter(Oven given) { given.start(); }
        }",
    );
    let mut server = sandbox.serve();
    assert_eq!(
        column(&callers(&mut server, "Oven.start")["callers"], "caller_qualname"),
        ["Kitchen.field", "Kitchen.thisField", "Kitchen.parameter"]
    );
    let fan = callers(&mut server, "Fan.start");
    assert_eq!(
        json!([fan["callers"], fan["possible"], fan["coverage"]]),
        json!([[], [], "complete"])
    );
}

#[test]
fn a_go_field_of_another_package_links_and_an_unknown_receiver_makes_the_answer_partial() {
    let sandbox = Sandbox::offline();
    sandbox.write("go.mod", "module example.com/shop\n");
    sandbox
        .write("depot/shelf.go", "package depot\ntype Shelf struct{}\nfunc (s *Shelf) Load() {}\n");
    sandbox.write(
        "api/server.go",
        "package api\nimport \"example.com/shop/depot\"\ntype Server struct{ shelf *depot.Shelf }\n\
         func (s *Server) Serve() { s.shelf.Load() }\n",
    );
    let mut server = sandbox.serve();
    assert_eq!(callers(&mut server, "Shelf.Load")["coverage"], "complete");
    sandbox.write("api/other.go", "package api\nfunc Other() { generated().Load() }\n");
    let load = callers(&mut server, "Shelf.Load");
    assert_eq!(column(&load["callers"], "caller_qualname"), ["Server.Serve"]);
    assert_eq!(column(&load["possible"], "reason"), ["unknown_receiver"]);
    assert_eq!(load["coverage"], "partial");
    assert_eq!(callers(&mut server, "depot.(*Shelf).Load"), load);
    let shelf = callers(&mut server, "Shelf");
    assert!(shelf["coverage"] == "partial" && shelf["hint"].to_string().contains("uses_type"));
}

#[test]
fn a_broken_manifest_is_a_gap_for_its_own_language() {
    let sandbox = Sandbox::offline();
    sandbox.write("money/package.json", "<<<<<<< HEAD\n{\"name\": \"money\"}\n");
    sandbox.write("money/index.js", "export function net() {}\n");
    sandbox.write("cart.js", "import { net } from 'money';\nnet();\n");
    sandbox.write("tax.py", "def levy():\n    pass\n");
    let mut server = sandbox.serve();
    let net = callers(&mut server, "net");
    assert_eq!(
        (&net["coverage"], column(&net["gaps"], "at")),
        (&json!("partial"), vec!["money/package.json"])
    );
    assert_eq!(callers(&mut server, "levy")["coverage"], "complete");
}

#[test]
fn a_new_comment_or_docstring_in_the_callee_keeps_its_callers() {
    let sandbox = Sandbox::offline();
    sandbox.write("cart.py", "import price\n\ndef total():\n    return price.net()\n");
    let mut server = sandbox.serve();
    for remark in ["", "# Before tax.", "'Before tax.'"] {
        sandbox.write("price.py", format!("def net():\n    {remark}\n    return 1\n"));
        let refreshed = graph(&mut server, "net");
        assert_eq!(column(&refreshed[0]["callers"], "caller_qualname"), ["total"]);
        assert_eq!(refreshed, cold_graph(&sandbox, "net"));
    }
}

#[test]
fn a_switch_of_branches_while_no_server_runs_is_seen_by_the_next_query() {
    let sandbox = Sandbox::offline();
    sandbox.write("step.py", "def gamma():\n    pass\n");
    sandbox.commit("gamma");
    sandbox.git(&["checkout", "-qb", "other"]);
    sandbox.write("step.py", "def alpha():\n    pass\n");
    sandbox.commit("alpha");
    let alpha = callers(&mut sandbox.serve(), "alpha")["node_id"].clone();
    sandbox.git(&["checkout", "-q", "main"]);

    let mut server = sandbox.serve();
    let judged = server.call("tmf_explain", json!({ "claim_id": alpha }));
    assert_eq!(judged["claim"]["stale_reasons"], json!(["symbol_missing"]));
    let found = server.call("tmf_retrieve", json!({ "query": "alpha gamma" }));
    assert_eq!(column(&found["claims"], "qualname"), ["gamma"]);
}

#[test]
fn an_ignore_file_holds_for_its_own_folder_only() {
    let sandbox = Sandbox::offline();
    sandbox.write("site/.gitignore", "gen/\n");
    sandbox.write("site/gen/pack.js", "function packed() {}\n");
    sandbox.write("core/gen/model.js", "function model() {}\n");
    let mut server = sandbox.serve();
    assert_eq!(callers(&mut server, "packed")["status"], "not_found");
    assert_eq!(callers(&mut server, "model")["node"]["path"], "core/gen/model.js");
}

#[test]
fn a_killed_build_or_rebuild_says_so_and_is_finished_by_the_next_run() {
    let sandbox = Sandbox::offline();
    sandbox.write("price.py", "def net(amount):\n    return amount\n");
    for number in 1..300 {
        let text = format!("import price\n\ndef use():\n    price.net({number})\n");
        sandbox.write(&format!("uses/use{number}.py"), text);
    }
    // The indexer may finish before the kill reaches it, and is then started again.
    let kill_halfway = |before_each_try: &dyn Fn()| {
        eventually("a kill between two batches", || {
            before_each_try();
            let mut observer = sandbox.serve();
            let mut is_halfway = || {
                let status = observer.call("tmf_status", json!({}));
                status["files"] == 300 && status["status"] == "incomplete"
            };
            let mut command = sandbox.command(&["index", "--full", "--no-embed"]);
            let mut indexer = command.stdout(Stdio::null()).spawn().unwrap();
            while !is_halfway() && indexer.try_wait().unwrap().is_none() {}
            indexer.kill().unwrap();
            indexer.wait().unwrap();
            is_halfway()
        });
    };
    let clean = cold_graph(&sandbox, "net");
    assert_eq!(clean[0]["total"], 299);

    kill_halfway(&|| drop(std::fs::remove_dir_all(sandbox.home.join("trees"))));
    assert_eq!(graph(&mut sandbox.serve(), "net"), clean);

    kill_halfway(&|| {});
    let mut server = sandbox.serve();
    assert_eq!(server.call("tmf_status", json!({}))["status"], "incomplete");
    let old = server.call("tmf_explain", json!({ "claim_id": clean[0]["node_id"], "full": true }));
    assert_eq!(old["claim"]["edges"].as_array().unwrap().len(), 25, "{old}");
    sandbox.text(&["index", "--no-embed"]);
    assert_eq!(server.call("tmf_status", json!({})), clean[1]);
    assert_eq!(graph(&mut server, "net"), clean);
}
