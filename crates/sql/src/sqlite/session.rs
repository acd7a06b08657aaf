//! Running portable statements on a borrowed connection.

use std::time::{SystemTime, UNIX_EPOCH};

use parking_lot::{Mutex, MutexGuard};
use rusqlite::Statement;
use rusqlite::types::{Null, ValueRef};

use super::{Connection, IDLE_READERS};
use crate::{Cells, Deadline, Error, Org, Result, RowSink, Session, Value};

/// A connection on loan. Dropping it rolls back and returns the connection.
pub(super) struct Lease<'a> {
    connection: Option<Connection>,
    owner: Owner<'a>,
}

enum Owner<'a> {
    Readers(&'a Mutex<Vec<Connection>>),
    Writer(MutexGuard<'a, Option<Connection>>),
}

impl<'a> Lease<'a> {
    pub(super) fn reader(connection: Connection, pool: &'a Mutex<Vec<Connection>>) -> Self {
        Self { connection: Some(connection), owner: Owner::Readers(pool) }
    }

    pub(super) fn writer(connection: Connection, slot: MutexGuard<'a, Option<Connection>>) -> Self {
        Self { connection: Some(connection), owner: Owner::Writer(slot) }
    }

    pub(super) fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("a lease holds its connection until it is dropped")
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        connection.stop_at(&Deadline::none());
        if !connection.raw.is_autocommit() && connection.command("ROLLBACK").is_err() {
            return;
        }
        match &mut self.owner {
            Owner::Writer(slot) => **slot = Some(connection),
            Owner::Readers(pool) => {
                let mut pool = pool.lock();
                if pool.len() < IDLE_READERS {
                    pool.push(connection);
                }
            }
        }
    }
}

pub(super) struct SqliteSession<'a> {
    pub(super) lease: Lease<'a>,
    pub(super) org: Org,
}

impl SqliteSession<'_> {
    /// Runs one statement for each list of arguments.
    fn run_each(&self, sql: &str, rows: &[&[Value<'_>]], sink: &mut RowSink<'_>) -> Result<u64> {
        let Some(first) = rows.first() else { return Ok(0) };
        let connection = self.lease.connection();
        // SQLite rolls back by itself after some faults, and would then commit statements singly.
        if connection.raw.is_autocommit() {
            return Err(Error::Statement("its transaction has been rolled back".to_owned()));
        }
        let explain = |error| connection.explain(&error);
        let mut statement =
            connection.raw.prepare_cached(&translate(sql, first.len())).map_err(explain)?;
        let mut changed = 0;
        for params in rows {
            bind(&mut statement, params, &self.org).map_err(explain)?;
            let mut results = statement.raw_query();
            while let Some(row) = results.next().map_err(explain)? {
                sink(&SqliteCells(row))?;
            }
            changed += connection.raw.changes();
        }
        Ok(changed)
    }
}

impl Session for SqliteSession<'_> {
    fn run(&self, sql: &str, params: &[Value<'_>], sink: &mut RowSink<'_>) -> Result<u64> {
        self.run_each(sql, &[params], sink)
    }

    fn run_many(&self, sql: &str, rows: &[&[Value<'_>]]) -> Result<u64> {
        self.run_each(sql, rows, &mut |_| Ok(()))
    }

    fn now(&self) -> Result<i64> {
        Ok(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64)
    }

    fn commit(self: Box<Self>) -> Result<()> {
        // Once begun, a commit runs to its end, so that a timeout always means "not stored".
        self.lease.connection().stop_at(&Deadline::none());
        self.lease.connection().commit()
    }
}

/// The organisation becomes the last argument, and a list a JSON array.
fn translate(sql: &str, arguments: usize) -> String {
    let mut sql = sql.replace(":org", &format!("?{}", arguments + 1));
    while let Some(start) = sql.find("= ANY(") {
        let list = start + "= ANY(".len();
        let end = sql[list..].find(')').map_or(sql.len(), |length| list + length);
        let membership = format!("IN (SELECT value FROM json_each({})", &sql[list..end]);
        sql.replace_range(start..end, &membership);
    }
    sql
}

fn bind(statement: &mut Statement<'_>, params: &[Value<'_>], org: &Org) -> rusqlite::Result<()> {
    for (position, value) in (1_usize..).zip(params) {
        match *value {
            Value::Null => statement.raw_bind_parameter(position, Null),
            Value::Int(number) => statement.raw_bind_parameter(position, number),
            Value::Real(number) => statement.raw_bind_parameter(position, number),
            Value::Text(text) => statement.raw_bind_parameter(position, text),
            Value::Blob(bytes) => statement.raw_bind_parameter(position, bytes),
            Value::Ints(list) => {
                statement.raw_bind_parameter(position, serde_json::json!(list).to_string())
            }
            Value::Texts(list) => {
                statement.raw_bind_parameter(position, serde_json::json!(list).to_string())
            }
        }?;
    }
    statement.raw_bind_parameter(params.len() + 1, org.as_str())
}

struct SqliteCells<'a, 'statement>(&'a rusqlite::Row<'statement>);

impl Cells for SqliteCells<'_, '_> {
    fn cell(&self, index: usize) -> Result<Value<'_>> {
        Ok(match self.0.get_ref(index).map_err(|error| Error::Statement(error.to_string()))? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Int(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Blob(bytes) => Value::Blob(bytes),
            ValueRef::Text(bytes) => Value::Text(
                std::str::from_utf8(bytes).map_err(|error| Error::BadValue(error.to_string()))?,
            ),
        })
    }
}
