//! The project that a team's server gives each member.

use moorline_memory::notes::team::Position;
use moorline_memory::project::{Claim, Identity};
use moorline_memory::{Memory, Place};

use crate::machine::{Machine, NOTHING, found, save};

const SHOP: &str = "example.com/acme/shop";

/// A member that logged in as `name`, and now has this origin and first commit, if not empty.
fn claim(name: &str, origin: &str, commit: &str) -> Claim {
    let list = |it: &str| Vec::from_iter((!it.is_empty()).then(|| it.to_owned()));
    let identity = Identity { origins: list(origin), first_commits: list(commit) };
    Claim { name: name.to_owned(), is_derived: true, identity, is_original: true, may_record: true }
}

fn member(server: &Machine, claim: Claim) -> Memory {
    server.at(Place::Member(claim))
}

fn share_notes(first: Claim, second: Claim) -> bool {
    let server = Machine::new();
    save(&member(&server, first.clone()), "first");
    save(&member(&server, second.clone()), "second");
    assert!(found(&member(&server, second)).contains(&"second".to_owned()));
    match found(&member(&server, first)).as_slice() {
        [first] if first == "first" => false,
        both => both == ["first", "second"] || panic!("{both:?}"),
    }
}

#[test]
fn a_login_before_the_remote_is_found_by_its_first_commit() {
    assert!(share_notes(claim("draft", "", "a1"), claim(SHOP, SHOP, "a1")));
}

fn clone_without_remote(name: &str) -> Claim {
    Claim { is_original: false, ..claim(name, "", "a1") }
}

#[test]
fn another_clone_of_a_starter_does_not_take_a_project_that_has_no_remote() {
    assert!(!share_notes(clone_without_remote("draft"), claim(SHOP, SHOP, "a1")));
}

#[test]
fn a_clone_that_logged_in_before_its_remote_is_found_by_its_name() {
    assert!(share_notes(clone_without_remote("shop"), claim(SHOP, SHOP, "a1")));
}

#[test]
fn a_clone_that_tells_of_its_remote_late_joins_its_teammates() {
    let server = Machine::new();
    save(&member(&server, clone_without_remote("draft")), "first");
    save(&member(&server, claim(SHOP, SHOP, "a1")), "second");
    let returning = member(&server, claim("draft", SHOP, "a1"));
    let page = returning.team_host().changes_since(&Position::default()).unwrap();
    assert_eq!(page.notes.len(), 2);
    assert_eq!(found(&member(&server, claim(SHOP, SHOP, "a1"))), ["first", "second"]);
}

#[test]
fn a_login_before_any_commit_is_found_by_its_name() {
    assert!(share_notes(claim("shop", "", ""), claim(SHOP, SHOP, "a1")));
}

#[test]
fn a_login_before_the_remote_is_found_by_the_remote_that_it_tells_of_later() {
    assert!(share_notes(claim("draft", SHOP, ""), claim(SHOP, SHOP, "")));
}

#[test]
fn spellings_of_a_remote_are_one_project() {
    let alias = "work/Acme/Shop";
    assert!(share_notes(claim(SHOP, SHOP, "a1"), claim(alias, alias, "a1")));
}

#[test]
fn namesakes_with_two_histories_are_two_projects() {
    assert!(!share_notes(claim("app", "", "a1"), claim("app", "", "b2")));
}

#[test]
fn one_remote_with_two_histories_is_two_projects() {
    assert!(!share_notes(claim(SHOP, SHOP, "a1"), claim(SHOP, SHOP, "b2")));
}

#[test]
fn forks_are_two_projects() {
    let fork = "example.com/me/shop";
    assert!(!share_notes(claim(SHOP, SHOP, "a1"), claim(fork, fork, "a1")));
}

#[test]
fn a_name_that_a_person_gave_holds_whatever_the_history() {
    let named = |commit| Claim { is_derived: false, ..claim("all", "", commit) };
    assert!(share_notes(named("a1"), named("b2")));
}

#[test]
fn a_viewer_teaches_the_server_nothing() {
    let server = Machine::new();
    save(&member(&server, claim("shop", "", "a1")), "note");
    let viewer = Claim { may_record: false, ..claim("shop", "example.com/other/thing", "a1") };
    assert_eq!(found(&member(&server, viewer)), ["note"]);
    assert_eq!(found(&server.at(Place::Named("example.com/other/thing".to_owned()))), NOTHING);
}
