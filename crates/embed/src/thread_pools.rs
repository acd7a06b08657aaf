//! The threads that run models: one text to a core, in two sets so that a query never queues
//! behind bulk work. Their number also bounds the memory that activations take.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rten::ThreadPool;

use crate::Result;

/// How many texts a local model embeds at once.
pub static CORES: LazyLock<usize> =
    LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));

/// For a text that someone is waiting on.
pub(crate) static INTERACTIVE: ThreadPools = ThreadPools::new(|| {});
/// For many texts at once.
pub(crate) static BULK: ThreadPools = ThreadPools::new(lower_priority);

/// Single-thread pools, made as they are needed. A job holds a clone of its pool's `Arc`, so the
/// count of references is the length of that pool's queue.
pub(crate) struct ThreadPools {
    pools: Mutex<Vec<Arc<ThreadPool>>>,
    /// Runs once on each new thread.
    prepare: fn(),
}

impl ThreadPools {
    const fn new(prepare: fn()) -> Self {
        Self { pools: Mutex::new(Vec::new()), prepare }
    }

    pub(crate) fn least_busy(&self) -> Arc<ThreadPool> {
        let mut pools = self.pools.lock();
        match pools.iter().min_by_key(|pool| Arc::strong_count(pool)) {
            Some(pool) if Arc::strong_count(pool) == 1 || pools.len() >= *CORES => Arc::clone(pool),
            _ => {
                let pool = Arc::new(ThreadPool::with_num_threads(1));
                pool.run(self.prepare);
                pools.push(Arc::clone(&pool));
                pool
            }
        }
    }
}

/// Leaves three quarters of a contested core to other work: enough to keep answers quick, without
/// stopping on a busy machine. Only on Linux does this concern one thread and not the process.
fn lower_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(5);
}

/// Maps `items` on every core, keeping their order, and stops at the first error.
pub(crate) fn map_on_all_cores<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::with_capacity(items.len()));
    let drain = || {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else {
                return;
            };
            let result = work(item);
            if result.is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
            results.lock().push((position, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..items.len().min(*CORES) {
            // If no thread can be had, this one does its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, drain);
        }
        drain();
    });
    let mut results = results.into_inner();
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
