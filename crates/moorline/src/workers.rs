//! The threads on which the synchronous core runs, away from those that serve connections.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::timeout;

/// Enough to keep a core busy while some of them wait for the disk.
const TURNS_PER_CORE: usize = 4;
/// When nothing finishes for this long, the calls are waiting for a lock or a partner. They go on
/// outside the count. Their own age would not tell: on busy cores all calls are slow.
const STANDSTILL: Duration = Duration::from_millis(100);
/// After this many such stretches a call stops counting even though others finish.
const STRETCHES: usize = 20;

static TURNS: OnceLock<Turns> = OnceLock::new();

/// From now on, only a few calls for each core run at once. More would finish no sooner, and each
/// takes a thread, an arena of the allocator and a connection to the store.
pub(crate) fn take_turns() {
    TURNS.get_or_init(|| Turns::new(TURNS_PER_CORE * *moorline_embed::CORES, STANDSTILL));
}

/// Runs `work` on a thread that may block. It fails only if `work` panics.
pub(crate) async fn run<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    match TURNS.get() {
        Some(turns) => turns.run(work).await,
        None => spawn_blocking(work).await,
    }
}

struct Turns {
    places: Semaphore,
    standstill: Duration,
    finished: AtomicUsize,
}

impl Turns {
    fn new(places: usize, standstill: Duration) -> Self {
        Self { places: Semaphore::new(places), standstill, finished: AtomicUsize::new(0) }
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, JoinError> {
        let place = self.places.acquire().await;
        let mut running = spawn_blocking(work);
        for _ in 0..STRETCHES {
            let before = self.finished.load(Ordering::Relaxed);
            if let Ok(outcome) = timeout(self.standstill, &mut running).await {
                self.finished.fetch_add(1, Ordering::Relaxed);
                return outcome;
            }
            if self.finished.load(Ordering::Relaxed) == before {
                break;
            }
        }
        drop(place);
        running.await
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier};

    use tokio::task::JoinSet;

    use super::*;

    /// What twelve calls of `work` give, with two places among them.
    async fn twelve<T: Send + 'static>(
        standstill: Duration,
        work: impl Fn() -> T + Clone + Send + 'static,
    ) -> Vec<T> {
        let turns = Arc::new(Turns::new(2, standstill));
        let calls = (0..12).map(|_| {
            let (turns, work) = (Arc::clone(&turns), work.clone());
            async move { turns.run(work).await.unwrap() }
        });
        calls.collect::<JoinSet<_>>().join_all().await
    }

    #[tokio::test]
    async fn no_more_run_at_once_than_there_are_places() {
        let running = Arc::new(AtomicUsize::new(0));
        let together = twelve(Duration::from_hours(1), move || {
            running.fetch_add(1, Ordering::SeqCst);
            std::thread::sleep(Duration::from_millis(5));
            running.fetch_sub(1, Ordering::SeqCst)
        });
        assert!(together.await.iter().all(|count| *count <= 2));
    }

    #[tokio::test]
    async fn work_that_waits_gives_up_its_place() {
        let all = Arc::new(Barrier::new(12));
        assert_eq!(twelve(Duration::from_millis(1), move || all.wait()).await.len(), 12);
    }
}
