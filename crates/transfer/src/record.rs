//! The records of an export, which are also what every other source is turned into.

use moorline_memory::chat::Turn;
use moorline_memory::episodes::Episode;
use moorline_memory::files::{IngestedFile, Passage};
use moorline_memory::links::Link;
use moorline_memory::namespaces::Entry;
use moorline_memory::notes::NoteWithHistory;
use moorline_memory::tasks::Task;
use serde::{Deserialize, Serialize};

/// Raised when an older Moorline would misread an export. New keys do not raise it.
pub const FORMAT_VERSION: u32 = 1;
pub(crate) const FORMAT_NAME: &str = "moorline-export";

/// One line of an export.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
#[allow(missing_docs, reason = "docs/export-and-import.md describes each field")]
pub enum Record {
    /// The first line.
    Header { format: String, version: u32 },
    /// A project, before anything that belongs to it.
    Project(Project),
    /// A note with its history.
    Note(Box<NoteWithHistory>),
    /// A link; without a project, a global one.
    Link {
        #[serde(default, skip_serializing_if = "String::is_empty")]
        project: String,
        #[serde(flatten)]
        link: Link,
    },
    /// An entry of a namespace.
    Entry {
        namespace: String,
        #[serde(flatten)]
        entry: Entry,
    },
    /// A turn of a conversation.
    Turn(Box<Turn>),
    /// A piece of an agent's work.
    Episode(Box<Episode>),
    /// A task.
    Task(Box<Task>),
    /// An ingested file with its text.
    File { file: Box<IngestedFile>, passages: Vec<Passage> },
    /// The last line, whose absence shows that the file was cut short.
    End { records: u64 },
}

/// A project, and the aliases by which a checkout finds it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Project {
    pub(crate) id: String,
    pub(crate) name: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) origins: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) folders: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) root_commits: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) birthmarks: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) inherits: Vec<String>,
}

impl Record {
    /// What reports count it as.
    pub(crate) fn plural(&self) -> &'static str {
        match self {
            Self::Header { .. } | Self::End { .. } => "markers",
            Self::Project(_) => "projects",
            Self::Note(_) => "notes",
            Self::Link { .. } => "links",
            Self::Entry { .. } => "entries",
            Self::Turn(_) => "turns",
            Self::Episode(_) => "episodes",
            Self::Task(_) => "tasks",
            Self::File { .. } => "files",
        }
    }
}

/// The id of something that came without one: the same whenever `parts` are.
pub(crate) fn derived_id(parts: &[&str]) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in parts {
        hasher.update(part.as_bytes()).update(&[0]);
    }
    hasher.finalize().to_hex()[..16].to_owned()
}
