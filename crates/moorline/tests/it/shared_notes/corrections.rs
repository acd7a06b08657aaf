//! Corrections of the store's notes keep to their branch.

use serde_json::{Value, json};

use super::{FIVE, HTTP, THREE, project, read_hook, retries, verdict};
use crate::support::{Client, Sandbox, with};
use crate::teams::login::Team;

/// A project on a branch that has made its note false.
fn on_feature() -> (Sandbox, Client, String) {
    let sandbox = project();
    let mut client = sandbox.serve();
    let id = client.remember(retries());
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    sandbox.attempts(5);
    sandbox.commit("Try harder");
    (sandbox, client, id)
}

/// Each way to correct a note, with its label and how many notes it leaves.
fn corrections(id: &str) -> [(&'static str, Value, &'static str, usize); 3] {
    [
        ("update_note", json!({ "note_id": id, "content": FIVE }), "updated", 1),
        (
            "remember_note",
            with(retries(), json!({ "content": FIVE, "supersedes": [id] })),
            "superseded",
            1,
        ),
        ("deprecate_note", json!({ "note_id": id }), "archived", 0),
    ]
}

#[track_caller]
fn assert_is_earlier(client: &mut Client, id: &str, label: &str) {
    let note = client.only();
    assert_eq!(
        json!([note["item_id"], note["compressed_summary"], verdict(&note)]),
        json!([id, THREE, "fresh"])
    );
    assert!(note["earlier_form"].as_str().unwrap().starts_with(label), "{note}");
    assert_eq!(client.note(id)["content"], THREE);
    let review = client.call("stale_notes", json!({}));
    assert_eq!(json!([review["items"], review["checked"]]), json!([[], 1]));
}

#[track_caller]
fn assert_is_corrected(client: &mut Client, left: usize) {
    let found = client.found();
    assert_eq!(found.len(), left, "{found:?}");
    assert!(
        found.iter().all(|it| it["compressed_summary"] == FIVE && it["earlier_form"].is_null())
    );
}

#[test]
fn main_keeps_the_true_note_until_the_code_arrives() {
    for way in 0..3 {
        let (sandbox, mut client, id) = on_feature();
        let (tool, arguments, label, left) = corrections(&id)[way].clone();
        client.call(tool, arguments);
        assert_is_corrected(&mut client, left);
        sandbox.git(&["checkout", "-q", "main"]);
        assert_is_earlier(&mut client, &id, label);
        assert!(read_hook(&sandbox).contains("(fresh, earlier form"));
        sandbox.git(&["merge", "-q", "feature"]);
        assert_is_corrected(&mut client, left);
    }
}

#[test]
fn so_does_a_teammate() {
    let team = Team::new();
    let [writer, reader] = ["member", "viewer"].map(|role| team.laptop(role));
    let (mut ours, mut theirs) = (writer.serve(), reader.serve());
    for way in 0..3 {
        writer.write("http.py", HTTP);
        reader.write("http.py", HTTP);
        let id = ours.remember(retries());
        writer.attempts(5);
        let (tool, arguments, label, left) = corrections(&id)[way].clone();
        let corrected = ours.call(tool, arguments)["item"]["item_id"].take();
        assert_is_earlier(&mut theirs, &id, label);
        reader.attempts(5);
        assert_is_corrected(&mut theirs, left);
        // Retired where each form holds, it is gone everywhere.
        ours.attempt("deprecate_note", json!({ "note_id": corrected }));
        writer.attempts(3);
        ours.call("deprecate_note", json!({ "note_id": id }));
        assert!(theirs.found().is_empty() && ours.found().is_empty());
    }
}

#[test]
fn the_correction_of_a_mistake_holds_everywhere() {
    for is_code_touched in [false, true] {
        for way in 0..3 {
            let sandbox = project();
            let mut client = sandbox.serve();
            let id = client.remember(with(retries(), json!({ "content": FIVE.replace('5', "4") })));
            if is_code_touched {
                sandbox.replace("http.py", "trace('fetching', url)", "log.debug('get %s', url)");
                assert_eq!(client.verdict(&id), "incidental");
            }
            let (tool, arguments, _, left) = corrections(&id)[way].clone();
            client.call(tool, arguments);
            sandbox.write("http.py", HTTP);
            assert_is_corrected(&mut client, left);
        }
    }
}

#[test]
fn each_branch_has_the_form_that_is_true_of_it() {
    let (sandbox, mut client, id) = on_feature();
    let words = |count: u32| THREE.replace('3', &count.to_string());
    for count in [5, 7] {
        sandbox.attempts(count);
        client.call("update_note", json!({ "note_id": id, "content": words(count) + " Typo." }));
        client.call("update_note", json!({ "note_id": id, "content": words(count) }));
    }
    for count in [3, 5, 7] {
        sandbox.attempts(count);
        assert_eq!(client.only()["compressed_summary"], words(count));
    }
    sandbox.attempts(9);
    assert_eq!(client.only()["freshness"]["conflicts"][0]["note_says"], "7");
}

#[test]
fn the_earlier_form_is_found_by_its_own_words_and_cannot_confirm_the_correction() {
    let (sandbox, mut client, id) = on_feature();
    client.call("update_note", json!({ "note_id": id, "content": "`fetch` tries 5 times." }));
    assert!(client.search("Unreachable").is_empty());
    sandbox.git(&["checkout", "-q", "main"]);
    assert_eq!(client.search("Unreachable"), ["Retries"]);
    assert_eq!(client.call("confirm_note", json!({ "note_id": id }))["action"], "unchanged");
    assert_is_earlier(&mut client, &id, "updated");
}

#[test]
fn a_note_retired_with_its_code_stays_where_that_is() {
    let (sandbox, mut client, id) = on_feature();
    sandbox.git(&["rm", "-q", "http.py"]);
    sandbox.commit("No more fetching");
    client.call("deprecate_note", json!({ "note_id": id }));
    assert!(client.found().is_empty());
    sandbox.git(&["checkout", "-q", "main"]);
    assert_is_earlier(&mut client, &id, "archived");
}
