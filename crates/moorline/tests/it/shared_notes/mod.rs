//! Notes that are files of the repository, and corrections that keep to their branch.

mod bad_input;
mod by_hand;
mod corrections;
mod export;
mod files;
mod merges;
mod three_clones;
#[cfg(unix)]
mod walk_through;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Client, Sandbox, fact, with};

const HTTP: &str = "\
def fetch(url, session):
    headers = build_headers(session)
    trace('fetching', url)
    for attempt in range(3):
        response = session.get(url, headers=headers)
        if response.ok:
            return response
    raise Unreachable(url)


def post(url, session):
    return session.post(url)
";
const THREE: &str = "`fetch` makes 3 attempts before it raises `Unreachable`.";
const FIVE: &str = "`fetch` makes 5 attempts before it raises `Unreachable`.";
const FOLDER: &str = ".moorline/notes";

fn retries() -> Value {
    with(fact("Retries", THREE), json!({ "anchors": ["http.py::fetch"] }))
}

fn shared(note: Value) -> Value {
    with(note, json!({ "shared": true }))
}

fn project() -> Sandbox {
    let sandbox = Sandbox::offline();
    sandbox.write("http.py", HTTP);
    sandbox.commit("Fetch");
    sandbox
}

/// A project with one shared note on `fetch`, committed.
fn project_with_note() -> (Sandbox, String) {
    let sandbox = project();
    let id = sandbox.serve().remember(shared(retries()));
    sandbox.commit("Note the retries");
    (sandbox, id)
}

impl Sandbox {
    /// Another machine with a clone of what is checked out, and no store.
    fn cloned(&self, options: &[&str]) -> Self {
        let other = Self::offline();
        fs::remove_dir_all(&other.project).unwrap();
        let from = format!("file://{}", self.project.display());
        other.git_in(
            &other.path(""),
            &[&["clone", "-q", "--single-branch", &from, "shop"], options].concat(),
        );
        other
    }

    fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{text} should have {old}");
        self.write(path, text.replace(old, new));
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.project.join(path)).unwrap()
    }

    fn attempts(&self, count: u32) {
        let text = self.read("http.py");
        let (before, after) = text.split_once("range(").unwrap();
        self.write(
            "http.py",
            format!("{before}range({count}){}", after.split_once(')').unwrap().1),
        );
    }

    /// The paths of the note files and confirmations, in order.
    fn note_files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.project.join(FOLDER)).into_iter().flatten();
        let name = |it: std::io::Result<fs::DirEntry>| {
            format!("{FOLDER}/{}", it.unwrap().file_name().display())
        };
        let mut paths: Vec<String> = entries.map(name).collect();
        paths.sort();
        paths
    }

    fn note_file(&self) -> String {
        self.note_files()
            .into_iter()
            .find(|it| moorline_formats::markdown::is_markdown(it))
            .unwrap()
    }

    fn add_worktree(&self, branch: &str) -> PathBuf {
        let folder = self.path(branch);
        self.git(&["worktree", "add", "-q", "-b", branch, folder.to_str().unwrap()]);
        folder
    }
}

impl Client {
    fn note(&mut self, id: &str) -> Value {
        self.call("hydrate", json!({ "item_id": id }))["item"].take()
    }

    /// Its severity, or else its state.
    fn verdict(&mut self, id: &str) -> String {
        verdict(&self.note(id))
    }

    /// The notes that each way of finding the one on `fetch` gives. They must agree.
    #[track_caller]
    fn found(&mut self) -> Vec<Value> {
        let ways = [
            ("semantic_search", json!({ "query": "fetch attempts" })),
            ("list_notes", json!({})),
            ("recent_context", json!({})),
            ("recent_context", json!({ "paths": ["http.py"] })),
        ];
        let lists = ways.map(|(tool, arguments)| {
            self.call(tool, arguments)["items"].as_array().unwrap().clone()
        });
        let seen = |list: &[Value]| {
            let mut seen: Vec<_> = list
                .iter()
                .map(|it| (it["item_id"].to_string(), it["earlier_form"].to_string(), verdict(it)))
                .collect();
            seen.sort();
            seen
        };
        assert!(lists.iter().all(|it| seen(it) == seen(&lists[0])), "{lists:#?}");
        lists[1].clone()
    }

    /// The same where there must be just one.
    #[track_caller]
    fn only(&mut self) -> Value {
        let mut found = self.found();
        assert_eq!(found.len(), 1, "{found:#?}");
        found.remove(0)
    }
}

fn verdict(item: &Value) -> String {
    let freshness = &item["freshness"];
    freshness["severity"].as_str().or(freshness["state"].as_str()).unwrap_or("unmoored").to_owned()
}

fn read_hook(sandbox: &Sandbox) -> String {
    let event = json!({ "tool_name": "Read", "tool_input": { "file_path": sandbox.project.join("http.py") } });
    crate::code::hooks::hook(sandbox, "after-tool", event)
}
