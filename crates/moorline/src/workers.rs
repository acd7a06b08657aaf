//! The threads on which the synchronous core runs, away from those that serve connections.

use std::sync::OnceLock;

use moorline_tools::{Effect, Entry, catalog};
use serde_json::Value;
use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};

/// The most calls of one [`Queue`] that run at once.
pub(crate) const MOST_RUNNING: usize = 64;

static PLACES: OnceLock<[Semaphore; 2]> = OnceLock::new();

/// Writes may all be waiting for the store's lock, so reads never queue behind them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Queue {
    Reads,
    /// With whatever else may wait long, such as a call to a partner.
    Writes,
}

impl Queue {
    /// The queue of a tool, or of those that the dispatcher is asked to call.
    pub(crate) fn of(entry: &Entry, arguments: &Value) -> Self {
        let reads = |entry: &Entry| entry.spec.effect == Effect::Reads && !entry.spec.open_world;
        let names_read = |call: &Value| {
            call["tool"].as_str().and_then(|name| catalog::find(name).ok()).is_some_and(reads)
        };
        let only_reads = match arguments["batch"].as_array() {
            _ if entry.spec.name != "m3_call" => reads(entry),
            Some(calls) => calls.iter().all(names_read),
            None => names_read(arguments),
        };
        if only_reads { Self::Reads } else { Self::Writes }
    }
}

/// Lowers how many calls run at once, if none has run yet. Each takes a thread, an arena of the
/// allocator and a connection to the store.
pub(crate) fn limit(reads: usize, writes: usize) {
    PLACES.get_or_init(|| [reads, writes].map(|most| Semaphore::new(most.min(MOST_RUNNING))));
}

/// Runs `work` in its turn, on a thread that may block. It fails only if `work` panics.
pub(crate) async fn run<T: Send + 'static>(
    queue: Queue,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, JoinError> {
    let places = PLACES.get_or_init(|| [MOST_RUNNING; 2].map(Semaphore::new));
    let place = places[queue as usize].acquire().await;
    spawn_blocking(move || {
        let _place = place;
        work()
    })
    .await
}
