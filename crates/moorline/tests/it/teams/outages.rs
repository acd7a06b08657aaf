//! A login whose server is restored, made anew, silent or down, or whose token has expired.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::login::Team;
use crate::code::hooks::hook;
use crate::support::{Sandbox, column, eventually, fact, with};

fn call(laptop: &Sandbox, tool: &str, arguments: &Value) -> Value {
    serde_json::from_str(&laptop.text(&["call", tool, &arguments.to_string()])).unwrap()
}

fn titles(laptop: &Sandbox) -> Vec<String> {
    let listed = call(laptop, "list_notes", &json!({}));
    let mut titles: Vec<_> =
        column(&listed["items"], "title").into_iter().map(String::from).collect();
    titles.sort();
    titles
}

#[test]
fn a_restored_server_is_refilled_and_forgets_again_what_was_erased() {
    let mut team = Team::new();
    team.host.open_gate();
    let laptop = team.laptop("member");
    call(&laptop, "remember_note", &fact("A", "Before the back-up."));
    let erased = team.admin.remember(&fact("Erased", "The word is xylophonist."));
    let backup = team.host.path("backup.db").display().to_string();
    team.host.text(&["backup", &backup]);
    team.admin.call("delete_note", &json!({ "note_id": erased }));
    call(&laptop, "remember_note", &fact("B", "After it."));

    team.stop();
    team.host.text(&["store", "copy", &backup, "main", "--replace"]);
    team.start();
    assert_eq!(team.titles(), ["A", "Erased"]);
    assert_eq!([titles(&laptop), team.titles()], [["A", "B"]; 2]);
    assert!(!laptop.home_holds(b"lophonist"));
}

#[test]
fn a_restored_server_gets_its_tasks_and_chat_back_and_revokes_again() {
    let mut team = Team::new();
    let (laptop, lost) = (team.laptop("member"), team.host.member(&team.server, "acme", "viewer"));
    let backup = team.host.path("backup.db").display().to_string();
    team.host.text(&["backup", &backup]);
    team.host.text(&["token", "revoke", &lost.token]);
    call(&laptop, "task_create", &json!({ "title": "Ship", "created_by": "planner" }));
    let turn = json!({ "content": "Hello", "role": "user", "conversation_id": "c" });
    call(&laptop, "chatlog_write", &turn);

    team.stop();
    team.host.text(&["store", "copy", &backup, "main", "--replace"]);
    team.start();
    assert_eq!(lost.attempt("task_list", &json!({})).0, 200);
    assert_eq!(column(&call(&laptop, "task_list", &json!({}))["tasks"], "title"), ["Ship"]);
    let found = team.admin.call("chatlog_search", &json!({ "query": "hello" }));
    assert_eq!(column(&found["results"], "content"), ["Hello"]);
    assert_eq!(lost.attempt("task_list", &json!({})).0, 401);
}

#[test]
fn a_server_that_is_made_anew_is_refilled_at_the_next_login() {
    let mut team = Team::new();
    let laptop = team.laptop("member");
    team.admin.remember(&fact("Theirs", "A teammate wrote this."));
    call(&laptop, "remember_note", &fact("Mine", "I wrote this."));
    team.stop();
    team.host = Sandbox::offline();
    team.start();
    team.admin = team.host.member(&team.server, "acme", "admin");

    assert_eq!(titles(&laptop), ["Mine", "Theirs"]);
    assert_eq!(team.logged_in(&laptop, &team.admin.token, &["--upload"])["uploaded"], 2);
    assert_eq!(team.titles(), ["Mine", "Theirs"]);
}

#[test]
fn logging_out_while_the_server_is_down_keeps_every_note() {
    let mut team = Team::new();
    let laptop = team.laptop("member");
    team.admin.remember(&fact("Theirs", "A teammate wrote this."));
    call(&laptop, "remember_note", &fact("Mine", "I wrote this."));
    team.stop();
    call(&laptop, "remember_note", &fact("Unsent", "And this."));
    assert_eq!(laptop.run(&["logout", "--erase-copy"]).status.code(), Some(1));
    laptop.text(&["logout"]);
    assert_eq!(titles(&laptop), ["Mine", "Theirs", "Unsent"]);

    team.start();
    team.logged_in(&laptop, &team.admin.token, &[]);
    assert_eq!(team.titles(), ["Mine", "Theirs", "Unsent"]);
    laptop.text(&["logout", "--erase-copy"]);
    assert_eq!(titles(&laptop), ["Mine", "Unsent"]);
}

#[test]
fn with_an_expired_token_work_goes_on_and_a_plain_login_renews_it() {
    let team = Team::new();
    let laptop = Sandbox::offline();
    laptop.write("guide.md", "# Guide\n\nRefunds are paid by the bank.\n");
    laptop.commit("Add a guide");
    let token = team.host.member(&team.server, "acme", "member").token;
    let first = team.logged_in(&laptop, &token, &["--name", "bakery"]);
    assert!(first["expires_at"].is_string(), "{first}");
    call(&laptop, "remember_note", &fact("Before", "Refunds take a week."));
    team.expire(first["expires_at"].as_str().unwrap());

    let found = call(&laptop, "semantic_search", &json!({ "query": "refunds" }));
    assert_eq!(found["items"].as_array().unwrap().len(), 2);
    assert!(found["degraded"][0].as_str().unwrap().contains("moorline login"), "{found}");
    call(&laptop, "change_impact", &json!({}));
    assert_eq!(call(&laptop, "remember_note", &fact("After", "Queued."))["action"], "queued");
    eventually("the session's start tells", || {
        hook(&laptop, "session-start", json!({ "source": "startup" })).contains("moorline login")
    });

    let renewed = team.logged_in(&laptop, &team.admin.token, &[]);
    assert_eq!([&renewed["project"], &renewed["uploaded"]], [&json!("bakery"), &json!(1)]);
    assert_eq!(titles(&laptop), ["After", "Before"]);
}

#[test]
fn only_one_call_waits_for_a_server_that_never_answers() {
    let mut team = Team::new();
    let laptop = team.laptop("member");
    call(&laptop, "remember_note", &fact("Old", "Refunds take a week."));
    team.stop();
    let (silent, requests) =
        (TcpListener::bind(team.server.address()).unwrap(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&requests);
    std::thread::spawn(move || {
        let _held: Vec<_> =
            silent.incoming().inspect(|_| _ = counter.fetch_add(1, Ordering::SeqCst)).collect();
    });
    // One process, so that a busy machine does not outlast the pause.
    let batch = json!({ "batch": [
        { "tool": "remember_note", "args": fact("New", "They take a day.") },
        { "tool": "semantic_search", "args": { "query": "refunds" } },
    ] });
    call(&laptop, "m3_call", &batch);
    assert_eq!(laptop.run(&["call", "task_list"]).status.code(), Some(1));
    assert_eq!(requests.load(Ordering::SeqCst), 1);
    assert_eq!(titles(&laptop), ["New", "Old"]);
}

#[test]
fn a_refusal_that_the_background_meets_reaches_the_next_answer_and_the_doctor() {
    let mut team = Team::new();
    let laptop = team.laptop("member");
    team.stop();
    let mut agent = laptop.serve();
    let queued = agent.remember(with(fact("Mine", "Queued."), json!({ "tags": ["a"] })));
    // Another project of the server takes its id.
    let export = team.host.path("export.jsonl").display().to_string();
    laptop.text(&["export", &export]);
    team.host.text(&["import", &export, "--org", "acme", "--global"]);
    team.start();
    eventually("the background thread is refused", || {
        laptop.tamper("UPDATE team_notes SET own = own WHERE org = :org AND refusal IS NOT NULL")
            > 0
    });
    let answer = agent.call("list_notes", json!({}));
    assert!(answer["warnings"][0].as_str().unwrap().contains(&queued), "{answer}");
    assert_eq!(column(&answer["items"], "title"), ["Mine"]);
    assert!(String::from_utf8_lossy(&laptop.run(&["doctor"]).stdout).contains(&queued));
}
