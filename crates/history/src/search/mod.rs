//! The index of the checked-out branch's commits. It is made when history is first searched.

mod embedding;
mod entry;
mod update;

use std::time::Duration;

use moorline_index::{Confidence, Filter, Hit, Mode, Query, Source};
use moorline_sql::{Deadline, Schema, Tx, params};
use moorline_tree::Progress;
use moorline_tree::packing::unpack;
use rustc_hash::FxHashMap;

pub use self::entry::{Entry, is_commit_id};
use crate::git::{Blobs, Repository};
use crate::message::without_number;
use crate::{Commit, Cut, History, Result, StillThere};

/// A commit is `waiting` in order of its place in the log until it is read. One that gives no
/// reason then has no `entry`. A revert names what it `reverts` by id, or else by subject.
pub(crate) const SCHEMA: Schema = Schema {
    kind: "history index",
    application_id: i32::from_be_bytes(*b"MLhi"),
    migrations: &[&[
        moorline_index::SCHEMA,
        "CREATE TABLE commits (
            org TEXT NOT NULL, id TEXT NOT NULL, waiting BIGINT, entry BLOB, subject TEXT,
            reverts TEXT, time BIGINT, PRIMARY KEY (org, id)
        );
        CREATE INDEX waiting_commits ON commits (org, waiting) WHERE waiting IS NOT NULL;
        CREATE INDEX subjects ON commits (org, subject);
        CREATE INDEX reverts ON commits (org, reverts) WHERE reverts IS NOT NULL;
        CREATE TABLE branch (org TEXT PRIMARY KEY, head TEXT NOT NULL, shallow TEXT NOT NULL);",
    ]],
};

/// The commits that a search embeds, and those that are embedded only on request.
const RECENT: &str = "recent";
const OLDER: &str = "older";

/// How long a search reads commits before it answers with those that it has.
const TIME_TO_READ: Duration = Duration::from_secs(15);

/// What to look for.
pub struct Search<'a> {
    /// A question, or exact words.
    pub query: &'a str,
    /// How many commits.
    pub limit: usize,
    /// The earliest time, in microseconds since the epoch.
    pub since: Option<i64>,
    /// The latest.
    pub until: Option<i64>,
}

/// A commit that matches.
#[derive(Debug, Clone)]
pub struct Found {
    /// The commit.
    pub entry: Entry,
    /// How it matches.
    pub hit: Hit,
    /// A revert and what it undid, if this commit is one of the two.
    pub revert: Option<(Commit, Commit)>,
    /// Whether today's code has its changes. Unknown if its files are no longer where they were.
    pub still_there: Option<StillThere>,
}

/// The answer to a search.
#[derive(Debug, Clone)]
pub struct Findings {
    /// Best first.
    pub found: Vec<Found>,
    /// Whether the best are likely to answer the query.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
}

impl History {
    /// Searches the commits by words, and the newest of them by meaning too.
    pub fn search(
        &self,
        search: &Search<'_>,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<Findings> {
        let Some(repository) = self.repository()? else {
            let degraded = vec![Cut::NoHistory.to_string()];
            return Ok(Findings { found: Vec::new(), confidence: Confidence::Low, degraded });
        };
        let waiting = self.update(&repository, TIME_TO_READ, deadline, progress)?;
        let query =
            Query::new(search.query, Mode::Hybrid, search.limit, self.tree.embedder(), deadline);
        if query.has_meaning() {
            self.embed_recent(deadline, progress)?;
        }
        let filter = Filter { since: search.since, until: search.until, ..Filter::default() };
        let mut findings = self.rank(&query, &filter, deadline)?;
        let mut blobs = Blobs::open(&repository)?;
        for found in &mut findings.found {
            deadline.check()?;
            found.still_there = found.entry.still_there(&repository, &mut blobs);
        }
        for reason in findings.degraded.iter_mut().filter(|it| it.starts_with("vectors pending")) {
            reason.push_str("; `moorline index --history` embeds them all");
        }
        findings.degraded.extend((waiting > 0).then(|| {
            format!("{waiting} older commits are not searchable yet; each search reads more")
        }));
        findings
            .degraded
            .extend((!repository.shallow.is_empty()).then(|| Cut::Shallow.to_string()));
        Ok(findings)
    }

    /// The files that the commits matching some words changed, best first, each with a score up to
    /// 1. It uses no model, and reads commits that are not indexed for about `patience`.
    pub fn files_for(
        &self,
        words: &str,
        most_commits: usize,
        patience: Duration,
        deadline: &Deadline,
    ) -> Result<Vec<(String, f32)>> {
        let Some(repository) = self.repository()? else { return Ok(Vec::new()) };
        self.update(&repository, patience, deadline, &|_, _| {})?;
        let query = Query::new(words, Mode::Keyword, most_commits, self.tree.embedder(), deadline);
        let mut scores: FxHashMap<String, f32> = FxHashMap::default();
        for Found { entry, hit, .. } in self.rank(&query, &Filter::default(), deadline)?.found {
            for path in entry.paths {
                *scores.entry(path).or_default() += hit.score / (entry.files as f32).sqrt();
            }
        }
        let best = scores.values().copied().fold(f32::MIN_POSITIVE, f32::max);
        let mut files: Vec<_> =
            scores.into_iter().map(|(path, score)| (path, score / best)).collect();
        files.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok(files)
    }

    fn repository(&self) -> Result<Option<Repository>> {
        Repository::open(&self.tree.checkout().reopened(), self.masks_credentials)
    }

    fn rank(&self, query: &Query, filter: &Filter, deadline: &Deadline) -> Result<Findings> {
        Ok(self.index.with(|open| {
            open.read(deadline, |tx| {
                let collections = vec![RECENT.to_owned(), OLDER.to_owned()];
                let source =
                    Source { index: &open.search, tx, collections, filter: filter.clone() };
                let ranking = moorline_index::search(query, &[source])?;
                let mut found = Vec::new();
                for hit in ranking.hits {
                    let Some(entry) = stored(tx, &hit.key)? else { continue };
                    let revert = revert_pair(tx, &entry.commit)?;
                    found.push(Found { entry, hit, revert, still_there: None });
                }
                Ok(Findings { found, confidence: ranking.confidence, degraded: ranking.degraded })
            })
        })?)
    }
}

fn stored(tx: &Tx<'_>, id: &str) -> moorline_sql::Result<Option<Entry>> {
    let sql = "SELECT entry FROM commits WHERE org = :org AND id = ?1 AND entry IS NOT NULL";
    tx.query_one(sql, params![id], |row| unpack(row.get(0)?))
}

fn revert_pair(tx: &Tx<'_>, commit: &Commit) -> moorline_sql::Result<Option<(Commit, Commit)>> {
    let find = |condition: &str, name: Option<&str>| {
        let Some(name) = name else { return Ok(None) };
        let sql = format!(
            "SELECT entry FROM commits WHERE org = :org AND entry IS NOT NULL AND {condition} LIMIT 1"
        );
        tx.query_one(&sql, params![name, commit.time], |row| {
            Ok(unpack::<Entry>(row.get(0)?)?.commit)
        })
    };
    for name in [&commit.id, without_number(&commit.message.subject)] {
        if let Some(revert) = find("reverts = ?1 AND time >= ?2 ORDER BY time", Some(name))? {
            return Ok(Some((revert, commit.clone())));
        }
    }
    let name = commit.message.reverted_name();
    let tried = match name.map(|id| stored(tx, id)).transpose()?.flatten() {
        Some(entry) => Some(entry.commit),
        None => find("subject = ?1 AND time <= ?2 ORDER BY time DESC", name)?,
    };
    Ok(tried.map(|tried| (commit.clone(), tried)))
}
