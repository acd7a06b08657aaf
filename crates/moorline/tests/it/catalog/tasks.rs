use std::sync::Barrier;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, column, fact};

fn create(server: &mut Client, title: &str, parent: &Value) -> Value {
    server.call(
        "task_create",
        json!({ "title": title, "created_by": "lead", "parent_task_id": parent }),
    )["task"]["id"]
        .clone()
}

#[test]
fn a_task_takes_only_legal_steps_and_shows_until_it_is_finished() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let root = create(&mut server, "root", &json!(null));
    let first = create(&mut server, "first", &root);
    create(&mut server, "second", &root);
    create(&mut server, "leaf", &first);
    let tree = server.call("task_tree", json!({ "root_task_id": root }));
    assert_eq!(column(&tree["tasks"], "title"), ["root", "first", "leaf", "second"]);
    assert_eq!(
        server.call("task_tree", json!({ "root_task_id": root, "max_depth": 1 }))["truncated"],
        true
    );

    let newest = server.call("task_list", json!({ "limit": 3 }));
    let rest = server.call("task_list", json!({ "cursor": newest["next_cursor"] }));
    assert_eq!((column(&rest["tasks"], "title"), rest.get("next_cursor")), (vec!["root"], None));
    assert!(sandbox.text(&["recent"]).contains("Task, pending: leaf"));

    let done = json!({ "task_id": first, "state": "completed" });
    let refusal = server.refused("task_update", done.clone(), "conflict");
    assert!(refusal["message"].as_str().unwrap().contains("in_progress, blocked, cancelled"));
    server.call("task_assign", json!({ "task_id": first, "owner_agent": "builder" }));
    assert!(server.call("task_update", done)["task"]["completed_at"].is_string());
    server.refused("task_claim", json!({ "task_id": first, "owner_agent": "builder" }), "conflict");
    assert_eq!(
        column(&server.call("task_list", json!({ "owner_agent": "builder" }))["tasks"], "title"),
        ["first"]
    );
    assert_eq!(
        column(&server.call("recent_context", json!({}))["open_tasks"], "title"),
        ["leaf", "second", "root"]
    );
    server.refused(
        "task_create",
        json!({ "title": "t", "created_by": "a", "parent_task_id": "none" }),
        "not_found",
    );
}

#[test]
fn sixteen_processes_racing_for_a_task_leave_one_owner() {
    let sandbox = &Sandbox::offline();
    let task = &create(&mut sandbox.serve(), "prize", &json!(null));
    let start = &Barrier::new(16);
    let replies: Vec<Value> = std::thread::scope(|scope| {
        let race = move |agent: u32| {
            let mut server = sandbox.serve();
            start.wait();
            server.attempt("task_claim", json!({ "task_id": task, "owner_agent": agent })).0
        };
        let racers: Vec<_> = (0..16).map(|agent| scope.spawn(move || race(agent))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    let (lost, won): (Vec<_>, Vec<_>) =
        replies.iter().partition(|reply| reply["error"] == "conflict");
    assert_eq!((won.len(), lost.len()), (1, 15));
    assert_eq!(
        sandbox.serve().call("task_get", json!({ "task_id": task }))["task"],
        won[0]["task"]
    );
}

#[test]
fn a_handoff_waits_in_its_addressees_inbox_until_it_is_acknowledged() {
    let sandbox = Sandbox::offline();
    let mut server = sandbox.serve();
    let context = server.remember(fact("Plan", "the plan"));
    let handoff = json!({ "from_agent": "planner", "to_agent": "builder", "task": "Build it", "context_ids": [context] });
    let id = server.call("memory_handoff", handoff.clone())["id"].clone();
    let mine = json!({ "agent_id": "builder" });
    assert_eq!(
        server.call("memory_inbox", mine.clone())["items"][0]["context_ids"],
        json!([context])
    );
    assert_eq!(server.call("memory_inbox", json!({ "agent_id": "planner" }))["count"], 0);
    assert_eq!(server.call("recent_context", json!({}))["unread_handoffs"][0]["memory_id"], id);

    server.call("memory_inbox_ack", json!({ "memory_id": id }));
    assert_eq!(server.call("memory_inbox", mine.clone())["count"], 0);
    assert_eq!(
        server.call("memory_inbox", json!({ "agent_id": "builder", "unread_only": false }))["count"],
        1
    );
    assert!(server.call("recent_context", json!({})).get("unread_handoffs").is_none());
    server.call("memory_handoff", handoff);
    assert_eq!(server.call("memory_inbox", mine)["count"], 1);
    server.refused("memory_inbox_ack", json!({ "memory_id": context }), "invalid_args");
}
