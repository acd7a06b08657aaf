//! The time and the work that one file may take.

use std::time::{Duration, Instant};

use crate::Skip;

/// Some constructs are walked twice, which doubles the work at each level where they nest. Ordinary
/// code takes less than one step for each byte.
const STEPS_PER_BYTE: usize = 4;
const SPARE_STEPS: usize = 10_000;
const STEPS_PER_LOOK_AT_CLOCK: usize = 32;

/// Counts this thread's own time where the system tells it, so that a busy machine, or a laptop
/// that sleeps in mid-parse, does not make an ordinary file look endless.
#[derive(Clone, Copy)]
pub(crate) struct CpuLimit {
    limit: Duration,
    started: Instant,
    worked_before: Option<Duration>,
}

impl CpuLimit {
    pub(crate) fn new(limit: Duration) -> Self {
        Self { limit, started: Instant::now(), worked_before: thread_time() }
    }

    pub(crate) fn is_spent(&self) -> bool {
        // The wall clock is much the cheaper to read, and never behind.
        self.started.elapsed() > self.limit
            && (self.worked_before.zip(thread_time()))
                .is_none_or(|(before, now)| now.saturating_sub(before) > self.limit)
    }
}

/// What is left for the walk over a parsed file. Steps bound its memory, and the clock its time.
pub(crate) struct Budget {
    steps_left: Result<usize, Skip>,
    time: CpuLimit,
}

impl Budget {
    pub(crate) fn new(text: &str, limit: Duration) -> Self {
        let steps_left = Ok(SPARE_STEPS + STEPS_PER_BYTE * text.len());
        Self { steps_left, time: CpuLimit::new(limit) }
    }

    /// Counts a step. After one refusal every step is refused, so a walk may simply stop at any.
    pub(crate) fn take_step(&mut self) -> Result<(), Skip> {
        self.steps_left = match self.steps_left? {
            0 => Err(Skip::TooDeep),
            left if left % STEPS_PER_LOOK_AT_CLOCK == 0 && self.time.is_spent() => {
                Err(Skip::TimedOut)
            }
            left => Ok(left - 1),
        };
        self.steps_left.map(drop)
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
        let allowance = CpuLimit::new(Duration::from_millis(50));
        std::thread::sleep(Duration::from_millis(100));
        assert!(!allowance.is_spent());
        assert!((0..u32::MAX).any(|_| allowance.is_spent()));
    }
}
