//! A server that has forgotten notes is refilled by its members.

use crate::support::{Fate, Server, active, edit, said, save, sync};

#[test]
fn a_note_newer_than_the_back_up_is_sent_again() {
    let server = Server::new();
    let member = server.member("one");
    save(&member, "A");
    server.disks().back_up();
    save(&member, "B");
    server.disks().restore(0);
    sync(&member);
    assert_eq!([active(&member), active(&server.terminal())], [["A", "B"]; 2]);
}

#[test]
fn a_restore_is_noticed_after_others_have_written() {
    let server = Server::new();
    let (one, two) = (server.member("one"), server.member("two"));
    let id = save(&one, "A");
    server.disks().back_up();
    edit(&one, &id, "A, corrected").unwrap();
    server.disks().restore(0);
    save(&two, "C");
    sync(&one);
    assert_eq!(active(&server.terminal()), ["A, corrected", "C"]);
}

#[test]
fn a_note_that_no_pull_has_followed_survives_a_restore() {
    let server = Server::new();
    let member = server.member("one");
    save(&member, "A");
    server.disks().back_up();
    let mut fates = [Fate::Answered].into_iter();
    server.set_network(move |_| fates.next().unwrap_or(Fate::NeverArrives));
    save(&member, "B");
    server.disks().restore(0);
    server.set_fate(Fate::Answered);
    sync(&member);
    assert_eq!(active(&server.terminal()), ["A", "B"]);
}

#[test]
fn a_new_server_gets_teammates_notes_with_their_authors_and_history() {
    let server = Server::new();
    let (one, two) = (server.member("one"), server.member("two"));
    let id = save(&one, "5");
    edit(&one, &id, "50").unwrap();
    sync(&two);
    let before = server.terminal().notes().history(&id).unwrap();
    server.disks().rebuild();
    sync(&two);
    let after = server.terminal().notes().history(&id).unwrap();
    assert_eq!(after.len(), 2);
    for (before, after) in before.iter().zip(&after) {
        assert_eq!((&before.origin, &before.change), (&after.origin, &after.change));
    }
}

#[test]
fn edits_before_and_after_a_restore_are_both_kept_and_the_member_is_told() {
    let server = Server::new();
    let (one, two) = (server.member("one"), server.member("two"));
    let id = save(&one, "first");
    sync(&two);
    server.disks().back_up();
    edit(&one, &id, "lost").unwrap();
    server.disks().restore(0);
    edit(&two, &id, "later").unwrap();
    assert!(sync(&one)[0].contains(&id));
    assert_eq!(said(&server.terminal(), &id), ["first", "lost", "later"]);
}

#[test]
fn a_project_of_several_pages_is_refilled_whole() {
    let server = Server::new();
    let member = server.member("one");
    for number in 0..210 {
        save(&server.terminal(), &number.to_string());
    }
    sync(&member);
    server.disks().rebuild();
    sync(&member);
    assert_eq!(active(&server.terminal()).len(), 210);
    assert!(member.team_copy().unwrap().unwrap().is_outbox_empty().unwrap());
}
