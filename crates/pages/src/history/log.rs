//! Which version of each file the checked-out branch had after each of its commits.

use std::collections::BTreeMap;

use moorline_store::Deadline;
use moorline_tree::Tree;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::git::{Git, Id};
use super::{Step, Version};

const SAVED_AS: &str = "file-versions-1";
/// Progress is kept in parts of this many commits, so that a short deadline gets there in the end.
const COMMITS_AT_ONCE: usize = 1000;

/// The commits along the first parents, oldest first. A merge is one step.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Log {
    pub(super) commits: Vec<Entry>,
    pub(super) versions: BTreeMap<String, Vec<Version>>,
    /// Where a shallow clone's history is cut off.
    pub(super) shallow: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Entry {
    pub(super) id: Id,
    pub(super) time: i64,
    /// For a merge, the latest step that the merged branch had seen.
    pub(super) fork: Option<Step>,
}

impl Log {
    /// The saved log, brought up to `head`. It stops short if time runs out.
    pub(super) fn of(
        tree: &Tree,
        git: &Git,
        head: Id,
        deadline: &Deadline,
    ) -> Result<Self, String> {
        let folder = tree.checkout().common_dir();
        let shallow = folder.and_then(|it| std::fs::read(it.join("shallow")).ok());
        let saved = tree.load(SAVED_AS).filter(|it: &Self| it.shallow == shallow);
        let mut log = saved.unwrap_or(Self { shallow, ..Self::default() });
        if log.commits.last().is_some_and(|it| it.id == head) {
            return Ok(log);
        }
        let listing =
            ["rev-list", "--topo-order", "--parents", "--timestamp", &head.to_string(), "--"];
        let graph = git.run(&listing, "")?;
        let line = first_parents(&graph);
        log.truncate(log.commits.iter().zip(&line).take_while(|it| it.0.id == it.1.0.id).count());
        let batch = COMMITS_AT_ONCE * rayon::current_num_threads();
        for part in line[log.commits.len()..].chunks(batch) {
            let diffs = part.par_chunks(COMMITS_AT_ONCE).map(|it| diff(git, it));
            let diffs = diffs.collect::<Result<Vec<_>, _>>()?;
            log.extend(part.iter().map(|it| it.0), &diffs.concat());
            if deadline.check().is_err() {
                break;
            }
        }
        tree.save(SAVED_AS, &log);
        Ok(log)
    }

    fn truncate(&mut self, length: usize) {
        self.commits.truncate(length);
        self.versions.retain(|_, versions| {
            versions.truncate(versions.partition_point(|it| (it.step as usize) < length));
            !versions.is_empty()
        });
    }

    /// Adds commits, from what `git diff-tree` or `git diff-index` says of them.
    pub(super) fn extend(&mut self, commits: impl Iterator<Item = Entry>, diff: &str) {
        let mut step = self.commits.len();
        self.commits.extend(commits);
        let mut fields = diff.split('\0');
        while let Some(field) = fields.next() {
            let Some(change) = field.strip_prefix(':') else {
                let id = Id::parse(field.trim_start());
                step += self.commits[step..].iter().position(|it| Some(it.id) == id).unwrap_or(0);
                continue;
            };
            let (Some(path), [_, mode, _, blob, status]) =
                (fields.next(), &change.split(' ').collect::<Vec<_>>()[..])
            else {
                continue;
            };
            // A submodule is there, and has no content.
            let blob = if *mode == "160000" { Some(Id::UNCOMMITTED) } else { Id::parse(blob) };
            let version = Version { step: step as Step, blob: blob.filter(|_| *status != "D") };
            self.versions.entry(path.to_owned()).or_default().push(version);
        }
    }
}

/// Each commit of the line, with its request to `git diff-tree`.
fn first_parents(graph: &str) -> Vec<(Entry, String)> {
    let rows: Vec<Vec<&str>> = graph.lines().map(|it| it.split(' ').collect()).collect();
    let rows: Vec<_> = rows.iter().filter(|it| it.len() >= 2).collect();
    let by_id: FxHashMap<&str, _> = rows.iter().map(|it| (it[1], *it)).collect();
    let parent = |row: &&Vec<&str>| by_id.get(row.get(2)?).copied();
    let mut line: Vec<_> = std::iter::successors(rows.first().copied(), parent).collect();
    line.reverse();
    let mut seen: FxHashMap<&str, Step> = line.iter().map(|it| it[1]).zip(0..).collect();
    for row in rows.iter().rev() {
        let latest = row[2..].iter().filter_map(|it| seen.get(it)).max().copied();
        seen.entry(row[1]).or_insert(latest.unwrap_or(0));
    }
    let entry = |row: &Vec<&str>| {
        let fork = row.get(3).and_then(|it| seen.get(it)).copied();
        let entry = Entry { id: Id::parse(row[1])?, time: row[0].parse().ok()?, fork };
        Some((entry, row[1..row.len().min(3)].join(" ") + "\n"))
    };
    line.into_iter().filter_map(entry).collect()
}

fn diff(git: &Git, commits: &[(Entry, String)]) -> Result<String, String> {
    let requests: String = commits.iter().map(|it| it.1.as_str()).collect();
    git.run(&["diff-tree", "--stdin", "-r", "--root", "--raw", "-z", "--no-renames"], &requests)
}
