use std::fs::{self, TryLockError};
use std::path::Path;
use std::time::Duration;

use moorline_sql::Deadline;

use crate::{Error, Result};

/// Keeps other processes and threads from doing the same work. A kill releases it.
pub struct WorkLock(fs::File);

impl WorkLock {
    pub(crate) fn acquire(path: &Path, deadline: &Deadline) -> Result<Self> {
        let file = fs::File::options().create(true).truncate(false).write(true).open(path);
        let file = file.map_err(|error| Error::data(path, error))?;
        let mut pause = Duration::from_millis(1);
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => deadline.check()?,
                Err(TryLockError::Error(error)) => return Err(Error::data(path, error)),
            }
            std::thread::sleep(deadline.cap(pause));
            pause = (pause * 2).min(Duration::from_millis(25));
        }
    }
}

impl Drop for WorkLock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}
