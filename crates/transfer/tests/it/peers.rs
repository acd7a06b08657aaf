use moorline_store::{Time, notes};
use moorline_transfer::Options;
use serde_json::{Value, json};

use crate::support::{Site, assert_begin, savings};

#[test]
fn a_turbo_quant_home_keeps_times_status_links_and_projects() {
    let site = Site::new();
    site.remember("Own", "The checkout is known already.");
    let write = |name: &str, value: Value| {
        drop(site.file(&format!("tqm/{name}.json"), format!("{value:#}")));
    };
    let note = |id: &str, more: Value| {
        let mut note = json!({ "note_id": id, "title": id, "content": "text", "project_id": "p",
            "created_at": "2026-01-01T00:00:00Z", "updated_at": "2026-02-01T00:00:00Z" });
        note.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        note
    };
    write(
        "projects/p/manifest",
        json!({ "project_id": "p", "remote_url": "git@example.com:acme/shop.git" }),
    );
    let retired = json!({ "kind": "decision", "note_status": "superseded", "tags": ["DB"],
        "superseded_by": { "note_id": "new" }, "deprecation_reason": "moved" });
    write("projects/p/notes/old", note("old", retired));
    write("projects/p/notes/new", note("new", json!({})));
    write("global/notes/new", note("new", json!({ "provenance": "human-explicit" })));
    write("projects/p/notes/kept", note("kept", json!({})));
    write(
        "global/notes/kept",
        note("kept", json!({ "note_status": "archived", "title": "dropped" })),
    );
    let relation = json!({ "source": "note://old", "target": "issue://7", "type": "fixes" });
    write("projects/p/relations", json!({ "relations": [relation] }));

    assert_eq!(site.import(&site.path("tqm")).counts["notes"].added, 4);
    let (old, new) = (site.note("old"), site.note("new"));
    assert_eq!(old["project"], site.note("Own")["project"]);
    assert_eq!(
        [&old["status"], &old["superseded_by"], &old["reason"]],
        ["superseded", "new", "moved"]
    );
    assert_eq!([&old["text"]["kind"], &old["text"]["tags"][0]], ["decision", "DB"]);
    assert_eq!(
        [&new["scope"], &new["text"]["kind"], &new["updated_at"]],
        ["global", "lesson", "2026-02-01T00:00:00Z"]
    );
    assert_eq!(site.note("kept")["status"], "active");
    assert_eq!(site.records("link")[0]["target"], "issue://7");
    let january: Time = serde_json::from_value(json!("2026-01-15T00:00:00Z")).unwrap();
    let then = site.memory.read(|tx| Ok(notes::state_at(tx, "old", january)?)).unwrap().unwrap();
    assert_eq!(then.status, notes::Status::Active);

    site.file("tqm/projects/p/notes/cut.json", "{\"note_id\": \"cu");
    let report = site.try_import(&site.path("tqm"), &Options::default()).unwrap();
    assert_eq!(report.problems[0].at, "projects/p/notes/cut.json");
}

const M3_TABLES: &str = r#"
PRAGMA journal_mode = WAL;
CREATE TABLE memory_items (id, type, title, content, metadata_json, agent_id, user_id, is_deleted, pinned, conversation_id, created_at, valid_to);
INSERT INTO memory_items VALUES
 ('a', 'plan', 'Old', 'MySQL', '{"tags":["db"]}', 'coder', 'ann', 1, 0, NULL, '2026-01-01T00:00:00.000001+00:00', '2026-01-03T00:00:00Z'),
 ('b', 'decision', '', 'PostgreSQL' || char(0), '', '', '', 0, 1, NULL, '2026-01-03 00:00:00', NULL),
 ('c', 'note', 'Deleted', 'gone', NULL, '', '', 1, 0, NULL, '2026-01-03T00:00:00Z', NULL),
 ('d', 'chat_log', '', 'Which database?', '{"role":"assistant"}', '', 'ann', 0, 0, 'talk', '2026-01-02T00:00:00Z', NULL);
CREATE TABLE memory_relationships (id, from_id, to_id, relationship_type, created_at);
INSERT INTO memory_relationships VALUES ('r', 'b', 'a', 'supersedes', '2026-01-03T00:00:00Z');
CREATE TABLE memory_history (id, memory_id, event, prev_value, new_value, field, created_at);
INSERT INTO memory_history VALUES ('h', 'a', 'update', 'Oracle', 'MySQL', 'content', '2026-01-02T00:00:00Z');
CREATE TABLE tasks (id, title, state, owner_agent, created_by, deleted_at);
INSERT INTO tasks VALUES ('t', 'Migrate', 'blocked', 'coder', 'planner', NULL), ('u', 'No', 'pending', '', '', '2026-01-01');
"#;

#[test]
fn an_m3_database_brings_notes_chat_and_tasks_and_is_only_read() {
    for still_running in [true, false] {
        let site = Site::new();
        let path = site.file("m3 #1/engine/agent_memory.db", "");
        let m3 = rusqlite::Connection::open(&path).unwrap();
        m3.execute_batch(M3_TABLES).unwrap();
        let _running = still_running.then_some(m3);
        let listing = || {
            let files = path.parent().unwrap().read_dir().unwrap().map(|it| it.unwrap());
            files.map(|it| (it.file_name(), it.metadata().unwrap().len())).collect::<Vec<_>>()
        };
        let before = listing();
        let report = site.import(&site.path("m3 #1"));
        assert_eq!(listing(), before);

        assert!(report.warnings.iter().any(|it| it.contains("U+0000")), "{report:?}");
        let old = site.note("Old");
        assert_eq!(
            [&old["status"], &old["superseded_by"], &old["origin"]["user_id"]],
            ["superseded", "b", "ann"]
        );
        assert_eq!(old["text"]["tags"], json!(["plan", "db"]));
        assert_eq!(
            [&old["history"][0], &old].map(|it| &it["text"]["content"]),
            ["Oracle", "MySQL"]
        );
        assert_eq!(site.note("PostgreSQL\u{FFFD}")["pinned"], true);
        assert_eq!(site.note("Deleted")["status"], "archived");
        assert_eq!(site.records("turn")[0]["role"], "assistant");
        assert_eq!(
            site.records("task").iter().map(|it| &it["state"]).collect::<Vec<_>>(),
            ["blocked"]
        );
    }
}

#[test]
fn an_m3_export_may_have_dangling_edges_or_be_cut() {
    let item = |id: &str| {
        json!({ "id": id, "type": "fact", "title": id, "content": "café",
        "relationships": [{ "to_id": "absent", "relationship_type": "supersedes" }] })
    };
    let export =
        json!({ "exported_at": "2026-01-01", "item_count": 2, "items": [item("a"), item("b")] });
    for bytes in savings(&format!("{export:#}")).into_iter().chain([export.to_string().into()]) {
        let site = Site::new();
        let report = site.import(&site.file("m3.json", bytes));
        assert_eq!((report.counts["notes"].added, report.counts["links"].added), (2, 2));
        assert_eq!(site.note("b")["text"]["content"], "café");
    }
    let (site, text) = (Site::new(), export.to_string());
    assert_begin(&site.problems("m3.json", &text[..text.len() - 20]), &["line 1: it is truncated"]);
    assert_eq!(site.records("note").len(), 1);
}

#[test]
fn the_reference_servers_entities_become_linked_notes() {
    let site = Site::new();
    let file = r#"{"type":"relation","from":"Oven","to":"Kitchen","relationType":"stands_in"}
{"type":"entity","name":"Oven","entityType":"device","observations":["gets hot","password=hunter2hunter2"]}
{"type":"entity","name":"Kitchen","entityType":"room","observations":[]}
{"type":"relation","from":"Oven","to":"Maker","relationType":"made_by"}"#;
    site.import(&site.file("memory.json", file));
    let oven = site.note("Oven");
    assert_eq!(oven["text"]["content"], "- gets hot\n- password=[REDACTED:secret value]");
    assert_eq!(oven["text"]["tags"], json!(["device"]));
    let kitchen = format!("note://{}", site.note("Kitchen")["id"].as_str().unwrap());
    let targets: Vec<Value> = site.records("link").iter().map(|it| it["target"].clone()).collect();
    assert_eq!(targets, ["entity:Maker", &kitchen]);

    let grown = format!("{}\nnonsense", file.replace("[]", "[\"is small\"]"));
    assert_begin(&site.problems("memory.json", grown), &["line 5: it is not JSON"]);
    assert_eq!(site.note("Kitchen")["version"], 2);
}

#[test]
fn markdown_notes_bring_their_front_matter_and_links() {
    let page = "---\ntitle: Café rules\ntype: procedure\ntags: [a, b]\ndate: March 14, 2026\n\
                status: deprecated\nowner: ops\n---\n\nSee [[plain page]].\n";
    for bytes in savings(page) {
        let site = Site::new();
        site.file("vault/deep/rules.md", bytes);
        site.file("vault/Plain Page.md", "No front matter.");
        site.file("vault/.trash/old.md", "Hidden.");
        assert_eq!(site.import(&site.path("vault")).counts["notes"].added, 2);
        let note = site.note("Café rules");
        let text = json!({ "title": "Café rules", "content": "See [[plain page]].", "kind": "pattern",
            "tier": "durable", "tags": ["a", "b", "procedure"], "metadata": { "owner": "ops" } });
        assert_eq!(note["text"], text);
        assert_eq!([&note["created_at"], &note["status"]], ["2026-03-14T00:00:00Z", "archived"]);
        assert_eq!(site.records("link").len(), 1);
    }
    let site = Site::new();
    site.import(&site.file("templated.md", "{% raw %}\n# Templated"));
    site.import(
        &site.file("toml.md", "+++\ntitle = 'Toml'\nmore = \'\'\'\n...\n\'\'\'\n+++\nBody."),
    );
    assert_eq!(site.note("Templated")["text"]["content"], "{% raw %}\n# Templated");
    assert_eq!(site.note("Toml")["text"]["content"], "Body.");
    let unclear = Site::new().problems("note.md", "---\ndate: 03/04/2026\n---\nText");
    assert_begin(&unclear, &["note.md: `created` \"03/04/2026\" is ambiguous"]);
}

#[test]
fn transcripts_bring_what_was_said() {
    let said = |id: &str, role: &str, content: Value| {
        json!({ "type": role, "uuid": id, "sessionId": "s",
        "cwd": "/nowhere/at/all", "timestamp": "2026-01-01T00:00:00Z", "message": { "content": content } })
    };
    let lines = [
        json!({ "type": "queue-operation", "operation": "enqueue", "sessionId": "s", "content": "Why?" }),
        said("1", "user", json!("Why?")),
        said(
            "2",
            "assistant",
            json!([{ "type": "thinking", "thinking": "hm" }, { "type": "text", "text": "So." }]),
        ),
    ];
    let text = lines.map(|line| line.to_string()).join("\n") + "\n{\"type\":\"us";
    for path in ["projects/p/s.jsonl", "projects"] {
        let site = Site::new();
        site.file("projects/p/s.jsonl", &text);
        // The line that was cut short, and on a server the episodes.
        let skipped = 1 + usize::from(moorline_test_support::runs_on_postgres());
        assert_eq!(site.import(&site.path(path)).skipped.len(), skipped);
        assert_eq!(
            site.records("turn").iter().map(|it| &it["content"]).collect::<Vec<_>>(),
            ["Why?", "So."]
        );
    }
}
