use std::fs;
use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Sandbox, column, with};

fn counts(report: &Value) -> Vec<u64> {
    let keys = ["created", "superseded", "unchanged", "deleted", "failed"];
    keys.iter().map(|key| report[format!("files_{key}")].as_u64().unwrap()).collect()
}

#[test]
fn a_corpus_follows_its_folder_and_says_when_it_lags() {
    let sandbox = Sandbox::offline();
    sandbox.open_gate();
    let folder = sandbox.path("manuals");
    fs::create_dir_all(folder.join("deep")).unwrap();
    fs::write(
        folder.join("oven.html"),
        "<h1>Oven</h1><h2>Cleaning</h2><p>Use walnut oil.</p><script>gravel</script>",
    )
    .unwrap();
    fs::write(folder.join("deep/fan.rst"), "Fan\n===\n\nIt hums like a pebble, zyxwvutsrq.\n")
        .unwrap();
    fs::write(folder.join("old.txt"), "obsolete marble").unwrap();
    fs::write(folder.join("broken.pdf"), "%PDF-1.7 and nothing more").unwrap();
    fs::write(folder.join("photo.png"), "not asked for").unwrap();
    let mut server = sandbox.serve();
    let ingest = json!({ "path": folder, "corpus": "kitchen" });
    assert_eq!(
        counts(&server.call(
            "files_ingest",
            with(ingest.clone(), json!({ "dry_run": true, "exclude": "deep" }))
        )),
        [2, 0, 0, 0, 1]
    );
    assert_eq!(server.call("files_stats", json!({}))["files"], 0);
    let report = server.call("files_ingest", ingest.clone());
    assert_eq!(counts(&report), [3, 0, 0, 0, 1]);
    assert!(column(&report["skipped"], "reason")[0].starts_with("damaged"), "{report}");
    assert_eq!(counts(&server.call("files_ingest", ingest.clone())), [0, 0, 3, 0, 1]);

    let walnut = json!({ "query": "walnut gravel", "filetype": "html" });
    let found = server.call("files_search", walnut.clone());
    assert_eq!(column(&found["results"], "heading"), ["Oven > Cleaning"]);
    assert!(found["results"][0].get("stale").is_none());
    let whole = server.call("files_get", json!({ "uuid": found["results"][0]["file_node_uuid"] }));
    assert!(whole["text"].as_str().unwrap().contains("walnut oil"));

    fs::write(folder.join("oven.html"), "<h1>Oven</h1><p>Use lemon.</p>").unwrap();
    fs::rename(folder.join("old.txt"), folder.join("new.txt")).unwrap();
    assert_eq!(server.call("files_search", walnut.clone())["results"][0]["on_disk"], "changed");
    let review = server.call("files_staleness_review", json!({}));
    for (list, name) in [("changed", "oven.html"), ("missing", "old.txt"), ("new", "new.txt")] {
        assert_eq!(review[list], json!([folder.join(name)]));
    }
    assert_eq!(counts(&server.call("files_ingest", ingest)), [1, 1, 1, 1, 1]);
    assert_eq!(server.call("files_search", walnut)["count"], 0);
    assert_eq!(server.call("files_search", json!({ "query": "marble" }))["count"], 1);

    server.call("files_corpus_delete", json!({ "corpus": "kitchen" }));
    assert_eq!(
        server.call("files_stats", json!({})),
        json!({ "files": 0, "leaves": 0, "corpora": [] })
    );
    assert!(!sandbox.home_holds(b"wvutsrq") && folder.join("deep/fan.rst").exists());
    server.refused("files_ingest", json!({ "path": folder.join("photo.png") }), "invalid_args");
    assert_eq!(
        counts(&server.call("files_ingest", json!({ "path": folder.join("new.txt") }))),
        [1, 0, 0, 0, 0]
    );
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

#[test]
fn packed_files_are_read_and_their_limit_is_on_what_they_unpack_to() {
    let sandbox = Sandbox::offline();
    sandbox.write("doc/-odd name.MD.GZ", gzip("# Oven\r\n\r\nUse walnut oil."));
    sandbox.write("doc/README.gz", gzip("A walnut is included."));
    sandbox.write("doc/unpacked.html.gz", "<h1>Fan</h1>No walnut.");
    sandbox.write("doc/bomb.txt.gz", gzip(&" ".repeat(1 << 16)).repeat(1 << 10));
    sandbox.write("doc/cut.txt.gz", &gzip("It ends early, and so is refused.")[..20]);
    sandbox.write("doc/source.tar.gz", gzip("not asked for"));
    sandbox.write("doc/~$open.docx", "Word's lock");
    let mut server = sandbox.serve();
    let report = server.call("files_ingest", json!({ "path": "doc" }));
    assert_eq!(counts(&report), [3, 0, 0, 0, 2]);
    let reasons = column(&report["skipped"], "reason");
    assert_eq!(reasons[0], "it unpacks to more than the limit of 5 MB");
    assert!(reasons[1].starts_with("damaged"), "{report}");
    for (filetype, text) in [("md", "# Oven\n\nUse walnut oil."), ("text", "A walnut is included.")]
    {
        let found = server.call("files_search", json!({ "query": "walnut", "filetype": filetype }));
        assert_eq!(column(&found["results"], "text"), [text]);
    }
}

#[test]
fn a_document_without_text_is_named() {
    let sandbox = Sandbox::offline();
    sandbox.write("app.html", "<div id=root></div><script>render()</script>");
    let report = sandbox.serve().call("files_ingest", json!({ "path": "app.html" }));
    assert!(report["warnings"][0].as_str().unwrap().ends_with("app.html: it holds no text"));
}
