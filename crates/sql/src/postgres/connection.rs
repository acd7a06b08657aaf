//! One connection, driven by the thread that uses it, and the meaning of its errors.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, SimpleQueryMessage, Statement};

use super::target::Target;
use crate::{Deadline, Error, LOCK_PATIENCE, Result};

/// How often a wait looks whether its call was cancelled.
const TICK: Duration = Duration::from_millis(50);

/// Every query is served by an index, which plans made while the tables were empty must not forget.
/// An acknowledged write is durable whatever the server's default.
const SETTINGS: &str = "
    SET jit = off; SET enable_seqscan = off; SET client_min_messages = warning;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') = 'off'";

pub(super) struct Connection {
    pub(super) client: Client,
    pub(super) statements: RefCell<HashMap<String, Statement>>,
    runtime: OwnRuntime,
    location: String,
    retired: Cell<bool>,
}

/// A runtime that may be dropped on any thread, even inside another runtime.
struct OwnRuntime(Option<Runtime>);

impl OwnRuntime {
    fn run<T>(&self, deadline: &Deadline, work: impl Future<Output = T>) -> Result<T> {
        self.0.as_ref().expect("it is taken only when dropped").block_on(async {
            let mut work = std::pin::pin!(work);
            loop {
                match tokio::time::timeout(deadline.cap(TICK), &mut work).await {
                    Ok(value) => return Ok(value),
                    Err(_) => deadline.check()?,
                }
            }
        })
    }
}

impl Drop for OwnRuntime {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Connection {
    pub(super) fn open(target: &Target, deadline: &Deadline) -> Result<Self> {
        let unavailable =
            |cause: String| Error::Unavailable { location: target.location.clone(), cause };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = OwnRuntime(Some(runtime.map_err(|error| unavailable(error.to_string()))?));
        let client = runtime.run(deadline, connect(target))?.map_err(unavailable)?;
        let (statements, retired) = Default::default();
        let connection =
            Self { client, statements, runtime, location: target.location.clone(), retired };
        connection.script(
            &format!("SET lock_timeout = {}; {SETTINGS}", LOCK_PATIENCE.as_millis()),
            deadline,
        )?;
        Ok(connection)
    }

    /// Waits for the driver. A connection that is lost, or left in mid-statement, is never reused.
    pub(super) fn wait<T>(
        &self,
        deadline: &Deadline,
        work: impl Future<Output = Result<T, tokio_postgres::Error>>,
    ) -> Result<T> {
        let outcome = self
            .runtime
            .run(deadline, work)
            .and_then(|it| it.map_err(|error| self.explain(&error)));
        outcome.inspect_err(|error| {
            if !matches!(error, Error::Statement(_)) {
                self.retire();
            }
        })
    }

    /// Runs statements without arguments, and gives the first cell of the last row.
    pub(super) fn script(&self, sql: &str, deadline: &Deadline) -> Result<Option<String>> {
        let messages = self.wait(deadline, self.client.simple_query(sql))?;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.try_get(0).ok().flatten().map(str::to_owned),
            _ => None,
        }))
    }

    /// Keeps it from going back to the pool.
    pub(super) fn retire(&self) {
        self.retired.set(true);
    }

    pub(super) fn is_retired(&self) -> bool {
        self.retired.get() || self.client.is_closed()
    }

    fn explain(&self, error: &tokio_postgres::Error) -> Error {
        let (location, cause) = (self.location.clone(), cause(error));
        match error.code().map(|state| (state, &state.code()[..2])) {
            Some((&SqlState::LOCK_NOT_AVAILABLE, _)) => {
                Error::Locked { location, waited: LOCK_PATIENCE }
            }
            Some((&SqlState::DATA_CORRUPTED | &SqlState::INDEX_CORRUPTED, _)) => {
                Error::Corrupt { location, cause }
            }
            // Connection, transaction state (a demoted primary), rollback, resources, operator, system.
            None
            | Some(
                (&SqlState::INSUFFICIENT_PRIVILEGE, _)
                | (_, "08" | "25" | "40" | "53" | "57" | "58"),
            ) => Error::Unavailable { location, cause },
            Some(_) => Error::Statement(cause),
        }
    }
}

/// Tries each host, from the one that answered last, and otherwise says why none would do.
async fn connect(target: &Target) -> Result<Client, String> {
    let (hosts, mut causes) = (target.hosts.iter().enumerate(), Vec::new());
    let first = target.preferred.load(Ordering::Relaxed);
    for (position, host) in hosts.cycle().skip(first).take(target.hosts.len()) {
        // The driver's own limit covers each socket only, not a server that accepts and says nothing.
        let each_socket = host.get_connect_timeout().copied().unwrap_or_default();
        let patience = each_socket.saturating_mul(host.get_hosts().len() as u32 + 1);
        match tokio::time::timeout(patience, host.connect(target.tls.clone())).await {
            Ok(Ok((client, wire))) => {
                tokio::spawn(wire);
                target.preferred.store(position, Ordering::Relaxed);
                return Ok(client);
            }
            Ok(Err(error)) => causes.push(cause(&error)),
            Err(_) => causes.push("the server did not answer".to_owned()),
        }
    }
    causes.dedup();
    causes.extend(target.password_fault.clone());
    Err(causes.join("; "))
}

/// The server's message without its detail, which may quote stored text; or the driver's with its causes.
pub(super) fn cause(error: &tokio_postgres::Error) -> String {
    if let Some(server) = error.as_db_error() {
        return server.message().to_owned();
    }
    let chain =
        std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
