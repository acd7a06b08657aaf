use serde_json::{Value, json};

use crate::support::{Sandbox, fact, with};

/// One key of each issue of a kind.
fn issues(report: &Value, kind: &str, key: &str) -> Vec<Value> {
    let all = report["issues"].as_array().unwrap().iter();
    all.filter(|issue| issue["kind"] == kind).map(|issue| issue[key].clone()).collect()
}

#[test]
fn markdown_is_checked_for_broken_links_orphans_and_repeated_titles() {
    let sandbox = Sandbox::offline();
    let readme = "# Shop\n[a](docs/my%20guide.md#top) [b](src/) [c](https://example.com/x.md) [d](#shop)\n\
                  [[Wiki Page]] `[e](code.md)`\n[f](docs/gone.md) [[Nowhere]]\n";
    sandbox.write("README.md", readme);
    sandbox.write("src/main.py", "");
    sandbox.write("docs/my guide.md", "# Guide\n");
    sandbox.write("docs/wiki-page.md", "#  guide\n");
    sandbox.write("docs/lonely.md", "# Lonely\n");
    let mut server = sandbox.serve();

    let report = server.call("lint_knowledge_base", json!({}));
    assert_eq!(issues(&report, "broken_link", "target_path"), ["docs/gone.md", "Nowhere"]);
    assert_eq!(issues(&report, "orphan_candidate", "source_path"), ["docs/lonely.md"]);
    assert_eq!(issues(&report, "duplicate_title", "title_key"), ["guide"]);
    let part = server.call("lint_knowledge_base", json!({ "paths": "docs", "max_issues": 1 }));
    assert_eq!((&part["summary"]["issue_count"], &part["truncated"]), (&json!(2), &json!(true)));
    server.refused("lint_knowledge_base", json!({ "paths": ".." }), "invalid_args");
}

#[test]
fn notes_are_checked_for_twins_age_and_broken_links() {
    let sandbox = Sandbox::with_model();
    let old = sandbox.path("old.md");
    std::fs::write(
        &old,
        "---\ntitle: Halfway\nkind: handoff\ndate: 2020-01-01\n---\nRun the backfill.",
    )
    .unwrap();
    sandbox.text(&["import", old.to_str().unwrap()]);
    let mut server = sandbox.serve();
    server.remember(fact(
        "Orders database",
        "We store orders in MySQL 8 because the ops team knows it.",
    ));
    server.remember(fact(
        "Orders database",
        "We store orders in PostgreSQL 16 because the ops team knows it.",
    ));
    server.remember(fact("Sessions", "Sessions are kept in Redis and expire after a day."));
    let id = server.remember(fact("Reviews", "Pull requests stay small."));
    let link = json!({ "source_uri": format!("note://{id}"), "target_uri": "note://absent", "relation_type": "see" });
    server.call("link_entities", link);
    sandbox.text(&["index"]);
    server.settle();

    let report = server.call("lint_knowledge_base", json!({}));
    let twins = json!(["Orders database", "Orders database"]);
    assert_eq!(issues(&report, "near_duplicate_notes", "titles"), [twins], "{report}");
    assert_eq!(issues(&report, "stale_episodic_note", "title"), ["Halfway"]);
    assert_eq!(issues(&report, "broken_link", "target_path"), ["note://absent"]);
}

#[test]
fn a_note_whose_code_changed_comes_first() {
    let sandbox = Sandbox::offline();
    sandbox.write("README.md", "[gone](gone.md)");
    sandbox.write("cart.py", "def total():\n    return 1\n");
    let mut server = sandbox.serve();
    let id = server
        .remember(with(fact("Total", "It is one."), json!({ "anchors": ["cart.py::total"] })));
    assert_eq!(server.call("lint_knowledge_base", json!({}))["summary"]["stale_note_count"], 0);
    sandbox.write("cart.py", "def total():\n    return 22\n");
    let first = &server.call("lint_knowledge_base", json!({}))["issues"][0];
    assert_eq!(
        [&first["kind"], &first["note_id"], &first["freshness"]["state"]],
        ["stale_note", &id, "changed"]
    );
}
