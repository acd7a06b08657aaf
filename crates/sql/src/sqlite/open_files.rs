//! The files that a connection has open, and whether they are still those at the database's path.
//!
//! People move a store and restore back-ups while servers run. SQLite would then acknowledge writes
//! to a file that nobody reads any more, and replay the old WAL into the back-up. So there is one
//! rule: a connection whose files were replaced is closed without a checkpoint, and opened anew.

use std::fs;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::File;

/// Closing any descriptor of a file drops all of the process's locks on it. So there is one for each
/// file, which is closed only under this lock, once no connection has that file open.
static MAIN_FILES: Mutex<Vec<Arc<MainFile>>> = Mutex::new(Vec::new());

struct MainFile {
    id: FileId,
    descriptor: Mutex<fs::File>,
    /// A process's connections share one mapping of the shm file, and so must share one WAL.
    wal: Mutex<Weak<Wal>>,
}

struct Wal {
    id: FileId,
    /// SQLite keeps a file that it found read-only so until every connection has closed.
    refused_write: AtomicBool,
}

/// Tells a file from another that later has its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FileId(u64, u64);

impl FileId {
    fn of(path: &Path) -> io::Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        #[cfg(unix)]
        return path.metadata().map(|it| Self(it.dev(), it.ino()));
        // Windows lets nobody move or delete an open file, so its name will do.
        #[cfg(not(unix))]
        path.canonicalize()
            .map(|it| Self(0, xxhash_rust::xxh3::xxh3_64(it.as_os_str().as_encoded_bytes())))
    }
}

/// What the first bytes of a file say that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Header {
    Empty,
    /// Ours use a WAL once they have been opened. A fresh back-up does not.
    Database {
        uses_wal: bool,
        application_id: i32,
    },
    Unknown,
}

/// A hold on a database's files. It must outlive any connection to them.
pub(super) struct OpenFiles {
    main: Option<Arc<MainFile>>,
    wal: Option<Arc<Wal>>,
}

/// The main file and the WAL that a connection uses.
pub(super) type Identity = (FileId, Option<FileId>);

impl OpenFiles {
    /// A hold on the file that is at `path` now.
    pub(super) fn take(path: &Path) -> io::Result<Self> {
        let mut open = MAIN_FILES.lock();
        let id = FileId::of(path)?;
        let main = match open.iter().find(|it| it.id == id) {
            Some(shared) => Arc::clone(shared),
            None if path.is_file() => {
                let descriptor = Mutex::new(fs::File::open(path)?);
                let new = Arc::new(MainFile { id, descriptor, wal: Mutex::default() });
                open.push(Arc::clone(&new));
                new
            }
            None => return Err(io::Error::other("it is not a file")),
        };
        Ok(Self { main: Some(main), wal: None })
    }

    /// Whether connections that must close first still have the file at the path open.
    pub(super) fn are_held_by_outdated(file: &File) -> bool {
        Self::take(&file.path).is_ok_and(|mut files| {
            let wal = files.main().wal.lock().upgrade();
            files.wal = wal;
            files.wal.is_some() && !files.are_reusable(file)
        })
    }

    /// Notes the WAL that the connection has just opened.
    pub(super) fn include_wal(&mut self, file: &File) {
        self.wal = FileId::of(&file.wal()).ok().map(|id| {
            let mut shared = self.main().wal.lock();
            let wal = (shared.upgrade().filter(|it| it.id == id))
                .unwrap_or_else(|| Arc::new(Wal { id, refused_write: AtomicBool::new(false) }));
            *shared = Arc::downgrade(&wal);
            wal
        });
    }

    pub(super) fn note_refused_write(&self) {
        if let Some(wal) = &self.wal {
            wal.refused_write.store(true, Ordering::Relaxed);
        }
    }

    pub(super) fn identity(&self) -> Identity {
        (self.main().id, self.wal.as_ref().map(|it| it.id))
    }

    pub(super) fn header(&self) -> io::Result<Header> {
        const LENGTH: usize = 72;
        let (mut file, mut bytes) = (self.main().descriptor.lock(), Vec::with_capacity(LENGTH));
        file.rewind()?;
        Read::by_ref(&mut *file).take(LENGTH as u64).read_to_end(&mut bytes)?;
        Ok(match bytes.as_slice() {
            [] => Header::Empty,
            [.., a, b, c, d]
                if bytes.len() == LENGTH && bytes.starts_with(b"SQLite format 3\0") =>
            {
                let application_id = i32::from_be_bytes([*a, *b, *c, *d]);
                Header::Database { uses_wal: bytes[19] != 1, application_id }
            }
            _ => Header::Unknown,
        })
    }

    /// Whether they have been moved, deleted or overwritten since the WAL was opened.
    pub(super) fn are_replaced(&self, file: &File) -> bool {
        self.wal.as_ref().is_some_and(|wal| {
            FileId::of(&file.path).ok() != Some(self.main().id)
                || FileId::of(&file.wal()).ok() != Some(wal.id)
                || !matches!(self.header(), Ok(Header::Database { uses_wal: true, .. }))
        })
    }

    /// Whether a connection to them may serve another transaction.
    pub(super) fn are_reusable(&self, file: &File) -> bool {
        let takes_writes = |wal: &Wal| !wal.refused_write.load(Ordering::Relaxed);
        self.wal.as_deref().is_some_and(takes_writes) && !self.are_replaced(file)
    }

    fn main(&self) -> &MainFile {
        self.main.as_ref().expect("it is taken only when dropped")
    }
}

impl Drop for OpenFiles {
    fn drop(&mut self) {
        let mut open = MAIN_FILES.lock();
        self.main = None;
        open.retain(|it| Arc::strong_count(it) > 1);
    }
}
