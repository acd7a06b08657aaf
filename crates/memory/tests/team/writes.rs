//! Writes that meet an outage, a teammate's or a refusal.

use moorline_memory::Memory;

use crate::support::{Fate, Server, active, draft, edit, logged_out, said, save, sync};

fn supersede_offline(server: &Server, member: &Memory, old: &str, fate: Fate) {
    sync(member);
    server.set_fate(fate);
    assert!(member.notes().remember(draft("the limit is 6", &[old])).unwrap().is_queued);
    server.set_fate(Fate::Answered);
}

#[test]
fn a_queued_note_retires_what_its_writer_saw() {
    let server = Server::new();
    let (one, two) = (server.member("one"), server.member("two"));
    let id = save(&one, "the limit is 5");
    supersede_offline(&server, &two, &id, Fate::NeverArrives);
    one.notes().pin(&id, true).unwrap();
    assert_eq!(sync(&two), [""; 0]);
    assert_eq!(active(&server.terminal()), ["the limit is 6"]);
}

#[test]
fn a_queued_note_leaves_a_correction_active_and_its_writer_is_told_once() {
    let server = Server::new();
    let (one, two) = (server.member("one"), server.member("two"));
    let id = save(&one, "the limit is 5");
    supersede_offline(&server, &two, &id, Fate::NeverArrives);
    edit(&one, &id, "the limit is 50").unwrap();
    assert!(sync(&two)[0].contains(&id));
    assert_eq!(sync(&two), [""; 0]);
    assert_eq!(active(&server.terminal()), ["the limit is 50", "the limit is 6"]);
}

#[test]
fn a_retirement_whose_answer_was_lost_happens_once() {
    let server = Server::new();
    let member = server.member("one");
    let id = save(&member, "the limit is 5");
    supersede_offline(&server, &member, &id, Fate::AnswerIsLost);
    assert_eq!(sync(&member), [""; 0]);
    assert_eq!([active(&member), active(&server.terminal())], [["the limit is 6"]; 2]);
}

#[test]
fn a_retirement_while_logged_out_gives_way_to_a_correction() {
    let server = Server::new();
    let member = server.member("one");
    let id = save(&member, "5");
    edit(&server.terminal(), &id, "50").unwrap();
    logged_out(&member).notes().deprecate(&id, None, None).unwrap();
    assert!(sync(&member)[0].contains(&id));
    assert_eq!(active(&server.terminal()), ["50"]);
}

#[test]
fn a_retirement_gives_way_to_a_return_to_earlier_words_too() {
    let server = Server::new();
    let member = server.member("one");
    let id = save(&member, "5");
    edit(&member, &id, "50").unwrap();
    logged_out(&member).notes().restore(&id, Some(1)).unwrap();
    server.terminal().notes().deprecate(&id, None, None).unwrap();
    assert!(sync(&member)[0].contains(&id));
    assert_eq!(active(&server.terminal()), ["5"]);
}

#[test]
fn a_note_that_waits_can_be_edited() {
    let server = Server::new();
    let member = server.member("one");
    server.set_fate(Fate::AnswerIsLost);
    let id = save(&member, "first");
    edit(&member, &id, "second").unwrap();
    server.set_fate(Fate::Answered);
    assert_eq!(sync(&member), [""; 0]);
    assert_eq!(said(&server.terminal(), &id), ["first", "second"]);
}

#[test]
fn a_queued_twin_keeps_its_id_and_leads_to_the_teams_note() {
    let server = Server::new();
    let member = server.member("one");
    server.set_fate(Fate::NeverArrives);
    let (mine, theirs) = (save(&member, "same"), save(&server.terminal(), "same"));
    server.set_fate(Fate::Answered);
    sync(&member);
    assert_eq!(member.notes().get(&mine).unwrap().superseded_by, Some(theirs));
}

#[test]
fn a_refused_note_stays_here_is_reported_and_holds_up_no_other() {
    let server = Server::new();
    let member = server.member("one");
    server.set_fate(Fate::NeverArrives);
    let id = save(&member, "fine");
    // Only the server checks the length of what it is sent.
    let mut long = draft("long", &[]);
    long.text.title = "x".repeat(501);
    let refused = member.notes().remember(long).unwrap().note.id;
    server.set_fate(Fate::Answered);
    assert!(sync(&member)[0].contains(&refused));
    let copy = member.team_copy().unwrap().unwrap();
    assert_eq!(copy.refused().unwrap()[0].0, refused);
    assert!(copy.is_outbox_empty().unwrap() && server.terminal().notes().get(&id).is_ok());
    assert_eq!(active(&member), ["fine", "long"]);
}

#[test]
fn what_the_server_masks_is_masked_in_the_copy_and_sent_once() {
    let server = Server::new();
    let member = Memory { redact: false, ..server.member("one") };
    server.set_fate(Fate::NeverArrives);
    let id = save(&member, "password=hunter22x9");
    server.set_fate(Fate::Answered);
    sync(&member);
    assert_eq!(said(&member, &id), said(&server.terminal(), &id));
    assert!(!said(&member, &id).concat().contains("hunter"));
    assert!(member.team_copy().unwrap().unwrap().is_outbox_empty().unwrap());
}
