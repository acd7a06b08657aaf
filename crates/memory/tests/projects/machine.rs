//! One store, and folders by their names beside it.

use std::fs;
use std::path::PathBuf;

use moorline_embed::{Config, Embedder, Hub};
use moorline_memory::notes::{Draft, Kind, Listing, NoteText, ReadScope, Scope};
use moorline_memory::project::Description;
use moorline_memory::{Memory, Place};
use moorline_store::{Store, notes};
use moorline_test_support::{Sandbox, git};
use moorline_tree::Checkout;

pub(crate) const SHOP: &str = "https://example.com/acme/shop";
pub(crate) const BLOG: &str = "https://example.com/acme/blog";
pub(crate) const STARTER: &str = "https://example.com/kits/starter";
pub(crate) const NOTHING: [&str; 0] = [];

pub(crate) struct Machine {
    sandbox: Sandbox,
    store: Store,
}

impl Machine {
    pub(crate) fn new() -> Self {
        let sandbox = Sandbox::with(&[]);
        let hub = Hub { offline: true, ..Hub::new(sandbox.dir.join("models")) };
        let file = sandbox.dir.join("store.db");
        let database = moorline_test_support::database_at(&file, &moorline_store::SCHEMA);
        Self { store: Store::new(database, Embedder::new(Config::new(hub))), sandbox }
    }

    pub(crate) fn path(&self, folder: &str) -> PathBuf {
        self.sandbox.path(folder)
    }

    pub(crate) fn write(&self, path: &str) {
        self.sandbox.write(path, path);
    }

    pub(crate) fn git(&self, folder: &str, arguments: &str) -> String {
        fs::create_dir_all(self.path(folder)).unwrap();
        git(&self.path(folder), arguments)
    }

    pub(crate) fn init(&self, folder: &str) {
        self.git(folder, "init -q -b main");
    }

    /// A commit like no other.
    pub(crate) fn commit(&self, folder: &str) {
        self.git(folder, &format!("commit -q --allow-empty -m {}", moorline_store::new_id()));
    }

    /// A repository with a history of its own, and a remote unless that is empty.
    pub(crate) fn repository(&self, folder: &str, origin: &str) {
        self.init(folder);
        self.commit(folder);
        self.set_origin(folder, origin);
    }

    pub(crate) fn clone(&self, from: &str, to: &str, origin: &str) {
        self.git("", &format!("clone -q {from} {to}"));
        self.set_origin(to, origin);
    }

    pub(crate) fn set_origin(&self, folder: &str, origin: &str) {
        if !self.git(folder, "remote").is_empty() {
            self.git(folder, "remote remove origin");
        }
        if !origin.is_empty() {
            self.git(folder, &format!("remote add origin {origin}"));
        }
    }

    /// The files that `jj git init --colocate` and `jj workspace add` leave.
    pub(crate) fn add_jj_workspace(&self, main: &str, workspace: &str) {
        self.sandbox.write(&format!("{main}/.jj/repo/store/git_target"), "../../../.git");
        self.sandbox.write(&format!("{workspace}/.jj/repo"), format!("../../{main}/.jj/repo"));
    }

    pub(crate) fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.path(folder)).unwrap();
    }

    pub(crate) fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub(crate) fn at(&self, place: Place) -> Memory {
        Memory::local(self.store.clone(), place)
    }

    pub(crate) fn memory(&self, folder: &str) -> Memory {
        self.at(Place::Checkout(Checkout::discover(self.path(folder))))
    }

    pub(crate) fn save(&self, folder: &str, title: &str) -> String {
        save(&self.memory(folder), title)
    }

    pub(crate) fn found(&self, folder: &str) -> Vec<String> {
        found(&self.memory(folder))
    }

    pub(crate) fn describe(&self, folder: &str) -> Description {
        self.memory(folder).registry().describe_checkout().unwrap().unwrap()
    }

    pub(crate) fn log_in(&self, folder: &str) {
        self.memory(folder).home_project().unwrap();
        self.memory(folder).registry().mark_logged_in(&self.describe(folder)).unwrap();
    }

    pub(crate) fn is_logged_in(&self, folder: &str) -> bool {
        let id = self.describe(folder).id;
        self.memory(folder).registry().logged_in_projects().unwrap().contains(&id)
    }

    /// Whether the file system records when folders were made. If not, the test says that it is skipped.
    pub(crate) fn has_folder_ids(&self) -> bool {
        let has = moorline_tree::folder_id(&self.sandbox.dir).is_some();
        assert!(has || std::env::var_os("MOORLINE_TEST_REQUIRE_ALL").is_none());
        if !has {
            let notice = b"SKIPPED: a test needs a file system that records creation times\n";
            std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
        }
        has
    }
}

pub(crate) fn save(memory: &Memory, title: &str) -> String {
    let text = NoteText::new(title.to_owned(), format!("About {title}."), Kind::Fact);
    memory.notes().remember(Draft::new(text, Scope::Project)).unwrap().note.id
}

/// The titles of the project's notes, in order.
pub(crate) fn found(memory: &Memory) -> Vec<String> {
    let reach = memory.notes().reach(ReadScope::Project).unwrap();
    let notes = memory.read(|tx| Ok(notes::list(tx, &reach, &Listing::default(), 9999)?)).unwrap();
    let mut titles: Vec<String> = notes.into_iter().map(|note| note.text.title).collect();
    titles.sort();
    titles
}
