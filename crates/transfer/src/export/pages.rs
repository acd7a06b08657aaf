//! The folder of a Markdown export, with its list of the pages that exports have written.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Component, Path};

use moorline_atomic_file::{Access, Draft};
use moorline_memory::Result;

use crate::files::{unreadable, unwritable};
use crate::record::derived_id;

/// A line for each page: its name, a tab, and a digest of it as it was written.
const LIST: &str = ".moorline-files";

pub(super) struct Folder<'a> {
    path: &'a Path,
    /// A digest is empty where the list has none.
    digests: BTreeMap<String, String>,
}

/// A page as it is on disk.
pub(super) struct Page {
    pub(super) text: String,
    /// Whether it is known to differ from what an export wrote.
    pub(super) is_edited: bool,
}

impl<'a> Folder<'a> {
    /// Gives `None` for a folder that has other contents and no list, unless `force`.
    pub(super) fn open(path: &'a Path, force: bool) -> Result<Option<Self>> {
        let mut folder = Self { path, digests: BTreeMap::new() };
        let Some(list) = folder.read(LIST)? else {
            let is_visible =
                |entry: std::fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
            if !force && path.read_dir().is_ok_and(|entries| entries.flatten().any(is_visible)) {
                return Ok(None);
            }
            // An export that is killed can then be run again.
            return folder.save_list().map(|()| Some(folder));
        };
        for line in list.text.lines().filter(|line| !line.is_empty()) {
            let (name, digest) = line.split_once('\t').unwrap_or((line, ""));
            // The list may have been edited or merged, so it is trusted only inside the folder.
            if Path::new(name).components().all(|part| matches!(part, Component::Normal(_))) {
                folder.digests.insert(name.to_owned(), digest.to_owned());
            }
        }
        Ok(Some(folder))
    }

    pub(super) fn listed(&self) -> Vec<String> {
        self.digests.keys().cloned().collect()
    }

    pub(super) fn read(&self, name: &str) -> Result<Option<Page>> {
        let path = self.path.join(name);
        let text = match std::fs::read(&path) {
            Ok(bytes) => String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').to_owned(),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(None);
            }
            Err(error) => return Err(unreadable(&path, error)),
        };
        let written = self.digests.get(name).filter(|it| !it.is_empty());
        Ok(Some(Page { is_edited: written.is_some_and(|it| *it != digest(&text)), text }))
    }

    pub(super) fn write(&mut self, name: &str, text: &str) -> Result<()> {
        write_file(&self.path.join(name), text)?;
        self.digests.insert(name.to_owned(), digest(text));
        Ok(())
    }

    pub(super) fn remove(&mut self, name: &str) -> Result<()> {
        let path = self.path.join(name);
        if path.exists() {
            std::fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
        }
        self.digests.remove(name);
        Ok(())
    }

    pub(super) fn save_list(&self) -> Result<()> {
        let lines = self.digests.iter().flat_map(|(name, digest)| [name, "\t", digest, "\n"]);
        write_file(&self.path.join(LIST), &lines.collect::<String>())
    }
}

/// The same whatever line ends git has given the page.
fn digest(text: &str) -> String {
    derived_id(&text.lines().collect::<Vec<_>>())
}

/// A file that is right already keeps its time, so that editors and sync tools see no change.
fn write_file(path: &Path, text: &str) -> Result<()> {
    if std::fs::read(path).is_ok_and(|now| now == text.as_bytes()) {
        return Ok(());
    }
    Draft::holding(path, Access::Usual, text.as_bytes())
        .and_then(Draft::commit_unsynced)
        .map_err(|error| unwritable(path, error))
}
