//! What the file system says about a file, as evidence that it has not changed.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The coarsest clock of a file system in use (FAT's), in nanoseconds.
const CLOCK_TICK: u64 = 2_000_000_000;

/// A file's size, times and identity, taken before its content is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(crate) size: u64,
    /// Nanoseconds since the epoch, as is `changed`.
    pub(crate) modified: i64,
    pub(crate) changed: i64,
    pub(crate) inode: u64,
    /// Whether the file's times were old enough that any later write had to move them.
    pub(crate) settled: bool,
}

impl Stamp {
    pub(crate) fn new(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        let (changed, inode) = change_time_and_inode(metadata);
        let now = nanoseconds(SystemTime::now());
        let settled = [modified, changed].iter().all(|time| now.abs_diff(*time) > CLOCK_TICK);
        Self { size: metadata.len(), modified, changed, inode, settled }
    }

    /// The stamp of whatever is at `path`, without following a link.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().map(|metadata| Self::new(&metadata))
    }

    /// When the file was last written, as far as that is believable: never later than now.
    pub(crate) fn written(&self) -> i64 {
        self.modified.min(nanoseconds(SystemTime::now()))
    }

    /// Whether what was read after this stamp is still there at the `later` one.
    pub(crate) fn vouches_for(&self, later: &Self) -> bool {
        self.settled && *self == Self { settled: true, ..*later }
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH)
        .map_or(0, |since| i64::try_from(since.as_nanos()).unwrap_or(i64::MAX))
}

#[cfg(unix)]
fn change_time_and_inode(metadata: &Metadata) -> (i64, u64) {
    use std::os::unix::fs::MetadataExt;
    let seconds = metadata.ctime().wrapping_mul(1_000_000_000);
    (seconds.wrapping_add(metadata.ctime_nsec()), metadata.ino())
}

/// The creation time stands in for both: it moves when a file is replaced.
#[cfg(not(unix))]
fn change_time_and_inode(metadata: &Metadata) -> (i64, u64) {
    (metadata.created().map_or(0, nanoseconds), 0)
}
