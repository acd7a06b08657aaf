//! The time that one file may take to parse.

use std::time::{Duration, Instant};

/// Counts this thread's own time where the system tells it, so that a busy machine, or a laptop
/// that sleeps in mid-parse, does not make an ordinary file look endless.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    limit: Duration,
    started: Instant,
    worked_before: Option<Duration>,
}

impl Allowance {
    pub(super) fn new(limit: Duration) -> Self {
        Self { limit, started: Instant::now(), worked_before: thread_time() }
    }

    pub(super) fn is_spent(&self) -> bool {
        // The wall clock is much the cheaper to read, and never behind.
        self.started.elapsed() > self.limit
            && (self.worked_before.zip(thread_time()))
                .is_none_or(|(before, now)| now.saturating_sub(before) > self.limit)
    }
}

#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

#[cfg(not(unix))]
fn thread_time() -> Option<Duration> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn waiting_spends_nothing_and_working_does() {
        let allowance = Allowance::new(Duration::from_millis(50));
        std::thread::sleep(Duration::from_millis(100));
        assert!(!allowance.is_spent());
        assert!((0..u32::MAX).any(|_| allowance.is_spent()));
    }
}
