//! A bounded pool that finds out about a lost server by trying, and so needs no restart.

use std::cell::Cell;
use std::ops::Deref;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::connection::Connection;
use super::target::Target;
use crate::{Access, Deadline, Error, LOCK_PATIENCE, Result};

thread_local! {
    /// A thread that waited for a second connection while holding one could wait for ever.
    static HELD: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Pool {
    target: Target,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Connection>,
    lent: usize,
    lent_to_writers: usize,
}

/// A connection on loan.
pub(super) struct Lease<'a> {
    pool: &'a Pool,
    connection: Option<Connection>,
    access: Access,
}

impl Pool {
    pub(super) fn new(target: Target) -> Self {
        Self { target, state: Mutex::default(), returned: Condvar::new() }
    }

    pub(super) fn location(&self) -> &str {
        &self.target.location
    }

    /// Borrows a connection and runs `script` on it, which must be safe to run again.
    pub(super) fn start(
        &self,
        access: Access,
        script: &str,
        deadline: &Deadline,
    ) -> Result<(Lease<'_>, Option<String>)> {
        let mut lease = self.reserve(access, deadline)?;
        if lease.connection.is_some() {
            match lease.script(script, deadline) {
                // The server has gone or stepped down since, and with it every idle connection.
                Err(Error::Unavailable { .. }) => self.state.lock().idle.clear(),
                outcome => return lease.with(outcome),
            }
        }
        lease.connection = Some(Connection::open(&self.target, deadline)?);
        let outcome = lease.script(script, deadline);
        lease.with(outcome)
    }

    fn reserve(&self, access: Access, deadline: &Deadline) -> Result<Lease<'_>> {
        let patience = Deadline::after(LOCK_PATIENCE);
        let mut state = self.state.lock();
        let most = self.target.most_connections;
        // Writers wait for their lock on the server, and so must leave some connections to readers.
        let is_full = |state: &State| {
            state.lent >= most
                || (access == Access::Write && state.lent_to_writers >= (most * 3 / 4).max(1))
        };
        while is_full(&state) && HELD.get() == 0 {
            deadline.check()?;
            patience.check().map_err(|_| Error::Unavailable {
                location: self.target.location.clone(),
                cause: format!("all {} connections are busy; see pool_max_conns", state.lent),
            })?;
            self.returned.wait_for(&mut state, deadline.cap(Duration::from_millis(100)));
        }
        state.lent += 1;
        state.lent_to_writers += usize::from(access == Access::Write);
        HELD.set(HELD.get() + 1);
        Ok(Lease { pool: self, connection: state.idle.pop(), access })
    }
}

impl Lease<'_> {
    /// A script that failed may have left a transaction open.
    fn with<T>(self, outcome: Result<T>) -> Result<(Self, T)> {
        outcome.inspect_err(|_| self.retire()).map(|value| (self, value))
    }
}

impl Deref for Lease<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("a lease leaves the pool with its connection")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let reusable = self.connection.take().filter(|connection| !connection.is_retired());
        let mut state = self.pool.state.lock();
        state.lent -= 1;
        state.lent_to_writers -= usize::from(self.access == Access::Write);
        HELD.set(HELD.get().saturating_sub(1));
        if state.idle.len() < self.pool.target.most_connections {
            state.idle.extend(reusable);
        }
        self.pool.returned.notify_all();
    }
}
