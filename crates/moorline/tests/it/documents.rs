use serde_json::json;

use crate::support::{Sandbox, column};

#[test]
fn markdown_is_found_unasked_and_never_out_of_date() {
    let sandbox = Sandbox::offline();
    sandbox.write("one.md", "# One\n\nwalnut\n");
    sandbox.write(
        "docs/two.md",
        "# Two\r\n\r\nintro\r\n\r\n## Stones\r\n\r\npebble\r\n\r\n## End\r\n\r\nbye\r\n",
    );
    sandbox.write(".gitignore", "built/\n");
    sandbox.write("built/copy.md", "# Copy\n\npebble\n");
    let mut server = sandbox.serve();
    let found = server.call("semantic_search", json!({ "query": "pebble" }));
    let item = &found["items"][0];
    assert_eq!(column(&found["items"], "source_path"), ["docs/two.md"]);
    assert_eq!(
        (&item["heading_path"], &item["line_start"], &item["line_end"]),
        (&json!(["Two", "Stones"]), &json!(5), &json!(7))
    );
    let whole = server.call("hydrate", json!({ "item_id": item["item_id"] }));
    assert_eq!(
        (column(&whole["neighbors_before"], "title"), column(&whole["neighbors_after"], "title")),
        (vec!["Two"], vec!["End"])
    );

    std::fs::remove_file(sandbox.project.join("one.md")).unwrap();
    sandbox.write("docs/two.md", "# Two\n\ngravel\n");
    assert!(server.search("walnut pebble").is_empty());
    assert_eq!(server.search("gravel"), ["Two"]);
    server.refused("hydrate", json!({ "item_id": item["item_id"] }), "not_found");
    assert!(
        server
            .titles("semantic_search", json!({ "query": "gravel", "source_filter": "notes" }))
            .is_empty()
    );
}

#[test]
fn odd_and_oversized_files_are_named_and_stop_nothing() {
    let sandbox = Sandbox::offline();
    sandbox.write("good.md", "# Good\n\nwalnut\n");
    sandbox.write("odd.md", "---\ntitle: *Draft* plan: two\n---\n\nwalnut\n");
    sandbox.write("open.md", "---\ntitle: x\n\nwalnut\n");
    sandbox.write("huge.md", vec![b'x'; (5 << 20) + 1]);
    let mut server = sandbox.serve();
    let report = server.call("index_paths", json!({}));
    assert_eq!(
        (&report["indexed_files"], column(&report["skipped"], "path")),
        (&json!(3), vec!["huge.md"])
    );
    assert!(
        ["odd.md", "open.md"].iter().all(|name| report["warnings"].to_string().contains(name)),
        "{report}"
    );
    assert_eq!(server.search("walnut").len(), 3);
    server.refused("index_paths", json!({ "paths": [sandbox.path("user")] }), "invalid_args");
}
