//! Which version of each file an index holds, and so what it has yet to do.
//!
//! A file's row changes in the transaction that changes its content in the index. So a killed
//! refresh leaves a smaller job and nothing to repair, and if two processes race and the older
//! text wins, the next comparison finds it.

use std::collections::BTreeMap;
use std::sync::Arc;

use moorline_sql::{Result, Tx, params};
use parking_lot::Mutex;

use crate::packing::{decode, encode};
use crate::{File, Snapshot, Version};

/// An index's record of its files.
#[derive(Default)]
pub struct Ledger {
    memo: Mutex<Memo>,
}

#[derive(Default)]
struct Memo {
    generation: Option<i64>,
    versions: BTreeMap<String, Version>,
    plan: Option<(Snapshot, Arc<Plan>)>,
}

/// How an index differs from the working tree.
#[derive(Debug, Default)]
pub struct Plan {
    /// Files whose content is not what was indexed.
    pub changed: Vec<Arc<File>>,
    /// Files that were never indexed.
    pub added: Vec<Arc<File>>,
    /// Indexed files that are gone, or ignored now.
    pub removed: Vec<String>,
    /// Unchanged files whose new stamps would spare the next process from reading them.
    restamped: Vec<(Arc<str>, Version)>,
}

/// A file that was skipped, or read in spite of a fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileProblem {
    /// From the tree's root.
    pub path: String,
    /// What is wrong, for a person to read.
    pub reason: String,
}

/// How the indexing of a file went.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    /// Without a fault.
    Indexed,
    /// Indexed as far as this fault allowed.
    Warned(String),
    /// Left out, for this reason.
    Skipped(String),
}

/// The files of an index, counted.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    /// How many are in it.
    pub indexed: u64,
    /// Those that were left out.
    pub skipped: Vec<FileProblem>,
    /// Those that are in it in spite of a fault.
    pub warnings: Vec<FileProblem>,
}

impl Plan {
    /// How many files are out of step.
    pub fn len(&self) -> usize {
        self.changed.len() + self.added.len() + self.removed.len()
    }

    /// Whether the index matches the tree.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The files to read, those that would give wrong answers first.
    pub fn to_read(&self) -> impl Iterator<Item = &Arc<File>> {
        self.changed.iter().chain(&self.added)
    }

    /// Whether [`Ledger::restamp`] has anything to write.
    pub fn has_new_stamps(&self) -> bool {
        !self.restamped.is_empty()
    }
}

impl Ledger {
    /// The tables that an index's schema must include.
    pub const SCHEMA: &str = "
        CREATE TABLE ledger_files (
            org TEXT NOT NULL, path TEXT NOT NULL, version BLOB NOT NULL,
            skipped BIGINT NOT NULL, problem TEXT, PRIMARY KEY (org, path)
        ) WITHOUT ROWID;
        CREATE TABLE ledger_state (org TEXT PRIMARY KEY, generation BIGINT NOT NULL);";

    /// Compares the index with `files`. When neither has changed, this costs one look-up.
    pub fn plan(&self, tx: &Tx<'_>, files: &Snapshot) -> Result<Arc<Plan>> {
        let generation = Self::generation(tx)?;
        let mut memo = self.memo.lock();
        if memo.generation != Some(generation) {
            let sql = "SELECT path, version FROM ledger_files WHERE org = :org";
            let rows = tx.query(sql, &[], |row| Ok((row.get(0)?, decode(row.get(1)?)?)))?;
            *memo = Memo {
                generation: Some(generation),
                versions: rows.into_iter().collect(),
                plan: None,
            };
        }
        if let Some((_, plan)) = memo.plan.as_ref().filter(|(seen, _)| Arc::ptr_eq(seen, files)) {
            return Ok(Arc::clone(plan));
        }
        let mut plan = Plan::default();
        for (path, file) in files.iter() {
            tx.deadline().check()?;
            match memo.versions.get(&**path) {
                None => plan.added.push(Arc::clone(file)),
                Some(version) if !file.holds(version) => plan.changed.push(Arc::clone(file)),
                Some(version) => plan
                    .restamped
                    .extend(file.restamped(version).map(|new| (Arc::clone(path), new))),
            }
        }
        plan.removed = memo
            .versions
            .keys()
            .filter(|path| !files.contains_key(path.as_str()))
            .cloned()
            .collect();
        let plan = Arc::new(plan);
        memo.plan = Some((Arc::clone(files), Arc::clone(&plan)));
        Ok(plan)
    }

    /// A number that is different after any write; 0 before the first.
    pub fn generation(tx: &Tx<'_>) -> Result<i64> {
        let sql = "SELECT generation FROM ledger_state WHERE org = :org";
        Ok(tx.query_one(sql, &[], |row| row.get(0))?.unwrap_or(0))
    }

    /// The version of `path` that was indexed.
    pub fn version(tx: &Tx<'_>, path: &str) -> Result<Option<Version>> {
        let sql = "SELECT version FROM ledger_files WHERE org = :org AND path = ?1";
        tx.query_one(sql, params![path], |row| decode(row.get(0)?))
    }

    /// Records that the index now holds `version` of `path`.
    pub fn record(tx: &Tx<'_>, path: &str, version: &Version, outcome: &Outcome) -> Result<()> {
        let (skipped, problem) = match outcome {
            Outcome::Indexed => (false, None),
            Outcome::Warned(reason) => (false, Some(reason)),
            Outcome::Skipped(reason) => (true, Some(reason)),
        };
        tx.execute(
            "INSERT OR REPLACE INTO ledger_files VALUES (:org, ?1, ?2, ?3, ?4)",
            params![path, encode(version)?, skipped, problem],
        )?;
        Self::advance(tx)
    }

    /// Records that the index holds nothing of `paths`.
    pub fn forget(tx: &Tx<'_>, paths: &[String]) -> Result<()> {
        tx.execute("DELETE FROM ledger_files WHERE org = :org AND path = ANY(?1)", params![paths])?;
        Self::advance(tx)
    }

    /// Stores the plan's new stamps, for the files that nobody has indexed anew meanwhile.
    pub fn restamp(tx: &Tx<'_>, plan: &Plan) -> Result<()> {
        for (path, version) in &plan.restamped {
            if Self::version(tx, path)?.is_some_and(|held| held.hash == version.hash) {
                let sql = "UPDATE ledger_files SET version = ?2 WHERE org = :org AND path = ?1";
                tx.execute(sql, params![&**path, encode(version)?])?;
            }
        }
        Self::advance(tx)
    }

    /// Counts the files whose paths `include` accepts.
    pub fn tally(tx: &Tx<'_>, include: impl Fn(&str) -> bool) -> Result<Tally> {
        let mut tally = Tally::default();
        let sql = "SELECT path, skipped, problem FROM ledger_files WHERE org = :org ORDER BY path";
        tx.for_each(sql, &[], |row| {
            let (path, skipped): (&str, bool) = (row.get(0)?, row.get(1)?);
            if include(path) {
                tally.indexed += u64::from(!skipped);
                let list = if skipped { &mut tally.skipped } else { &mut tally.warnings };
                list.extend(
                    row.get::<Option<String>>(2)?
                        .map(|reason| FileProblem { path: path.to_owned(), reason }),
                );
            }
            Ok(())
        })?;
        Ok(tally)
    }

    /// Changes the generation. It is random, so an index that was emptied never repeats one.
    pub fn advance(tx: &Tx<'_>) -> Result<()> {
        tx.execute("INSERT OR REPLACE INTO ledger_state VALUES (:org, random())", &[]).map(drop)
    }
}
