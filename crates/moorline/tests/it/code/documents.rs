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
fn indexing_again_drops_the_text_of_deleted_and_changed_files() {
    let sandbox = Sandbox::offline();
    sandbox.write("one.md", "walnut");
    sandbox.write("two.md", "pebble");
    assert_eq!(sandbox.json(&["call", "index_paths"])["block_count"], 2);
    std::fs::remove_file(sandbox.project.join("one.md")).unwrap();
    sandbox.write("two.md", "gravel");
    let report = sandbox.json(&["call", "index_paths"]);
    assert_eq!([&report["deleted_files"], &report["changed_files"]], [1, 1]);
    let found = sandbox.serve().call("semantic_search", json!({ "query": "walnut pebble gravel" }));
    assert_eq!(column(&found["items"], "compressed_summary"), ["gravel"]);
}

#[test]
fn odd_front_matter_is_named_and_stops_nothing() {
    let sandbox = Sandbox::offline();
    let files = [
        ("good.md", "# Good\n\nwalnut\n"),
        ("odd.md", "---\ntitle: *Draft* plan: two\n---\n\nwalnut\n"),
        ("open.md", "---\ntitle: x\n\nwalnut\n"),
    ];
    for (path, text) in files {
        sandbox.write(path, text);
    }
    let mut server = sandbox.serve();
    let warnings = server.call("index_paths", json!({}))["warnings"].to_string();
    let found = server.call("semantic_search", json!({ "query": "walnut" }));
    for (path, text) in files {
        assert_eq!(warnings.contains(path), path != "good.md", "{warnings}");
        assert!(column(&found["items"], "source_path").contains(&path), "{found}");
        assert_eq!(std::fs::read_to_string(sandbox.project.join(path)).unwrap(), text);
    }
    server.refused("index_paths", json!({ "paths": [sandbox.path("user")] }), "invalid_args");
}

#[test]
fn windows_line_ends_give_the_same_sections() {
    let sandbox = Sandbox::offline();
    let text = "# One\n\nwalnut\n\n## Two\n\nwalnut\n\n## Three\n\nwalnut\n";
    sandbox.write("lf.md", text);
    sandbox.write("crlf.md", text.replace('\n', "\r\n"));
    let found = sandbox.serve().call("semantic_search", json!({ "query": "walnut", "limit": 10 }));
    for path in ["lf.md", "crlf.md"] {
        let own = found["items"].as_array().unwrap().iter().filter(|it| it["source_path"] == path);
        let mut sections: Vec<_> =
            own.map(|it| json!([it["line_start"], it["line_end"], it["title"]])).collect();
        sections.sort_by_key(|section| section[0].as_u64());
        assert_eq!(json!(sections), json!([[1, 3, "One"], [5, 7, "Two"], [9, 11, "Three"]]));
    }
}

#[test]
fn a_file_a_byte_over_the_limit_is_skipped_by_name() {
    let sandbox = Sandbox::offline();
    sandbox.write("small.md", "walnut");
    sandbox.write("huge.md", vec![b'x'; (5 << 20) + 1]);
    let report = sandbox.json(&["call", "index_paths"]);
    assert_eq!([&report["indexed_files"], &report["skipped_files"]], [1, 1]);
    let reason = "too large: 5242881 bytes, over the limit of 5 MiB (5242880 bytes)";
    assert_eq!(report["skipped"], json!([{ "path": "huge.md", "reason": reason }]));
}
