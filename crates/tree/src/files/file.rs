//! One file of a working tree, as it was when last looked at.

use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::Stamp;

/// Names a sequence of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentHash(pub [u8; 16]);

impl ContentHash {
    /// The hash of `parts`, in which the boundaries between them count.
    pub fn of<T: AsRef<[u8]>>(parts: impl IntoIterator<Item = T>) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            let part = part.as_ref();
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        let mut hash = [0; 16];
        hasher.finalize_xof().fill(&mut hash);
        Self(hash)
    }

    /// The first `bytes` bytes, in hexadecimal.
    pub fn hex(&self, bytes: usize) -> String {
        hex::encode(&self.0[..bytes.min(self.0.len())])
    }
}

/// Why a file's text cannot be had.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Skip {
    #[error("too large: {size} bytes, over the limit of {} MiB ({limit} bytes)", limit >> 20)]
    TooLarge { size: u64, limit: u64 },
    #[error("binary data, not text")]
    Binary,
    #[error("a symbolic link, which is never followed")]
    Link,
    #[error("not a regular file")]
    Special,
    #[error("its name is not valid Unicode")]
    OddName,
    #[error("cannot be read: {0}")]
    Unreadable(String),
}

impl From<io::Error> for Skip {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

/// What an index remembers of a file, to tell later whether it has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub(crate) stamp: Stamp,
    /// The hash of its bytes, or of the reason why they cannot be read.
    pub hash: ContentHash,
}

impl Version {
    /// When the file was last written, in microseconds since the epoch.
    pub fn modified(&self) -> i64 {
        self.stamp.written() / 1000
    }
}

/// A file at one moment. A new value replaces it whenever it may have changed.
#[derive(Debug)]
pub struct File {
    root: Arc<Path>,
    path: Arc<str>,
    pub(crate) stamp: Stamp,
    max_bytes: u64,
    obstacle: Option<Skip>,
    hash: OnceLock<ContentHash>,
}

impl File {
    /// Looks at one file without walking the tree. Nothing if it is absent, or if `path`
    /// (relative, with `/`) leaves `root` through `..` or a linked folder.
    pub fn find(root: &Path, path: &str, max_bytes: u64) -> Option<Self> {
        let relative = Path::new(path);
        let descends = relative.components().all(|part| matches!(part, Component::Normal(_)));
        let is_folder =
            |dir: &Path| fs::symlink_metadata(root.join(dir)).is_ok_and(|it| it.is_dir());
        (descends && relative.ancestors().skip(1).all(is_folder))
            .then(|| Self::at(&root.into(), path.into(), max_bytes))?
    }

    pub(super) fn at(root: &Arc<Path>, path: Arc<str>, max_bytes: u64) -> Option<Self> {
        let metadata = fs::symlink_metadata(root.join(&*path)).ok().filter(|it| !it.is_dir())?;
        Some(Self::of(root, path, &metadata, max_bytes))
    }

    pub(super) fn of(
        root: &Arc<Path>,
        path: Arc<str>,
        metadata: &fs::Metadata,
        max_bytes: u64,
    ) -> Self {
        let obstacle = if metadata.is_symlink() {
            Some(Skip::Link)
        } else {
            (!metadata.is_file()).then_some(Skip::Special)
        };
        Self {
            root: Arc::clone(root),
            path,
            stamp: Stamp::new(metadata),
            max_bytes,
            obstacle,
            hash: OnceLock::new(),
        }
    }

    /// An entry that is listed only so that it can be named as skipped.
    pub(super) fn skipped(root: &Arc<Path>, path: Arc<str>, reason: Skip) -> Self {
        Self {
            root: Arc::clone(root),
            path,
            stamp: Stamp::default(),
            max_bytes: 0,
            obstacle: Some(reason),
            hash: OnceLock::new(),
        }
    }

    /// The same file, for a list that holds those of other roots.
    pub(crate) fn by_absolute_path(&self) -> Self {
        Self {
            root: Arc::clone(&self.root),
            path: self.root.join(&*self.path).to_string_lossy().into(),
            obstacle: self.obstacle.clone(),
            hash: self.hash.clone(),
            ..*self
        }
    }

    pub(super) fn is_stamped(&self) -> bool {
        self.stamp != Stamp::default()
    }

    /// Its path from the tree's root, with `/` on every system.
    pub fn path(&self) -> &Arc<str> {
        &self.path
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.stamp.size
    }

    /// Its decoded text, and the version that this text is.
    pub fn read(&self) -> (Version, Result<String, Skip>) {
        let (version, bytes) = self.read_bytes();
        let decode = |bytes: Vec<u8>| {
            Ok(moorline_formats::decode(&bytes).map_err(|_| Skip::Binary)?.into_owned())
        };
        (version, bytes.and_then(decode))
    }

    /// Whether it still has the content of `version`. Reads it only if the stamps leave doubt.
    pub fn holds(&self, version: &Version) -> bool {
        self.is_vouched_for(version)
            || self.hash.get().copied().unwrap_or_else(|| self.read_bytes().0.hash) == version.hash
    }

    /// `version`, which the file holds, under a stamp that will vouch for it if the old one did not.
    pub(crate) fn restamped(&self, version: &Version) -> Option<Version> {
        let was_read = self.hash.get() == Some(&version.hash);
        (was_read && self.stamp.settled && self.stamp != version.stamp)
            .then_some(Version { stamp: self.stamp, ..*version })
    }

    /// Whether its stamp alone shows that it still has the content of `version`.
    pub fn is_vouched_for(&self, version: &Version) -> bool {
        version.stamp.vouches_for(&self.stamp)
    }

    /// Its bytes, and the version that they are.
    pub fn read_bytes(&self) -> (Version, Result<Vec<u8>, Skip>) {
        let bytes = self.obstacle.clone().map_or_else(|| self.load(), Err);
        let hash = match &bytes {
            Ok(bytes) => ContentHash::of([bytes]),
            Err(reason) => ContentHash::of(["skipped", &reason.to_string()]),
        };
        // A read may fail for a passing reason, so a failure is tried again.
        let failed = matches!(bytes, Err(Skip::Unreadable(_)));
        if !failed {
            self.hash.get_or_init(|| hash);
        }
        let stamp = Stamp { settled: self.stamp.settled && !failed, ..self.stamp };
        (Version { stamp, hash }, bytes)
    }

    fn load(&self) -> Result<Vec<u8>, Skip> {
        let (size, limit) = (self.stamp.size, self.max_bytes);
        if size > limit {
            return Err(Skip::TooLarge { size, limit });
        }
        if self.is_open_database() {
            return Err(Skip::Unreadable("it belongs to a database that is in use".to_owned()));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        let size = open(self.root.join(&*self.path))?
            .take(limit.saturating_add(1))
            .read_to_end(&mut bytes)? as u64;
        if size > limit { Err(Skip::TooLarge { size, limit }) } else { Ok(bytes) }
    }

    /// A store may lie in the tree, and closing any descriptor of its files would drop the locks
    /// that this process holds on them.
    fn is_open_database(&self) -> bool {
        let database = self.path.strip_suffix("-shm").unwrap_or(&self.path);
        self.root.join(format!("{database}-shm")).exists()
    }
}

/// Since it was stamped, the file may have become a link or a pipe.
fn open(path: PathBuf) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    options.read(true).open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A coarse clock can give two writes one stamp; a real kernel seldom shows it.
    #[test]
    fn an_equal_stamp_is_trusted_only_once_it_has_settled() {
        let dir = tempfile::tempdir().unwrap();
        let look = |text: &str, settled: bool| {
            fs::write(dir.path().join("a"), text).unwrap();
            let stamp = Stamp { size: 3, modified: 1, changed: 1, inode: 1, settled };
            File { stamp, ..File::find(dir.path(), "a", 100).unwrap() }
        };
        let (recent, settled) = (look("one", false).read().0, look("one", true).read().0);
        assert!(look("one", true).holds(&recent));
        assert!(!look("two", true).holds(&recent));
        assert!(look("two", true).holds(&settled));
        let mut replaced = look("two", true);
        replaced.stamp.changed += 1;
        assert!(!replaced.holds(&settled));
        assert!(!File::find(dir.path(), "a", 100).unwrap().stamp.settled);
    }
}
