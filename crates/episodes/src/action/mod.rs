//! What a tool's call does, whichever client's tool it is. A new tool is one word in [`TOOLS`].

mod outcome;
mod patch;

pub(crate) use outcome::text_of;
pub use outcome::{Outcome, Status};
pub(crate) use patch::hunks_of_diff;
use serde_json::Value;

use crate::text::is_in;

#[derive(Clone, Copy)]
enum Kind {
    Read,
    Edit,
    Patch,
    Run,
    Save,
}

/// The tools of Claude Code, Codex, Gemini CLI, Cursor, VS Code and `OpenCode`, in lower case.
const TOOLS: [(Kind, &str); 5] = [
    (Kind::Read, "read read_file readfile"),
    (
        Kind::Edit,
        "edit multiedit write notebookedit replace write_file strreplace create_file \
         replace_string_in_file multi_replace_string_in_file insert_edit_into_file",
    ),
    (Kind::Patch, "apply_patch applypatch patch"),
    (
        Kind::Run,
        "bash powershell shell shell_command exec_command local_shell container.exec \
         run_shell_command run_in_terminal",
    ),
    (Kind::Save, "save_memory"),
];
/// Moorline's tools that save, as they end under each client's prefix.
const SAVING: [&str; 5] =
    ["remember_note", "update_note", "memory_write", "memory_handoff", "chatlog_promote"];

const PATH: &[&str] = &["file_path", "filePath", "absolute_path", "notebook_path", "path"];
const OLD: &[&str] = &["old_string", "oldString"];
const NEW: &[&str] = &["new_string", "newString", "new_source"];

/// A call of a tool.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// A file is shown.
    Read {
        /// As the tool was given it.
        path: String,
        /// The first and the last.
        lines: (u32, u32),
    },
    /// Files are written.
    Edit(Vec<FileChange>),
    /// A shell runs a command.
    Run {
        /// As the shell gets it.
        command: String,
        /// Where, if not in the session's folder.
        folder: Option<String>,
    },
    /// Something is saved to memory.
    Save,
    /// Anything else.
    Other,
}

/// What an edit does to one file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FileChange {
    /// As the tool was given it.
    pub path: String,
    /// The parts that are replaced.
    pub hunks: Vec<Hunk>,
    /// The whole new text, if that was given instead.
    pub content: Option<String>,
    /// The whole earlier text, if the tool reports it.
    pub before: Option<String>,
}

/// A replacement. Both texts may hold lines that stay.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hunk {
    /// What was there.
    pub old: String,
    /// What takes its place.
    pub new: String,
    /// A line further up that the tool was given to find the place by.
    pub heading: String,
}

impl Action {
    /// What the tool of this name does with these arguments.
    pub fn of(tool: &str, input: &Value) -> Self {
        let tool = tool.to_lowercase();
        let saves = |name: &str| SAVING.iter().any(|it| name.ends_with(it));
        let inner = std::iter::once(input).chain(input["batch"].as_array().into_iter().flatten());
        let mut dispatched = inner.filter_map(|it| it["tool"].as_str());
        if saves(&tool) || (tool.ends_with("m3_call") && dispatched.any(saves)) {
            return Self::Save;
        }
        let action = match TOOLS.iter().find(|(_, names)| is_in(names, &tool)).map(|it| it.0) {
            Some(Kind::Read) => {
                text(input, PATH).map(|path| Self::Read { path, lines: lines_read(input) })
            }
            Some(Kind::Edit) => Some(Self::Edit(changes(input))),
            Some(Kind::Patch) => (input.as_str().map(str::to_owned))
                .or_else(|| text(input, &["command", "input", "patch", "patchText"]))
                .map(|patch| Self::Edit(patch::changes(&patch))),
            Some(Kind::Run) => Self::of_command(input),
            Some(Kind::Save) => Some(Self::Save),
            None => None,
        };
        action.unwrap_or(Self::Other)
    }

    fn of_command(input: &Value) -> Option<Self> {
        let command = match input.get("command").or_else(|| input.get("cmd"))? {
            Value::Array(words) => {
                let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
                match words[..] {
                    [_, .., "-c" | "-lc" | "-Command" | "/c", script] => script.to_owned(),
                    _ => words.join(" "),
                }
            }
            other => other.as_str()?.to_owned(),
        };
        let folder = text(input, &["workdir", "dir_path", "directory", "working_directory", "cwd"]);
        let folder = folder.map(|it| it.trim_start_matches("file://").to_owned());
        let mut patched =
            if command.contains("apply_patch") { patch::changes(&command) } else { Vec::new() };
        if patched.is_empty() {
            return Some(Self::Run { command, folder });
        }
        for change in &mut patched {
            let folder = std::path::Path::new(folder.as_deref().unwrap_or_default());
            change.path = folder.join(&change.path).to_string_lossy().into_owned();
        }
        Some(Self::Edit(patched))
    }

    /// Adds what a tool's response says of the file before the edit.
    pub fn learn(&mut self, response: &Value) {
        let shown = response.get("returnDisplay").unwrap_or(response);
        if let Self::Edit(changes) = self
            && let [change] = &mut changes[..]
        {
            change.before = text(shown, &["originalFile", "originalContent"]);
        }
    }
}

impl FileChange {
    /// The file after the edit, if the call says enough.
    pub fn after(&self) -> Option<String> {
        self.content.clone().or_else(|| {
            self.hunks.iter().try_fold(unix(self.before.as_deref()?), |text, hunk| {
                text.contains(&hunk.old).then(|| text.replacen(&hunk.old, &hunk.new, 1))
            })
        })
    }

    /// The file before the edit: as the tool reports it, or else by undoing the edit in `today`
    /// where only one place can be meant.
    pub fn before(&self, today: impl FnOnce() -> Option<String>) -> Option<String> {
        self.before.clone().or_else(|| {
            let today = (!self.hunks.is_empty()).then(today)??;
            self.hunks.iter().rev().try_fold(unix(&today), |text, Hunk { old, new, .. }| {
                (!new.is_empty() && text.matches(new).count() == 1)
                    .then(|| text.replacen(new, old, 1))
            })
        })
    }

    /// The first and last line of `text` that it replaces, or if `is_done` has put there.
    pub fn lines_in(&self, text: &str, is_done: bool) -> Option<(u32, u32)> {
        let text = unix(text);
        let ranges = self.hunks.iter().filter_map(|hunk| {
            let sought = if is_done { &hunk.new } else { &hunk.old };
            let first =
                text[..text.find(sought).filter(|_| !sought.is_empty())?].matches('\n').count();
            Some((first as u32 + 1, (first + sought.lines().count()) as u32))
        });
        ranges.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1)))
    }
}

pub(crate) fn unix(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn text(input: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| input[key].as_str()).map(str::to_owned)
}

fn lines_read(input: &Value) -> (u32, u32) {
    let number =
        |keys: &[&str]| keys.iter().find_map(|key| u32::try_from(input[key].as_u64()?).ok());
    let first = number(&["offset", "start_line", "startLine"]).unwrap_or(1).max(1);
    let by_limit = number(&["limit"]).map(|limit| first.saturating_add(limit) - 1);
    (first, by_limit.or_else(|| number(&["end_line", "endLine"])).unwrap_or(u32::MAX))
}

fn changes(input: &Value) -> Vec<FileChange> {
    let several = input["edits"].as_array().or_else(|| input["replacements"].as_array());
    let mut changes: Vec<FileChange> = Vec::new();
    for edit in several.map_or(std::slice::from_ref(input), Vec::as_slice) {
        let Some(path) = text(edit, PATH).or_else(|| text(input, PATH)) else { continue };
        let hunk = text(edit, NEW).map(|new| Hunk {
            old: unix(&text(edit, OLD).unwrap_or_default()),
            new: unix(&new),
            heading: String::new(),
        });
        match changes.iter_mut().find(|it| it.path == path) {
            Some(change) => change.hunks.extend(hunk),
            None => changes.push(FileChange {
                path,
                hunks: Vec::from_iter(hunk),
                content: text(edit, &["content", "contents"]).map(|it| unix(&it)),
                before: None,
            }),
        }
    }
    changes
}
