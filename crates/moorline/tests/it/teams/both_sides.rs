//! What was stored on this machine stays in sight under a login, beside the team's.

use serde_json::{Value, json};

use super::login::Team;
use crate::code::hooks::hook;
use crate::support::{Client, Sandbox, column, fact, with};

/// Stores one of each kind, all named after `who`.
fn fill(mut call: impl FnMut(&str, Value) -> Value, who: &str) -> String {
    let person = json!({ "user_id": "u1" });
    let entry = json!({ "namespace": "faq", "id": who, "text": format!("Refunds, says {who}.") });
    call("memory_upsert", with(entry, json!({ "metadata": person })));
    let turn =
        json!({ "id": who, "conversation_id": who, "role": "user", "content": "About refunds." });
    call("chatlog_write", with(turn, person));
    let link = json!({ "source_uri": "issue://1", "target_uri": format!("issue://{who}"), "relation_type": "blocks" });
    call("link_entities", link);
    let task = call("task_create", json!({ "title": who, "created_by": who }));
    task["task"]["id"].as_str().unwrap().to_owned()
}

/// A laptop that had records of its own, its agent, and the id of its task.
fn joined(team: &Team) -> (Sandbox, Client, String) {
    let laptop = Sandbox::offline();
    let mut agent = laptop.serve();
    let task = fill(|tool, arguments| agent.call(tool, arguments), "mine");
    fill(|tool, arguments| team.admin.call(tool, &arguments), "theirs");
    let login = team.logged_in(&laptop, &team.admin.token, &["--upload"]);
    let expected =
        json!({ "notes": 0, "links": 1, "tasks": 1, "chat_turns": 1, "namespace_entries": 1 });
    assert_eq!(login["only_here"], expected);
    (laptop, agent, task)
}

fn sorted<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    let mut values = column(list, key);
    values.sort_unstable();
    values
}

#[test]
fn searches_and_lists_have_both_sides() {
    let team = Team::new();
    let (_laptop, mut agent, _) = joined(&team);
    let question = json!({ "namespace": "faq", "query": "refunds" });
    let both = ["mine", "theirs"];
    assert_eq!(sorted(&agent.call("memory_search", question.clone())["matches"], "id"), both);
    assert_eq!(agent.call("memory_search", with(question, json!({ "top_k": 1 })))["count"], 1);
    assert_eq!(
        sorted(&agent.call("chatlog_search", json!({ "query": "refunds" }))["results"], "id"),
        both
    );
    let conversations = agent.call("chatlog_list_conversations", json!({}));
    assert_eq!(column(&conversations["conversations"], "conversation_id"), ["theirs", "mine"]);
    assert_eq!(column(&agent.call("task_list", json!({}))["tasks"], "title"), ["theirs", "mine"]);
    let related = agent.call("get_related_entities", json!({ "uri": "issue://1" }));
    assert_eq!(sorted(&related["relations"], "target"), ["issue://mine", "issue://theirs"]);
    let namespaces = agent.call("memory_namespaces", json!({}));
    assert_eq!(namespaces["namespaces"], json!([{ "name": "faq", "count": 2 }]));
}

#[test]
fn pages_give_each_item_of_both_sides_once_and_in_order() {
    let team = Team::new();
    let laptop = Sandbox::offline();
    let mut agent = laptop.serve();
    let bulk = |ids: &str| {
        let entries: Vec<_> = ids.chars().map(|id| json!({ "id": id, "text": "x" })).collect();
        json!({ "namespace": "faq", "entries": entries })
    };
    agent.call("memory_upsert_bulk", bulk("abcegk"));
    team.admin.call("memory_upsert_bulk", &bulk("cdefhij"));
    team.logged_in(&laptop, &team.admin.token, &[]);
    for limit in 1..=4 {
        let (mut ids, mut cursor) = (String::new(), Value::Null);
        loop {
            let page = agent.call(
                "memory_list",
                json!({ "namespace": "faq", "limit": limit, "cursor": cursor }),
            );
            assert!(column(&page["entries"], "id").len() <= limit);
            ids.extend(column(&page["entries"], "id"));
            cursor = page["next_cursor"].clone();
            if cursor.is_null() {
                break;
            }
        }
        assert_eq!(ids, "abcdefghijk", "{limit} at a time");
    }
}

#[test]
fn own_records_are_read_and_changed_with_the_server_or_without() {
    let mut team = Team::new();
    let (_laptop, mut agent, task) = joined(&team);
    agent.call("task_update", json!({ "task_id": task, "state": "in_progress" }));
    agent.call("chatlog_promote", json!({ "id": "mine" }));
    assert_eq!(team.titles(), ["About refunds."]);
    team.stop();
    assert_eq!(agent.call("task_get", json!({ "task_id": task }))["task"]["state"], "in_progress");
    agent.call("memory_get", json!({ "namespace": "faq", "id": "mine" }));
    agent.refused("memory_get", json!({ "namespace": "faq", "id": "theirs" }), "unavailable");
    agent.refused("task_create", json!({ "title": "New", "created_by": "me" }), "unavailable");
    let found = agent.call("chatlog_search", json!({ "query": "refunds" }));
    assert_eq!(column(&found["results"], "id"), ["mine"]);
    assert!(found["degraded"][0].as_str().unwrap().contains("only what is on this machine"));
}

#[test]
fn a_person_is_handed_over_and_forgotten_on_both_sides() {
    let team = Team::new();
    team.host.open_gate();
    let (laptop, mut agent, _) = joined(&team);
    let person = json!({ "user_id": "u1" });
    let note = |title| with(fact(title, "Plays the xylophone."), person.clone());
    agent.remember(note("Shared"));
    agent.remember(with(note("Global"), json!({ "scope": "global" })));

    let held = agent.call("gdpr_export", person.clone());
    assert_eq!(sorted(&held["items"], "title"), ["Global", "Shared"]);
    let plan = agent.call("gdpr_forget", person.clone());
    assert_eq!(plan["counts"], held["counts"]);
    agent.refused(
        "gdpr_forget",
        with(person.clone(), json!({ "confirm": "wrong" })),
        "invalid_args",
    );
    let done = agent.call("gdpr_forget", with(person.clone(), json!({ "confirm": plan["token"] })));
    assert_eq!([&done["complete"], &done["items_erased"]], [&json!(true), &json!(6)]);
    laptop.text(&["logout"]);
    assert_eq!(agent.call("gdpr_export", person)["counts"]["chat_turns"], 0);
    assert!(!laptop.home_holds(b"ylophone"));
}

#[test]
fn this_machines_gate_decides_where_the_server_refuses() {
    let team = Team::new();
    let (laptop, mut agent, _) = joined(&team);
    let mine = json!({ "conversation_id": "mine" });
    agent.refused("chatlog_delete", mine.clone(), "destructive_gated");
    laptop.open_gate();
    let erased = agent.call("chatlog_delete", mine);
    assert_eq!(erased["deleted"], 1);
    assert!(erased["warnings"][0].as_str().unwrap().starts_with("Only what is on this machine"));
    agent.refused("chatlog_delete", json!({ "conversation_id": "theirs" }), "destructive_gated");
}

#[test]
fn an_import_and_a_captured_transcript_stay_here_and_are_found() {
    let team = Team::new();
    let laptop = team.laptop("member");
    laptop.write("old/refunds.md", "# Refunds\n\nThey take a week.\n");
    let report = laptop.json(&["import", "old"]);
    assert!(report["warnings"][0].as_str().unwrap().contains("--upload"), "{report}");
    assert_eq!(team.titles(), [""; 0]);
    team.logged_in(&laptop, &team.admin.token, &["--upload"]);
    assert_eq!(team.titles(), ["Refunds"]);

    let message = json!({ "role": "user", "content": "Where is the xylophone?" });
    let line = json!({ "type": "user", "uuid": "u", "sessionId": "s", "timestamp": "2026-01-02T03:04:05Z", "message": message });
    laptop.write("transcript.jsonl", format!("{line}\n"));
    let event = json!({ "transcript_path": laptop.project.join("transcript.jsonl") });
    laptop.text(&["config", "set", "chat.capture", "true"]);
    hook(&laptop, "session-end", event);
    assert_eq!(laptop.serve().call("chatlog_search", json!({ "query": "xylophone" }))["count"], 1);
    assert_eq!(team.admin.call("chatlog_search", &json!({ "query": "" }))["count"], 0);
}
