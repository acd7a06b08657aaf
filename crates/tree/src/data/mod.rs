//! Where indexes are kept: `trees/NAME-HASH/` for each tree, and `cache/` for all.

mod cache;
mod disposable;
mod index_file;
mod lock;
mod seed;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use moorline_atomic_file::{Access, Draft};
use moorline_embed::Embedder;

pub use self::cache::Cache;
pub use self::index_file::{IndexFile, OpenIndex};
pub use self::lock::WorkLock;
use crate::{ContentHash, Error, Result};

/// Holds the path of the tree that a folder belongs to.
const ROOT_FILE: &str = "root";

/// One tree's place in Moorline's data folder.
pub(crate) struct DataFolder {
    pub(crate) home: PathBuf,
    pub(crate) folder: PathBuf,
    pub(crate) cache: Arc<Cache>,
    pub(crate) embedder: Embedder,
    root: PathBuf,
}

impl DataFolder {
    pub(crate) fn new(home: &Path, root: &Path, embedder: Embedder) -> Self {
        Self {
            home: home.to_owned(),
            folder: home.join("trees").join(folder_name(root)),
            cache: Arc::new(Cache::new(home.join("cache/content.db"))),
            embedder,
            root: root.to_owned(),
        }
    }

    /// Makes the folder, and removes those of trees that are gone.
    pub(crate) fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(|error| Error::data(&self.folder, error))?;
        if let Some(root) = self.root.to_str()
            && root_of(&self.folder).is_none()
        {
            self.replace_file(ROOT_FILE, root.as_bytes())?;
        }
        for entry in fs::read_dir(self.home.join("trees")).into_iter().flatten().flatten() {
            let folder = entry.path();
            let is_gone =
                root_of(&folder).is_some_and(|root| matches!(root.try_exists(), Ok(false)));
            if is_gone
                && folder != self.folder
                && let Err(error) = fs::remove_dir_all(&folder)
            {
                tracing::debug!(%error, ?folder, "the index of a vanished tree stays for now");
            }
        }
        Ok(())
    }

    /// Writes a small file of the folder so that readers see all of it or none.
    pub(crate) fn replace_file(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        (Draft::holding(&path, Access::Private, content).and_then(Draft::commit_unsynced))
            .map_err(|error| Error::data(&path, error))
    }
}

fn folder_name(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c));
    let hash = ContentHash::of([root.as_os_str().as_encoded_bytes()]).hex(8);
    format!("{}-{hash}", plain.take(32).collect::<String>())
}

/// The tree that a folder belongs to, unless the file that says so is damaged.
fn root_of(folder: &Path) -> Option<PathBuf> {
    let root = PathBuf::from(fs::read_to_string(folder.join(ROOT_FILE)).ok()?);
    folder.ends_with(folder_name(&root)).then_some(root)
}
