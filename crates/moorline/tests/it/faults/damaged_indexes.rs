//! Whatever happens to a tree's index and cache files, the answers are those of a cold index.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use moorline_store::Time;
use moorline_tree::ContentHash;
use serde_json::{Value, json};

use crate::code::graph_lookup::with_shop;
use crate::support::{Client, Sandbox, column};

const PAGE: usize = 4096;

/// The bytes that take a file's place, from its own and those of the store.
type Damage = fn(&[u8], &[u8]) -> Vec<u8>;

const DAMAGES: [(&str, Damage); 8] = [
    ("emptied", |_, _| Vec::new()),
    ("truncated", |own, _| own[..own.len() / 2].to_vec()),
    ("zeroed", |own, _| vec![0; own.len()]),
    ("text", |_, _| b"/no/such/folder".to_vec()),
    ("another database", |_, store| store.to_vec()),
    ("noise after the first page", |own, _| {
        let mut random = fastrand::Rng::with_seed(1);
        own.iter()
            .enumerate()
            .map(|(at, byte)| if at < PAGE { *byte } else { random.u8(..) })
            .collect()
    }),
    ("a later version", |own, _| {
        let mut bytes = own.to_vec();
        bytes.iter_mut().skip(60).take(4).for_each(|byte| *byte = 9);
        bytes
    }),
    // SQLite itself sees nothing wrong with this one.
    ("other letters", |own, _| {
        let mut bytes = own.to_vec();
        for word in [&b"price before tax"[..], b"Rounding comes first"] {
            let places = own.windows(word.len()).enumerate().filter(|(_, it)| it == &word);
            places.for_each(|(at, _)| bytes[at] = b'X');
        }
        bytes
    }),
];

fn shop() -> Sandbox {
    let sandbox = with_shop(Sandbox::offline().on_sqlite());
    sandbox.write("README.md", "# Shop\n\nRounding comes first, walnut.\n");
    sandbox.json(&["remember", "Nothing to do with it."]);
    sandbox.json(&["index", "--no-embed"]);
    sandbox
}

/// Answers that draw on every table of both indexes.
fn answers(server: &mut Client) -> Value {
    let callers = server.call("tmf_callers", json!({ "qualname": "net" }));
    let claim = server.call(
        "tmf_explain",
        json!({ "claim_id": callers["node_id"], "full": true, "refresh": true }),
    );
    let code = server.call("tmf_retrieve", json!({ "query": "before tax" }));
    let text = server.call("semantic_search", json!({ "query": "walnut" }));
    let (names, passages) =
        (column(&code["claims"], "qualname"), column(&text["items"], "compressed_summary"));
    json!([callers, claim, names, passages, server.call("tmf_warm", json!({}))["edge_counts"]])
}

fn index_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = list(&sandbox.home.join("trees")).chain([sandbox.home.join("cache")]);
    let mut files: Vec<_> = folders.flat_map(|folder| list(&folder)).collect();
    files.sort();
    files
}

/// An answer from what was indexed before says little about whether the index can be written.
#[track_caller]
fn assert_healed(sandbox: &Sandbox, server: &mut Client, cold: &Value, case: &str) {
    assert_eq!(answers(server), *cold, "{case}");
    let word = format!("word{}", ContentHash::of([case]).hex(4));
    sandbox.write("new.py", format!("def {word}():\n    pass\n"));
    sandbox.write("new.md", format!("# New\n{word}\n"));
    assert_eq!(server.call("tmf_callers", json!({ "qualname": word }))["status"], "ok", "{case}");
    assert_eq!(server.search(&word), ["New"], "{case}");
}

#[test]
fn damage_before_the_start_heals() {
    let sandbox = shop();
    let store = fs::read(sandbox.home.join("store.db")).unwrap();
    let sound: Vec<_> =
        index_files(&sandbox).into_iter().map(|it| (fs::read(&it).unwrap(), it)).collect();
    assert_eq!(sound.iter().filter(|(bytes, _)| bytes.starts_with(b"SQLite")).count(), 3);
    let cold = answers(&mut sandbox.serve());
    for (case, damage) in DAMAGES {
        for path in index_files(&sandbox) {
            fs::remove_file(path).unwrap();
        }
        for (bytes, path) in &sound {
            fs::write(path, damage(bytes, &store)).unwrap();
        }
        assert_healed(&sandbox, &mut sandbox.serve(), &cold, case);
    }
}

/// Windows lets nobody replace a file that is open.
#[cfg(unix)]
#[test]
fn damage_under_a_running_server_heals() {
    let sandbox = shop();
    let store = fs::read(sandbox.home.join("store.db")).unwrap();
    let mut server = sandbox.serve();
    let cold = answers(&mut server);
    for (number, (case, damage)) in DAMAGES.into_iter().enumerate() {
        let mut files = index_files(&sandbox);
        files.retain(|path| path.extension().is_some_and(|it| it == "db"));
        assert!(!files.is_empty());
        for path in files {
            let bytes = damage(&fs::read(&path).unwrap(), &store);
            if number % 2 == 1 {
                fs::write(sandbox.path("draft"), bytes).unwrap();
                fs::rename(sandbox.path("draft"), &path).unwrap();
            } else {
                fs::write(&path, bytes).unwrap();
            }
        }
        assert_healed(&sandbox, &mut server, &cold, case);
    }
    assert_healed(&sandbox, &mut sandbox.serve(), &cold, "the next server");
}

#[test]
fn a_damaged_record_of_its_root_does_not_cost_a_tree_its_named_paths() {
    let sandbox = shop();
    sandbox.write(".gitignore", "private/\n");
    sandbox.write("private/plan.md", "# Plan\npebble\n");
    sandbox.json(&["index", "--no-embed", "private"]);
    let root = index_files(&sandbox).into_iter().find(|path| path.ends_with("root")).unwrap();
    fs::write(root, "/no/such/folder").unwrap();
    sandbox.serve_in(&sandbox.repository("blog")).call("tmf_warm", json!({}));
    assert_eq!(sandbox.serve().search("pebble"), ["Plan"]);
}

#[test]
fn the_index_of_another_version_is_never_read_and_goes_after_a_week() {
    let sandbox = shop();
    let cold = answers(&mut sandbox.serve());
    let folder = index_files(&sandbox).pop().unwrap().with_file_name("");
    let others = ["code-00000000.db", "docs-00000000.db"].map(|name| folder.join(name));
    for (path, days) in others.iter().zip([1, 8]) {
        fs::write(path, "another format").unwrap();
        set_modified(path, SystemTime::now() - Duration::from_hours(24 * days));
    }
    assert_eq!(answers(&mut sandbox.serve()), cold);
    assert_eq!(
        others.map(|path| fs::read_to_string(path).ok()),
        [Some("another format".into()), None]
    );
}

#[test]
fn an_edit_is_seen_whichever_way_its_time_stamp_jumps() {
    let sandbox = shop();
    let (now, year) = (SystemTime::now(), Duration::from_hours(365 * 24));
    let times = [
        now - year,
        now - year,
        now + year,
        now + year,
        SystemTime::UNIX_EPOCH - year,
        now + 400 * year,
    ];
    let mut running = sandbox.serve();
    for (number, time) in times.into_iter().enumerate() {
        let word = format!("word{number}");
        for (path, text) in [("a.py", format!("def {word}(): pass\n")), ("a.md", word.clone())] {
            sandbox.write(path, text);
            set_modified(&sandbox.project.join(path), time);
        }
        for server in [&mut sandbox.serve(), &mut running] {
            assert_eq!(server.call("tmf_callers", json!({ "qualname": word }))["status"], "ok");
            let found = server.call("semantic_search", json!({ "query": word }));
            assert_eq!(column(&found["items"], "compressed_summary"), [&word]);
            let saved: Time =
                serde_json::from_value(found["items"][0]["updated_at"].clone()).unwrap();
            assert!(saved <= Time::now(), "{saved}");
        }
    }
}

fn set_modified(path: &Path, time: SystemTime) {
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}
