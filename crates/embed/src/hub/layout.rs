//! Where one model's files lie in the standard cache, and how they get there atomically.

use std::fs;
use std::path::{Path, PathBuf};

use super::is_hex;
use crate::{Error, Result};

pub(super) struct Layout {
    root: PathBuf,
    locks: PathBuf,
}

impl Layout {
    pub(super) fn new(cache_dir: &Path, model: &str) -> Self {
        let folder = format!("models--{}", model.replace('/', "--"));
        Self { root: cache_dir.join(&folder), locks: cache_dir.join(".locks").join(folder) }
    }

    pub(super) fn blob(&self, etag: &str) -> PathBuf {
        self.root.join("blobs").join(etag)
    }

    pub(super) fn partial_blob(&self, etag: &str) -> PathBuf {
        self.blob(&format!("{etag}.incomplete"))
    }

    pub(super) fn lock(&self, etag: &str) -> PathBuf {
        self.locks.join(format!("{etag}.lock"))
    }

    pub(super) fn snapshot(&self, commit: &str, file: &str) -> PathBuf {
        self.root.join("snapshots").join(commit).join(file)
    }

    /// The empty file that records that a commit has no such file.
    pub(super) fn no_exist_marker(&self, commit: &str, file: &str) -> PathBuf {
        self.root.join(".no_exist").join(commit).join(file)
    }

    /// The file that records the size and time at which a blob was last found to have this hash.
    pub(super) fn verified(&self, sha256: &str) -> PathBuf {
        self.root.join(".verified").join(sha256)
    }

    pub(super) fn commit_of(&self, revision: &str) -> Option<String> {
        let commit = fs::read_to_string(self.root.join("refs").join(revision)).ok()?;
        is_hex(commit.trim(), 40).then(|| commit.trim().to_owned())
    }

    pub(super) fn set_commit(&self, revision: &str, commit: &str) -> Result<()> {
        replace_file(&self.root.join("refs").join(revision), |path| fs::write(path, commit))
    }

    /// Makes a blob appear in a snapshot.
    pub(super) fn link(&self, commit: &str, file: &str, etag: &str) -> Result<()> {
        replace_file(&self.snapshot(commit, file), |path| {
            #[cfg(unix)]
            {
                let up = "../".repeat(2 + file.matches('/').count());
                if std::os::unix::fs::symlink(format!("{up}blobs/{etag}"), path).is_ok() {
                    return Ok(());
                }
            }
            let blob = self.blob(etag);
            fs::hard_link(&blob, path).or_else(|_| fs::copy(&blob, path).map(drop))
        })
    }
}

pub(super) fn create_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).map_err(Error::io(parent)))
}

/// Has `create` make a file beside `path`, then moves it into place.
pub(super) fn replace_file(
    path: &Path,
    create: impl FnMut(&Path) -> std::io::Result<()>,
) -> Result<()> {
    create_parent(path)?;
    let temporary = tempfile::Builder::new().make_in(path.with_file_name(""), create);
    temporary.and_then(|it| Ok(it.persist(path)?)).map_err(Error::io(path))
}
