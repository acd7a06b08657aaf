//! The fingerprints of ignored and secret files stay on the machine that took them.

use std::fs;

use moorline_store::notes::private::PrivateSnapshots;
use moorline_store::{Deadline, Org, Tx, dump, notes};
use serde_json::json;

use super::login::Team;
use crate::support::{Sandbox, fact, with};

const FILES: [(&str, &str); 2] = [(".env", ".env::WORD"), ("local/app.py", "local/app.py::WORD")];

fn write_files(laptop: &Sandbox, word: &str) {
    laptop.write(".gitignore", "local/\n");
    for (path, _) in FILES {
        laptop.write(path, format!("WORD='{word}'\n"));
    }
}

fn remember(laptop: &Sandbox, title: &str, anchor: &str) -> String {
    let note = with(fact(title, &format!("{title} is set.")), json!({ "anchors": [anchor] }));
    laptop.serve().remember(note)
}

fn count_files(laptop: &Sandbox) -> usize {
    fs::read_dir(laptop.home.join("private-anchors")).map_or(0, Iterator::count)
}

/// Puts the laptop's snapshots into the notes of a store, as 0.1.0 had them. Gives their hashes.
fn store_as_0_1_0(laptop: &Sandbox, holder: &Sandbox, org: &Org) -> Vec<String> {
    let (files, mut hashes) = (PrivateSnapshots::in_home(&laptop.home), Vec::new());
    let rewrite = |tx: &Tx<'_>| {
        dump::notes(tx, "", 10)?.into_iter().try_for_each(|mut note| {
            let seen = &mut note.text.anchors[0].written;
            *seen = files.get(seen.private.unwrap()).unwrap().snapshot;
            seen.edition = 0;
            hashes.extend([seen.fingerprint, seen.body, seen.file].map(String::from));
            notes::put(tx, &[&note])
        })
    };
    holder.database().write(org, &Deadline::none(), rewrite).unwrap();
    assert!(!hashes.is_empty());
    hashes
}

fn laptop_of_0_1_0() -> (Sandbox, Vec<String>) {
    let laptop = Sandbox::offline().on_sqlite();
    write_files(&laptop, "walnut");
    for (path, anchor) in FILES {
        remember(&laptop, &path.replace(['.', '/'], "-"), anchor);
    }
    let hashes = store_as_0_1_0(&laptop, &laptop, &Org::local());
    fs::remove_dir_all(laptop.home.join("private-anchors")).unwrap();
    (laptop, hashes)
}

#[track_caller]
fn assert_is_judged(laptop: &Sandbox, notes: usize) {
    let count = |state: &str| {
        let listed = laptop.serve().call("list_notes", json!({}));
        let items = listed["items"].as_array().unwrap().iter();
        (items.filter(|it| it["freshness"]["state"] == state).count(), listed)
    };
    for (word, state) in [("pecan", "changed"), ("walnut", "fresh")] {
        write_files(laptop, word);
        let (found, listed) = count(state);
        assert_eq!(found, notes, "{listed}");
    }
}

fn holds_any(machine: &Sandbox, hashes: &[String]) -> bool {
    hashes.iter().any(|hash| machine.home_holds(hash.as_bytes()))
}

#[test]
fn an_export_has_no_old_fingerprint() {
    let (laptop, hashes) = laptop_of_0_1_0();
    let export = laptop.text(&["export", "-"]);
    assert!(hashes.iter().all(|hash| !export.contains(hash)), "{export}");
    assert_eq!(export, laptop.text(&["export", "-"]));
    assert_is_judged(&laptop, 2);
}

#[test]
fn a_member_sends_no_old_fingerprint() {
    let (team, (laptop, hashes)) = (Team::new(), laptop_of_0_1_0());
    let member = team.host.member(&team.server, "acme", "member");
    team.logged_in(&laptop, &member.token, &["--upload"]);
    assert_eq!(team.titles().len(), 2);
    let viewer = team.laptop("viewer");
    assert!(!holds_any(&team.host, &hashes) && !holds_any(&viewer, &hashes));
    assert_is_judged(&laptop, 2);
}

#[test]
fn a_server_hands_out_no_old_fingerprint_and_its_writer_still_judges() {
    let team = Team::new();
    let laptop = team.laptop("member");
    write_files(&laptop, "walnut");
    remember(&laptop, "Word", FILES[0].1);
    store_as_0_1_0(&laptop, &laptop, &Org::local());
    let store = moorline_store::SCHEMA.tables().unwrap();
    let orgs = team.host.database().organisations(&store, &Deadline::none()).unwrap();
    let org = orgs.iter().find(|it| ![Org::local(), Org::directory()].contains(it)).unwrap();
    let hashes = store_as_0_1_0(&laptop, &team.host, org);
    fs::remove_dir_all(laptop.home.join("private-anchors")).unwrap();

    let viewer = team.laptop("viewer");
    assert_eq!(viewer.serve().titles("list_notes", json!({})), ["Word"]);
    assert!(!holds_any(&viewer, &hashes));
    assert_is_judged(&laptop, 1);
}

#[test]
fn doctor_finds_old_fingerprints_and_moves_them() {
    let (laptop, hashes) = laptop_of_0_1_0();
    let report = laptop.text(&["doctor"]);
    assert!(report.contains("secret or ignored files in 2 notes"), "{report}");
    assert_eq!(count_files(&laptop), 0);
    laptop.text(&["doctor", "--erase-credentials"]);
    assert!(laptop.text(&["doctor"]).contains("none is stored in clear"));
    assert_is_judged(&laptop, 2);
    fs::remove_dir_all(laptop.home.join("private-anchors")).unwrap();
    let store = fs::read(laptop.store_location()).unwrap();
    let store = String::from_utf8_lossy(&store);
    assert!(hashes.iter().all(|hash| !store.contains(hash)));
}

#[test]
fn private_files_go_with_their_note() {
    let laptop = Sandbox::offline();
    laptop.open_gate();
    write_files(&laptop, "walnut");
    let id = remember(&laptop, "Word", FILES[0].1);
    remember(&laptop, "Other", FILES[1].1);
    laptop.write(".env", "WORD=pecan\n");
    let mut server = laptop.serve();
    server.call("update_note", json!({ "note_id": id, "content": "Another word." }));
    assert_eq!(count_files(&laptop), 3);
    server.call("delete_note", json!({ "note_id": id }));
    assert_eq!(count_files(&laptop), 1);
    assert_is_judged(&laptop, 1);
}
