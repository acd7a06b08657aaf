//! Leaving a team and joining another.

use moorline_memory::notes::team::Authority;
use moorline_memory::project::MergeRequest;
use moorline_memory::{Memory, Place};

use crate::support::{Fate, Server, active, draft, edit, logged_out, save, sync, upload};

/// A member with a teammate's note, its own, and one that it could not send.
fn member_of(server: &Server) -> Memory {
    let member = server.member("one");
    save(&server.terminal(), "theirs");
    save(&member, "mine");
    server.set_fate(Fate::NeverArrives);
    save(&member, "unsent");
    server.set_fate(Fate::Answered);
    member
}

fn join(server: &Server, member: &Memory) -> Memory {
    server.token("one", Authority::Write).log_in(member)
}

#[test]
fn another_team_gets_nothing_and_the_first_gets_what_waited() {
    let (first, mut second) = (Server::new(), Server::new());
    second.org = "birch";
    let member = member_of(&first);
    sync(&join(&second, &member));
    assert_eq!(active(&second.terminal()), [""; 0]);
    assert_eq!(active(&member), ["mine", "theirs", "unsent"]);
    sync(&member);
    assert_eq!(active(&first.terminal()), ["mine", "theirs", "unsent"]);
}

#[test]
fn an_upload_to_another_organisation_sends_only_own_notes() {
    let (first, mut second) = (Server::new(), Server::new());
    second.org = "birch";
    upload(&join(&second, &member_of(&first)));
    assert_eq!(active(&second.terminal()), ["mine", "unsent"]);
}

#[test]
fn a_new_server_at_a_new_address_is_filled_only_by_an_upload() {
    let (first, mut second) = (Server::new(), Server::new());
    second.url = "https://new.example.com";
    let member = join(&second, &member_of(&first));
    sync(&member);
    assert_eq!(active(&second.terminal()), [""; 0]);
    upload(&member);
    assert_eq!(active(&second.terminal()), ["mine", "theirs", "unsent"]);
}

#[test]
fn a_store_that_has_moved_is_the_same_team() {
    let mut server = Server::new();
    let member = member_of(&server);
    server.url = "https://new.example.com";
    sync(&join(&server, &member));
    assert_eq!(active(&server.terminal()), ["mine", "theirs", "unsent"]);
}

#[test]
fn changes_to_the_teams_notes_while_logged_out_are_sent_and_new_notes_are_not() {
    let server = Server::new();
    let member = server.member("one");
    let [edited, replaced] = ["old", "replaced"].map(|content| save(&member, content));
    let alone = logged_out(&member);
    edit(&alone, &edited, "edited").unwrap();
    alone.notes().remember(draft("replacement", &[&replaced])).unwrap();
    save(&alone, "private");
    sync(&member);
    assert_eq!(active(&server.terminal()), ["edited", "replacement"]);
}

#[test]
fn the_copy_is_erased_on_request_only_as_far_as_the_server_has_it() {
    let server = Server::new();
    save(&server.terminal(), "old");
    server.disks().back_up();
    let member = member_of(&server);
    server.disks().restore(0);
    assert_eq!(member.team_copy().unwrap().unwrap().erase_teammates_notes().unwrap().0, 1);
    assert_eq!(active(&member), ["mine", "theirs", "unsent"]);
    sync(&member);
    assert_eq!(active(&member), ["mine", "old", "theirs", "unsent"]);
}

#[test]
fn merging_projects_here_sends_one_teams_notes_to_no_other() {
    let (first, mut second) = (Server::new(), Server::new());
    second.org = "birch";
    let laptop = logged_out(&member_of(&first));
    let other = join(&second, &Memory::local(laptop.store, Place::Named("bakery".to_owned())));
    sync(&other);
    let request = MergeRequest { from: "shop".to_owned(), into: None, dry_run: false };
    other.registry().merge_projects(&request).unwrap();
    sync(&other);
    assert_eq!(active(&second.terminal()), [""; 0]);
}
