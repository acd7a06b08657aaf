use serde_json::json;

use crate::support::{Sandbox, column};

#[test]
fn a_person_saves_finds_and_reads_a_note_beside_the_docs() {
    let sandbox = Sandbox::with_model();
    sandbox.write("docs/pets.md", "# Pets\n\n## Feeding\n\nThe kitten eats twice a day.\n\n## Travel\n\nBook the train early.\n");
    let id = sandbox.json(&[
        "remember",
        "Never ship on a Friday",
        "--kind",
        "lesson",
        "--tag",
        "ops",
    ])["item"]["item_id"]
        .clone();
    let found = sandbox.text(&["search", "cat", "meals"]);
    assert!(found.starts_with("1. Feeding\n   docs/pets.md:3-5"), "{found}");
    assert!(sandbox.text(&["recent"]).contains("#ops"));
    assert!(sandbox.text(&["show", id.as_str().unwrap()]).ends_with("\nNever ship on a Friday\n"));
    assert_eq!(sandbox.json(&["index"])["pending_embeddings"], 0);
    let files: Vec<_> = std::fs::read_dir(&sandbox.project).unwrap().collect();
    assert_eq!(files.len(), 2, "nothing is written in the repository: {files:?}");
}

#[test]
fn stored_text_cannot_steer_the_terminal() {
    let sandbox = Sandbox::offline();
    let saved =
        sandbox.json(&["remember", "\u{1b}]0;title\u{7}", "walnut \u{1b}[2J \u{9b}2J \u{202e}"]);
    for arguments in [
        &["search", "walnut"][..],
        &["recent"],
        &["call", "list_notes"],
        &["show", saved["item"]["item_id"].as_str().unwrap()],
    ] {
        let shown = sandbox.text(arguments);
        assert!(
            shown.contains("walnut") && !shown.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
    }
    let shown = sandbox.json(&["show", saved["item"]["item_id"].as_str().unwrap()]);
    assert!(shown["item"]["content"].as_str().unwrap().ends_with("\u{9b}2J \u{202e}"));
}

#[test]
fn failures_have_their_exit_status_and_a_hint() {
    let sandbox = Sandbox::offline();
    for (arguments, status, part) in [
        (&["show", "none"][..], 1, "hint:"),
        (&["serach", "x"], 2, "search"),
        (&["config", "set", "tool.list", "all"], 2, "tools.list"),
        (&["config", "set", "redact", "perhaps"], 2, "true or false"),
        (&["search", "x", "--project", "missing"], 2, "not a folder"),
        (&["remember", "x", "--kind", "rumour"], 2, "lesson"),
        (&["search", "x", "--since", "03/04/2026"], 2, "ambiguous"),
        (&["model", "fetch"], 1, "HF_HUB_OFFLINE"),
    ] {
        let output = sandbox.run(arguments);
        assert!(output.status.code() == Some(status) && output.stdout.is_empty(), "{output:?}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(part), "{output:?}");
    }
}

#[test]
fn settings_keep_their_comments_however_the_file_was_saved() {
    let sandbox = Sandbox::offline();
    let file = sandbox.home.join("config.toml");
    std::fs::create_dir_all(&sandbox.home).unwrap();
    let text = "\u{feff}# mine\r\nredact = true # for now\r\n";
    std::fs::write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>())
        .unwrap();
    assert_eq!(sandbox.run(&["config", "set", "store.url", "db.example"]).status.code(), Some(2));
    sandbox.text(&["config", "set", "redact", "false"]);
    sandbox.text(&["config", "set", "tools.list", "health,m3_call"]);
    assert!(
        std::fs::read_to_string(&file)
            .unwrap()
            .starts_with("# mine\r\nredact = false # for now\r\n")
    );
    assert_eq!(sandbox.text(&["config", "get", "redact"]), "false\n");
    let listing = sandbox.serve().request("tools/list", json!({}));
    assert_eq!(column(&listing["result"]["tools"], "name"), ["health", "m3_call"]);
}

#[test]
fn a_models_folder_is_found_from_any_other() {
    let sandbox = Sandbox::offline();
    sandbox.write("models/mine/config.json", "{}");
    let set = |model| sandbox.json(&["config", "set", "embedding.model", model])["value"].take();
    let folder = std::path::PathBuf::from(set("models/mine").as_str().unwrap());
    assert!(folder.is_absolute() && folder.join("config.json").exists());
    assert_eq!(set("models/theirs"), "models/theirs");
}

#[cfg(unix)]
#[test]
fn nobody_else_may_read_what_is_stored() {
    use std::os::unix::fs::PermissionsExt;

    let mut sandbox = Sandbox::offline().on_sqlite();
    sandbox.launcher = ["sh", "-c", r#"umask 022 && exec "$@""#, "sh"].map(str::to_owned).into();
    sandbox.write("guide.md", "# Guide\n\nA shell.\n");
    sandbox.write("cart.py", "def total():\n    return 1\n");
    let mut server = sandbox.serve();
    server.remember(crate::support::fact("Private", "`total` is one."));
    assert_eq!(server.search("shell"), ["Guide"]);
    sandbox.json(&["store", "copy", "main", sandbox.home.join("copy.db").to_str().unwrap()]);
    let (mut waiting, mut files) = (vec![sandbox.home.clone()], 0);
    while let Some(path) = waiting.pop() {
        let found = path.metadata().unwrap();
        if found.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if found.len() > 0 && path.extension().is_none_or(|ending| ending != "lock") {
            files += 1;
            assert_eq!(found.permissions().mode() & 0o077, 0, "{}", path.display());
        }
    }
    assert!(files > 5);
}
