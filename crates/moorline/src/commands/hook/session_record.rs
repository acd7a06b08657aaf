//! What the hooks remember of a session: small files of hashes and numbers, with nothing that was said.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use moorline_tree::ContentHash;

use super::Event;

const KEPT_FOR: Duration = Duration::from_hours(14 * 24);

/// Holds the file's lock, since an agent's tools run side by side. Without a session or a file,
/// everything is news.
pub(super) struct SessionRecord {
    file: Option<File>,
    lines: String,
}

impl SessionRecord {
    /// What one agent has been told since its context began. A subagent has a context of its own.
    pub(super) fn of_context(home: &Path, event: &Event) -> Self {
        Self::open(context_path(home, event))
    }

    /// What holds for the whole session, through every compaction.
    pub(super) fn of_session(home: &Path, event: &Event) -> Self {
        Self::open(event.session.as_deref().map(|id| path(home, &[id])))
    }

    fn open(path: Option<PathBuf>) -> Self {
        let mut lines = String::new();
        let file = path.and_then(|path| {
            fs::create_dir_all(path.parent()?).ok()?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.read(true).append(true).create(true).open(path).ok()?;
            // Some file systems have no locks, and a repeat does no harm.
            let _ = file.lock();
            file.read_to_string(&mut lines).ok()?;
            Some(file)
        });
        Self { file, lines }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.lines.contains(&mark(key))
    }

    /// Says whether it will be remembered.
    pub(super) fn add(&mut self, key: &str) -> bool {
        self.append(&mark(key))
    }

    /// The value that a name was last given, or 0.
    pub(super) fn number(&self, name: &str) -> u64 {
        let value = |line: &str| line.strip_prefix(name)?.strip_prefix('=')?.parse().ok();
        self.lines.lines().rev().find_map(value).unwrap_or(0)
    }

    pub(super) fn set_number(&mut self, name: &str, value: u64) {
        self.append(&format!("{name}={value}\n"));
    }

    fn append(&mut self, line: &str) -> bool {
        self.lines.push_str(line);
        self.file.as_mut().is_some_and(|file| file.write_all(line.as_bytes()).is_ok())
    }

    /// Forgets what this agent was told, and all about sessions long over.
    pub(super) fn forget_context(home: &Path, event: &Event) {
        let _ = context_path(home, event).map(fs::remove_file);
        for entry in fs::read_dir(folder(home)).into_iter().flatten().flatten() {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}

fn folder(home: &Path) -> PathBuf {
    home.join("hooks")
}

fn context_path(home: &Path, event: &Event) -> Option<PathBuf> {
    Some(path(home, &[event.session.as_deref()?, event.agent.as_deref().unwrap_or_default()]))
}

/// Ids are hashed, since they come from outside.
fn path(home: &Path, ids: &[&str]) -> PathBuf {
    folder(home).join(ContentHash::of(ids).hex(16))
}

fn mark(key: &str) -> String {
    ContentHash::of([key]).hex(8) + "\n"
}
