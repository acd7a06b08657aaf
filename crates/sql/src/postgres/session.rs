//! One transaction on a borrowed connection.

use std::cell::Cell;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio_postgres::Statement;

use super::dialect;
use super::pool::Lease;
use crate::{Deadline, Error, Org, Result, RowSink, Session, Value};

/// Rows held at a time while a result streams.
const ROWS_AT_ONCE: usize = 256;
/// Statements on the wire at a time.
const PIPELINE_DEPTH: usize = 128;
const MOST_PREPARED: usize = 512;
/// How long a commit may wait, as for a standby that has gone.
const COMMIT_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    /// The server would answer `COMMIT` with success, and roll back.
    Failed,
    Ended,
}

pub(super) struct PostgresSession<'a> {
    lease: Lease<'a>,
    org: Org,
    deadline: Deadline,
    state: Cell<State>,
}

impl<'a> PostgresSession<'a> {
    pub(super) fn new(lease: Lease<'a>, org: &Org, deadline: &Deadline) -> Self {
        Self { lease, org: org.clone(), deadline: deadline.clone(), state: Cell::new(State::Open) }
    }

    fn wait<T>(&self, work: impl Future<Output = Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.lease.wait(&self.deadline, work).inspect_err(|_| self.state.set(State::Failed))
    }

    fn arguments<'v>(&'v self, params: &[Value<'v>]) -> Vec<Value<'v>> {
        params.iter().copied().chain([Value::Text(self.org.as_str())]).collect()
    }

    fn prepare(&self, sql: &str, params: &[Value<'_>]) -> Result<Statement> {
        if let Some(prepared) = self.lease.statements.borrow().get(sql) {
            return Ok(prepared.clone());
        }
        let types: Vec<_> = self.arguments(params).iter().map(dialect::type_of).collect();
        let prepared = self.wait(
            self.lease.client.prepare_typed(&dialect::statement(sql, params.len()), &types),
        )?;
        let mut statements = self.lease.statements.borrow_mut();
        if statements.len() == MOST_PREPARED {
            statements.clear();
        }
        statements.insert(sql.to_owned(), prepared.clone());
        Ok(prepared)
    }
}

impl Session for PostgresSession<'_> {
    fn run(&self, sql: &str, params: &[Value<'_>], sink: &mut RowSink<'_>) -> Result<u64> {
        let statement = self.prepare(sql, params)?;
        let mut rows = std::pin::pin!(
            self.wait(self.lease.client.query_raw(&statement, self.arguments(params)))?
        );
        loop {
            // The sink runs outside the runtime, so that it may use another connection.
            let some: Vec<_> = self.wait(rows.as_mut().take(ROWS_AT_ONCE).try_collect())?;
            some.iter().try_for_each(|row| sink(row))?;
            if some.len() < ROWS_AT_ONCE {
                return Ok(rows.rows_affected().unwrap_or(0));
            }
        }
    }

    fn run_many(&self, sql: &str, rows: &[&[Value<'_>]]) -> Result<u64> {
        let Some(first) = rows.first() else { return Ok(0) };
        let statement = self.prepare(sql, first)?;
        let sent = stream::iter(rows)
            .map(|params| self.lease.client.execute_raw(&statement, self.arguments(params)));
        self.wait(
            sent.buffered(PIPELINE_DEPTH)
                .try_fold(0, |sum, changed| std::future::ready(Ok(sum + changed))),
        )
    }

    fn now(&self) -> Result<i64> {
        let sql = "SELECT CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT)";
        self.wait(self.lease.client.query_typed_one(sql, &[]))?
            .try_get(0)
            .map_err(|it| Error::BadValue(it.to_string()))
    }

    fn commit(self: Box<Self>) -> Result<()> {
        if self.state.get() == State::Failed {
            return Err(Error::Statement("its transaction has been rolled back".to_owned()));
        }
        self.state.set(State::Ended);
        // Cancelling a commit that waits for a standby would report success, so the connection is
        // dropped instead.
        let committed = self.lease.script("COMMIT", &self.deadline.within(COMMIT_PATIENCE));
        committed.map(drop).map_err(|error| {
            self.lease.retire();
            let silent = matches!(error, Error::TimedOut | Error::Cancelled);
            Error::OutcomeUnknown {
                cause: if silent {
                    "its commit was not confirmed in time".into()
                } else {
                    error.to_string()
                },
            }
        })
    }
}

impl Drop for PostgresSession<'_> {
    fn drop(&mut self) {
        let is_open = self.state.get() != State::Ended && !self.lease.is_retired();
        if is_open
            && self.lease.script("ROLLBACK", &Deadline::after(Duration::from_secs(2))).is_err()
        {
            self.lease.retire();
        }
    }
}
