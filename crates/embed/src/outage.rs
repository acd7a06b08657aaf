//! A loaded model that has stopped answering, as one behind a server can.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{Error, Result};

/// A failure that comes sooner than this costs its caller too little to be worth avoiding.
const SLOW: Duration = Duration::from_secs(1);

/// The last failure, until something succeeds.
#[derive(Default)]
pub(crate) struct Outage(Mutex<Option<Failure>>);

struct Failure {
    error: Error,
    pause: Duration,
    retry_at: Instant,
}

impl Outage {
    pub(crate) fn cause(&self) -> Option<Error> {
        self.0.lock().as_ref().map(|failure| failure.error.clone())
    }

    /// Fails at once if the model has just kept a caller waiting in vain. After twice that wait,
    /// one caller is let through to find out for all.
    pub(crate) fn fail_fast(&self) -> Result<()> {
        let now = Instant::now();
        match self.0.lock().as_mut().filter(|it| !it.pause.is_zero()) {
            Some(failure) if now < failure.retry_at => return Err(failure.error.clone()),
            Some(failure) => failure.retry_at = now + failure.pause,
            None => {}
        }
        Ok(())
    }

    /// Runs `work`, and remembers how it ended.
    pub(crate) fn watch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let started = Instant::now();
        let outcome = work();
        let failure = outcome.as_ref().err().map(|error| {
            let waited = started.elapsed();
            let is_silent = waited >= SLOW && !error.may_be_the_texts_fault();
            let pause = if is_silent { waited * 2 } else { Duration::ZERO };
            Failure { error: error.clone(), pause, retry_at: Instant::now() + pause }
        });
        let earlier = std::mem::replace(&mut *self.0.lock(), failure);
        if let (None, Err(error)) = (earlier, &outcome) {
            tracing::warn!(%error, "a text could not be embedded");
        }
        outcome
    }
}
