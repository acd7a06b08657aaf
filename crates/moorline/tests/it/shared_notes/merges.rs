//! What git does to note files.

use serde_json::json;

use super::{FIVE, HTTP, project, project_with_note, retries, shared};
use crate::support::{Sandbox, fact, with};

/// Changes `fetch` in a way that leaves the note true, confirms it, and commits.
fn confirm_on(sandbox: &Sandbox, branch: &str, id: &str, (old, new): (&str, &str)) {
    sandbox.git(&["checkout", "-q", "-b", branch, "main"]);
    sandbox.replace("http.py", old, new);
    sandbox.text(&["confirm", id]);
    sandbox.serve().remember(shared(fact(branch, "Some words.")));
    sandbox.commit(branch);
}

const EARLY: (&str, &str) = ("build_headers", "make_headers");
const LATE: (&str, &str) = ("return response", "return response.body");

#[test]
fn branches_that_confirm_one_note_against_different_code_do_not_conflict() {
    for join in [
        &["merge", "-q", "--no-edit", "one"][..],
        &["rebase", "-q", "one"],
        &["merge", "-q", "--squash", "one"],
    ] {
        let (sandbox, id) = project_with_note();
        confirm_on(&sandbox, "one", &id, EARLY);
        confirm_on(&sandbox, "two", &id, LATE);
        sandbox.git(join);
        let mut client = sandbox.serve();
        // Nobody has seen both changes together.
        assert_eq!(client.note(&id)["freshness"]["state"], "changed");
        for (old, new) in [EARLY, LATE, ("", "")] {
            sandbox.write("http.py", HTTP.replace(old, new));
            assert_eq!(client.verdict(&id), "fresh", "{join:?} {new}");
        }
    }
}

#[test]
fn a_confirmation_merges_with_any_edit_and_says_nothing_of_new_words() {
    let edits = [
        ("update_note", json!({ "content": FIVE }), "changed"),
        ("update_note", json!({ "tags": ["net"], "title": "Attempts" }), "fresh"),
        ("deprecate_note", json!({}), "fresh"),
    ];
    for (tool, arguments, state) in edits {
        let (sandbox, id) = project_with_note();
        confirm_on(&sandbox, "one", &id, EARLY);
        sandbox.git(&["checkout", "-q", "main"]);
        sandbox.serve().call(tool, with(arguments, json!({ "note_id": id })));
        sandbox.commit("Edit");
        sandbox.git(&["merge", "-q", "--no-edit", "one"]);
        assert_eq!(sandbox.serve().note(&id)["freshness"]["state"], state, "{tool}");
    }
}

#[test]
fn the_diff_survives_a_rebase_and_a_squash() {
    for is_squash in [false, true] {
        let sandbox = project();
        sandbox.git(&["checkout", "-q", "-b", "feature"]);
        sandbox.replace("http.py", EARLY.0, EARLY.1);
        let id = sandbox.serve().remember(shared(retries()));
        sandbox.commit("Note");
        sandbox.git(&["checkout", "-q", "main"]);
        sandbox.replace("http.py", "session.post(url)", "session.post(url)\n\n\nTIMEOUT = 9");
        sandbox.commit("Other work in the file");
        sandbox.git(if is_squash {
            &["merge", "-q", "--squash", "feature"]
        } else {
            &["rebase", "-q", "main", "feature"]
        });
        sandbox.commit("Join");
        sandbox.replace("http.py", "for attempt in range(3)", "while session.is_open()");
        sandbox.commit("Never give up");
        let freshness = sandbox.cloned(&[]).serve().note(&id)["freshness"].take();
        assert!(
            freshness["anchors"][0]["diff"]
                .as_str()
                .unwrap()
                .contains("-    for attempt in range(3)")
        );
        assert_eq!(freshness["anchors"][0]["changed_by"]["subject"], "Never give up");
    }
}

#[test]
fn a_shallow_clone_gives_the_same_verdict() {
    let changes = [
        ("", "", "fresh"),
        ("range(3)", "range(5)", "contradicted"),
        ("trace('fetching', url)", "log.debug('get %s', url)", "incidental"),
        ("    raise Unreachable(url)\n", "    return None\n", "suspect"),
        ("def fetch", "def download", "contradicted"),
    ];
    for (old, new, expected) in changes {
        let (sandbox, id) = project_with_note();
        sandbox.replace("http.py", old, new);
        sandbox.commit("Change");
        let [whole, shallow] =
            [&[][..], &["--depth=1"]].map(|it| sandbox.cloned(it).serve().note(&id));
        assert_eq!(super::verdict(&whole), expected);
        for key in ["state", "severity", "conflicts"] {
            assert_eq!(shallow["freshness"][key], whole["freshness"][key], "{new}");
        }
    }
}

#[test]
fn its_writer_has_the_diff_of_code_that_was_never_committed() {
    let sandbox = project();
    sandbox.replace("http.py", "range(3)", "range(0, 3, 1)");
    let id = sandbox.serve().remember(shared(retries()));
    sandbox.replace("http.py", "for attempt in range(0, 3, 1)", "while True");
    assert!(
        sandbox.serve().note(&id)["freshness"]["anchors"][0]["diff"]
            .to_string()
            .contains("range(0, 3, 1)")
    );
}

#[test]
fn a_branch_answers_for_a_note_that_it_corrected_and_broke_again() {
    let (sandbox, id) = project_with_note();
    sandbox.git(&["checkout", "-q", "-b", "feature"]);
    sandbox.attempts(5);
    sandbox.serve().call("update_note", json!({ "note_id": id, "content": FIVE }));
    let passes = || sandbox.run(&["stale", "--check", "--base", "main"]).status.success();
    assert!(passes());
    sandbox.attempts(7);
    assert!(!passes());
}
