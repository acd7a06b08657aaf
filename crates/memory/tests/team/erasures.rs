//! What was erased stays erased, and only those who may erase can.

use moorline_memory::notes::team::{Authority, Erasures, TeamServer};
use moorline_memory::notes::{Histories, Status};
use moorline_memory::personal::Subject;
use moorline_store::Deadline;

use crate::support::{Fate, Server, active, all, draft, logged_out, save, sync};

#[test]
fn a_member_repeats_an_erasure_to_a_restored_server() {
    let server = Server::new();
    let id = save(&server.terminal(), "secret");
    server.disks().back_up();
    server.terminal().notes().delete(&id).unwrap();
    // It never had the note.
    let member = server.member("one");
    server.disks().restore(0);
    sync(&member);
    assert_eq!([all(&member), all(&server.terminal())], [[], []]);
}

#[test]
fn a_stale_copy_that_refills_a_new_server_first_revives_nothing() {
    let server = Server::new();
    let (stale, witness) = (server.member("one"), server.member("two"));
    let id = save(&stale, "secret");
    server.terminal().notes().delete(&id).unwrap();
    sync(&witness);
    server.disks().rebuild();
    for member in [&stale, &witness, &stale] {
        sync(member);
    }
    assert_eq!([all(&stale), all(&witness), all(&server.terminal())], [[], [], []]);
}

fn claim_erasure(authority: Authority) -> Option<Status> {
    let server = Server::new();
    let id = save(&server.terminal(), "kept");
    let token = server.token("one", authority);
    // All that a member knows of a note that stands.
    let proofs = token.changes(&<_>::default(), &Deadline::none()).unwrap().keys;
    token.repeat_erasures(&Erasures { proofs }, &Deadline::none()).unwrap();
    server.terminal().notes().get(&id).ok().map(|note| note.status)
}

#[test]
fn a_viewers_word_changes_nothing() {
    assert_eq!(claim_erasure(Authority::Read), Some(Status::Active));
}

#[test]
fn a_members_word_only_retires() {
    assert_eq!(claim_erasure(Authority::Write), Some(Status::Archived));
}

#[test]
fn an_admins_word_erases() {
    assert_eq!(claim_erasure(Authority::Erase), None);
}

#[test]
fn a_note_that_an_admin_imports_again_comes_back() {
    let server = Server::new();
    let member = server.member("one");
    let id = save(&member, "erased by mistake");
    let exported = all(&server.terminal());
    server.terminal().notes().delete(&id).unwrap();
    sync(&member);
    server.terminal().notes().import(&exported, Histories::Recorded, false).unwrap();
    sync(&member);
    assert_eq!([active(&member), active(&server.terminal())], [["erased by mistake"]; 2]);
}

#[test]
fn a_note_that_is_erased_after_its_answer_was_lost_leaves_the_server_too() {
    let server = Server::new();
    let admin = server.token("admin", Authority::Erase).log_in(&server.laptop());
    server.set_fate(Fate::AnswerIsLost);
    let id = save(&admin, "slip");
    admin.notes().delete(&id).unwrap();
    server.set_fate(Fate::Answered);
    sync(&admin);
    assert_eq!([all(&admin), all(&server.terminal())], [[], []]);
}

#[test]
fn forgetting_a_person_while_logged_out_says_that_the_server_has_more() {
    let server = Server::new();
    let member = server.member("one");
    let mut personal = draft("Likes tea.", &[]);
    personal.user_id = Some("u1".to_owned());
    member.notes().remember(personal).unwrap();
    let subject = Subject { user_id: "u1", only: None };
    let (counts, warning) = logged_out(&member).personal_data().forget(subject).unwrap();
    assert!(counts.notes == 1 && warning.unwrap().contains("team's server"));
    sync(&member);
    assert_eq!(active(&member), ["Likes tea."]);
}
