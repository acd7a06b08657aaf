//! Making one project of two.

use moorline_index::{Embed, Mode};
use moorline_memory::chat::{ChatFilter, Role, new_turn};
use moorline_memory::notes::{Edit, Item, NoteFilter, ReadScope, Scope, Search};
use moorline_memory::project::{Contents, MergeRequest, Merged};
use moorline_memory::tasks::new_task;
use moorline_memory::{Code, Memory, Place};
use moorline_store::notes::changes;
use moorline_store::projects::contents;
use moorline_store::{Deadline, Time};

use crate::machine::{BLOG, Machine, SHOP, STARTER, found};

fn two_projects() -> Machine {
    let machine = Machine::new();
    for (folder, origin) in [("old", BLOG), ("new", SHOP)] {
        machine.repository(folder, origin);
        machine.save(folder, folder);
    }
    machine
}

fn merge(machine: &Machine, from: &str, into: &str, dry_run: bool) -> Merged {
    let request = MergeRequest { from: from.to_owned(), into: Some(into.to_owned()), dry_run };
    machine.at(Place::Nowhere).registry().merge_projects(&request).unwrap()
}

fn search(memory: &Memory, query: &str, as_of: Option<Time>) -> Vec<String> {
    let filter = NoteFilter { as_of, ..NoteFilter::default() };
    let scope = ReadScope::Project;
    let search = Search { query, scope, limit: 10, filter, notes: true, docs: None };
    let found = memory.notes().search(&search).unwrap().found.into_iter();
    found
        .filter_map(|it| if let Item::Note(note, _) = it.item { Some(note.id) } else { None })
        .collect()
}

fn say(memory: &Memory, id: &str, content: &str) {
    let turn = new_turn(id.to_owned(), "talk".to_owned(), Role::User, content.to_owned());
    let turn = moorline_memory::chat::Turn { created_at: Time(1), ..turn };
    memory.chat().write_turns(vec![turn], Embed::Later).unwrap();
}

#[test]
fn every_kind_of_record_moves_and_is_still_found() {
    let machine = two_projects();
    let (old, from) = (machine.memory("old"), machine.describe("old").id);
    let (edited, promoted) = (machine.save("old", "walnut"), machine.save("old", "pecan"));
    let before = Time::now();
    let (title, content) = (Some("hazel".to_owned()), Some("Now a hazel.".to_owned()));
    old.notes().update(&edited, &Edit { title, content, ..Edit::default() }).unwrap();
    old.notes().promote(&promoted).unwrap();
    old.links().add("ticket://1", "ticket://2", "blocks", Scope::Project).unwrap();
    let task = old.tasks().create(new_task("Ship".to_owned(), "agent".to_owned())).unwrap();
    say(&old, "1", "an almond");

    let moved = merge(&machine, "old", "new", false).moved;
    assert_eq!(moved, Contents { notes: 3, links: 1, tasks: 1, turns: 1 });
    let (new, into) = (machine.memory("new"), machine.describe("new").id);
    let count = |id: &String| new.read(|tx| Ok(contents::count(tx, std::slice::from_ref(id))?));
    assert_eq!(count(&from).unwrap(), Contents::default());
    assert_eq!(count(&into).unwrap(), Contents { notes: 4, ..moved });
    assert_eq!(machine.found("old"), ["hazel", "new", "old", "pecan"]);
    assert_eq!(search(&new, "hazel", None), [&*edited]);
    assert_eq!(search(&new, "walnut", Some(before)), [&*edited]);
    assert_eq!(search(&new, "pecan", None), [promoted]);
    let history = new.notes().history(&edited).unwrap();
    assert!(history.len() == 2 && history.iter().all(|state| state.project == into));
    assert_eq!(new.tasks().get(&task.id).unwrap().project, into);
    let query = new.query("almond", Mode::Hybrid, 5);
    assert_eq!(new.chat().rank_turns(&query, &ChatFilter::default()).unwrap().hits.len(), 1);
    assert_eq!(new.store.check_integrity(&Deadline::none()).unwrap(), [""; 0]);
}

#[test]
fn a_dry_run_counts_and_changes_nothing() {
    let machine = two_projects();
    assert_eq!(merge(&machine, "old", "new", true).moved.notes, 1);
    assert_eq!(machine.found("new"), ["new"]);
}

#[test]
fn a_turn_that_both_have_is_kept_once_and_two_with_one_id_are_both_kept() {
    let machine = two_projects();
    for folder in ["old", "new"] {
        say(&machine.memory(folder), "same", "hello");
        say(&machine.memory(folder), "clash", folder);
    }
    merge(&machine, "old", "new", false);
    let turns = machine.memory("new").chat().list_turns(&ChatFilter::default(), 10).unwrap();
    let mut said: Vec<_> = turns.iter().map(|turn| turn.content.as_str()).collect();
    said.sort_unstable();
    assert_eq!(said, ["hello", "new", "old"]);
}

#[test]
fn the_old_name_and_origin_lead_to_the_kept_project() {
    let machine = two_projects();
    merge(&machine, "old", "new", false);
    for name in ["old", BLOG] {
        assert_eq!(found(&machine.at(Place::Named(name.to_owned()))), ["new", "old"]);
    }
    assert_eq!(merge(&machine, "old", "new", false).moved, Contents::default());
    assert_eq!(machine.memory("new").registry().list_projects().unwrap().len(), 1);
}

#[test]
fn copies_hear_of_the_erasures_of_both() {
    let machine = two_projects();
    let erased = machine.save("old", "erased");
    machine.memory("old").notes().delete(&erased).unwrap();
    merge(&machine, "old", "new", false);
    let project = machine.memory("new").read(|tx| Ok(changes::project_of(tx, &erased)?)).unwrap();
    assert_eq!(project, Some(machine.describe("new").id));
}

#[test]
fn a_login_of_the_project_that_is_given_up_holds_for_both() {
    let machine = two_projects();
    machine.log_in("old");
    let id = machine.describe("old").id;
    merge(&machine, "old", "new", false);
    let kept = machine.describe("new");
    assert_eq!((kept.id, kept.name.as_str()), (id, "new"));
    assert_eq!(machine.found("new"), ["new", "old"]);
}

#[test]
fn what_a_third_project_reads_too_is_not_taken_from_it() {
    let machine = two_projects();
    machine.clone("old", "twin", BLOG);
    machine.save("twin", "twin");
    machine.set_origin("twin", STARTER);
    assert_eq!(machine.found("twin"), ["old", "twin"]);
    merge(&machine, "old", "new", false);
    assert_eq!(machine.found("twin"), ["old", "twin"]);
    assert_eq!(machine.found("new"), ["new", "old", "twin"]);
}

#[test]
fn an_unknown_project_is_refused() {
    let machine = two_projects();
    let request = MergeRequest { from: "nobody".to_owned(), into: None, dry_run: false };
    assert_eq!(
        machine.memory("new").registry().merge_projects(&request).unwrap_err().code,
        Code::NotFound
    );
}
