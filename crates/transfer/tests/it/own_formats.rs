use moorline_index::Embed;
use moorline_memory::Code;
use moorline_memory::Place;
use moorline_memory::chat::{Role, new_turn};
use moorline_memory::namespaces::{Entry, Writes};
use moorline_memory::notes::{Draft, Edit, Kind, NoteText, ReadScope, Scope};
use moorline_memory::tasks::new_task;
use moorline_store::Time;
use moorline_transfer::{Destination, Options, Selection, Tally, backup, export_markdown};
use serde_json::json;

use crate::support::{Site, assert_begin, savings};

fn edit(site: &Site, id: &str, content: &str) {
    site.memory
        .notes()
        .update(id, &Edit { content: Some(content.to_owned()), ..Edit::default() })
        .unwrap();
}

fn lived_in() -> Site {
    let site = Site::new();
    let (old, new) =
        (site.remember("Old: \"orders\"", "MySQL"), site.remember("注文 🙂", "a\r\nb\u{2028}"));
    edit(&site, &old, "MariaDB\n---\nbelow a rule");
    let memory = &site.memory;
    memory.notes().deprecate(&old, Some(&new), Some("moved".to_owned())).unwrap();
    memory.notes().promote(&new).unwrap();
    memory.notes().pin(&new, true).unwrap();
    memory
        .links()
        .add(&format!("note://{new}"), "issue://SHOP-7", "fixes", Scope::Project)
        .unwrap();
    let metadata = json!({ "z": [1, 2.5], "a": null }).as_object().unwrap().clone();
    let entry = Entry {
        id: "1".to_owned(),
        text: " as given ".to_owned(),
        metadata,
        updated_at: Time::now(),
        writes: Writes::default(),
    };
    memory.namespaces().upsert("faq", vec![entry], Embed::Later).unwrap();
    let turn = new_turn("t".to_owned(), "c".to_owned(), Role::User, "hello".to_owned());
    memory.chat().write_turns(vec![turn], Embed::Later).unwrap();
    memory.tasks().create(new_task("Ship".to_owned(), "planner".to_owned())).unwrap();
    site
}

#[test]
fn an_export_comes_back_the_same_however_it_was_saved() {
    let export = lived_in().export();
    for bytes in savings(&export) {
        let site = Site::new();
        site.import(&site.file("anything", bytes));
        assert_eq!(site.export(), export);
    }
}

#[test]
fn what_masks_took_over_a_limit_comes_back() {
    let (mut unmasked, source, site) = (Site::new(), Site::new(), Site::new());
    let full = |length: usize| format!("password=hunter22{}.", " ".repeat(length - 18));
    let mut text = NoteText::new(full(500), full(1 << 20), Kind::Fact);
    text.metadata.insert("a".to_owned(), format!("password=hunter22{:65500}", "").into());
    let draft = || Draft::new(text.clone(), Scope::Project);
    // A caller can be told to send less, but an import must keep what it is given.
    assert_eq!(source.memory.notes().remember(draft()).unwrap_err().code, Code::LimitExceeded);
    unmasked.memory.redact = false;
    unmasked.memory.notes().remember(draft()).unwrap();
    assert_eq!(source.problems("unmasked", unmasked.export()), [""; 0]);
    assert!(source.export().len() > unmasked.export().len());
    assert_eq!(site.problems("export", source.export()), [""; 0]);
    assert!(site.export() == source.export());
}

#[test]
fn a_back_up_can_be_imported() {
    let (source, site) = (lived_in(), Site::new());
    backup(&source.memory, &site.path("copy"), false).unwrap();
    site.import(&site.path("copy"));
    assert_eq!(site.export(), source.export());
    if !moorline_test_support::runs_on_postgres() {
        assert!(backup(&source.memory, &source.path("store.db"), true).is_err());
    }
}

#[test]
fn edits_on_either_side_are_kept() {
    let (laptop, desktop) = (Site::new(), Site::new());
    let [ahead, behind, both] =
        ["ahead", "behind", "both"].map(|title| laptop.remember(title, "first"));
    desktop.remember("own", "The project is here already, under another id.");
    desktop.import(&desktop.file("one", laptop.export()));
    edit(&desktop, &behind, "desktop");
    edit(&desktop, &both, "desktop");
    edit(&laptop, &both, "laptop");
    edit(&laptop, &ahead, "second");
    edit(&laptop, &ahead, "third");

    let report = desktop.import(&desktop.file("two", laptop.export()));
    assert_eq!(report.counts["notes"], Tally { updated: 2, outdated: 1, ..Tally::default() });
    assert_eq!(desktop.records("project").len(), 1);
    assert_eq!(desktop.note("ahead")["history"][1]["text"]["content"], "second");
    assert_eq!(desktop.note("behind")["text"]["content"], "desktop");
    let both = desktop.note("both");
    assert_eq!(
        [&both["history"][1], &both].map(|it| &it["text"]["content"]),
        ["desktop", "laptop"]
    );
}

#[test]
fn damage_is_reported_by_line_and_the_rest_comes_in() {
    let export = lived_in().export();
    let site = Site::new();
    let cut = &export[..export.find("\"hello\"").unwrap()];
    let expected = ["line 7: it is truncated", "line 7: the export is truncated"];
    assert_begin(&site.problems("cut", cut), &expected);
    assert_eq!(site.records("note").len(), 2);

    let spoilt = export.replace("\"pending\"", "\"sleeping\"");
    assert_begin(&site.problems("spoilt", spoilt), &["line 8: unknown variant `sleeping`"]);
    let thinned: Vec<&str> = export.lines().filter(|line| !line.contains("hello")).collect();
    assert_begin(&site.problems("thinned", thinned.join("\n")), &["line 8: the export had 7"]);
    site.import(&site.file("whole", &export));
    assert_eq!(site.export(), export);
}

#[test]
fn a_stretch_of_rubbish_spoils_no_other_record() {
    let export = lived_in().export();
    let (before, after) = export.split_once("\"hello\"").unwrap();
    let damaged = [before.as_bytes(), &[0x01], &[0xE9; 40], after.as_bytes()].concat();
    let site = Site::new();
    let report = site.try_import(&site.file("damaged", damaged), &Options::default()).unwrap();
    assert_eq!((report.rejected, &*report.problems[0].at), (1, "line 7"));
    assert!(report.problems.iter().any(|it| it.reason.contains("invalid bytes")));
    assert_eq!(site.note("注文 🙂")["text"]["content"], "a\r\nb\u{2028}");
}

#[test]
fn an_export_that_ends_in_a_gigabyte_of_zeros_gives_what_is_before_them() {
    let (export, site) = (lived_in().export(), Site::new());
    let path = site.file("zeros", &export[..export.find("\"hello\"").unwrap()]);
    std::fs::File::options().write(true).open(&path).unwrap().set_len(1 << 30).unwrap();
    let report = site.try_import(&path, &Options::default()).unwrap();
    assert!(report.problems[0].reason.ends_with("the rest of the file was not read"), "{report:?}");
    assert_eq!(site.records("note").len(), 2);
}

#[test]
fn what_cannot_be_imported_is_named() {
    let site = Site::new();
    rusqlite::Connection::open(site.path("other.db"))
        .unwrap()
        .execute_batch("CREATE TABLE t (x)")
        .unwrap();
    let store = std::fs::read(site.path("other.db")).unwrap();
    let newer = br#"{"record":"header","format":"moorline-export","version":99}"#;
    let cases: [(&[u8], &str); 8] = [
        (b" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\x01\x02\x03", "binary data"),
        (b"\x1f\x8b\x08\0", "compressed"),
        (b"{\"name\": \"package\"}", "unknown shape"),
        (b"{\"record\":\"hea", "truncated"),
        (&store, "some other program"),
        (&store[..60], "truncated or damaged"),
        (newer, "version 99"),
    ];
    for (bytes, cause) in cases {
        let error = site.try_import(&site.file("file", bytes), &Options::default()).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn projects_can_be_sent_elsewhere() {
    let export = lived_in().export();
    for (destination, projects) in [(Destination::Here, 1), (Destination::Global, 0)] {
        let mut site = Site::new();
        site.memory.place = Place::Named("bakery".to_owned());
        site.try_import(
            &site.file("export", &export),
            &Options { destination, ..Options::default() },
        )
        .unwrap();
        let names: Vec<_> = site.records("project").iter().map(|it| it["name"].clone()).collect();
        assert_eq!(names, vec!["bakery"; projects]);
        assert_eq!(site.note("Old: \"orders\"")["scope"] == "global", projects == 0);
    }
}

#[test]
fn markdown_can_be_read_edited_and_brought_back() {
    let (source, other) = (lived_in(), Site::new());
    let folder = source.path("notes");
    let write =
        || export_markdown(&source.memory, &Selection::Everything, &folder, false, &|_, _| {});
    let pages = || -> Vec<_> {
        folder.join("projects/shop").read_dir().unwrap().map(|it| it.unwrap().path()).collect()
    };
    write().unwrap();
    assert_eq!(source.import(&folder).counts["notes"], Tally { unchanged: 2, ..Tally::default() });
    other.import(&folder);
    let (before, after) = (source.note("Old: \"orders\""), other.note("Old: \"orders\""));
    for key in ["id", "text", "status", "superseded_by", "reason", "created_at", "updated_at"] {
        assert_eq!(after[key], before[key], "{key}");
    }
    assert_eq!(other.records("link")[0]["type"], "fixes");

    for page in pages() {
        std::fs::write(&page, std::fs::read_to_string(&page).unwrap().replace("MariaDB", "SQLite"))
            .unwrap();
    }
    assert_eq!(source.import(&folder).counts["notes"].updated, 1);

    write().unwrap();
    let own = source.file("notes/projects/shop/own.md", "Written by a person.");
    source.memory.notes().delete(before["id"].as_str().unwrap()).unwrap();
    write().unwrap();
    assert!(pages().len() == 2 && own.exists(), "{:?}", pages());
    let occupied = source.path("notes/projects");
    assert!(
        export_markdown(&source.memory, &Selection::Everything, &occupied, false, &|_, _| {})
            .is_err()
    );
}

#[test]
fn a_project_that_another_inherits_from_goes_by_its_heir() {
    let (site, other) = (Site::new(), Site::new());
    site.remember("Tax", "Round first.");
    let earlier = site.memory.projects().unwrap().remove(0);
    let hand_over = |tx: &moorline_store::Tx<'_>| {
        moorline_store::projects::create(tx, "heir", "store")?;
        Ok(moorline_store::projects::bequeath(tx, &earlier.id, "heir")?)
    };
    site.memory.write(hand_over).unwrap();
    let folder = site.path("notes");
    export_markdown(&site.memory, &Selection::Everything, &folder, false, &|_, _| {}).unwrap();
    assert!(folder.join("projects/store").is_dir());
    other.import(&other.file("all.jsonl", site.export()));
    assert_eq!(other.memory.notes().count(ReadScope::Project).unwrap(), 1);
}

#[test]
fn an_entry_that_is_written_during_an_import_stays() {
    let (source, site) = (lived_in(), Site::new());
    let export = source.export();
    let entry = export.lines().filter(|line| line.contains(" as given "));
    let kept = export.lines().take(1).chain(entry).collect::<Vec<_>>().join("\n");
    let file = site.file("entry.jsonl", kept);
    let newer = Entry {
        text: "newer".to_owned(),
        updated_at: Time::now(),
        ..source.memory.namespaces().entry("faq", "1").unwrap()
    };
    let report = std::thread::scope(|scope| {
        let mut import = None;
        // The import reads the store, and then waits for this write's lock.
        let write =
            site.memory.namespaces().upsert_sifted("faq", vec![newer], Embed::Later, |_, _| {
                import = Some(scope.spawn(|| site.try_import(&file, &Options::default())));
                std::thread::sleep(std::time::Duration::from_millis(300));
                Ok(())
            });
        write.and_then(|()| import.unwrap().join().unwrap()).unwrap()
    });
    assert_eq!(site.memory.namespaces().entry("faq", "1").unwrap().text, "newer");
    assert_eq!(report.counts["entries"], Tally { outdated: 1, ..Tally::default() });
}
