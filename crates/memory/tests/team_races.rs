//! A member's store and a server's, with another process of the member's getting in between.
#![allow(clippy::unwrap_used, reason = "a test's helpers may fail by panicking")]

use std::path::Path;
use std::sync::Arc;

use moorline_embed::{Config, Embedder, Hub};
use moorline_memory::notes::team::{Changes, Delivery, Position, TeamServer};
use moorline_memory::notes::{Draft, Kind, Note, NoteText, Remembered, Scope};
use moorline_memory::paging::Page;
use moorline_memory::tasks::Task;
use moorline_memory::{Code, Error, Memory, Place, Result};
use moorline_store::{Deadline, Org, Store};

fn memory(file: &Path) -> Memory {
    let hub = Hub { offline: true, ..Hub::new(file.with_extension("models")) };
    Memory {
        store: Store::open_sqlite(file, Embedder::new(Config::new(hub))).unwrap(),
        org: Org::local(),
        place: Place::Named("shop".to_owned()),
        author: None,
        deadline: Deadline::none(),
        redact: true,
        team: None,
    }
}

fn draft() -> Draft {
    Draft::new(
        NoteText::new("Tax".to_owned(), "Round first.".to_owned(), Kind::Fact),
        Scope::Project,
    )
}

struct Server {
    host: Memory,
    /// If there is one, it pulls each new note, and the answer to that note's writer is lost.
    bystander: Option<Memory>,
}

impl Server {
    fn for_member(self, member: &Memory) -> Memory {
        Memory { team: Some(Arc::new(self)), ..member.clone() }
    }
}

impl TeamServer for Server {
    fn changes(&self, since: &Position, _: &Deadline) -> Result<Changes> {
        self.host.changes_since(since)
    }

    fn add(&self, delivery: &Delivery, _: &Deadline) -> Result<Remembered> {
        let stored = self.host.receive(delivery.clone())?;
        let Some(bystander) = &self.bystander else { return Ok(stored) };
        bystander.pull()?;
        Err(Error::new(Code::Unavailable, "the answer was lost"))
    }

    fn revise(&self, next: &Note, _: &Deadline) -> Result<Note> {
        self.host.receive_revision(next.clone())
    }

    fn open_tasks(&self, _: usize, _: &Deadline) -> Result<Page<Task>> {
        Ok(Page { items: Vec::new(), next_cursor: None })
    }
}

#[test]
fn a_note_that_was_pulled_before_its_lost_answer_stays_the_teams() {
    let folder = tempfile::tempdir().unwrap();
    let [host, laptop] = ["host.db", "laptop.db"].map(|name| memory(&folder.path().join(name)));
    let bystander = Server { host: host.clone(), bystander: None }.for_member(&laptop);
    let writer = Server { host: host.clone(), bystander: Some(bystander) }.for_member(&laptop);
    let stored = writer.remember(draft()).unwrap();
    assert!(!stored.is_queued && !stored.is_repeat);
    writer.pin_note(&stored.note.id, true).unwrap();
    assert!(host.note(&stored.note.id).unwrap().pinned);
}

#[test]
fn a_change_to_a_note_that_was_uploaded_meanwhile_is_not_kept_from_the_team() {
    let folder = tempfile::tempdir().unwrap();
    let [host, laptop] = ["host.db", "laptop.db"].map(|name| memory(&folder.path().join(name)));
    let id = laptop.remember(draft()).unwrap().note.id;
    let member = Server { host: host.clone(), bystander: None }.for_member(&laptop);
    let outcome = std::thread::scope(|scope| {
        // The change is planned while the note is this machine's, and then waits for the lock.
        let changing = laptop.write(|tx| {
            let changing = scope.spawn(|| member.pin_note(&id, true));
            std::thread::sleep(std::time::Duration::from_millis(300));
            let project = moorline_store::notes::get(tx, &id)?.unwrap().project;
            moorline_store::notes::mirror::mark(tx, &project, &id, true)?;
            Ok(changing)
        });
        changing.unwrap().join().unwrap()
    });
    assert!(outcome.is_err());
    assert!(!laptop.note(&id).unwrap().pinned);
}
