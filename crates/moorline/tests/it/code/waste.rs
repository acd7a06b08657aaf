//! What a server holds on to, and what fills its answers.

use std::fmt::Write;

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_hit_in_a_long_table_has_the_tables_header() {
    let (sandbox, mut page) =
        (Sandbox::offline(), "# Limits\n\n| Plan | Seats |\n|---|--:|\n".to_owned());
    for row in 0..400 {
        writeln!(page, "| {} | {} |", if row == 250 { "walnut" } else { "other" }, 7000 + row)
            .unwrap();
    }
    sandbox.write("limits.md", page);
    let mut server = sandbox.serve();
    let hit = &server.call("semantic_search", json!({ "query": "walnut" }))["items"][0];
    assert_eq!(hit["compressed_summary"], "| Plan | Seats | | walnut | 7250 |");
    let whole = server.call("hydrate", json!({ "item_id": hit["item_id"] }));
    assert!(
        whole["item"]["content"].as_str().unwrap().starts_with("| Plan | Seats |\n"),
        "{whole}"
    );
}

#[cfg(target_os = "linux")]
mod descriptors {
    use std::fs;

    use serde_json::json;

    use crate::code::graph_lookup::with_shop;
    use crate::support::{Client, Sandbox, eventually, fact};

    /// Where each of the server's descriptors leads, and what the kernel says of it.
    fn described(server: &Client) -> String {
        let folder = format!("/proc/{}", server.child.id());
        let describe = |entry: fs::DirEntry| {
            let facts =
                fs::read_to_string(format!("{folder}/fdinfo/{}", entry.file_name().display()));
            Some(format!("{}\n{}", fs::read_link(entry.path()).ok()?.display(), facts.ok()?))
        };
        fs::read_dir(format!("{folder}/fd")).unwrap().flatten().filter_map(describe).collect()
    }

    #[test]
    fn each_folder_is_watched_once() {
        let sandbox = with_shop(Sandbox::offline());
        for number in 0..20 {
            sandbox.write(&format!("part{number}/notes.md"), "# Notes\n");
        }
        let mut server = sandbox.serve();
        server.remember(fact("Tax", "`net` in `part3/notes.md` is before tax."));
        server.search("tax");
        server.call("tmf_warm", json!({}));
        assert_eq!(described(&server).matches("inotify wd:").count(), 21);

        sandbox.write("part7/walnut.py", "def walnut():\n    pass\n");
        sandbox.write("part7/notes.md", "# Walnut\n");
        assert_eq!(server.search("walnut"), ["Walnut"]);
        let found = server.call("tmf_retrieve", json!({ "query": "walnut" }));
        assert_eq!(found["claims"][0]["path"], "part7/walnut.py");
    }

    #[test]
    fn the_indexes_of_a_removed_worktree_are_closed() {
        let sandbox = with_shop(Sandbox::offline());
        sandbox.commit("shop");
        let root = sandbox.path("side");
        sandbox.git(&["worktree", "add", "-q", root.to_str().unwrap()]);
        let mut server = sandbox.serve();
        server.call("tmf_callers", json!({ "qualname": "net", "root": root }));
        assert!(described(&server).contains("/trees/side-"));
        sandbox.git(&["worktree", "remove", root.to_str().unwrap()]);
        server.call("tmf_callers", json!({ "qualname": "net" }));
        eventually("they are closed", || !described(&server).contains("/trees/side-"));
    }
}
