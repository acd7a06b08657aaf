use std::fs::{self, TryLockError};
use std::time::Duration;

use super::File;
use crate::{Deadline, Result};

/// A lock file held while waiting for SQLite's write lock.
///
/// SQLite's busy handler has no queue, so a process that writes back to back would starve the
/// others. It cannot come round again while a waiter holds this lock.
pub(super) struct WriteQueueLock(fs::File);

impl WriteQueueLock {
    pub(super) fn enter(file: &File, deadline: &Deadline) -> Result<Self> {
        let lock = file.open_lock().map_err(|error| file.unavailable(error))?;
        file.wait(deadline, || match lock.try_lock() {
            Ok(()) => Ok(Some(())),
            Err(TryLockError::WouldBlock) => {
                std::thread::sleep(Duration::from_millis(1));
                Ok(None)
            }
            Err(TryLockError::Error(error)) => Err(file.unavailable(error)),
        })?;
        Ok(Self(lock))
    }

    /// A lock file that is not empty remembers that the database was made, and so tells a new file
    /// from one that has lost its contents.
    pub(super) fn record_existence(&self, exists: bool) -> std::io::Result<()> {
        if exists == self.database_has_existed() { Ok(()) } else { self.0.set_len(exists.into()) }
    }

    pub(super) fn database_has_existed(&self) -> bool {
        self.0.metadata().is_ok_and(|it| it.len() > 0)
    }
}

impl Drop for WriteQueueLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}
