//! Sharing, and the file as the truth.

use serde_json::json;

use super::{FIVE, THREE, project, project_with_note, read_hook, retries, shared, verdict};
use crate::code::hooks::hook;
use crate::support::{Sandbox, column, fact, with};
use crate::teams::login::Team;

#[test]
fn a_file_holds_no_source_no_local_path_and_no_secret() {
    let sandbox = project();
    sandbox.text(&["config", "set", "redact", "false"]);
    let (root, token) = (sandbox.project.display(), ["ghp_", &"aB3dE5fG7hJ9".repeat(3)].concat());
    let content = format!("{THREE} See {root}/http.py, with {token}.");
    let refs = [format!("{root}/http.py"), "/mnt/notes.txt".to_owned()];
    let id = sandbox
        .serve()
        .remember(with(retries(), json!({ "content": content, "source_refs": refs })));
    assert!(!sandbox.project.join(".moorline").exists());
    sandbox.text(&["share", &id]);
    let text = sandbox.read(&sandbox.note_file());
    assert!(text.contains("# Retries\n") && text.contains("See http.py, with [REDACTED"), "{text}");
    for private in ["build_headers", "range(3)", &root.to_string(), &token, "/mnt"] {
        assert!(!text.contains(private), "{text}");
    }
    assert_eq!(sandbox.serve().only()["origin"], sandbox.note_file());
}

#[test]
fn a_clone_with_no_store_finds_judges_and_hooks_it_once() {
    let (origin, id) = project_with_note();
    let clone = origin.cloned(&[]);
    assert_eq!(
        read_hook(&clone).matches(&format!("Note {id} (fresh, from the repository)")).count(),
        1
    );
    assert!(hook(&clone, "session-start", json!({})).contains(THREE));
    assert!(!clone.home.join("store.db").exists());
    assert!(clone.run(&["stale", "--check"]).status.success());
    clone.attempts(5);
    let note = clone.serve().only();
    assert_eq!((verdict(&note).as_str(), &note["shared"]), ("contradicted", &json!(true)));
    assert!(note["freshness"]["anchors"][0]["diff"].as_str().unwrap().contains("range(3)"));
    let impact = clone.serve().call("change_impact", json!({}));
    assert_eq!(impact.to_string().matches(&format!("\"item_id\":\"{id}\"")).count(), 1);
    assert_eq!(clone.run(&["stale", "--check", "--base", "HEAD"]).status.code(), Some(1));
    assert_eq!(
        clone.serve().call("list_scopes", json!({})).to_string().matches("\"count\":1").count(),
        2
    );
}

#[test]
fn handoffs_global_notes_and_personal_ones_are_never_shared_by_default() {
    let sandbox = project();
    let mut client = sandbox.serve();
    let mut write_all = |round: &str| {
        let others = [
            json!({ "kind": "handoff", "tier": "durable" }),
            json!({ "scope": "global" }),
            json!({ "user_id": "u1" }),
            json!({}),
        ];
        for (number, more) in others.into_iter().enumerate() {
            client.remember(with(fact(&format!("{round} {number}"), "Some words."), more));
        }
    };
    write_all("before");
    assert_eq!(sandbox.json(&["share", "--all", "--always"])["left_out"], 2);
    write_all("after");
    client.remember(with(fact("Mine", "Some words."), json!({ "shared": false })));
    client.remember(with(fact("Passing", "Some words."), json!({ "tier": "episodic" })));
    let names = sandbox.note_files();
    assert!(
        names.len() == 2 && names[0].contains("after-3") && names[1].contains("before-3"),
        "{names:?}"
    );
    sandbox.text(&["share", "--on-request"]);
    client.remember(fact("Later", "Some words."));
    assert_eq!(sandbox.note_files().len(), 2);
}

#[test]
fn a_repeat_is_one_note_wherever_the_first_is_kept() {
    let sandbox = project();
    let mut client = sandbox.serve();
    let id = client.remember(retries());
    for again in [shared(retries()), shared(retries()), retries()] {
        assert_eq!(client.remember(again), id);
    }
    assert_eq!((sandbox.note_files().len(), &client.only()["shared"]), (1, &json!(true)));
}

#[test]
fn a_running_server_follows_edits_and_branches() {
    let sandbox = project();
    let mut client = sandbox.serve();
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    let id = client.remember(shared(retries()));
    sandbox.commit("Note");
    sandbox.git(&["checkout", "-q", "main"]);
    assert!(client.found().is_empty());
    sandbox.git(&["merge", "-q", "feature"]);
    sandbox.replace(&sandbox.note_file(), "# Retries", "# Attempts");
    assert_eq!(
        (&client.only()["title"], client.verdict(&id).as_str()),
        (&json!("Attempts"), "fresh")
    );
}

#[test]
fn the_store_speaks_for_a_note_until_its_file_arrives_and_not_after_it_is_removed() {
    let sandbox = project();
    let mut client = sandbox.serve();
    let id = client.remember(retries());
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    sandbox.text(&["share", &id]);
    sandbox.commit("Share");
    sandbox.git(&["checkout", "-q", "main"]);
    assert!(client.only()["shared"].is_null());
    sandbox.git(&["merge", "-q", "feature"]);
    sandbox.git(&["rm", "-q", &sandbox.note_file()]);
    assert!(client.found().is_empty());
    sandbox.commit("Drop it");
    assert!(client.found().is_empty());
    client.refused("hydrate", json!({ "item_id": id }), "not_found");
    assert_ne!(client.remember(retries()), id);
    client.only();
}

#[test]
fn writes_change_the_file_of_their_own_worktree() {
    let (sandbox, id) = project_with_note();
    let (path, other) = (sandbox.note_file(), sandbox.add_worktree("feature"));
    let (before, mut client) = (sandbox.read(&path), sandbox.serve());
    std::fs::write(other.join("http.py"), super::HTTP.replace("(3)", "(4)")).unwrap();
    let writes = [
        ("confirm_note", json!({}), "confirmations:"),
        ("update_note", json!({ "content": FIVE, "if_version": 1 }), FIVE),
        ("pin_note", json!({}), "pinned: true"),
        ("deprecate_note", json!({ "reason": "Gone" }), "status: archived"),
        ("restore_note", json!({ "version": 1 }), THREE),
    ];
    for (tool, arguments, trace) in writes {
        client.call(tool, with(arguments, json!({ "note_id": id, "root": other })));
        let text = std::fs::read_to_string(other.join(&path)).unwrap();
        assert!(text.contains(trace), "{tool}: {text}");
    }
    assert_eq!((sandbox.read(&path), sandbox.note_files().len()), (before, 1));
    let history = client.call("note_history", json!({ "note_id": id, "root": other }));
    let said: Vec<_> = history["versions"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["content"].as_str())
        .collect();
    assert_eq!(said, [THREE, FIVE, THREE]);
}

#[test]
fn a_confirmation_can_be_taken_back_without_a_trace() {
    let (sandbox, id) = project_with_note();
    let (before, mut client) = (sandbox.read(&sandbox.note_file()), sandbox.serve());
    client.call("confirm_note", json!({ "note_id": id }));
    assert_eq!(sandbox.note_files().len(), 1);
    sandbox.attempts(4);
    client.call("confirm_note", json!({ "note_id": id }));
    assert_eq!((client.verdict(&id).as_str(), sandbox.note_files().len()), ("fresh", 2));
    client.call("confirm_note", json!({ "note_id": id, "undo": true }));
    assert_eq!(
        (client.verdict(&id).as_str(), sandbox.read(&sandbox.note_files()[0])),
        ("contradicted", before)
    );
}

#[test]
fn either_sort_of_note_supersedes_the_other() {
    let (sandbox, first) = project_with_note();
    let mut client = sandbox.serve();
    let replacing =
        |old: &str, title: &str| with(retries(), json!({ "title": title, "supersedes": [old] }));
    let second = client.remember(replacing(&first, "Second"));
    let third = client.remember(shared(replacing(&second, "Third")));
    assert_eq!(client.remember(shared(replacing(&second, "Third"))), third);
    assert_eq!(client.only()["item_id"], third);
    assert_eq!(client.note(&first)["superseded_by"]["note_id"], second);
    client.refused("remember_note", shared(replacing(&first, "Fourth")), "conflict");
    assert_eq!(sandbox.note_files().len(), 2);
}

#[test]
fn writers_at_once_lose_nothing() {
    let (sandbox, id) = project_with_note();
    let edits = [
        json!({ "title": "Attempts" }),
        json!({ "tags": ["net"] }),
        json!({ "content": FIVE }),
        json!({ "kind": "lesson" }),
    ];
    std::thread::scope(|scope| {
        for edit in edits {
            scope.spawn(|| {
                sandbox.serve().call("update_note", with(edit, json!({ "note_id": id })))
            });
        }
    });
    let note = sandbox.serve().note(&id);
    assert_eq!(
        json!([note["title"], note["tags"], note["content"], note["note_kind"]]),
        json!(["Attempts", ["net"], FIVE, "lesson"])
    );
}

#[test]
fn erasing_removes_the_file_and_says_that_git_keeps_it() {
    let sandbox = project();
    sandbox.open_gate();
    let mut client = sandbox.serve();
    let id = client.remember(with(
        retries(),
        json!({ "content": "`fetch` makes 3 attempts, says the quokka." }),
    ));
    sandbox.text(&["share", &id]);
    sandbox.attempts(4);
    client.call("confirm_note", json!({ "note_id": id }));
    let erased = client.call("delete_note", json!({ "note_id": id }));
    assert!(erased["warnings"][0].as_str().unwrap().contains("git's history keeps it"));
    assert!(sandbox.note_files().is_empty() && client.found().is_empty());
    assert!(!sandbox.home_holds(b"quokka"));
}

#[test]
fn a_persons_shared_note_is_handed_over_and_forgotten() {
    let sandbox = project();
    sandbox.open_gate();
    let mut client = sandbox.serve();
    client.remember(shared(with(retries(), json!({ "user_id": "u1" }))));
    assert_eq!(client.call("gdpr_export", json!({ "user_id": "u1" }))["items_count"], 1);
    let token = client.call("gdpr_forget", json!({ "user_id": "u1" }))["token"].take();
    let done = client.call("gdpr_forget", json!({ "user_id": "u1", "confirm": token }));
    assert_eq!(
        json!([done["items_erased"], done["complete"], sandbox.note_files()]),
        json!([1, false, []])
    );
}

#[test]
fn a_promoted_note_reaches_other_projects() {
    let (sandbox, id) = project_with_note();
    sandbox.serve().call("promote_note", json!({ "note_id": id }));
    let hybrid = json!({ "query": "attempts", "scope": "hybrid" });
    for folder in [sandbox.project.clone(), sandbox.repository("other")] {
        assert_eq!(
            sandbox.serve_in(&folder).titles("semantic_search", hybrid.clone()),
            ["Retries"]
        );
    }
}

#[test]
fn under_a_login_a_note_is_found_once_and_erased_in_both_places() {
    let team = Team::new();
    team.host.open_gate();
    let laptop = team.laptop("admin");
    laptop.write("http.py", super::HTTP);
    let mut client = laptop.serve();
    let id = client.remember(retries());
    laptop.text(&["share", &id]);
    assert_eq!(client.only()["shared"], true);
    client.remember(shared(fact("Only a file", "Some words.")));
    assert_eq!(team.titles(), ["Retries"]);
    let erased = client.call("delete_note", json!({ "note_id": id }));
    assert!(erased["warnings"].to_string().contains("git's history"), "{erased}");
    assert!(team.titles().is_empty());
    assert_eq!(client.titles("list_notes", json!({})), ["Only a file"]);
}

#[test]
fn shared_notes_are_found_by_meaning() {
    let sandbox = Sandbox::with_model();
    sandbox.write(
        ".moorline/notes/a.md",
        "# Refunds\n\nA customer gets the money back within three days.",
    );
    sandbox.write(".moorline/notes/b.md", "# Logging\n\nLogs are rotated every night.");
    let found = sandbox.json(&["search", "reimbursement delay"]);
    assert_eq!(column(&found["items"], "title")[0], "Refunds");
    assert!(found["degraded"].is_null(), "{found}");
}
