//! Where indexes are kept: `trees/NAME-HASH/` for each tree, and `cache/` for all.

mod cache;
mod index_file;
mod lock;
mod seed;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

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
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .take(32)
            .collect();
        let hash = ContentHash::of([root.as_os_str().as_encoded_bytes()]).hex(8);
        Self {
            home: home.to_owned(),
            folder: home.join("trees").join(format!("{name}-{hash}")),
            cache: Arc::new(Cache::new(home.join("cache/content.db"))),
            embedder,
            root: root.to_owned(),
        }
    }

    /// Makes the folder, and removes those of trees that are gone.
    pub(crate) fn prepare(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).map_err(|error| Error::data(&self.folder, error))?;
        if let Some(root) = self.root.to_str()
            && !self.folder.join(ROOT_FILE).exists()
        {
            self.replace_file(ROOT_FILE, root.as_bytes())?;
        }
        for entry in fs::read_dir(self.home.join("trees")).into_iter().flatten().flatten() {
            let folder = entry.path();
            let root = fs::read_to_string(folder.join(ROOT_FILE)).unwrap_or_default();
            let is_gone = !root.is_empty() && matches!(Path::new(&root).try_exists(), Ok(false));
            if is_gone
                && folder != self.folder
                && let Err(error) = fs::remove_dir_all(&folder)
            {
                tracing::debug!(%error, root, "the index of a vanished tree stays for now");
            }
        }
        Ok(())
    }

    /// Writes a small file of the folder so that readers see all of it or none.
    pub(crate) fn replace_file(&self, name: &str, content: &[u8]) -> Result<()> {
        let path = self.folder.join(name);
        let write = || -> io::Result<()> {
            let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
            io::Write::write_all(&mut draft, content)?;
            Ok(draft.into_temp_path().persist(&path)?)
        };
        write().map_err(|error| Error::data(&path, error))
    }
}
