//! The PostgreSQL back end: a pool of connections to whichever named host is the primary.

mod address;
mod connection;
mod dialect;
mod migrate;
mod parameters;
mod pool;
mod session;
mod target;
mod tls;

use std::path::Path;

pub use address::PostgresAddress;

use self::pool::Pool;
use self::session::PostgresSession;
use self::target::Target;
use crate::{Access, Backend, Deadline, Dialect, Error, Org, Result, Schema, Session};

/// The advisory locks that are no organisation's.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"moor:mig");
const MAINTENANCE_LOCK: i64 = i64::from_be_bytes(*b"moor:ddl");

pub(crate) struct Postgres {
    pool: Pool,
    schema: Schema,
}

impl Postgres {
    pub(crate) fn open(address: &PostgresAddress, schema: Schema) -> Result<Self> {
        let target = Target::of(address)
            .map_err(|cause| Error::Unavailable { location: address.to_string(), cause })?;
        let pool = Pool::new(target);
        migrate::to_current(&pool, &schema)?;
        Ok(Self { pool, schema })
    }
}

impl Backend for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn location(&self) -> &str {
        self.pool.location()
    }

    fn begin(
        &self,
        org: &Org,
        access: Access,
        deadline: &Deadline,
    ) -> Result<Box<dyn Session + '_>> {
        let begin = match access {
            Access::Read => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY".to_owned(),
            // One writer for each organisation, as with SQLite; one that freezes loses its turn.
            Access::Write => format!(
                "BEGIN ISOLATION LEVEL READ COMMITTED READ WRITE;
                 SET LOCAL idle_in_transaction_session_timeout = '60s';
                 SELECT pg_advisory_xact_lock({})",
                xxhash_rust::xxh3::xxh3_64(org.as_str().as_bytes()).cast_signed() / 2
            ),
        };
        let (lease, version) =
            self.pool.start(access, &format!("{begin}; {}", migrate::READ_VERSION), deadline)?;
        let session = PostgresSession::new(lease, org, deadline);
        self.schema.accept(version.and_then(|it| it.parse().ok()).unwrap_or(0), self.location())?;
        Ok(Box::new(session))
    }

    /// The server's own files are beyond a client's reach.
    fn scrub(&self, _: &Deadline) -> Result<bool> {
        Ok(true)
    }

    /// So is their check, which is `pg_amcheck`'s job and takes an administrator.
    fn check_integrity(&self, _: &Deadline) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn copy_to(&self, _: &Path, _: &Deadline) -> Result<()> {
        Err(self.refusal("it is no file; use pg_dump, or `moorline store copy main FILE`"))
    }

    fn reset(&self) -> Result<()> {
        Err(self.refusal("it cannot be rebuilt, so it is never reset"))
    }

    fn maintain(&self, statements: &[String]) -> Result<bool> {
        let patient = Deadline::none();
        let (lease, locked) = self.pool.start(
            Access::Write,
            &format!("SELECT pg_try_advisory_lock({MAINTENANCE_LOCK})"),
            &patient,
        )?;
        if locked.as_deref() != Some("t") {
            return Ok(false);
        }
        // Closing the connection gives up the lock and the settings, however this ends.
        lease.retire();
        lease.script("SET lock_timeout = 0", &patient)?;
        statements.iter().try_for_each(|sql| lease.script(sql, &patient).map(drop))?;
        lease.script("SELECT pg_advisory_unlock_all()", &patient).map(|_| true)
    }
}

impl Postgres {
    fn refusal(&self, cause: &str) -> Error {
        Error::Unavailable { location: self.location().to_owned(), cause: cause.to_owned() }
    }
}
