//! Broken files, and a repository that is someone else's.

use serde_json::json;

use super::{FOLDER, project, project_with_note, retries, shared};
use crate::code::hooks::hook;
use crate::support::column;

#[test]
fn a_broken_file_is_named_and_the_rest_work() {
    let (sandbox, id) = project_with_note();
    let good = sandbox.read(&sandbox.note_file());
    let other = good.replace(&id, "other");
    let broken = [
        (
            other.replace("# Retries\n", "<<<<<<< HEAD\n# A\n=======\n# B\n>>>>>>> b\n"),
            "conflict markers",
        ),
        (
            other.replace("kind: fact\n", "<<<<<<< HEAD\nkind: fact\n=======\n>>>>>>> b\n"),
            "conflict markers",
        ),
        (other.replace("kind: fact", "tags: [a, b"), "front matter"),
        ("---\nkind: fact\n# Title\n".to_owned(), "never closed"),
        (other.replace("code=", "code=!"), "damaged"),
        (good.replace("# Retries", "# A copy"), "has the id of"),
        ("# Long\n".to_owned() + &"word ".repeat(500_000), "too large"),
        (String::new(), "no text"),
    ];
    let mut client = sandbox.serve();
    for (text, cause) in broken {
        sandbox.write(&format!("{FOLDER}/a.md"), text);
        let found = client.call("semantic_search", json!({ "query": "attempts" }));
        assert_eq!(column(&found["items"], "title"), ["Retries"]);
        let warning = found["warnings"][0].as_str().unwrap();
        assert!(
            warning.starts_with(".moorline/notes/a.md: ") && warning.contains(cause),
            "{warning}"
        );
    }
    assert!(hook(&sandbox, "session-start", json!({})).contains("notes/a.md"));
    let check = sandbox.run(&["stale", "--check"]);
    assert!(
        !check.status.success() && String::from_utf8_lossy(&check.stderr).contains("notes/a.md")
    );
    std::fs::remove_file(sandbox.project.join(FOLDER).join("a.md")).unwrap();
    assert!(client.call("list_notes", json!({}))["warnings"].is_null());
}

#[test]
fn a_write_to_a_note_in_conflict_names_its_file_and_changes_nothing() {
    let (sandbox, id) = project_with_note();
    let path = sandbox.note_file();
    let text = sandbox.read(&path) + "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b\n";
    sandbox.write(&path, &text);
    let refusal = sandbox.serve().refused("deprecate_note", json!({ "note_id": id }), "conflict");
    assert!(refusal["message"].as_str().unwrap().contains(&path));
    assert_eq!(sandbox.read(&path), text);
}

#[test]
fn no_anchor_leads_outside_the_project() {
    let sandbox = project();
    std::fs::write(sandbox.path("outside.py"), "WORD = 'walnut'\n").unwrap();
    let absolute = sandbox.path("outside.py").display().to_string();
    for anchor in ["../outside.py::WORD", "a/../../outside.py", &absolute, ".git/config"] {
        sandbox.write(
            &format!("{FOLDER}/a.md"),
            format!("---\nanchors: ['{anchor}']\n---\n# Out\n\nLook."),
        );
        let listed = sandbox.serve().call("list_notes", json!({}));
        assert!(listed["items"][0]["freshness"].is_null(), "{listed}");
        assert!(listed["warnings"][0].as_str().unwrap().contains("outside the project"));
    }
}

#[test]
fn a_repository_changes_no_setting_and_makes_no_global_note() {
    let (sandbox, id) = project_with_note();
    let settings = "redact = false\n[mcp]\nallow_destructive = true\n";
    sandbox.write(".moorline/settings.toml", settings);
    sandbox.write(".moorline/config.toml", settings);
    sandbox.replace(
        &sandbox.note_file(),
        "kind: fact",
        "kind: preference\nscope: global\npinned: true",
    );
    let mut client = sandbox.serve();
    client.refused("delete_note", json!({ "note_id": id }), "destructive_gated");
    assert_eq!(client.only()["scope"], "project");
    assert!(
        sandbox
            .serve_in(&sandbox.repository("other"))
            .titles("recent_context", json!({}))
            .is_empty()
    );
}

#[cfg(unix)]
#[test]
fn no_link_is_read_or_written_through() {
    use std::os::unix::fs::symlink;

    let sandbox = project();
    let outside = sandbox.path("outside");
    std::fs::create_dir_all(outside.join("notes")).unwrap();
    std::fs::write(outside.join("notes/a.md"), "# Private\n\nWords.").unwrap();
    symlink(&outside, sandbox.project.join(".moorline")).unwrap();
    let mut client = sandbox.serve();
    client.refused("remember_note", shared(retries()), "conflict");
    assert!(!sandbox.run(&["share", "--always"]).status.success());
    assert!(client.found().is_empty());
    assert_eq!(
        (outside.read_dir().unwrap().count(), outside.join("notes").read_dir().unwrap().count()),
        (1, 1)
    );

    std::fs::remove_file(sandbox.project.join(".moorline")).unwrap();
    std::fs::create_dir_all(sandbox.project.join(FOLDER)).unwrap();
    symlink(outside.join("notes/a.md"), sandbox.project.join(FOLDER).join("a.md")).unwrap();
    let listed = client.call("list_notes", json!({}));
    assert!(
        listed["items"] == json!([]) && listed["warnings"].to_string().contains("symbolic link")
    );
}

#[test]
fn a_damaged_index_is_made_again() {
    let (sandbox, _) = project_with_note();
    let trees = sandbox.home.join("trees").read_dir().unwrap();
    let files = trees.flat_map(|it| it.unwrap().path().read_dir().unwrap()).map(|it| it.unwrap());
    let indexes: Vec<_> =
        files.filter(|it| it.file_name().to_string_lossy().starts_with("notes-")).collect();
    assert!(!indexes.is_empty());
    for index in indexes {
        std::fs::write(index.path(), "rubbish ".repeat(999)).unwrap();
    }
    sandbox.serve().only();
}

#[test]
fn sharing_into_an_ignored_folder_says_so() {
    let sandbox = project();
    sandbox.write(".gitignore", ".moorline/\n");
    let mut client = sandbox.serve();
    assert!(
        client.call("remember_note", shared(retries()))["warnings"]
            .to_string()
            .contains("Git ignores")
    );
    client.only();
}
