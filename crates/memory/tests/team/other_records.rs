//! Members give a restored server its tasks, links, chat and entries back, and their erasures.

use moorline_index::Embed;
use moorline_memory::Memory;
use moorline_memory::chat::{ChatFilter, Role, new_turn};
use moorline_memory::namespaces::{Entry, Metadata, Writes};
use moorline_memory::notes::team::{Authority, JournalPosition, Offer};
use moorline_memory::notes::{ReadScope, Scope};
use moorline_memory::personal::Subject;
use moorline_memory::tasks::{Task, TaskFilter, new_task};
use moorline_store::Time;
use moorline_store::journal::Key;
use moorline_store::journal::kept::{self, Change};

use crate::support::{Server, save, sync};

/// The server, as it runs the tools of the member "one".
fn host(server: &Server) -> Memory {
    Memory { author: Some("one".to_owned()), ..server.terminal() }
}

fn team() -> (Server, Memory, Memory) {
    let server = Server::new();
    save(&server.terminal(), "a note");
    let (one, two) = (server.member("one"), server.member("two"));
    (server, one, two)
}

fn of_user() -> Metadata {
    Metadata::from_iter([("user_id".to_owned(), "u".into())])
}

fn upsert(host: &Memory, id: &str, text: &str) {
    let (id, text, writes) = (id.to_owned(), text.to_owned(), Writes::default());
    let entry = Entry { id, text, metadata: of_user(), updated_at: Time::now(), writes };
    host.namespaces().upsert("faq", vec![entry], Embed::Later).unwrap();
}

/// Writes one record of each kind, all of one person.
fn write_each(host: &Memory, word: &str) {
    let task = Task { metadata: of_user(), ..new_task(word.to_owned(), "planner".to_owned()) };
    let uri = format!("task://{}", host.tasks().create(task).unwrap().id);
    host.links().add("jira:SHOP", &uri, word, Scope::Project).unwrap();
    let mut turn = new_turn(word.to_owned(), "c".to_owned(), Role::User, word.to_owned());
    turn.user_id = Some("u".to_owned());
    host.chat().write_turns(vec![turn], Embed::Later).unwrap();
    upsert(host, word, word);
}

/// What the server's tasks, links, turns and entries say.
fn held(server: &Server) -> [String; 4] {
    let it = server.terminal();
    let tasks = it.tasks().list(&TaskFilter::default(), (99, None)).unwrap().items;
    let links = it.links().related("jira:SHOP", None, ReadScope::Project, 1).unwrap().links;
    let turns = it.chat().list_turns(&ChatFilter::default(), 99).unwrap();
    let entries = it.namespaces().list_entries("faq", 99, None).unwrap().items;
    let words: [Vec<String>; 4] = [
        tasks.into_iter().map(|it| it.title).collect(),
        links.into_iter().map(|it| it.0.relation).collect(),
        turns.into_iter().map(|it| it.content).collect(),
        entries.into_iter().map(|it| it.text).collect(),
    ];
    words.map(|mut words| {
        words.sort();
        words.join(" ")
    })
}

fn forget(server: &Server) {
    server.terminal().personal_data().forget(Subject { user_id: "u", only: None }).unwrap();
}

fn count_kept(member: &Memory) -> usize {
    let count = member.write(|tx| {
        let team = kept::teams(tx)?.pop().unwrap_or_default();
        kept::queue_all(tx, &team)?;
        Ok(kept::waiting(tx, &team, 99, usize::MAX)?
            .iter()
            .filter(|it| it.record.is_some())
            .count())
    });
    count.unwrap()
}

#[test]
fn what_was_written_since_the_back_up_comes_back() {
    let (server, one, _) = team();
    write_each(&host(&server), "a");
    server.disks().back_up();
    write_each(&host(&server), "b");
    sync(&one);
    server.disks().restore(0);
    write_each(&host(&server), "c");
    assert_eq!(sync(&one), [""; 0]);
    assert_eq!(held(&server), ["a b c"; 4]);
}

#[test]
fn teammates_keep_tasks_and_links_but_not_each_other_s_chat_and_entries() {
    let (server, one, two) = team();
    write_each(&host(&server), "a");
    sync(&one);
    sync(&two);
    server.disks().rebuild();
    sync(&two);
    sync(&two);
    assert_eq!(held(&server), ["a", "a", "", ""]);
    sync(&one);
    assert_eq!(held(&server), ["a"; 4]);
}

#[test]
fn what_was_erased_since_the_back_up_goes_again() {
    let (server, one, two) = team();
    write_each(&host(&server), "a");
    sync(&one);
    server.disks().back_up();
    forget(&server);
    sync(&two);
    server.disks().restore(0);
    for member in [&one, &two, &one] {
        assert_eq!(sync(member), [""; 0]);
    }
    assert_eq!(held(&server), [""; 4]);
    assert_eq!(count_kept(&one), 0);
}

#[test]
fn what_is_older_than_the_first_login_is_erased_again_too() {
    let server = Server::new();
    save(&server.terminal(), "a note");
    write_each(&server.terminal(), "a");
    server.disks().back_up();
    let member = server.member("one");
    forget(&server);
    sync(&member);
    server.disks().restore(0);
    sync(&member);
    assert_eq!(held(&server), [""; 4]);
}

#[test]
fn a_member_that_missed_an_erasure_does_not_revive_it_on_a_new_server() {
    for order in [[0, 1], [1, 0]] {
        let (server, one, two) = team();
        write_each(&host(&server), "a");
        sync(&one);
        forget(&server);
        sync(&two);
        server.disks().rebuild();
        for member in order.repeat(2) {
            sync([&one, &two][member]);
        }
        assert_eq!(held(&server), [""; 4], "{order:?}");
    }
}

#[test]
fn an_entry_that_was_written_again_outlasts_its_earlier_erasure() {
    let (server, one, two) = team();
    upsert(&host(&server), "1", "a");
    server.disks().back_up();
    forget(&server);
    sync(&two);
    upsert(&host(&server), "1", "a");
    sync(&one);
    server.disks().restore(0);
    sync(&one);
    sync(&two);
    assert_eq!(held(&server)[3], "a");
}

#[test]
fn changes_before_and_after_a_restore_are_both_kept_and_the_member_is_told() {
    let (server, one, _) = team();
    upsert(&host(&server), "1", "first");
    server.disks().back_up();
    upsert(&host(&server), "1", "lost");
    sync(&one);
    server.disks().restore(0);
    upsert(&host(&server), "1", "later");
    assert!(sync(&one)[0].contains("both before and after"));
    assert_eq!(held(&server)[3], "later lost");
}

#[test]
fn a_member_cannot_erase_without_a_proof() {
    let (server, _, _) = team();
    write_each(&host(&server), "a");
    let (id, erasure_keys) = (Key::Turn("a".to_owned()).id(), vec!["0".repeat(32)]);
    let forged =
        Change { id, is_global: false, made_at: Time(i64::MAX), record: None, erasure_keys };
    let mut offer = Offer { position: JournalPosition::default(), changes: vec![forged] };
    let host = host(&server);
    offer.position = host.team_host().exchange(&offer, Authority::Write).unwrap().position;
    let page = host.team_host().exchange(&offer, Authority::Write).unwrap();
    assert!(page.notices[0].contains("An admin must"));
    assert_eq!(held(&server), ["a"; 4]);
}

#[test]
fn a_viewer_writes_nothing_back() {
    let (server, _, _) = team();
    let viewer = server.token("one", Authority::Read).log_in(&server.laptop());
    server.disks().back_up();
    write_each(&host(&server), "a");
    sync(&viewer);
    server.disks().restore(0);
    sync(&viewer);
    assert_eq!(held(&server), [""; 4]);
}
