//! What an agent has been told already: one small file for each session and agent.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use moorline_tree::ContentHash;

use super::Event;

const KEPT_FOR: Duration = Duration::from_hours(14 * 24);

/// Holds the file's lock, since an agent's tools run side by side. Without a session or a file,
/// everything is news.
pub(super) struct Said {
    file: Option<File>,
    marks: String,
}

impl Said {
    pub(super) fn open(home: &Path, event: &Event) -> Self {
        let mut marks = String::new();
        let file = path(home, event).and_then(|path| {
            fs::create_dir_all(path.parent()?).ok()?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let mut file = options.read(true).append(true).create(true).open(path).ok()?;
            // Some file systems have no locks, and a repeat does no harm.
            let _ = file.lock();
            file.read_to_string(&mut marks).ok()?;
            Some(file)
        });
        Self { file, marks }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.marks.contains(&mark(key))
    }

    pub(super) fn add(&mut self, key: &str) {
        let mark = mark(key);
        let _ = self.file.as_mut().map(|file| file.write_all(mark.as_bytes()));
        self.marks.push_str(&mark);
    }

    /// Forgets what this agent was told, and all that was said in sessions long over.
    pub(super) fn forget(home: &Path, event: &Event) {
        let _ = path(home, event).map(fs::remove_file);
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

/// A subagent has a context of its own. Ids are hashed, since they come from outside.
fn path(home: &Path, event: &Event) -> Option<PathBuf> {
    let ids = [event.session_id.as_deref()?, event.agent_id.as_deref().unwrap_or_default()];
    Some(folder(home).join(ContentHash::of(ids).hex(16)))
}

fn mark(key: &str) -> String {
    ContentHash::of([key]).hex(8) + "\n"
}
