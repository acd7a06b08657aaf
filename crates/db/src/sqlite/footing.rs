//! The files under a connection, which people move, delete and replace while servers run.
//!
//! SQLite trusts that they stay put. It would acknowledge writes to a file that nobody can read
//! any more, and replay one database's log into the back-up that has taken its place.

use std::fs;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::File;

/// Closing any descriptor of a file drops all of the process's locks on it. So there is one for each
/// file, which is closed only under this lock, once no connection has that file open.
static DESCRIPTORS: Mutex<Vec<Arc<Descriptor>>> = Mutex::new(Vec::new());

/// SQLite maps the log's index into memory in regions of this size.
const MAPPED_REGION: u64 = 32 << 10;

struct Descriptor {
    id: FileId,
    file: Mutex<fs::File>,
    /// The log's index, which a process maps once for all of its connections.
    mapped: Mutex<Weak<LogIndex>>,
}

struct LogIndex {
    id: FileId,
    /// Mending it costs the process its locks on it, so none of its connections may go on with it.
    was_cut: AtomicBool,
}

impl LogIndex {
    fn at(path: &Path) -> Option<Arc<Self>> {
        Some(Arc::new(Self { id: FileId::of(path).ok()?, was_cut: AtomicBool::new(false) }))
    }

    /// Touching a mapping whose file was cut short kills the process, and even closing touches it.
    fn is_still_at(&self, path: &Path) -> bool {
        if FileId::of(path).ok() != Some(self.id) {
            return false;
        }
        if path.metadata().is_ok_and(|it| it.len() < MAPPED_REGION) {
            self.was_cut.store(true, Ordering::Relaxed);
            let file = fs::File::options().write(true).open(path);
            let _ = file.and_then(|file| file.set_len(64 * MAPPED_REGION));
        }
        !self.was_cut.load(Ordering::Relaxed)
    }
}

/// Tells a file from another that later has its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FileId(u64, u64);

impl FileId {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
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
    /// A database that uses a write-ahead log, as ours do once they have been opened.
    Logged,
    /// One that does not, such as a back-up.
    Unlogged {
        application_id: i32,
    },
    Unknown,
}

/// A hold on a database's main file. It must outlive any connection to that file.
pub(super) struct Footing {
    main: Option<Arc<Descriptor>>,
    /// The write-ahead log that the connection has open.
    log: Option<Arc<FileId>>,
    /// The log's index that it uses. Two processes with different ones would overwrite each other.
    log_index: Option<Arc<LogIndex>>,
}

/// Which files a connection uses.
pub(super) type Identity = (FileId, Option<FileId>);

/// Whether a connection's files are still the database.
#[derive(PartialEq, Eq)]
pub(super) enum Standing {
    Firm,
    /// It was never adopted, and has no log.
    Loose,
    /// Only the log has been deleted. The connection can still read it.
    LogDeleted,
    Replaced,
}

impl Footing {
    /// A hold on the file that is at `path` now.
    pub(super) fn take(path: &Path) -> io::Result<Self> {
        let mut descriptors = DESCRIPTORS.lock();
        let id = FileId::of(path)?;
        let main = match descriptors.iter().find(|it| it.id == id) {
            Some(shared) => Arc::clone(shared),
            None if path.is_file() => {
                let new = Arc::new(Descriptor {
                    id,
                    file: Mutex::new(fs::File::open(path)?),
                    mapped: Mutex::default(),
                });
                descriptors.push(Arc::clone(&new));
                new
            }
            None => return Err(io::Error::other("it is not a file")),
        };
        Ok(Self { main: Some(main), log: None, log_index: None })
    }

    /// Notes the log that the connection has just opened.
    pub(super) fn include_log(&mut self, file: &File) {
        self.log = FileId::of(&file.log()).ok().map(|id| {
            let mut open = file.open_log.lock();
            let log = open.upgrade().filter(|it| **it == id).unwrap_or_else(|| Arc::new(id));
            *open = Arc::downgrade(&log);
            log
        });
        let mut mapped = self.descriptor().mapped.lock();
        let index = mapped.upgrade().or_else(|| LogIndex::at(&file.log_index()));
        *mapped = index.as_ref().map(Arc::downgrade).unwrap_or_default();
        drop(mapped);
        self.log_index = index;
    }

    /// Whether other connections of this process keep it to a log's index that has been replaced.
    pub(super) fn has_outdated_index(&self, file: &File) -> bool {
        let path = file.log_index();
        let is_ours =
            self.log_index.as_ref().map_or_else(|| !path.exists(), |it| it.is_still_at(&path));
        self.log.is_some() && !is_ours
    }

    pub(super) fn identity(&self) -> Identity {
        (self.descriptor().id, self.log.as_deref().copied())
    }

    pub(super) fn header(&self) -> io::Result<Header> {
        const LENGTH: usize = 72;
        let (mut file, mut bytes) = (self.descriptor().file.lock(), Vec::with_capacity(LENGTH));
        file.rewind()?;
        Read::by_ref(&mut *file).take(LENGTH as u64).read_to_end(&mut bytes)?;
        Ok(match bytes.as_slice() {
            [] => Header::Empty,
            _ if bytes.len() < LENGTH || !bytes.starts_with(b"SQLite format 3\0") => {
                Header::Unknown
            }
            [.., a, b, c, d] if bytes[19] == 1 => {
                Header::Unlogged { application_id: i32::from_be_bytes([*a, *b, *c, *d]) }
            }
            _ => Header::Logged,
        })
    }

    pub(super) fn standing(&self, file: &File) -> Standing {
        if self.log.is_none() {
            return Standing::Loose;
        }
        let has_index = !self.has_outdated_index(file);
        let has_main = FileId::of(&file.path).is_ok_and(|now| now == self.descriptor().id)
            && self.header().is_ok_and(|header| header == Header::Logged);
        match FileId::of(&file.log()).ok() {
            log if has_main && has_index && log.as_ref() == self.log.as_deref() => Standing::Firm,
            None if has_main => Standing::LogDeleted,
            // Another process has looked in since, and SQLite made it an empty one.
            Some(_) if has_main && has_index && !file.has_log() => Standing::LogDeleted,
            _ => Standing::Replaced,
        }
    }

    fn descriptor(&self) -> &Descriptor {
        self.main.as_ref().expect("a footing has its descriptor until it is dropped")
    }
}

impl Drop for Footing {
    fn drop(&mut self) {
        let mut descriptors = DESCRIPTORS.lock();
        self.main = None;
        descriptors.retain(|it| Arc::strong_count(it) > 1);
    }
}
