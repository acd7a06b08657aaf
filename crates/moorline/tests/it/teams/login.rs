//! `login`: a project's memory on a team's server, judged against each member's own checkout.

use std::io::Write;
use std::process::{Output, Stdio};

use serde_json::{Value, json};

use crate::code::anchors::{CART, rounding};
use crate::support::{Client, Member, Sandbox, Server, column, eventually, fact, with};

pub(crate) struct Team {
    pub(super) server: Server,
    pub(super) admin: Member,
    pub(crate) host: Sandbox,
}

impl Team {
    pub(crate) fn new() -> Self {
        let host = Sandbox::offline();
        let server = host.serve_http(&[]);
        Self { admin: host.member(&server, "acme", "admin"), server, host }
    }

    fn log_in(&self, laptop: &Sandbox, token: &str, flags: &[&str]) -> Output {
        let mut command = laptop.command(&[&["login", &self.server.url, "--json"], flags].concat());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        write!(child.stdin.take().unwrap(), "{token}\r\n").unwrap();
        child.wait_with_output().unwrap()
    }

    /// The result of a login that must succeed.
    pub(super) fn logged_in(&self, laptop: &Sandbox, token: &str, flags: &[&str]) -> Value {
        let output = self.log_in(laptop, token, flags);
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub(super) fn stop(&mut self) {
        self.server.child.kill().unwrap();
        self.server.child.wait().unwrap();
    }

    pub(super) fn start(&mut self) {
        self.server = self.host.serve_http_at(&self.server.address(), &[]);
    }

    /// Ends the token that was to expire at this time.
    pub(super) fn expire(&self, expires_at: &str) {
        let sql = format!(
            "UPDATE tokens SET body = replace(body, '{expires_at}', '2001-01-01T00:00:00Z') WHERE org = :org"
        );
        let (db, directory) = (self.host.database(), moorline_store::Org::directory());
        db.write(&directory, &moorline_store::Deadline::none(), |tx| tx.execute(&sql, &[]))
            .unwrap();
    }

    /// Another machine, logged in with a token of this role.
    pub(crate) fn laptop(&self, role: &str) -> Sandbox {
        let (laptop, member) = (Sandbox::offline(), self.host.member(&self.server, "acme", role));
        self.logged_in(&laptop, &member.token, &[]);
        laptop
    }

    /// The active notes on the server, by title.
    pub(crate) fn titles(&self) -> Vec<String> {
        let listed =
            self.admin.call("list_notes", &json!({ "scope": "hybrid", "status": "active" }));
        let mut titles: Vec<_> =
            column(&listed["items"], "title").into_iter().map(String::from).collect();
        titles.sort();
        titles
    }
}

#[test]
fn teammates_share_the_store_and_keep_documents_and_global_notes() {
    let team = Team::new();
    // On SQLite, so that what each keeps is in its home.
    let [first, second] = ["member", "admin"].map(|role| {
        let laptop = Sandbox::offline().on_sqlite();
        team.logged_in(&laptop, &team.host.member(&team.server, "acme", role).token, &[]);
        laptop
    });
    second.write("guide.md", "# Guide\n\nRefunds are paid by the bank.\n");
    let (mut one, mut other) = (first.serve(), second.serve());

    let id = one.remember(fact("Refunds", "They take a week."));
    one.remember(with(fact("Private", "Refunds bore me."), json!({ "scope": "global" })));
    assert_eq!(
        one.call("remember_note", fact("Refunds", "They take a week."))["action"],
        "unchanged"
    );
    assert_eq!(team.titles(), ["Refunds"]);
    let mut found =
        other.titles("semantic_search", json!({ "query": "refunds", "scope": "hybrid" }));
    found.sort();
    assert_eq!(found, ["Guide", "Refunds"]);

    other.call("update_note", json!({ "note_id": id, "content": "They take a day." }));
    one.refused(
        "update_note",
        json!({ "note_id": id, "title": "Late", "if_version": 1 }),
        "conflict",
    );
    let item = &one.call("hydrate", json!({ "item_id": id }))["item"];
    assert_eq!([&item["content"], &item["author"]], ["They take a day.", "member"]);
    let history = json!({ "note_id": id });
    assert_eq!(
        one.call("note_history", history.clone())["versions"],
        team.admin.call("note_history", &history)["versions"]
    );

    one.call("promote_note", json!({ "note_id": id }));
    other.call("pin_note", json!({ "note_id": id }));
    let global = json!({ "query": "day", "scope": "global" });
    assert_eq!(one.titles("semantic_search", global.clone()), ["Refunds"]);
    assert!(other.titles("semantic_search", global).is_empty());

    one.call("memory_upsert", json!({ "namespace": "faq", "id": "a", "text": "We ship daily." }));
    let entry = json!({ "namespace": "faq", "id": "a" });
    assert_eq!(other.call("memory_get", entry.clone()), team.admin.call("memory_get", &entry));
    // Its writer keeps it, to refill a restored server.
    assert!(first.home_holds(b"We ship daily") && !second.home_holds(b"We ship daily"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            first.home.join("logins.json").metadata().unwrap().permissions().mode() & 0o077,
            0
        );
    }
}

#[test]
fn a_teammates_note_is_judged_against_my_checkout() {
    let mut team = Team::new();
    let (writer, reader) = (team.laptop("member"), team.laptop("admin"));
    writer.write("src/cart.py", CART);
    reader.write("src/cart.py", CART.replace(", 2", ", 3"));
    let (mut one, mut other) = (writer.serve(), reader.serve());
    let id = one.remember(rounding());

    let note = json!({ "item_id": id });
    let state = |answer: Value| answer["item"]["freshness"]["state"].clone();
    let mut states = |other: &mut Client| {
        let on_server = team.admin.call("hydrate", &note);
        [one.call("hydrate", note.clone()), other.call("hydrate", note.clone()), on_server]
            .map(state)
    };
    assert_eq!(states(&mut other), ["fresh", "changed", "unchecked"]);
    assert_eq!(reader.run(&["stale", "--check"]).status.code(), Some(1));
    other.call("confirm_note", json!({ "note_id": id }));
    assert_eq!(states(&mut other), ["fresh", "fresh", "unchecked"]);
    assert!(reader.run(&["stale", "--check"]).status.success());

    team.stop();
    assert!(!reader.run(&["stale", "--check"]).status.success(), "the copy may lag");
}

#[test]
fn the_servers_roles_and_gate_decide_and_erasure_reaches_mirrors() {
    let team = Team::new();
    let (watcher, chief) = (team.laptop("viewer"), team.laptop("admin"));
    let id = team.admin.remember(&fact("Secret", "The word is xylophonist."));
    let mut viewer = watcher.serve();
    assert_eq!(viewer.search("xylophonist"), ["Secret"]);
    for (tool, args) in [
        ("remember_note", fact("Mine", "No.")),
        ("update_note", json!({ "note_id": id, "title": "Mine" })),
        ("memory_upsert", json!({ "namespace": "faq", "text": "No." })),
        ("delete_note", json!({ "note_id": id })),
    ] {
        viewer.refused(
            "m3_call",
            json!({ "tool": tool, "args": args, "dry_run": true }),
            "forbidden",
        );
        viewer.refused(tool, args, "forbidden");
    }

    let erase = ["call", "delete_note", &json!({ "note_id": id }).to_string(), "--yes"];
    chief.open_gate();
    let refused: Value = serde_json::from_slice(&chief.run(&erase).stdout).unwrap();
    assert_eq!(refused["error"], "destructive_gated");
    team.host.open_gate();
    chief.text(&erase);
    assert!(viewer.search("xylophonist").is_empty());
    eventually("the bytes go", || !watcher.home_holds(b"lophonist"));

    let tokens = team.host.json(&["token", "list"]);
    let token =
        tokens["tokens"].as_array().unwrap().iter().find(|it| it["role"] == "viewer").unwrap();
    team.host.text(&["token", "revoke", token["token_id"].as_str().unwrap()]);
    viewer.refused("semantic_search", json!({ "query": "anything" }), "forbidden");
    viewer.call("semantic_search", json!({ "query": "anything", "source_filter": "markdown" }));
    viewer.remember(with(fact("Mine", "For this machine."), json!({ "scope": "global" })));
}

#[test]
fn while_the_server_is_away_the_copy_answers_and_a_new_note_waits() {
    let mut team = Team::new();
    let laptop = team.laptop("member");
    let mut agent = laptop.serve();
    let old = agent.remember(fact("Old", "Refunds take a week."));
    team.stop();

    let found = agent.call("semantic_search", json!({ "query": "refunds" }));
    assert_eq!(column(&found["items"], "title"), ["Old"]);
    assert!(found["degraded"][0].as_str().unwrap().ends_with(" old"), "{found}");
    let queued = agent
        .call("remember_note", with(fact("New", "They take a day."), json!({ "supersedes": old })));
    assert_eq!(
        [&queued["action"], &json!(agent.search("day"))],
        [&json!("queued"), &json!(["New"])]
    );
    agent.refused("update_note", json!({ "note_id": old, "title": "x" }), "unavailable");
    agent.refused("memory_upsert", json!({ "namespace": "faq", "text": "x" }), "unavailable");
    drop(agent);

    team.start();
    let mut agents = [laptop.serve(), laptop.serve()];
    eventually("the outbox is sent unasked", || team.titles() == ["New"]);
    for agent in &mut agents {
        let recent = agent.call("recent_context", json!({}));
        assert_eq!(column(&recent["items"], "item_id"), [&queued["item"]["item_id"]]);
    }
    assert_eq!(team.titles(), ["New"]);
}

#[test]
fn what_is_erased_while_it_waits_never_stays_with_the_team() {
    let mut team = Team::new();
    let laptop = team.laptop("admin");
    team.host.open_gate();
    let call = |tool, arguments: Value| {
        let printed = laptop.text(&["call", tool, &arguments.to_string(), "--yes"]);
        serde_json::from_str::<Value>(&printed).unwrap()
    };
    let mut queue = |note: Value| {
        team.stop();
        call("remember_note", fact("Kept", "For the team."));
        let queued = call("remember_note", note);
        team.start();
        queued
    };
    let slip = queue(fact("Slip", "Not for the team."));
    let erased = call("delete_note", json!({ "note_id": slip["item"]["item_id"] }));
    assert_eq!(erased.get("degraded"), None);

    queue(with(fact("Personal", "Likes tea."), json!({ "user_id": "u1" })));
    let plan = call("gdpr_forget", json!({ "user_id": "u1" }));
    assert_eq!(plan["counts"]["notes"], 1);
    call("gdpr_forget", json!({ "user_id": "u1", "confirm": plan["token"] }));
    assert_eq!(column(&call("list_notes", json!({}))["items"], "title"), ["Kept"]);
    assert_eq!(team.titles(), ["Kept"]);
}

#[test]
fn existing_notes_are_uploaded_only_if_wanted_and_outlive_the_login() {
    let team = Team::new();
    team.admin.remember(&fact("Theirs", "A teammate wrote this."));
    let laptop = Sandbox::offline();
    let mut agent = laptop.serve();
    let id = agent.remember(fact("Mine", "First."));
    agent.call("update_note", json!({ "note_id": id, "content": "Second." }));
    agent.remember(with(fact("Global", "Stays here."), json!({ "scope": "global" })));
    let mut listed = || {
        let mut titles = agent.titles("recent_context", json!({}));
        titles.sort();
        titles
    };

    assert_eq!(team.log_in(&laptop, "mlt_wrong", &[]).status.code(), Some(1));
    assert_eq!(listed(), ["Mine"]);
    assert!(team.log_in(&laptop, &team.admin.token, &[]).status.success());
    assert_eq!(
        (listed(), team.titles()),
        (vec!["Mine".into(), "Theirs".into()], vec!["Theirs".into()])
    );
    for _ in 0..2 {
        assert!(team.log_in(&laptop, &team.admin.token, &["--upload"]).status.success());
        assert_eq!(team.titles(), ["Mine", "Theirs"]);
    }
    let history = team.admin.call("note_history", &json!({ "note_id": id }));
    assert_eq!(history["versions"].as_array().unwrap().len(), 2);

    laptop.text(&["logout"]);
    assert_eq!(listed(), ["Mine", "Theirs"]);
    assert!(!laptop.home_holds(team.admin.token.as_bytes()));

    // An edit made while logged out reaches the team with the next login.
    laptop.text(&["call", "update_note", &json!({ "note_id": id, "title": "Edited" }).to_string()]);
    assert!(team.log_in(&laptop, &team.admin.token, &[]).status.success());
    assert_eq!([listed(), team.titles()], [["Edited", "Theirs"]; 2]);
}

#[test]
fn two_variables_stand_in_for_a_login_and_a_large_project_arrives_whole() {
    let team = Team::new();
    for batch in 0..3 {
        let call =
            |n| json!({ "tool": "remember_note", "args": fact("Note", &format!("{batch} {n}")) });
        team.admin.call("m3_call", &json!({ "batch": (0..70).map(call).collect::<Vec<_>>() }));
    }
    let mut runner = Sandbox::offline();
    runner.variables.push(("MOORLINE_URL", team.server.url.clone()));
    assert!(!runner.run(&["recent"]).status.success(), "half a login is no silent local run");
    runner.variables.push(("MOORLINE_TOKEN", team.admin.token.clone()));
    let count = |runner: &Sandbox| {
        runner.json(&["call", "server_info"])["storage_stats"]["project_notes"].clone()
    };
    assert_eq!(count(&runner), 210);

    // Another organisation's token neither erases the copy nor sends it there.
    let stranger = team.host.member(&team.server, "birch", "member");
    runner.variables.push(("MOORLINE_TOKEN", stranger.token.clone()));
    assert_eq!(count(&runner), 210);
    assert_eq!(stranger.call("list_notes", &json!({}))["items"], json!([]));
}

#[test]
fn the_server_takes_a_delivery_once_and_on_its_own_terms() {
    let team = Team::new();
    team.host.open_gate();
    team.admin.remember(&fact("Model", "A note to copy."));
    let post = |path: &str, body: &Value| team.admin.post(path, &[], &body.to_string());
    let page = post("/v1/notes/changes", &json!({ "source": "", "change": 0 })).1;
    let mut life = page["notes"][0].clone();
    life["id"] = "sent-twice".into();
    life["origin"]["author"] = "someone else".into();
    let mut deliver = |title: &str| {
        life["text"]["title"] = title.into();
        post("/v1/notes/add", &json!({ "life": life, "supersedes": [], "late": true }))
    };

    assert_eq!(deliver(&"long ".repeat(200)).0, 413);
    assert_eq!(deliver("Sent").1["note"]["origin"]["author"], "admin");
    team.admin.call("update_note", &json!({ "note_id": "sent-twice", "title": "Edited" }));
    assert_eq!(deliver("Sent").1["is_repeat"], true);
    assert_eq!(team.titles(), ["Edited", "Model"]);
    team.admin.call("delete_note", &json!({ "note_id": "sent-twice" }));
    assert_eq!((deliver("Sent").0, team.titles()), (404, vec!["Model".to_owned()]));
    life["id"] = "note://no-tool-could-name-it".into();
    let unnameable = json!({ "life": life, "supersedes": [], "late": true });
    assert_eq!(post("/v1/notes/add", &unnameable).0, 400);
}

#[test]
fn a_member_resumes_with_the_teams_open_tasks_and_its_own() {
    let team = Team::new();
    let laptop = Sandbox::offline();
    let task = |title| json!({ "title": title, "created_by": "lead" });
    laptop.json(&["call", "task_create", &task("Before the login").to_string()]);
    team.admin.call("task_create", &task("The team's"));
    assert!(team.log_in(&laptop, &team.admin.token, &[]).status.success());
    // A server that takes over a second is done without.
    eventually("the team's tasks", || {
        let tasks = &laptop.json(&["recent"])["open_tasks"];
        tasks.is_array() && column(tasks, "title") == ["The team's", "Before the login"]
    });
}

#[test]
fn the_gate_fails_in_a_project_that_the_server_does_not_know() {
    let team = Team::new();
    let output = team.laptop("viewer").run(&["stale", "--check", "--allow-empty"]);
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && told.contains("does not know"), "{output:?}");
}
