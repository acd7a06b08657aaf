//! Results that depend on content alone, shared by all trees so that a second worktree is cheap.

use std::path::PathBuf;
use std::time::Duration;

use moorline_db::{Database, Deadline, Durability, Org, Result, Schema, params};
use moorline_index::VectorCache;
use parking_lot::Mutex;

use crate::ContentHash;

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
        checksum BIGINT NOT NULL, value BLOB NOT NULL
    );"]],
};

/// Bytes by the hash of everything that they were computed from. A failure is only a miss.
pub struct Cache {
    path: PathBuf,
    database: Mutex<Option<Database>>,
}

impl Cache {
    pub(super) fn new(path: PathBuf) -> Self {
        Self { path, database: Mutex::new(None) }
    }

    /// The value of each key that has one.
    pub fn get(&self, keys: &[ContentHash]) -> Vec<Option<Vec<u8>>> {
        let sql = "SELECT checksum, value FROM entries WHERE org = :org AND key = ?1";
        let found = self.attempt(|database| {
            database.read(&Org::local(), &Deadline::after(PATIENCE), |tx| {
                let find = |key: &ContentHash| {
                    let entry = tx.query_one(sql, params![&key.0[..]], |row| {
                        Ok((row.get::<u64>(0)?, row.get::<Vec<u8>>(1)?))
                    })?;
                    Ok(entry.filter(|(sum, value)| *sum == checksum(value)).map(|(_, value)| value))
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
                    let sql = "INSERT OR REPLACE INTO entries VALUES (?1, :org, ?2, ?3, ?4)";
                    tx.execute(sql, params![position, &key.0[..], checksum(value), value])?;
                }
                tx.execute(
                    "DELETE FROM entries WHERE org = :org AND position < ?1",
                    params![position - CAPACITY_BYTES],
                )
            })
        });
    }

    fn attempt<T>(&self, work: impl FnOnce(&Database) -> Result<T>) -> Option<T> {
        let result = self.database().and_then(|database| {
            work(&database).or_else(|error| {
                if error.is_corrupt() { database.reset().and(Err(error)) } else { Err(error) }
            })
        });
        result
            .inspect_err(|error| tracing::debug!(%error, "the content cache was passed over"))
            .ok()
    }

    fn database(&self) -> Result<Database> {
        let mut slot = self.database.lock();
        slot.take_if(|_| !self.path.exists());
        if let Some(database) = &*slot {
            return Ok(database.clone());
        }
        Ok(slot
            .insert(Database::open_sqlite(&self.path, &SCHEMA, Durability::Rebuildable)?)
            .clone())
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

/// A damaged entry would otherwise spoil every index that is rebuilt from it.
fn checksum(value: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(value)
}
