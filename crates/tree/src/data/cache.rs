//! Results that depend on content alone, shared by all trees so that a second worktree is cheap.

use std::path::PathBuf;
use std::time::Duration;

use moorline_index::VectorCache;
use moorline_sql::{Database, Deadline, Org, Schema, params};

use super::disposable::Disposable;
use crate::ContentHash;
use crate::packing::{seal, unseal};

/// Past this size the oldest entries go.
const CAPACITY_BYTES: i64 = 512 << 20;

/// Waiting longer for the cache would cost more than it saves.
const PATIENCE: Duration = Duration::from_secs(2);

/// `position` is the number of bytes ever stored up to the end of the entry.
const SCHEMA: Schema = Schema {
    kind: "content cache",
    application_id: i32::from_be_bytes(*b"MLca"),
    migrations: &[&["CREATE TABLE entries (
        position INTEGER PRIMARY KEY, org TEXT NOT NULL, key BLOB NOT NULL UNIQUE,
        value BLOB NOT NULL
    );"]],
};

/// Bytes by the hash of everything that they were computed from. A failure is only a miss.
pub struct Cache(Disposable<Database>);

impl Cache {
    pub(super) fn new(path: PathBuf) -> Self {
        Self(Disposable::new(path, SCHEMA))
    }

    /// The value of each key that has one.
    pub fn get(&self, keys: &[ContentHash]) -> Vec<Option<Vec<u8>>> {
        let sql = "SELECT value FROM entries WHERE org = :org AND key = ?1";
        let found = self.attempt(|database| {
            database.read(&Org::local(), &Deadline::after(PATIENCE), |tx| {
                let find = |key: &ContentHash| {
                    // A damaged entry would otherwise spoil every index that is rebuilt from it.
                    let value = tx.query_one(sql, params![&key.0[..]], |row| {
                        Ok(unseal(row.get(0)?).ok().map(<[u8]>::to_vec))
                    })?;
                    Ok(value.flatten())
                };
                keys.iter().map(find).collect()
            })
        });
        found.unwrap_or_else(|| vec![None; keys.len()])
    }

    /// Stores values under their keys.
    pub fn put(&self, entries: &[(ContentHash, &[u8])]) {
        if entries.is_empty() {
            return;
        }
        self.attempt(|database| {
            database.write(&Org::local(), &Deadline::after(PATIENCE), |tx| {
                let last =
                    "SELECT position FROM entries WHERE org = :org ORDER BY position DESC LIMIT 1";
                let mut position: i64 = tx.query_one(last, &[], |row| row.get(0))?.unwrap_or(0);
                for (key, value) in entries {
                    position += value.len() as i64 + 64;
                    let sql = "INSERT OR REPLACE INTO entries VALUES (?1, :org, ?2, ?3)";
                    tx.execute(sql, params![position, &key.0[..], seal(value)])?;
                }
                tx.execute(
                    "DELETE FROM entries WHERE org = :org AND position < ?1",
                    params![position - CAPACITY_BYTES],
                )
            })
        });
    }

    fn attempt<T>(&self, work: impl Fn(&Database) -> moorline_sql::Result<T>) -> Option<T> {
        self.0
            .with(|database| Ok(database.clone()), |database| Ok(work(database)?))
            .inspect_err(|error| tracing::debug!(%error, "the content cache was passed over"))
            .ok()
    }
}

impl VectorCache for Cache {
    fn get(&self, keys: &[u128]) -> Vec<Option<Vec<u8>>> {
        self.get(&keys.iter().map(|key| ContentHash(key.to_le_bytes())).collect::<Vec<_>>())
    }

    fn put(&self, entries: &[(u128, Vec<u8>)]) {
        let entries =
            entries.iter().map(|(key, value)| (ContentHash(key.to_le_bytes()), value.as_slice()));
        self.put(&entries.collect::<Vec<_>>());
    }
}
