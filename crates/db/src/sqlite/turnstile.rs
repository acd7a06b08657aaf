use std::fs::{self, TryLockError};
use std::time::Duration;

use super::File;
use crate::{Deadline, Result};

/// A lock file held while waiting for SQLite's write lock.
///
/// SQLite's busy handler has no queue, so a process that writes back to back would starve the
/// others. It cannot come round again while a waiter stands in the turnstile.
pub(super) struct Turnstile(fs::File);

impl Turnstile {
    pub(super) fn enter(file: &File, deadline: &Deadline) -> Result<Self> {
        let mut path = file.path.clone().into_os_string();
        path.push(".lock");
        let lock = fs::File::options().create(true).truncate(false).write(true).open(path);
        let lock = lock.map_err(|error| file.unavailable(error))?;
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
}

impl Drop for Turnstile {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}
