//! Stores of format 1, which has projects and their aliases, and no record of checkouts.

use moorline_memory::Place;
use moorline_memory::project::Description;
use moorline_store::new_id;
use moorline_store::projects::{self, AliasKind};

use crate::machine::{BLOG, Machine, NOTHING, SHOP, save};

/// A project of one note, with the aliases that release 0.1.0 gave it in a folder.
fn earlier_project(machine: &Machine, folder: &str, origin: &str) {
    let (path, name) = (machine.path(folder), new_id());
    let commit =
        path.join(".git").exists().then(|| machine.git(folder, "rev-list --max-parents=0 HEAD"));
    let aliases = [
        (AliasKind::Origin, origin.to_owned()),
        (AliasKind::Folder, path.display().to_string()),
        (AliasKind::RootCommit, commit.unwrap_or_default()),
        (AliasKind::FolderId, moorline_tree::folder_id(&path).unwrap_or_default()),
    ];
    let memory = machine.at(Place::Named(name));
    save(&memory, folder);
    let id = memory.home_project().unwrap().unwrap().id;
    for (kind, value) in aliases.iter().filter(|(_, value)| !value.is_empty()) {
        memory.write(|tx| Ok(projects::add_alias(tx, &id, *kind, value)?)).unwrap();
    }
}

#[test]
fn two_spellings_of_one_remote_become_one_project() {
    let machine = Machine::new();
    machine.repository("one", SHOP);
    machine.clone("one", "two", "git@work:Acme/Shop");
    earlier_project(&machine, "one", "example.com/acme/shop");
    earlier_project(&machine, "two", "work/Acme/Shop");
    assert_eq!(machine.found("two"), ["one", "two"]);
    assert_eq!(machine.found("one"), ["one", "two"]);
}

#[test]
fn the_start_of_a_shallow_clone_counts_as_its_history() {
    let machine = Machine::new();
    machine.repository("whole", SHOP);
    machine.commit("whole");
    let url = format!("file://{}", machine.path("whole").display());
    machine.git("", &format!("clone -q --depth 1 {url} shallow"));
    earlier_project(&machine, "shallow", "example.com/acme/shop");
    machine.remove("shallow");
    assert_eq!(machine.found("whole"), ["shallow"]);
}

#[test]
fn a_folder_keeps_its_project_through_a_move_and_a_new_remote() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    earlier_project(&machine, "app", "example.com/acme/shop");
    machine.rename("app", "moved");
    machine.set_origin("moved", BLOG);
    if machine.has_folder_ids() {
        assert_eq!(machine.found("moved"), ["app"]);
    }
}

#[test]
fn a_folder_keeps_its_project_once_its_first_commit_is_rewritten_and_gone() {
    let machine = Machine::new();
    machine.repository("app", "");
    earlier_project(&machine, "app", "");
    machine.git("app", "commit -q --amend --allow-empty -m again");
    machine.git("app", "reflog expire --expire=now --all");
    machine.git("app", "prune");
    if machine.has_folder_ids() {
        assert_eq!(machine.found("app"), ["app"]);
    }
}

#[test]
fn a_login_finds_its_project_and_not_what_has_replaced_it() {
    let machine = Machine::new();
    machine.repository("app", "");
    earlier_project(&machine, "app", "");
    machine.rename("app", "aside");
    machine.repository("app", "");
    let folders = vec![machine.path("app").display().to_string()];
    machine
        .memory("app")
        .registry()
        .mark_logged_in(&Description { folders, ..Description::default() })
        .unwrap();
    assert_eq!(machine.found("app"), NOTHING);
    assert!(!machine.is_logged_in("app"));
    if machine.has_folder_ids() {
        assert!(machine.is_logged_in("aside"));
        assert_eq!(machine.found("aside"), ["app"]);
    }
}

#[test]
fn the_remote_decides_once_no_checkout_is_left_to_show_the_history() {
    let machine = Machine::new();
    machine.repository("old", SHOP);
    earlier_project(&machine, "old", "example.com/acme/shop");
    machine.remove("old");
    machine.repository("rewritten", SHOP);
    assert_eq!(machine.found("rewritten"), ["old"]);
}

#[test]
fn another_history_in_the_folder_is_new_even_with_the_same_remote() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    earlier_project(&machine, "app", "example.com/acme/shop");
    machine.remove("app");
    machine.repository("app", SHOP);
    assert_eq!(machine.found("app"), NOTHING);
    machine.save("app", "new");
    assert_eq!(machine.found("app"), ["new"]);
}

#[test]
fn a_jj_workspace_brings_the_notes_that_it_had_as_a_plain_folder() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.save("app", "app");
    machine.write("second/cart.py");
    earlier_project(&machine, "second", "");
    machine.add_jj_workspace("app", "second");
    assert_eq!(machine.found("second"), ["app", "second"]);
    assert_eq!(machine.found("app"), ["app", "second"]);
}
