//! No import or export replaces what its author never saw.

use std::path::{Path, PathBuf};

use moorline_index::Embed;
use moorline_memory::Code;
use moorline_memory::namespaces::{Entry, Metadata, Writes};
use moorline_memory::notes::{Anchor, Edit, Reanchoring, Status};
use moorline_memory::tasks::new_task;
use moorline_store::Time;
use moorline_store::notes::{AnchorKind, CodeSnapshot, Hash};
use moorline_transfer::{Options, Report, Selection, export_file, export_markdown};

use crate::support::Site;

fn edit(site: &Site, id: &str, content: &str) {
    let edit = Edit { content: Some(content.to_owned()), ..Edit::default() };
    site.memory.notes().update(id, &edit).unwrap();
}

/// Confirms a note against code with this fingerprint.
fn confirm(site: &Site, id: &str, code: u64) {
    let seen = |code| CodeSnapshot {
        path: "cart.py".to_owned(),
        fingerprint: Hash(code),
        ..<_>::default()
    };
    let first = Anchor {
        kind: AnchorKind::File,
        mentioned: false,
        written: seen(0),
        confirmed: Vec::new(),
    };
    let confirmed = site.memory.notes().reanchor(id, Reanchoring::Confirm, |note| {
        let mut anchor = note.text.anchors.first().unwrap_or(&first).clone();
        anchor.confirmed.extend((code > 0).then(|| seen(code)));
        Ok((vec![anchor], ()))
    });
    confirmed.unwrap();
}

fn confirmed(site: &Site, id: &str) -> Vec<u64> {
    let note = site.memory.notes().get(id).unwrap();
    note.text.anchors[0].confirmed.iter().map(|seen| seen.fingerprint.0).collect()
}

fn said(site: &Site, id: &str) -> Vec<String> {
    let states = site.memory.notes().history(id).unwrap().into_iter();
    let mut contents: Vec<_> = states.map(|state| state.text.content).collect();
    contents.dedup();
    contents
}

/// Two stores with one moored note, and its id.
fn pair() -> (Site, Site, String) {
    let (one, two) = (Site::new(), Site::new());
    let id = one.remember("Limit", "first");
    confirm(&one, &id, 0);
    two.import(&two.file("start", one.export()));
    (one, two, id)
}

/// Each imports what the other had before either did, after which they must agree.
fn exchange(one: &Site, two: &Site, id: &str) -> [Report; 2] {
    let exports = [two.export(), one.export()];
    let reports = [(one, &exports[0]), (two, &exports[1])]
        .map(|(site, it)| site.import(&site.file("other", it)));
    assert_eq!(one.memory.notes().history(id).unwrap(), two.memory.notes().history(id).unwrap());
    reports
}

#[test]
fn rival_edits_are_both_in_the_history_and_named() {
    let (one, two, id) = pair();
    edit(&one, &id, "one");
    confirm(&one, &id, 1);
    edit(&two, &id, "two");
    confirm(&two, &id, 2);
    for report in exchange(&one, &two, &id) {
        assert_eq!(report.conflicts, [id.as_str()]);
    }
    assert_eq!(said(&one, &id), ["first", "one", "two"]);
    assert_eq!(confirmed(&one, &id), [1, 2]);
}

#[test]
fn confirmations_add_up_without_a_conflict() {
    let (one, two, id) = pair();
    confirm(&one, &id, 1);
    confirm(&two, &id, 2);
    assert!(exchange(&one, &two, &id).iter().all(|report| report.conflicts.is_empty()));
    assert_eq!(confirmed(&one, &id), [1, 2]);
}

#[test]
fn a_later_pin_does_not_undo_an_edit() {
    let (one, two, id) = pair();
    edit(&one, &id, "edited");
    two.memory.notes().pin(&id, true).unwrap();
    exchange(&one, &two, &id);
    let note = one.memory.notes().get(&id).unwrap();
    assert_eq!((&*note.text.content, note.pinned), ("edited", true));
}

#[test]
fn a_later_retirement_does_not_retire_a_correction() {
    let (one, two, id) = pair();
    edit(&one, &id, "corrected");
    two.memory.notes().deprecate(&id, None, None).unwrap();
    assert_eq!(exchange(&one, &two, &id)[0].conflicts.len(), 1);
    let note = one.memory.notes().get(&id).unwrap();
    assert_eq!((&*note.text.content, note.status), ("corrected", Status::Active));
}

#[test]
fn an_edit_after_a_merge_is_no_conflict() {
    let (one, two, id) = pair();
    edit(&one, &id, "one");
    edit(&two, &id, "two");
    exchange(&one, &two, &id);
    edit(&one, &id, "settled");
    assert!(exchange(&one, &two, &id).iter().all(|report| report.conflicts.is_empty()));
    assert_eq!(said(&two, &id), ["first", "one", "two", "settled"]);
}

/// Exports Markdown, and gives the pages that were left alone.
fn write_pages(site: &Site, folder: &Path) -> Vec<String> {
    export_markdown(&site.memory, &Selection::Everything, folder, false, &|_, _| {})
        .unwrap()
        .left_alone
}

fn pages(folder: &Path) -> Vec<PathBuf> {
    folder.join("projects/shop").read_dir().unwrap().map(|it| it.unwrap().path()).collect()
}

fn text(page: &Path) -> String {
    std::fs::read_to_string(page).unwrap()
}

/// A store, its note's id, its folder of pages, and the page, in which "first" now reads `by_hand`.
fn edited_page(by_hand: &str) -> (Site, String, PathBuf, PathBuf) {
    let site = Site::new();
    let (id, folder) = (site.remember("Limit", "first"), site.path("notes"));
    write_pages(&site, &folder);
    let page = pages(&folder).remove(0);
    std::fs::write(&page, text(&page).replace("first", by_hand)).unwrap();
    (site, id, folder, page)
}

#[test]
fn a_page_that_was_edited_by_hand_is_left_alone_until_it_is_imported() {
    let (site, id, folder, page) = edited_page("by hand");
    edit(&site, &id, "in the store");
    assert_eq!(write_pages(&site, &folder).len(), 1);
    assert!(text(&page).contains("by hand"));
    assert_eq!(site.import(&folder).conflicts, [id.as_str()]);
    assert_eq!(said(&site, &id), ["first", "by hand", "in the store"]);
    assert_eq!(write_pages(&site, &folder), [""; 0]);
    assert!(text(&page).contains("in the store"));
}

#[test]
fn an_edited_page_outlasts_its_notes_new_title_and_its_erasure() {
    let (site, id, folder, page) = edited_page("by hand");
    let renamed = Edit { title: Some("Renamed".to_owned()), ..Edit::default() };
    site.memory.notes().update(&id, &renamed).unwrap();
    assert_eq!((write_pages(&site, &folder).len(), pages(&folder).len()), (1, 2));
    site.memory.notes().delete(&id).unwrap();
    assert_eq!((write_pages(&site, &folder).len(), pages(&folder)), (1, vec![page]));
}

#[test]
fn a_page_that_is_set_back_to_earlier_words_is_an_edit() {
    let (site, id, folder, page) = edited_page("first");
    edit(&site, &id, "second");
    write_pages(&site, &folder);
    std::fs::write(&page, text(&page).replace("second", "first")).unwrap();
    assert_eq!(write_pages(&site, &folder).len(), 1);
    site.import(&folder);
    assert_eq!(said(&site, &id), ["first", "second", "first"]);
    assert_eq!(write_pages(&site, &folder), [""; 0]);
}

#[test]
fn a_page_that_is_made_global_by_hand_is_an_edit() {
    let (site, _, folder, page) = edited_page("first");
    std::fs::write(&page, text(&page).replace("scope: \"project\"", "scope: global")).unwrap();
    assert_eq!(write_pages(&site, &folder).len(), 1);
    site.import(&folder);
    assert_eq!(write_pages(&site, &folder), [""; 0]);
}

#[test]
fn line_ends_and_a_byte_order_mark_are_no_edit() {
    let (site, id, folder, page) = edited_page("first");
    std::fs::write(&page, format!("\u{FEFF}{}", text(&page).replace('\n', "\r\n"))).unwrap();
    edit(&site, &id, "second");
    assert_eq!(write_pages(&site, &folder), [""; 0]);
    assert!(text(&page).contains("second"));
}

#[test]
fn a_page_loses_a_credential_that_the_store_has_masked() {
    let (site, id, folder, page) = edited_page("password=hunter22x9");
    edit(&site, &id, "password=hunter22x9");
    assert_eq!(write_pages(&site, &folder), [""; 0]);
    assert!(!text(&page).contains("hunter"));
}

#[test]
fn another_stores_pages_are_left_alone_and_named() {
    let (one, two, id) = pair();
    edit(&one, &id, "newer");
    one.remember("Own", "Only in one store.");
    let folder = one.path("notes");
    write_pages(&one, &folder);
    assert_eq!(write_pages(&two, &folder).len(), 2);
    assert!(pages(&folder).iter().all(|page| !text(page).contains("first")));
    assert_eq!((write_pages(&one, &folder).len(), pages(&folder).len()), (0, 2));
}

#[test]
fn an_export_replaces_its_own_earlier_one_but_not_another_stores() {
    let (one, two, id) = pair();
    let (erased, file) = (one.remember("Own", "Only in one store."), one.path("export.jsonl"));
    let export = |site: &Site, force| {
        export_file(&site.memory, &Selection::Everything, &file, force, &|_, _| {})
    };
    export(&one, false).unwrap();
    assert_eq!(export(&two, false).unwrap_err().code, Code::Conflict);
    edit(&one, &id, "newer");
    one.memory.notes().delete(&erased).unwrap();
    export(&one, false).unwrap();
    assert!(export(&two, false).is_err());
    export(&two, true).unwrap();
}

fn upsert(site: &Site, text: &str) {
    let (id, text) = ("1".to_owned(), text.to_owned());
    let (metadata, writes) = (Metadata::new(), Writes::default());
    let entry = Entry { id, text, metadata, updated_at: Time::now(), writes };
    site.memory.namespaces().upsert("faq", vec![entry], Embed::Later).unwrap();
}

/// Gives the entry and the task this text.
fn rewrite(site: &Site, task: &str, text: &str) {
    upsert(site, text);
    let describe = |it: &mut moorline_memory::tasks::Task| {
        text.clone_into(&mut it.description);
        Ok(())
    };
    site.memory.tasks().change(task, describe).unwrap();
}

fn texts(site: &Site, task: &str) -> [String; 2] {
    let entry = site.memory.namespaces().entry("faq", "1").unwrap();
    [entry.text, site.memory.tasks().get(task).unwrap().description]
}

/// Two stores with one entry and one task, and the task's id.
fn pair_with_task() -> (Site, Site, String) {
    let (one, two) = (Site::new(), Site::new());
    let task = one.memory.tasks().create(new_task("Ship".to_owned(), "a".to_owned())).unwrap().id;
    rewrite(&one, &task, "first");
    two.import(&two.file("start", one.export()));
    (one, two, task)
}

#[test]
fn a_task_and_an_entry_are_replaced_by_one_who_had_seen_them() {
    let (one, two, task) = pair_with_task();
    rewrite(&two, &task, "second");
    rewrite(&two, &task, "third");
    assert!(one.import(&one.file("theirs", two.export())).conflicts.is_empty());
    assert_eq!(texts(&one, &task), ["third"; 2]);
}

#[test]
fn a_task_and_an_entry_that_changed_on_both_sides_stay_and_are_named() {
    let (one, two, task) = pair_with_task();
    rewrite(&one, &task, "ours");
    rewrite(&two, &task, "theirs");
    let file = one.file("theirs", two.export());
    assert_eq!(one.import(&file).conflicts, ["1", &task]);
    assert_eq!(texts(&one, &task), ["ours"; 2]);
    one.try_import(&file, &Options { force: true, ..Options::default() }).unwrap();
    assert_eq!(texts(&one, &task), ["theirs"; 2]);
}

#[test]
fn a_table_replaces_its_own_rows_and_not_what_an_agent_wrote() {
    let site = Site::new();
    let import = |text: &str| site.import(&site.file("faq.csv", format!("id,text\n1,{text}\n")));
    let text = || site.memory.namespaces().entry("faq", "1").unwrap().text;
    import("first");
    import("second");
    assert_eq!(text(), "second");
    upsert(&site, "corrected");
    assert_eq!(import("third").conflicts, ["1"]);
    assert_eq!(text(), "corrected");
}
