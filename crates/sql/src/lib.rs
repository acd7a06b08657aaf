//! Transactions bound to one organisation, over any [`Backend`].
//!
//! The back-end trait sits at the level of statements, not of notes or postings, so that every
//! query in Moorline is written once. The price is a small portable dialect:
//!
//! - `?1`, `?2` … are arguments, and `:org` is the transaction's organisation. A statement that
//!   does not name `:org` is refused.
//! - `column = ANY(?1)` tests membership of a list argument.
//! - Columns are `TEXT` (compared by bytes), `BIGINT`, `DOUBLE PRECISION` or `BLOB`; a boolean is
//!   0 or 1. A table may end in `WITHOUT ROWID`.
//! - `ON CONFLICT`, `RETURNING` and partial indexes work as both databases define them.
//! - In a schema, a line that begins `-- postgres:` is run by PostgreSQL alone.

mod backend;
mod copy;
mod database;
mod deadline;
mod error;
mod org;
mod postgres;
mod schema;
mod sqlite;
mod transaction;
mod value;

pub use backend::{Access, Backend, Dialect, RowSink, Session};
pub use copy::Table;
pub use database::Database;
pub use deadline::Deadline;
pub use error::{Error, Result};
pub use org::Org;
pub use postgres::PostgresAddress;
pub use schema::Schema;
pub use sqlite::{Durability, Occupant, occupant};
pub use transaction::Tx;
pub use value::{Cells, FromValue, Row, ToValue, Value};

/// How long a write waits for its turn before it reports the lock.
const LOCK_PATIENCE: std::time::Duration = std::time::Duration::from_secs(20);
