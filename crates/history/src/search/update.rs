//! Bringing the index in step with the checked-out branch.
//!
//! The list of commits is put right first, in one transaction, so no commit of another branch is
//! ever found. Their messages follow in batches, the newest first.

use std::time::{Duration, Instant};

use moorline_index::{Document, Embed};
use moorline_sql::{Deadline, Tx, Value, params};
use moorline_tree::packing::pack;
use moorline_tree::{OpenIndex, Progress, file_name};
use rustc_hash::FxHashSet;

use super::entry::read_commits;
use super::{Entry, OLDER, RECENT};
use crate::git::Repository;
use crate::message::without_number;
use crate::{Error, History, Result};

/// Of the commits that arrive together, this many of the newest count as recent.
const RECENT_COMMITS: i64 = 2000;
const BATCH: usize = 500;

/// The commits that have come to the branch, newest first, and those that have left it.
struct Difference {
    come: Vec<String>,
    gone: Vec<String>,
}

impl History {
    /// Reads commits for about `patience`, and counts those that still wait.
    pub(super) fn update(
        &self,
        repository: &Repository,
        patience: Duration,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<u64> {
        let patience = deadline.remaining().map_or(patience, |left| patience.min(left / 2));
        let started = Instant::now();
        self.index.seed(deadline)?;
        self.with_index(|open| {
            let _lock = self.index.lock(deadline)?;
            follow_branch(open, repository, deadline)
        })?;
        let mut total = 0;
        loop {
            let left = self.with_index(|open| {
                let count = "SELECT count(*) FROM commits WHERE org = :org AND waiting IS NOT NULL";
                let left = open.read(deadline, |tx| Ok(tx.count(count, &[])?))?;
                if left == 0 || (total > 0 && started.elapsed() >= patience) {
                    return Ok(Some(left));
                }
                total = total.max(left);
                progress(total - left, total);
                let _lock = self.index.lock(deadline)?;
                read_batch(open, repository, deadline).map(|()| None)
            })?;
            if let Some(left) = left {
                return Ok(left);
            }
        }
    }

    /// A failure of git is no damage to the index.
    fn with_index<T>(&self, mut work: impl FnMut(&OpenIndex) -> Result<T>) -> Result<T> {
        self.index.with(|open| match work(open) {
            Err(Error::Tree(error)) => Err(error),
            result => Ok(result),
        })?
    }
}

fn follow_branch(open: &OpenIndex, repository: &Repository, deadline: &Deadline) -> Result<()> {
    let sql = "SELECT head, shallow FROM branch WHERE org = :org";
    let read = |tx: &Tx<'_>| Ok(tx.query_one(sql, &[], |row| Ok((row.get(0)?, row.get(1)?)))?);
    let known: Option<(String, String)> = open.read(deadline, read)?;
    // A clone that was deepened has other parents, and so other files, for its oldest commits.
    let (head, was_cut_at) = match known {
        Some((head, shallow)) if shallow == repository.shallow => (Some(head), String::new()),
        known => (None, known.map(|it| it.1).unwrap_or_default() + &repository.shallow),
    };
    if head.as_ref() == Some(&repository.head) {
        return Ok(());
    }
    let Difference { come, gone } = match head.and_then(|head| since(&head, repository)) {
        Some(difference) => difference,
        None => anew(open, repository, &was_cut_at, deadline)?,
    };
    Ok(open.write(deadline, |tx| {
        tx.execute("DELETE FROM commits WHERE org = :org AND id = ANY(?1)", params![gone])?;
        open.search.remove(tx, RECENT, &gone)?;
        open.search.remove(tx, OLDER, &gone)?;
        let rows = (0..).zip(&come).map(|(place, id)| [Value::Text(id), Value::Int(place)]);
        let insert = "INSERT OR IGNORE INTO commits (org, id, waiting) VALUES (:org, ?1, ?2)";
        tx.execute_many(insert, &rows.collect::<Vec<_>>())?;
        let record = "INSERT OR REPLACE INTO branch VALUES (:org, ?1, ?2)";
        Ok(tx.execute(record, params![repository.head, repository.shallow]).map(drop)?)
    })?)
}

/// `None` if git no longer has the earlier commit.
fn since(earlier: &str, repository: &Repository) -> Option<Difference> {
    let range = format!("{earlier}...{}", repository.head);
    let listed = repository.ask(&["rev-list", "--no-merges", "--left-right", &range, "--"]).ok()?;
    let side =
        |mark| listed.lines().filter_map(|it| it.strip_prefix(mark)).map(str::to_owned).collect();
    Some(Difference { come: side('>'), gone: side('<') })
}

fn anew(
    open: &OpenIndex,
    repository: &Repository,
    outdated: &str,
    deadline: &Deadline,
) -> Result<Difference> {
    let listed = repository.ask(&["rev-list", "--no-merges", &repository.head, "--"])?;
    let outdated: FxHashSet<&str> = outdated.lines().collect();
    let kept: FxHashSet<&str> = listed.lines().filter(|it| !outdated.contains(it)).collect();
    let sql = "SELECT id FROM commits WHERE org = :org";
    let mut gone: Vec<String> =
        open.read(deadline, |tx| Ok(tx.query(sql, &[], |row| row.get(0))?))?;
    gone.retain(|id| !kept.contains(id.as_str()));
    Ok(Difference { come: listed.lines().map(str::to_owned).collect(), gone })
}

fn read_batch(open: &OpenIndex, repository: &Repository, deadline: &Deadline) -> Result<()> {
    let sql = "SELECT id, waiting FROM commits WHERE org = :org AND waiting IS NOT NULL \
               ORDER BY waiting LIMIT ?1";
    let read =
        |tx: &Tx<'_>| Ok(tx.query(sql, params![BATCH], |row| Ok((row.get(0)?, row.get(1)?)))?);
    let batch: Vec<(String, i64)> = open.read(deadline, read)?;
    let is_recent = batch.first().is_some_and(|it| it.1 < RECENT_COMMITS);
    let ids: Vec<String> = batch.into_iter().map(|it| it.0).collect();
    let entries = read_commits(repository, &ids, deadline)?.into_iter();
    let entries: Vec<Entry> =
        entries.filter_map(|(entry, gives_reason)| gives_reason.then_some(entry)).collect();
    let prepared =
        open.search.prepare(entries.iter().map(document).collect(), Embed::Later, deadline);
    let packed = entries.iter().map(pack).collect::<Result<Vec<_>, _>>()?;
    Ok(open.write(deadline, |tx| {
        tx.execute(
            "UPDATE commits SET waiting = NULL WHERE org = :org AND id = ANY(?1)",
            params![ids],
        )?;
        for (Entry { commit, .. }, packed) in entries.iter().zip(&packed) {
            let sql = "UPDATE commits SET entry = ?2, subject = ?3, reverts = ?4, time = ?5 \
                       WHERE org = :org AND id = ?1";
            let (subject, reverts) =
                (without_number(&commit.message.subject), commit.message.reverted_name());
            tx.execute(sql, params![commit.id, packed, subject, reverts, commit.time])?;
        }
        Ok(open.search.put(tx, if is_recent { RECENT } else { OLDER }, &prepared)?)
    })?)
}

fn document(Entry { commit, paths, files }: &Entry) -> Document {
    // The files of a sweeping commit say nothing of its subject.
    let names = paths.iter().filter(|_| *files <= 8).map(|it| file_name(it));
    Document {
        key: commit.id.clone(),
        title: commit.message.subject.clone(),
        text: commit.message.body.clone(),
        keywords: names.chain(commit.id.get(..7)).collect::<Vec<_>>().join(" "),
        time: commit.time.saturating_mul(1_000_000),
        ..Document::default()
    }
}
