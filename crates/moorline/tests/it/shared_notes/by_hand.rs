//! Files that people write and edit.

use serde_json::json;

use super::{THREE, project, project_with_note, read_hook, verdict};
use crate::support::Sandbox;

const PATH: &str = ".moorline/notes/retries.md";

fn written_by_hand() -> Sandbox {
    let sandbox = project();
    sandbox.write(PATH, format!("# Retries\n\n{THREE}\n"));
    sandbox.commit("Note");
    sandbox
}

#[test]
fn a_title_and_text_are_moored_at_their_commit() {
    let sandbox = written_by_hand();
    assert_eq!(verdict(&sandbox.serve().only()), "fresh");
    sandbox.attempts(5);
    sandbox.commit("Try harder");
    let (ours, theirs) = (sandbox.serve().only(), sandbox.cloned(&[]).serve().only());
    assert_eq!((verdict(&theirs).as_str(), &theirs["item_id"]), ("contradicted", &ours["item_id"]));
    assert_eq!(ours["freshness"], theirs["freshness"]);
}

#[test]
fn neither_a_rename_nor_a_label_nor_wrapping_makes_it_younger() {
    let sandbox = written_by_hand();
    sandbox.attempts(5);
    sandbox.commit("Try harder");
    sandbox.write(
        PATH,
        format!("---\ntags: [net]\n---\n# Attempts\n\n{}\n", THREE.replace(" before", "\nbefore")),
    );
    sandbox.commit("Tidy");
    sandbox.git(&["mv", PATH, ".moorline/notes/attempts.md"]);
    sandbox.commit("Rename");
    assert_eq!(verdict(&sandbox.serve().only()), "contradicted");
}

#[test]
fn new_words_vouch_for_the_code_of_their_commit() {
    let (sandbox, id) = project_with_note();
    let mut client = sandbox.serve();
    sandbox.attempts(5);
    sandbox.replace(&sandbox.note_file(), "3 attempts", "5 attempts");
    assert_eq!(client.verdict(&id), "fresh");
    sandbox.commit("Try harder");
    sandbox.attempts(7);
    sandbox.commit("Harder still");
    assert_eq!(client.verdict(&id), "contradicted");
    assert_eq!(
        sandbox.cloned(&[]).serve().note(&id)["freshness"]["conflicts"][0]["note_says"],
        "5"
    );
}

#[test]
fn a_shallow_clone_does_not_call_it_fresh_until_its_anchors_are_written_down() {
    let sandbox = written_by_hand();
    sandbox.attempts(5);
    sandbox.commit("Try harder");
    let shallow = sandbox.cloned(&["--depth=1"]);
    assert_eq!(verdict(&shallow.serve().only()), "unchecked");
    shallow.git(&["fetch", "-q", "--unshallow"]);
    assert_eq!(verdict(&shallow.serve().only()), "contradicted");
    sandbox.text(&["share", "--all"]);
    sandbox.commit("Write the anchors down");
    assert_eq!(verdict(&sandbox.cloned(&["--depth=1"]).serve().only()), "contradicted");
}

#[test]
fn it_is_confirmed_and_retired_like_any_note() {
    let sandbox = written_by_hand();
    let mut client = sandbox.serve();
    let id = client.only()["item_id"].as_str().unwrap().to_owned();
    sandbox.attempts(4);
    client.call("confirm_note", json!({ "note_id": id }));
    sandbox.commit("Still true");
    assert_eq!(sandbox.cloned(&["--depth=1"]).serve().verdict(&id), "fresh");
    client.call("deprecate_note", json!({ "note_id": id }));
    assert!(client.found().is_empty() && sandbox.read(PATH).contains("status: archived"));
}

#[test]
fn anchors_can_be_spelled_out() {
    let sandbox = project();
    sandbox.write(
        PATH,
        "---\nanchors: [http.py::fetch, http.py::nothing]\n---\n# Attempts\n\nMind the limit.",
    );
    let listed = sandbox.serve().call("list_notes", json!({}));
    assert_eq!(verdict(&listed["items"][0]), "fresh");
    assert!(listed["warnings"][0].as_str().unwrap().contains("http.py::nothing"), "{listed}");
}

#[test]
fn a_hook_finds_the_one_on_its_file_among_many() {
    let sandbox = written_by_hand();
    for number in 0..40 {
        sandbox.write(
            &format!(".moorline/notes/more/{number}.md"),
            format!("# Rule {number}\n\nBe kind."),
        );
    }
    assert!(read_hook(&sandbox).contains(THREE));
}

#[test]
fn a_file_saved_on_windows_is_the_same_note() {
    let (sandbox, id) = project_with_note();
    let (path, mut client) = (sandbox.note_file(), sandbox.serve());
    sandbox.attempts(5);
    let before = client.note(&id);
    sandbox.write(&path, format!("\u{FEFF}{}", sandbox.read(&path).replace('\n', "\r\n")));
    assert_eq!(client.note(&id), before);
}
