use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::code::anchors::{CART, rounding};
use crate::code::hooks::hook;
use crate::support::{Client, Sandbox, fact};

/// A note that is true in the main checkout, and a worktree in which it is not.
fn shop() -> (Sandbox, PathBuf) {
    let sandbox = Sandbox::offline();
    sandbox.write("cart.py", CART);
    sandbox.commit("start");
    sandbox.serve().remember(rounding());
    let other = sandbox.path("other tree");
    sandbox.git(&["worktree", "add", "-q", "-b", "other", other.to_str().unwrap()]);
    std::fs::write(other.join("cart.py"), CART.replace(", 2", ", 3")).unwrap();
    (sandbox, other)
}

/// A server whose client has roots.
fn serve(sandbox: &Sandbox, folder: &Path, flags: &[&str]) -> Client {
    let mut client =
        Client::spawn(sandbox.command(&[&["serve"], flags].concat()).current_dir(folder));
    let about = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2025-11-25", "capabilities": { "roots": {} }, "clientInfo": about });
    client.request("initialize", params);
    client.send_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    client
}

fn call(client: &mut Client, params: Value, roots: &[&Path]) -> Value {
    client.send("tools/call", params);
    loop {
        let message = client.receive();
        if message["method"] != "roots/list" {
            return message["result"]["structuredContent"].clone();
        }
        let root = |it: &&Path| json!({ "uri": url::Url::from_file_path(it).unwrap().as_str() });
        let roots: Vec<Value> = roots.iter().map(root).collect();
        client.send_line(
            json!({ "jsonrpc": "2.0", "id": message["id"], "result": { "roots": roots } })
                .to_string(),
        );
    }
}

fn stale(client: &mut Client, id: &str, roots: &[&Path]) -> usize {
    let params = json!({ "name": "stale_notes", "_meta": { "claudecode/toolUseId": id } });
    call(client, params, roots)["items"].as_array().unwrap().len()
}

#[test]
fn each_call_is_judged_in_the_clients_root_of_that_moment() {
    let (sandbox, other) = shop();
    let mut client = serve(&sandbox, &sandbox.project, &[]);
    assert_eq!(stale(&mut client, "", &[&other]), 1);
    assert_eq!(stale(&mut client, "", &[&sandbox.project]), 0);
    assert_eq!(stale(&mut client, "", &[&sandbox.repository("unrelated"), &other]), 1);
    let mut named = serve(&sandbox, &sandbox.project, &["--project", "."]);
    assert_eq!(stale(&mut named, "", &[&other]), 0);
}

#[test]
fn two_agents_of_one_client_each_get_their_own_worktree() {
    let (sandbox, other) = shop();
    let mut client = serve(&sandbox, &sandbox.project, &[]);
    for (id, folder) in [("child", &other), ("parent", &sandbox.project)] {
        let event =
            json!({ "tool_name": "mcp__moorline__stale_notes", "tool_use_id": id, "cwd": folder });
        assert_eq!(hook(&sandbox, "before-tool", event), "");
    }
    assert_eq!(stale(&mut client, "parent", &[&other]), 0);
    assert_eq!(stale(&mut client, "child", &[&sandbox.project]), 1);
    assert_eq!(stale(&mut client, "child", &[&sandbox.project]), 0);
}

#[test]
fn a_server_without_a_project_takes_the_one_root_and_never_guesses() {
    let (sandbox, other) = shop();
    let mut client = serve(&sandbox, &sandbox.path("user"), &["--project", "${workspaceFolder}"]);
    assert_eq!(stale(&mut client, "", &[&other]), 1);
    for (roots, reason) in
        [(&[][..], "${workspaceFolder}"), (&[&*other, &*sandbox.project][..], "other tree")]
    {
        let save = json!({ "name": "remember_note", "arguments": fact("Lost", "Where am I?") });
        let refusal = call(&mut client, save, roots);
        assert!(refusal["message"].as_str().unwrap().contains(reason), "{refusal}");
        let read = call(&mut client, json!({ "name": "recent_context" }), roots);
        assert!(read["warnings"][0].as_str().unwrap().contains("cannot tell"), "{read}");
    }
}
