//! Creating the tables and bringing them to the current format, safely when replicas race.

use super::connection::Connection;
use super::pool::Pool;
use super::{MIGRATION_LOCK, dialect};
use crate::{Access, Deadline, Error, Result, Schema};

pub(super) const READ_VERSION: &str = "SELECT version FROM moorline_format";
/// Asks the catalog's tables, since a cached look-up may miss what a rival has just committed.
const IS_CREATED: &str = "SELECT count(*) FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                          WHERE c.relname = 'moorline_format' AND n.nspname = ANY(current_schemas(false))";

pub(super) fn to_current(pool: &Pool, schema: &Schema) -> Result<()> {
    let patient = Deadline::none();
    let (lease, _) = pool.start(Access::Write, "SELECT 1", &patient)?;
    if version(&lease, schema, pool.location())? == Some(schema.version()) {
        return Ok(());
    }
    // Closing the connection ends the transaction, and its settings, on any failure.
    lease.retire();
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = 0";
    lease.script(&format!("{begin}; SELECT pg_advisory_xact_lock({MIGRATION_LOCK})"), &patient)?;
    let found = version(&lease, schema, pool.location())?;
    if found.is_none() {
        let create = "CREATE TABLE moorline_format (version BIGINT NOT NULL); INSERT INTO moorline_format VALUES (0)";
        lease.script(create, &patient)?;
    }
    for script in schema.scripts_after(found.unwrap_or(0)) {
        lease
            .script(&dialect::definitions(script), &patient)
            .map_err(|error| advise(error, pool.location()))?;
    }
    lease
        .script(
            &format!("UPDATE moorline_format SET version = {}; COMMIT", schema.version()),
            &patient,
        )
        .map(drop)
}

fn version(connection: &Connection, schema: &Schema, location: &str) -> Result<Option<i64>> {
    let number = |sql| {
        Ok(connection.script(sql, &Deadline::none())?.and_then(|it| it.parse().ok()).unwrap_or(0))
    };
    if number(IS_CREATED)? == 0 {
        return Ok(None);
    }
    let found = number(READ_VERSION)?;
    schema.accept(found, location).map(|()| Some(found))
}

/// Turns the usual obstacles to a first start into what an operator should do.
fn advise(error: Error, location: &str) -> Error {
    let (Error::Statement(cause) | Error::Unavailable { cause, .. }) = &error else { return error };
    let advice = if ["vector", "halfvec"].iter().any(|word| cause.contains(&format!("\"{word}\"")))
    {
        "install pgvector 0.7 or later on the server, and have a superuser run CREATE EXTENSION vector in this database"
    } else {
        "Moorline needs a database or schema of its own, in which it may create tables"
    };
    Error::Unavailable { location: location.to_owned(), cause: format!("{cause}; {advice}") }
}
