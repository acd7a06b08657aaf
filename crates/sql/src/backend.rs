//! What a database engine must provide.

use std::path::{Path, PathBuf};

use crate::{Cells, Deadline, Org, Result, Value};

/// Which engine runs the statements, for the few that cannot be portable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// One file, shared by any number of processes.
    Sqlite,
    /// A server with pgvector.
    Postgres,
}

/// What a transaction may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// See one snapshot, blocking nobody.
    Read,
    /// See every commit so far, while no other process writes for the same organisation.
    Write,
}

/// Receives each row of a result.
pub type RowSink<'a> = dyn FnMut(&dyn Cells) -> Result<()> + 'a;

/// A database engine, with its connections.
pub trait Backend: Send + Sync {
    /// Which engine this is.
    fn dialect(&self) -> Dialect;

    /// Where the data lives, fit to show: never with a password.
    fn location(&self) -> &str;

    /// Begins a transaction. Waits and statements end at `deadline`.
    fn begin(
        &self,
        org: &Org,
        access: Access,
        deadline: &Deadline,
    ) -> Result<Box<dyn Session + '_>>;

    /// Removes deleted bytes from the engine's WAL. `false` means that a reader held that back.
    fn scrub(&self, deadline: &Deadline) -> Result<bool>;

    /// The faults that the engine's own check finds.
    fn check_integrity(&self, deadline: &Deadline) -> Result<Vec<String>>;

    /// Writes a consistent copy to a new file while others go on writing.
    fn copy_to(&self, target: &Path, deadline: &Deadline) -> Result<()>;

    /// Runs the engine's own statements outside any transaction, such as building an index, unless
    /// another process is doing so: then it runs none and gives `false`.
    fn maintain(&self, statements: &[String]) -> Result<bool>;

    /// Whether its files have been deleted or replaced since it was opened. It follows them by
    /// itself, but what the caller remembers of its rows may no longer hold.
    fn was_replaced(&self) -> bool {
        false
    }

    /// The WALs that were set aside when the file that they belonged to was moved or replaced. They
    /// hold that file's last writes.
    fn orphaned_wals(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Empties a damaged database that can be rebuilt. One that cannot is refused.
    fn reset(&self) -> Result<()>;
}

/// One open transaction. Dropping it rolls it back.
pub trait Session {
    /// Runs a portable statement, passes its rows to `sink`, and counts the rows that it changed.
    fn run(&self, sql: &str, params: &[Value<'_>], sink: &mut RowSink<'_>) -> Result<u64>;

    /// Runs one statement for each list of arguments. An engine across a network pipelines them.
    fn run_many(&self, sql: &str, rows: &[&[Value<'_>]]) -> Result<u64>;

    /// The engine's clock, in microseconds since the epoch.
    fn now(&self) -> Result<i64>;

    /// Makes the writes durable.
    fn commit(self: Box<Self>) -> Result<()>;
}
