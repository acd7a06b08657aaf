//! A scratch home and project, and ways to run the binary in them.

mod client;
pub(crate) mod disk;
mod mock_model;
pub(crate) mod mock_provider;
pub(crate) mod postgres;
mod server;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

pub(crate) use client::Client;
pub(crate) use mock_model::{Conduct, MockModel};
use moorline_embed::{Config, Embedder, Hub};
use moorline_sql::{Database, Deadline, Durability, Org, PostgresAddress, Schema, Tx};
use moorline_store::{SCHEMA, Store};
pub(crate) use moorline_test_support::skip;
use serde_json::{Value, json};
pub(crate) use server::{Member, Server, exchange};

/// What the binary needs from the real environment to find git and reach the model hub.
const PASSED_ON: &[&str] = &[
    "PATH",
    "SYSTEMROOT",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "HTTPS_PROXY",
    "https_proxy",
    "NO_PROXY",
    "HF_ENDPOINT",
];

pub(crate) struct Sandbox {
    folder: tempfile::TempDir,
    /// A git repository with no commit.
    pub(crate) project: PathBuf,
    /// `MOORLINE_HOME`.
    pub(crate) home: PathBuf,
    pub(crate) variables: Vec<(&'static str, String)>,
    /// A command that runs the binary, under a limit or on another disk.
    pub(crate) launcher: Vec<String>,
}

/// The binary under test: the one just built, unless `MOORLINE_TEST_BINARY` names another.
pub(crate) fn binary() -> &'static str {
    static NAMED: LazyLock<Option<String>> =
        LazyLock::new(|| std::env::var("MOORLINE_TEST_BINARY").ok());
    NAMED.as_deref().unwrap_or(env!("CARGO_BIN_EXE_moorline"))
}

impl Sandbox {
    /// No model can be had, so search is by keyword. Most tests need no more.
    pub(crate) fn offline() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = moorline_tree::canonical(folder.path()).unwrap();
        std::fs::create_dir(root.join("user")).unwrap();
        let variables = vec![("HF_HUB_OFFLINE", "1".to_owned())];
        let (project, home) = (root.join("shop"), root.join("data"));
        let sandbox = Self { folder, project, home, variables, launcher: Vec::new() };
        sandbox.repository("shop");
        if moorline_test_support::runs_on_postgres() {
            return sandbox.on(&postgres::new_database(&postgres::server().unwrap()));
        }
        sandbox
    }

    /// The store is at this URL.
    pub(crate) fn on(self, url: &str) -> Self {
        let mut sandbox = self.on_sqlite();
        sandbox.variables.push(("MOORLINE_STORE_URL", url.to_owned()));
        sandbox
    }

    /// The store is a file whichever back end the suite runs on, for a test that handles that file.
    pub(crate) fn on_sqlite(mut self) -> Self {
        self.variables.retain(|(name, _)| *name != "MOORLINE_STORE_URL");
        self
    }

    /// The real model, from the user's own cache.
    pub(crate) fn with_model() -> Self {
        static FETCHED: Once = Once::new();
        let mut sandbox = Self::offline();
        sandbox.allow_model();
        FETCHED.call_once(|| drop(sandbox.json(&["model", "fetch"])));
        sandbox
    }

    pub(crate) fn allow_model(&mut self) {
        let hub = Hub::from_variables(|name| std::env::var(name).ok());
        self.variables.retain(|(name, _)| *name != "HF_HUB_OFFLINE");
        self.variables.push(("HF_HUB_CACHE", hub.cache_dir.display().to_string()));
    }

    /// A path beside the project.
    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        moorline_tree::canonical(self.folder.path()).unwrap().join(relative)
    }

    pub(crate) fn repository(&self, relative: &str) -> PathBuf {
        let root = self.path(relative);
        std::fs::create_dir_all(&root).unwrap();
        self.git_in(&root, &["init", "-q", "-b", "main"]);
        root
    }

    /// Writes a file of the project.
    pub(crate) fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.project.join(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub(crate) fn git(&self, arguments: &[&str]) {
        self.git_in(&self.project, arguments);
    }

    pub(crate) fn git_in(&self, folder: &Path, arguments: &[&str]) {
        let mut git = self.program("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments);
        let output = git.current_dir(folder).output().unwrap();
        assert!(output.status.success(), "git {arguments:?}: {output:?}");
    }

    pub(crate) fn commit(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// Any program, in the sandbox's environment and project.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let passed = PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(passed).env("MOORLINE_HOME", &self.home);
        command.env("HOME", self.path("user")).env("USERPROFILE", self.path("user"));
        command.envs(self.variables.iter().cloned());
        if self.project.is_dir() {
            command.current_dir(&self.project);
        }
        command
    }

    pub(crate) fn command(&self, arguments: &[&str]) -> Command {
        let words: Vec<&str> = self.launcher.iter().map(String::as_str).chain([binary()]).collect();
        let mut command = self.program(words[0]);
        command.args(&words[1..]).args(arguments);
        command
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a successful command prints.
    pub(crate) fn text(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a successful command prints under `--json`.
    pub(crate) fn json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[arguments, &["--json"]].concat())).unwrap()
    }

    pub(crate) fn open_gate(&self) {
        self.text(&["config", "set", "mcp.allow_destructive", "true"]);
    }

    /// A server in the project, after its handshake.
    pub(crate) fn serve(&self) -> Client {
        self.serve_in(&self.project)
    }

    /// The same without the model, whatever the sandbox allows.
    pub(crate) fn serve_by_keyword(&self) -> Client {
        let mut command = self.command(&["serve"]);
        let mut client =
            Client::spawn(command.env_remove("HF_HUB_CACHE").env("HF_HUB_OFFLINE", "1"));
        client.initialize("2025-11-25");
        client
    }

    pub(crate) fn serve_in(&self, folder: &Path) -> Client {
        let mut client = Client::spawn(self.command(&["serve"]).current_dir(folder));
        client.initialize("2025-11-25");
        client
    }

    /// The store's URL if it is on PostgreSQL, and otherwise its path.
    pub(crate) fn store_location(&self) -> String {
        let url = self.variables.iter().find(|(name, _)| *name == "MOORLINE_STORE_URL");
        url.map_or_else(|| self.home.join("store.db").display().to_string(), |(_, it)| it.clone())
    }

    /// The store's database, on whichever back end it is.
    pub(crate) fn database(&self) -> Database {
        open_database(&self.store_location(), &SCHEMA).unwrap()
    }

    /// Runs a statement on the store behind the product's back, and counts the rows that it changed.
    pub(crate) fn tamper(&self, statement: &str) -> u64 {
        let run = |tx: &Tx<'_>| tx.execute(statement, &[]);
        self.database().write(&Org::local(), &Deadline::none(), run).unwrap()
    }

    /// What the database and the search index find wrong with themselves.
    pub(crate) fn store_faults(&self) -> Vec<String> {
        let unused = Embedder::new(Config::new(Hub::new(self.path("no-models"))));
        Store::new(self.database(), unused).check_integrity(&Deadline::none()).unwrap()
    }

    /// Whether any file under `MOORLINE_HOME` holds these bytes.
    pub(crate) fn home_holds(&self, needle: &[u8]) -> bool {
        fn holds(path: &Path, needle: &[u8]) -> bool {
            match std::fs::read_dir(path) {
                Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), needle)),
                Err(_) => std::fs::read(path)
                    .is_ok_and(|it| it.windows(needle.len()).any(|at| at == needle)),
            }
        }
        holds(&self.home, needle)
    }
}

pub(crate) fn open_database(location: &str, schema: &Schema) -> moorline_sql::Result<Database> {
    if PostgresAddress::is_url(location) {
        let address = PostgresAddress::new(location);
        Database::open_postgres(&address, schema)
    } else {
        Database::open_sqlite(Path::new(location), schema, Durability::Synced)
    }
}

/// The arguments of `remember_note` for a fact.
pub(crate) fn fact(title: &str, content: &str) -> Value {
    json!({ "title": title, "content": content, "kind": "fact" })
}

/// `base` with the members of `more`.
pub(crate) fn with(mut base: Value, more: Value) -> Value {
    if let (Some(base), Value::Object(more)) = (base.as_object_mut(), more) {
        base.extend(more);
    }
    base
}

/// One key of each object in a list.
pub(crate) fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

/// Waits for something that must happen, long enough for the slowest machine.
pub(crate) fn eventually(what: &str, mut happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !happened() {
        assert!(started.elapsed() < Duration::from_mins(3), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
