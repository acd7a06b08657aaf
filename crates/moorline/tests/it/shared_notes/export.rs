//! Shared notes in exports, and exports in the repository.

use serde_json::json;

use super::{FIVE, project, project_with_note, retries, verdict};
use crate::support::fact;

#[test]
fn a_markdown_export_keeps_anchors() {
    let sandbox = project();
    sandbox.serve().remember(retries());
    let pages = sandbox.path("pages").display().to_string();
    sandbox.text(&["export", "--format", "markdown", &pages]);
    assert!(sandbox.text(&["import", &pages]).contains("notes: 0 added, 1 already here"));
    sandbox.attempts(5);
    sandbox.commit("Try harder");
    let other = sandbox.cloned(&[]);
    other.text(&["import", &pages]);
    let note = other.serve().only();
    assert_eq!(verdict(&note), "contradicted");
    assert!(note["freshness"]["anchors"][0]["diff"].to_string().contains("range(3)"));
}

#[test]
fn its_pages_are_not_the_repositorys_docs() {
    let sandbox = project();
    sandbox.write("docs/guide.md", "# Guide\n\nHow many attempts are made is up to you.");
    let mut client = sandbox.serve();
    let id = client.remember(retries());
    sandbox.text(&["export", "--format", "markdown", "--force", "docs"]);
    client.call("deprecate_note", json!({ "note_id": id }));
    assert_eq!(client.search("attempts"), ["Guide"]);
    sandbox.commit("Export");
    sandbox.attempts(5);
    assert!(!client.call("change_impact", json!({})).to_string().contains("docs/projects"));
}

#[test]
fn note_files_are_not_its_docs_either() {
    let (sandbox, id) = project_with_note();
    sandbox.write(".gitignore", "*\n!*/\n!*.md\n");
    let mut client = sandbox.serve();
    client.call("deprecate_note", json!({ "note_id": id }));
    assert!(client.search("attempts").is_empty());
}

#[test]
fn an_export_has_each_shared_note_once_as_its_file_has_it() {
    let sandbox = project();
    let mut client = sandbox.serve();
    let id = client.remember(retries());
    sandbox.text(&["share", &id]);
    client.remember(super::shared(fact("Only a file", "Some words.")));
    let (lines, pages) = (
        sandbox.path("all.jsonl").display().to_string(),
        sandbox.path("pages").display().to_string(),
    );
    for title in ["Attempts", "Tries"] {
        client.call("update_note", json!({ "note_id": id, "title": title, "content": FIVE }));
        for export in
            [&["export", &lines][..], &["export", "--here", "--format", "markdown", &pages]]
        {
            let exported = sandbox.json(export);
            assert_eq!(
                json!([exported["counts"]["notes"], exported["left_alone"]]),
                json!([2, null])
            );
        }
    }
    let other = sandbox.cloned(&[]);
    other.text(&["import", &lines]);
    assert_eq!(other.serve().note(&id)["content"], FIVE);
}

#[test]
fn an_edited_page_of_a_shared_note_is_imported_into_its_file() {
    let (sandbox, id) = project_with_note();
    sandbox.text(&["export", "--format", "markdown", "pages"]);
    let page =
        sandbox.project.join("pages/projects/shop").read_dir().unwrap().next().unwrap().unwrap();
    sandbox.replace(
        &format!("pages/projects/shop/{}", page.file_name().display()),
        "raises",
        "throws",
    );
    assert!(sandbox.text(&["import", "pages"]).contains("1 updated"));
    assert!(sandbox.read(&sandbox.note_file()).contains("throws"));
    assert_eq!(sandbox.serve().verdict(&id), "fresh");
}
