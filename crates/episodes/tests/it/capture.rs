use moorline_episodes::transcript::Client;
use moorline_episodes::{after_compaction, after_crash, past};
use moorline_memory::episodes::{Doomed, Episode};
use moorline_memory::notes::{Draft, Kind, NoteText, Scope};
use moorline_memory::personal::Subject;
use moorline_memory::{Memory, Mode, Place};
use moorline_test_support::git;
use moorline_test_support::transcript::{Format, Transcript};

use crate::shop::{RULE, Shop, edited, for_each_format, rounding};

for_each_format!(reading_as_it_grows_equals_reading_it_whole);
fn reading_as_it_grows_equals_reading_it_whole(format: Format) {
    let shop = Shop::new();
    let session = shop.corrected(format);
    let (path, text) = (session.save(&shop.dir), session.text());
    for end in (0..text.len()).step_by(211).chain([text.len()]) {
        std::fs::write(&path, &text.as_bytes()[..end]).unwrap();
        assert_eq!(shop.take_file(&path).unknown_records, 0, "{end}");
    }
    let in_parts = shop.episodes();
    assert_eq!(in_parts.len(), 2);
    // A copy has no bookmark, and replaces any episode that it reads differently.
    let taken = shop.take_file(&session.save(&shop.dir.join("copy")));
    assert_eq!((taken.added, taken.updated, shop.episodes()), (0, 0, in_parts));
}

fn killed(shop: &Shop) -> Transcript {
    let mut session = shop.session(Format::Claude, "one");
    shop.capture().follow(&shop.dir.join("new/session-one.jsonl"), "one", false).unwrap();
    session.user("Make totals more precise").agent("Rounding comes first.");
    session.edit("cart.py", &rounding(2), &rounding(3)).run("pytest", 1, "KeyError: 'cents'");
    session.save(&shop.dir.join("new"));
    session
}

fn crash_handoff(shop: &Shop) -> String {
    shop.capture().catch_up().unwrap();
    after_crash(&shop.memory, &shop.checkout, "two").unwrap().join("\n")
}

#[test]
fn a_killed_session_is_read_later_and_gives_a_handoff() {
    let shop = Shop::new();
    killed(&shop);
    let told = crash_handoff(&shop);
    for part in [
        "Make totals more precise",
        "cart.py::Cart.total",
        "KeyError: 'cents'",
        "Rounding comes first.",
    ] {
        assert!(told.contains(part), "{told}");
    }
    let other = shop.dir.join("other");
    git(&shop.root, &format!("worktree add -q {}", other.display()));
    let other = moorline_tree::Checkout::discover(other);
    assert_eq!(after_crash(&shop.memory, &other, "two").unwrap(), [""; 0]);
}

#[test]
fn a_session_that_ended_gives_no_handoff() {
    let shop = Shop::new();
    let path = killed(&shop).agent("Done.").save(&shop.dir.join("new"));
    assert_ne!(crash_handoff(&shop), "");
    shop.capture().follow(&path, "one", true).unwrap();
    assert_eq!(crash_handoff(&shop), "");
}

#[test]
fn a_written_handoff_is_not_rebuilt() {
    let shop = Shop::new();
    let path = killed(&shop).save(&shop.dir.join("new"));
    let compacted = || {
        after_compaction((Some(&path), "one"), &shop.checkout, Some(&shop.memory), true).unwrap()
    };
    assert!(compacted().join("\n").contains("cart.py::Cart.total"));
    let text = NoteText::new("Next".into(), "Finish the ledger.".into(), Kind::Handoff);
    shop.memory.notes().remember(Draft::new(text, Scope::Project)).unwrap();
    assert_eq!((crash_handoff(&shop), compacted()), (String::new(), Vec::new()));
}

#[test]
fn a_subagents_work_is_kept_and_is_no_handoff() {
    let shop = Shop::new();
    killed(&shop);
    let mut child = shop.session(Format::Claude, "one");
    child.at_hour(1).user("Empty it").edit("cart.py", "self.items = []", "self.items = ()");
    let folder = shop.dir.join("new/session-one/subagents");
    std::fs::write(
        child.save(&folder),
        child.text().replace("{\"type\":\"user\",", "{\"type\":\"user\",\"isSidechain\":true,"),
    )
    .unwrap();
    assert!(!crash_handoff(&shop).contains("Empty it"));
    let last = shop.episodes().pop().unwrap();
    assert!(last.is_delegated && edited(&last) == ["cart.py::Cart.clear"], "{last:#?}");
}

fn stays_erased(erase: impl Fn(&Memory, &Episode)) {
    let shop = Shop::new();
    let mut session = shop.session(Format::Claude, "one");
    session.user("Count the zebras").agent("Seven zebras.").user("No, zebras come in pairs");
    erase(&shop.memory, &shop.take(&session)[0]);
    assert!(!shop.store_holds("zebra"));
    session.agent("Eight.").user("Now count the yaks");
    shop.take(&session);
    shop.take_file(&session.save(&shop.dir.join("copy")));
    assert_eq!(
        shop.episodes().iter().map(|it| &*it.asked).collect::<Vec<_>>(),
        ["Now count the yaks"]
    );
    assert!(!shop.store_holds("zebra"));
}

#[test]
fn an_episode_stays_erased() {
    stays_erased(|memory, it| {
        drop(memory.episodes().erase(Doomed::Named(std::slice::from_ref(&it.id))).unwrap());
    });
}

#[test]
fn erasing_a_conversation_erases_its_episodes() {
    stays_erased(|memory, it| {
        assert_eq!(memory.chat().delete_conversation(&it.session).unwrap().0, 1);
    });
}

#[test]
fn forgetting_the_user_erases_their_episodes() {
    stays_erased(|memory, it| {
        let subject = Subject { user_id: it.user_id.as_deref().unwrap(), only: None };
        assert_eq!(
            memory.personal_data().holdings(subject).unwrap().episodes,
            std::slice::from_ref(it)
        );
        memory.personal_data().forget(subject).unwrap();
    });
}

#[test]
fn a_search_finds_what_was_said_later_and_a_remote_caller_finds_nothing() {
    let shop = Shop::new();
    shop.take(&shop.corrected(Format::Claude));
    let query = shop.memory.query("what the ledger rejects", Mode::Keyword, 1);
    assert_eq!(shop.memory.episodes().search(&query).unwrap()[0].0.remarks[0].text, RULE);
    let name = shop.memory.projects().unwrap().remove(0).name;
    let remote = Memory { place: Place::Named(name), ..shop.memory.clone() };
    assert_eq!(remote.projects().unwrap().len(), 1);
    assert!(remote.episodes().search(&query).unwrap().is_empty());
    assert_eq!(remote.episodes().on_file("cart.py", 9).unwrap(), []);
}

#[test]
fn past_sessions_are_those_that_ran_in_this_clone() {
    let (shop, other) = (Shop::new(), Shop::new());
    for (client, format, folder) in [
        (Client::ClaudeCode, Format::Claude, "projects/-shop"),
        (Client::Codex, Format::Codex, "sessions/2026/03/04"),
    ] {
        let folder = shop.dir.join(folder);
        let own =
            Transcript::new(format, "own", &shop.path("gone/below")).user("Hello").save(&folder);
        other.session(format, "other").user("Hello").save(&folder);
        assert_eq!(past::sessions(client, &shop.dir, &shop.checkout), [own]);
    }
    let own = shop.session(Format::Gemini, "own").save(&shop.dir.join("tmp/a/chats"));
    other.session(Format::Gemini, "other").save(&shop.dir.join("tmp/b/chats"));
    shop.write("../tmp/a/.project_root", shop.root.to_str().unwrap());
    shop.write("../tmp/b/.project_root", other.root.to_str().unwrap());
    assert_eq!(past::sessions(Client::Gemini, &shop.dir, &shop.checkout), [own]);
}
