//! Remotes that are spelt otherwise, added, changed or removed.

use crate::machine::{BLOG, Machine, NOTHING, SHOP, STARTER};

/// Clones `one` and `two` of the starter, each with a note.
fn two_starters() -> Machine {
    let machine = Machine::new();
    machine.repository("starter", "");
    for clone in ["one", "two"] {
        machine.clone("starter", clone, STARTER);
        machine.save(clone, clone);
    }
    machine
}

fn is_one_project(first: &str, second: &str) -> bool {
    let machine = Machine::new();
    machine.repository("one", first);
    machine.save("one", "note");
    machine.clone("one", "two", second);
    machine.git("two", "config url.https://example.com/acme/.insteadOf forge:");
    machine.found("two") == ["note"]
}

#[test]
fn letter_case_makes_no_difference() {
    assert!(is_one_project(SHOP, "git@Example.com:Acme/Shop.git"));
}

#[test]
fn instead_of_makes_no_difference() {
    assert!(is_one_project(SHOP, "forge:shop"));
}

#[test]
fn an_ssh_alias_makes_no_difference() {
    assert!(is_one_project("git@work:acme/shop.git", SHOP));
}

#[test]
fn a_fork_is_another_project() {
    assert!(!is_one_project(SHOP, "https://example.com/me/shop"));
}

#[test]
fn the_same_path_on_another_forge_is_another_project() {
    assert!(!is_one_project(SHOP, "git@example.org:acme/shop"));
}

#[test]
fn the_only_remote_may_have_any_name() {
    let machine = Machine::new();
    machine.repository("one", SHOP);
    machine.save("one", "note");
    machine.clone("one", "two", SHOP);
    machine.git("two", "remote rename origin forge");
    assert_eq!(machine.found("two"), ["note"]);
}

#[test]
fn a_clone_of_a_folder_is_that_folders_project() {
    let machine = Machine::new();
    machine.repository("app", SHOP);
    machine.git("", "clone -q app scratch");
    machine.save("scratch", "scratch");
    machine.save("app", "app");
    assert_eq!(machine.found("scratch"), ["app", "scratch"]);
}

#[test]
fn starters_part_at_the_change_of_origin_and_keep_what_they_had() {
    let machine = two_starters();
    machine.set_origin("one", SHOP);
    machine.save("one", "shop");
    machine.save("two", "starter");
    assert_eq!(machine.found("two"), ["one", "starter", "two"]);
    machine.set_origin("two", BLOG);
    machine.save("two", "blog");
    assert_eq!(machine.found("one"), ["one", "shop", "two"]);
    assert_eq!(machine.found("two"), ["blog", "one", "starter", "two"]);
    machine.clone("starter", "three", STARTER);
    assert_eq!(machine.found("three"), NOTHING);
}

#[test]
fn starters_part_when_their_remotes_are_removed() {
    let machine = two_starters();
    machine.set_origin("one", "");
    machine.set_origin("two", "");
    machine.save("one", "shop");
    machine.save("two", "blog");
    assert_eq!(machine.found("one"), ["one", "shop", "two"]);
}

#[test]
fn a_renamed_repository_is_whole_again_once_both_clones_follow() {
    let machine = two_starters();
    machine.set_origin("one", SHOP);
    machine.save("one", "early");
    machine.save("two", "late");
    machine.set_origin("two", SHOP);
    assert_eq!(machine.found("two"), ["early", "late", "one", "two"]);
    assert_eq!(machine.found("one"), machine.found("two"));
    assert_eq!(machine.memory("one").registry().list_projects().unwrap().len(), 1);
}

#[test]
fn clones_that_change_together_keep_their_projects_id() {
    let machine = two_starters();
    let id = machine.describe("one").id;
    machine.set_origin("one", SHOP);
    machine.set_origin("two", SHOP);
    assert_eq!([machine.describe("one").id, machine.describe("two").id], [id.clone(), id]);
}

#[test]
fn a_login_stays_in_the_clone_that_made_it_when_another_leaves() {
    let machine = two_starters();
    machine.log_in("one");
    assert!(machine.is_logged_in("two"));
    machine.set_origin("two", BLOG);
    assert!(!machine.is_logged_in("two") && machine.is_logged_in("one"));
}

#[test]
fn a_login_follows_its_clone_and_not_the_starter() {
    let machine = two_starters();
    machine.log_in("one");
    machine.set_origin("one", SHOP);
    assert!(machine.is_logged_in("one"));
    machine.clone("starter", "three", STARTER);
    assert!(!machine.is_logged_in("three"));
}

#[test]
fn a_repository_that_takes_a_known_remote_is_one_project_from_both_sides() {
    let machine = Machine::new();
    machine.repository("app", "");
    machine.save("app", "before");
    machine.clone("app", "clone", SHOP);
    machine.save("clone", "clone");
    machine.set_origin("app", SHOP);
    assert_eq!(machine.found("app"), ["before", "clone"]);
    assert_eq!(machine.found("clone"), ["before", "clone"]);
}

#[test]
fn a_wrong_remote_joins_no_other_history() {
    let machine = Machine::new();
    machine.repository("blog", BLOG);
    machine.save("blog", "blog");
    machine.repository("app", "");
    machine.save("app", "app");
    machine.set_origin("app", BLOG);
    assert_eq!(machine.found("app"), ["app"]);
    assert_eq!(machine.found("blog"), ["blog"]);
}

#[test]
fn an_empty_repository_leaves_its_remotes_project_when_it_begins_another_history() {
    let machine = Machine::new();
    machine.repository("shop", SHOP);
    machine.save("shop", "shop");
    machine.init("app");
    machine.set_origin("app", SHOP);
    assert_eq!(machine.found("app"), ["shop"]);
    machine.commit("app");
    machine.save("app", "app");
    assert_eq!(machine.found("shop"), ["shop"]);
}
