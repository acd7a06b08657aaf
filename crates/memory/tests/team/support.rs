//! A server that can be backed up, restored, made anew and cut off, and its members.

use std::sync::{Arc, Mutex, MutexGuard};

use moorline_embed::{Config, Embedder, Hub};
use moorline_memory::notes::team::{
    Authority, Changes, Delivery, Erasures, JournalPage, Offer, Position, Receipt, Revision,
    TeamServer, Unerased,
};
use moorline_memory::notes::{Draft, Edit, Kind, Note, NoteText, NoteWithHistory, Scope, Status};
use moorline_memory::paging::Page;
use moorline_memory::tasks::Task;
use moorline_memory::{Code, Error, Memory, Place, Result, copy_store};
use moorline_sql::{Database, Durability};
use moorline_store::{Deadline, Org, SCHEMA, Store, Tx, dump, new_id};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What becomes of one request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Answered,
    NeverArrives,
    AnswerIsLost,
}

type Network = Box<dyn FnMut(&mut Disks) -> Fate + Send>;

pub(crate) struct Disks {
    pub(crate) store: Store,
    backups: Vec<Store>,
    folder: tempfile::TempDir,
}

impl Disks {
    fn empty_store(folder: &tempfile::TempDir) -> Store {
        let hub = Hub { offline: true, ..Hub::new(folder.path().join("models")) };
        let file = folder.path().join(new_id());
        let db = if moorline_test_support::runs_on_postgres() {
            moorline_test_support::database_at(&file, &SCHEMA)
        } else {
            // No test here cuts the power, so commits need not wait for the disk.
            Database::open_sqlite(&file, &SCHEMA, Durability::Rebuildable).unwrap()
        };
        Store::new(db, Embedder::new(Config::new(hub)))
    }

    fn copy_of(&self, store: &Store) -> Store {
        let copy = Self::empty_store(&self.folder);
        copy_store(store, &copy, false, &|_, _| {}).unwrap();
        copy
    }

    pub(crate) fn back_up(&mut self) {
        self.backups.push(self.copy_of(&self.store));
    }

    /// Restores one of the back-ups, counted round from the first, if there is any.
    pub(crate) fn restore(&mut self, which: usize) {
        if let Some(which) = which.checked_rem(self.backups.len()) {
            self.store = self.copy_of(&self.backups[which]);
        }
    }

    pub(crate) fn rebuild(&mut self) {
        self.store = Self::empty_store(&self.folder);
    }
}

#[derive(Clone)]
pub(crate) struct Server {
    disks: Arc<Mutex<Disks>>,
    network: Arc<Mutex<Network>>,
    pub(crate) url: &'static str,
    pub(crate) org: &'static str,
}

impl Server {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let disks = Disks { store: Disks::empty_store(&folder), backups: Vec::new(), folder };
        let network: Network = Box::new(|_| Fate::Answered);
        let (disks, network) = (Arc::new(disks.into()), Arc::new(network.into()));
        Self { disks, network, url: "https://memory.example.com", org: "acme" }
    }

    pub(crate) fn disks(&self) -> MutexGuard<'_, Disks> {
        self.disks.lock().unwrap()
    }

    /// `network` is asked before each request, and may do things to the server just then.
    pub(crate) fn set_network(&self, network: impl FnMut(&mut Disks) -> Fate + Send + 'static) {
        *self.network.lock().unwrap() = Box::new(network);
    }

    pub(crate) fn set_fate(&self, fate: Fate) {
        self.set_network(move |_| fate);
    }

    /// The project, as an admin at the server's own terminal has it.
    pub(crate) fn terminal(&self) -> Memory {
        let memory = Memory::local(self.disks().store.clone(), Place::Named("shop".to_owned()));
        Memory { org: Org::new(self.org), ..memory }
    }

    /// A new machine that is not logged in.
    pub(crate) fn laptop(&self) -> Memory {
        Memory::local(Disks::empty_store(&self.disks().folder), Place::Named("shop".to_owned()))
    }

    pub(crate) fn token(&self, name: &str, authority: Authority) -> Token {
        Token { server: self.clone(), name: name.to_owned(), authority }
    }

    /// A new machine that is logged in as a member.
    pub(crate) fn member(&self, name: &str) -> Memory {
        let member = self.token(name, Authority::Write).log_in(&self.laptop());
        sync(&member);
        member
    }
}

#[derive(Clone)]
pub(crate) struct Token {
    server: Server,
    name: String,
    authority: Authority,
}

fn through_json<T: Serialize + DeserializeOwned>(value: &T) -> T {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

impl Token {
    pub(crate) fn log_in(&self, laptop: &Memory) -> Memory {
        let author = Some(self.name.clone());
        Memory { team: Some(Arc::new(self.clone())), author, ..laptop.clone() }
    }

    pub(crate) fn request<A: Serialize + DeserializeOwned, T: Serialize + DeserializeOwned>(
        &self,
        asked: &A,
        answer: impl FnOnce(&Memory, A) -> Result<T>,
    ) -> Result<T> {
        let fate = (self.server.network.lock().unwrap())(&mut self.server.disks());
        let host = Memory { author: Some(self.name.clone()), ..self.server.terminal() };
        let answer = (fate != Fate::NeverArrives).then(|| answer(&host, through_json(asked)));
        let answer = answer.filter(|_| fate == Fate::Answered);
        answer
            .ok_or_else(|| Error::new(Code::Unavailable, "the server is away"))?
            .map(|it| through_json(&it))
    }
}

impl TeamServer for Token {
    fn url(&self) -> &str {
        self.server.url
    }

    fn project(&self) -> &'static str {
        "shop"
    }

    fn is_named(&self) -> bool {
        true
    }

    fn changes(&self, since: &Position, _: &Deadline) -> Result<Changes> {
        self.request(since, |host, since| host.team_host().changes_since(&since))
    }

    fn add(&self, delivery: &Delivery, _: &Deadline) -> Result<Receipt> {
        self.request(delivery, |host, delivery| host.team_host().receive(delivery))
    }

    fn revise(&self, revision: &Revision, _: &Deadline) -> Result<Note> {
        self.request(revision, |host, revision| host.team_host().receive_revision(revision))
    }

    fn repeat_erasures(&self, erasures: &Erasures, _: &Deadline) -> Result<Unerased> {
        self.request(erasures, |host, it| host.team_host().receive_erasures(&it, self.authority))
    }

    fn exchange(&self, offer: &Offer, _: &Deadline) -> Result<JournalPage> {
        self.request(offer, |host, offer| host.team_host().exchange(&offer, self.authority))
    }

    fn open_tasks(&self, _: usize, _: &Deadline) -> Result<Page<Task>> {
        self.request(&(), |_, ()| Ok(())).map(|()| Page { items: Vec::new(), next_cursor: None })
    }
}

pub(crate) fn logged_out(member: &Memory) -> Memory {
    Memory { team: None, author: None, ..member.clone() }
}

/// Catches up as a call does, and gives what its user is told.
pub(crate) fn sync(member: &Memory) -> Vec<String> {
    let copy = member.team_copy().unwrap().unwrap();
    assert!(copy.sync(|| true).unwrap().is_none());
    copy.take_notices().unwrap()
}

pub(crate) fn upload(member: &Memory) -> Vec<String> {
    let copy = member.team_copy().unwrap().unwrap();
    copy.pull().unwrap();
    copy.queue_unshared().unwrap();
    sync(member)
}

pub(crate) fn draft(content: &str, supersedes: &[&str]) -> Draft {
    let text = NoteText::new("Note".to_owned(), content.to_owned(), Kind::Fact);
    let supersedes = supersedes.iter().map(|id| (*id).to_owned()).collect();
    Draft { supersedes, ..Draft::new(text, Scope::Project) }
}

pub(crate) fn save(memory: &Memory, content: &str) -> String {
    memory.notes().remember(draft(content, &[])).unwrap().note.id
}

pub(crate) fn edit(memory: &Memory, id: &str, content: &str) -> Result<Note> {
    let edit = Edit { content: Some(content.to_owned()), ..Edit::default() };
    memory.notes().update(id, &edit).map(|revised| revised.note)
}

/// Every note in a store, by id.
pub(crate) fn all(memory: &Memory) -> Vec<NoteWithHistory> {
    let load = |tx: &Tx<'_>| {
        dump::notes(tx, "", 10_000)?.into_iter().map(|it| NoteWithHistory::load(tx, it)).collect()
    };
    memory.read(load).unwrap()
}

/// What the active notes say, sorted.
pub(crate) fn active(memory: &Memory) -> Vec<String> {
    let notes = all(memory).into_iter().filter(|it| it.note.status == Status::Active);
    let mut contents: Vec<_> = notes.map(|it| it.note.text.content).collect();
    contents.sort();
    contents
}

/// What a note has said, oldest first.
pub(crate) fn said(memory: &Memory, id: &str) -> Vec<String> {
    let states = memory.notes().history(id).unwrap().into_iter();
    let mut contents: Vec<_> = states.map(|state| state.text.content).collect();
    contents.dedup();
    contents
}
