//! The thread that indexes a large backlog while searches go on.

use std::sync::Arc;
use std::time::{Duration, Instant};

use moorline_sql::Deadline;
use parking_lot::{Condvar, Mutex};

use super::update::Updater;

/// Searches wait for the thread until it has run this long, which is enough for most projects.
const PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct Background {
    shared: Arc<(Mutex<State>, Condvar)>,
    stop: Deadline,
}

#[derive(Default)]
struct State {
    running_since: Option<Instant>,
    failure: Option<String>,
}

impl Background {
    /// Starts the thread unless it runs, and waits a little. Gives the reason if it failed.
    pub(super) fn run(&self, updater: &Arc<Updater>, deadline: &Deadline) -> Option<String> {
        let (state, finished) = &*self.shared;
        let mut state = state.lock();
        if state.running_since.is_none() {
            let (shared, updater, stop) =
                (Arc::clone(&self.shared), Arc::clone(updater), self.stop.clone());
            let thread = std::thread::Builder::new().name("markdown".to_owned()).spawn(move || {
                let result =
                    updater.file.with(|open| updater.complete(open, |_| false, &stop, &|_, _| {}));
                *shared.0.lock() = State {
                    running_since: None,
                    failure: result.err().map(|error| error.to_string()),
                };
                shared.1.notify_all();
            });
            match thread {
                Ok(_) => state.running_since = Some(Instant::now()),
                Err(error) => return Some(error.to_string()),
            }
        }
        let left = state
            .running_since
            .map_or(Duration::ZERO, |since| PATIENCE.saturating_sub(since.elapsed()));
        // The search itself needs some of the caller's time.
        let wait = deadline.remaining().map_or(left, |remaining| left.min(remaining / 2));
        finished.wait_while_for(&mut state, |state| state.running_since.is_some(), wait);
        state.failure.clone()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.stop.cancel();
    }
}
