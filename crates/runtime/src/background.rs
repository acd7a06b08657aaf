//! Work that calls leave behind: vectors to compute, and logs to scrub after an erasure.
//!
//! The work itself is recorded in the databases, so any process may do it and a kill loses none.
//! This queue only says where to look, and a process with nothing to look at sleeps.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use moorline_memory::Result;
use moorline_store::Deadline;
use moorline_tree::Checkout;
use parking_lot::{Condvar, Mutex};

use crate::{Caller, Context, Service};

/// Lets a burst of writes pass before looking, and spaces out the first retries.
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// One place's turn, so that a large import does not keep the others waiting.
const TURN: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Queue {
    places: Mutex<Vec<Context>>,
    arrived: Condvar,
    attended: AtomicBool,
}

impl Queue {
    fn push(&self, call: Context) {
        let mut places = self.places.lock();
        let is_same = |other: &Context| {
            other.caller.org == call.caller.org
                && other.store_location() == call.store_location()
                && other.checkout().map(Checkout::root) == call.checkout().map(Checkout::root)
        };
        if !places.iter().any(is_same) {
            places.push(call);
        }
        self.arrived.notify_one();
    }

    fn attend(&self) -> ! {
        let mut pause = FIRST_PAUSE;
        loop {
            self.arrived.wait_while(&mut self.places.lock(), |places| places.is_empty());
            std::thread::sleep(FIRST_PAUSE);
            let mut stuck = false;
            let places = std::mem::take(&mut *self.places.lock());
            for mut call in places {
                call.deadline = Deadline::after(TURN);
                let is_sent = call.empty_outbox();
                match call.catch_up().map(|is_done| is_done && is_sent) {
                    Ok(true) => continue,
                    Ok(false) => {}
                    Err(error) => tracing::debug!(%error, "background work will be retried"),
                }
                stuck |= call.deadline.check().is_ok();
                self.push(call);
            }
            if stuck {
                self.arrived.wait_for(&mut self.places.lock(), pause);
            }
            pause = if stuck { (pause * 2).min(LONGEST_PAUSE) } else { FIRST_PAUSE };
        }
    }
}

impl Service {
    /// Loads the model and does the background work on a thread of its own, starting with that of
    /// `callers`.
    pub fn start_background(self: &Arc<Self>, callers: Vec<Caller>) {
        let service = Arc::clone(self);
        self.background.attended.store(true, Ordering::Relaxed);
        std::thread::spawn(move || {
            service.options.embedder.start();
            for caller in callers {
                let call = Context::new(Arc::clone(&service), caller);
                if let Err(error) = call.refresh_documents() {
                    tracing::warn!(%error, "the project's Markdown could not be indexed");
                }
                service.background.push(call);
            }
            service.background.attend()
        });
    }

    /// Has the background thread, if there is one, look at what a call has left behind.
    pub fn leave_chores(&self, call: &Context) {
        if self.background.attended.load(Ordering::Relaxed) {
            let progress = Arc::new(|_: &str, _, _| {});
            self.background.push(Context { progress, seen: None, ..call.unpinned() });
        }
    }
}

impl Context {
    /// Brings the working tree's indexes of Markdown and shared notes up to date.
    pub fn refresh_documents(&self) -> Result<()> {
        if let Some(workspace) = self.workspace() {
            workspace.tree.docs().refresh(&self.deadline, &self.reporter("Indexing Markdown"))?;
        }
        // A fault of theirs is named by the answer that meets it.
        self.working_copy().map(|it| it.problems(&self.deadline)).transpose()?;
        Ok(())
    }

    /// The texts and claims of the store and the working tree that wait for their vectors.
    pub fn pending_embeddings(&self) -> Result<u64> {
        let claims = self.workspace().map(|workspace| workspace.graph.pending(&self.deadline));
        Ok(self.pending_texts()? + claims.transpose()?.unwrap_or(0))
    }

    /// The same without the code graph, whose backlog says nothing about a search of notes.
    pub fn pending_texts(&self) -> Result<u64> {
        let mut pending = 0;
        if self.store_location().exists() {
            let memory = self.memory()?;
            pending += memory.read(|tx| Ok(memory.store.index.pending(tx)?))?;
        }
        if let Some(workspace) = self.workspace() {
            pending += workspace.tree.docs().pending(&self.deadline)?;
            pending += workspace.note_files.index().pending(&self.deadline)?;
        }
        Ok(pending)
    }

    /// Queues again the texts and claims that an embedding server has refused.
    pub fn requeue_refused(&self) -> Result<()> {
        if self.store_location().exists() {
            let memory = self.memory()?;
            memory.store.index.requeue_refused(&memory.org, &self.deadline)?;
        }
        if let Some(workspace) = self.workspace() {
            workspace.tree.docs().requeue_refused(&self.deadline)?;
            workspace.note_files.index().requeue_refused(&self.deadline)?;
            workspace.graph.requeue_refused(&self.deadline)?;
        }
        Ok(())
    }

    /// Does the background work of this call's store and tree, and says whether none is left.
    pub fn catch_up(&self) -> Result<bool> {
        let texts_are_done = self.catch_up_texts()?;
        if let Some(workspace) = self.workspace() {
            workspace.graph.drain(&self.deadline, &self.reporter("Embedding code"))?;
        }
        Ok(texts_are_done && self.pending_embeddings()? == 0)
    }

    /// The same without the code graph.
    pub fn catch_up_texts(&self) -> Result<bool> {
        let progress = self.reporter("Embedding");
        let mut settled = true;
        if self.store_location().exists() {
            let memory = self.memory()?;
            settled = memory.finish_erasure()? & self.follow_model_setting()?;
            memory.store.index.drain(&memory.org, &self.deadline, &progress)?;
            memory.store.index.build_hnsw(&memory.org)?;
        }
        if let Some(workspace) = self.workspace() {
            workspace.note_files.index().drain(&self.deadline, &progress)?;
            workspace.tree.docs().drain(&self.deadline, &progress)?;
        }
        Ok(settled && self.pending_texts()? == 0)
    }
}
