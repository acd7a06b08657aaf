//! A value that a background thread loads on first use, and loads again later if that fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Error, NotReady, Progress, Result};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const SLOWEST_RETRY: Duration = Duration::from_mins(5);

/// How a loader says that it waits for the network (`Some`), or no longer does (`None`).
pub(crate) type Report<'a> = &'a (dyn Fn(Option<Progress>) + Sync);

type Loader<T> = dyn Fn(Report) -> Result<T> + Send + Sync;

pub(crate) struct Lazy<T> {
    load: Box<Loader<T>>,
    state: Mutex<State<T>>,
    changed: Condvar,
}

enum State<T> {
    Idle,
    Loading,
    Downloading(Progress),
    Ready(Arc<T>),
    Failed { error: Error, at: Instant, pause: Duration },
}

impl<T: Send + Sync + 'static> Lazy<T> {
    pub(crate) fn new(load: impl Fn(Report) -> Result<T> + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            load: Box::new(load),
            state: Mutex::new(State::Idle),
            changed: Condvar::new(),
        })
    }

    pub(crate) fn loaded(&self) -> Option<Arc<T>> {
        match &*self.state.lock() {
            State::Ready(value) => Some(Arc::clone(value)),
            _ => None,
        }
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.start_if_due(&mut self.state.lock(), false);
    }

    /// The value, waiting up to `wait` for a load but never for a download.
    pub(crate) fn get(self: &Arc<Self>, wait: Duration) -> Result<Arc<T>, NotReady> {
        let mut state = self.state.lock();
        self.start_if_due(&mut state, false);
        self.changed.wait_while_for(&mut state, |state| matches!(state, State::Loading), wait);
        match &*state {
            State::Ready(value) => Ok(Arc::clone(value)),
            State::Idle | State::Loading => Err(NotReady::Loading),
            State::Downloading(progress) => Err(NotReady::Downloading(progress.clone())),
            State::Failed { error, .. } => Err(NotReady::Failed(error.clone())),
        }
    }

    /// The value, however long that takes. An earlier failure is retried at once.
    pub(crate) fn fetch(self: &Arc<Self>, mut progress: impl FnMut(&Progress)) -> Result<Arc<T>> {
        let mut state = self.state.lock();
        self.start_if_due(&mut state, true);
        let mut shown = None;
        loop {
            match &*state {
                State::Ready(value) => return Ok(Arc::clone(value)),
                State::Failed { error, .. } => return Err(error.clone()),
                State::Downloading(now) if shown.as_ref() != Some(now) => {
                    let now = shown.insert(now.clone());
                    MutexGuard::unlocked(&mut state, || progress(now));
                }
                _ => self.changed.wait(&mut state),
            }
        }
    }

    fn start_if_due(self: &Arc<Self>, state: &mut State<T>, at_once: bool) {
        let pause = match state {
            State::Idle => FIRST_RETRY,
            State::Failed { at, pause, .. } if at_once || at.elapsed() >= *pause => {
                (*pause * 2).min(SLOWEST_RETRY)
            }
            _ => return,
        };
        let failed = move |error| State::Failed { error, at: Instant::now(), pause };
        let this = Arc::clone(self);
        let spawned =
            std::thread::Builder::new().name("model-loader".to_owned()).spawn(move || {
                let report = |progress: Option<Progress>| {
                    this.set(progress.map_or(State::Loading, State::Downloading));
                };
                let loaded = catch_unwind(AssertUnwindSafe(|| (this.load)(&report)))
                    .unwrap_or_else(|_| {
                        Err(Error::Unsupported("its files crashed the loader".to_owned()))
                    });
                this.set(loaded.map_or_else(failed, |value| State::Ready(Arc::new(value))));
            });
        *state = spawned.map_or_else(|error| failed(Error::inference(error)), |_| State::Loading);
    }

    fn set(&self, state: State<T>) {
        *self.state.lock() = state;
        self.changed.notify_all();
    }
}
