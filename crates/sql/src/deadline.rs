use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// When a call must stop: at an instant, or once cancelled. Clones share the cancellation.
#[derive(Debug, Clone, Default)]
pub struct Deadline {
    at: Option<Instant>,
    cancelled: Arc<AtomicBool>,
}

impl Deadline {
    /// No time limit.
    pub fn none() -> Self {
        Self::default()
    }

    /// A limit of `duration` from now.
    pub fn after(duration: Duration) -> Self {
        Self::none().within(duration)
    }

    /// This deadline or `duration` from now, whichever is sooner.
    pub fn within(&self, duration: Duration) -> Self {
        let limits = [self.at, Instant::now().checked_add(duration)];
        Self { at: limits.into_iter().flatten().min(), cancelled: Arc::clone(&self.cancelled) }
    }

    /// Stops the work at its next check.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// The time left, if there is a limit.
    pub fn remaining(&self) -> Option<Duration> {
        self.at.map(|at| at.saturating_duration_since(Instant::now()))
    }

    /// `wait`, or the time left if that is shorter.
    pub fn cap(&self, wait: Duration) -> Duration {
        self.remaining().map_or(wait, |left| left.min(wait))
    }

    /// Fails if the work should stop.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            Err(Error::Cancelled)
        } else if self.remaining() == Some(Duration::ZERO) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }
}
