//! Mooring the notes that people wrote or edited by hand, each to the code of its commit.
//!
//! That takes a checkout of the past, so a note is moored only when an answer needs it.

use std::collections::HashSet;
use std::time::Duration;

use moorline_sql::params;
use moorline_store::{Deadline, marks, notes};
use moorline_tree::{OpenIndex, file_name};

use super::{NoteFiles, WorkingCopy};
use crate::Result;
use crate::notes::Anchor;

/// The mark that says which history the moorings were made from.
const HISTORY: &str = "history";
/// With more than this many waiting, a look at a file moors only those that name something in it.
const FEW: usize = 32;
/// What is moored by the deadline is stored all the same.
const TIME_TO_STORE: Duration = Duration::from_secs(2);

impl NoteFiles {
    /// Drops the moorings that a commit, a rebase or a deeper clone may have outdated.
    pub(super) fn follow_history(
        &self,
        open: &OpenIndex,
        deadline: &Deadline,
    ) -> moorline_tree::Result<()> {
        let (sources, then) = open.read(deadline, |tx| {
            let sql =
                "SELECT DISTINCT source FROM moorings WHERE org = :org AND source IS NOT NULL";
            Ok((tx.query(sql, &[], |row| row.get::<String>(0))?, marks::get(tx, HISTORY)?))
        })?;
        let now = sources.first().map(|_| self.history_mark());
        let Some(now) = now.filter(|now| then.as_ref() != Some(now)) else { return Ok(()) };
        let commits = sources.iter().map(String::as_str).filter(|it| !it.is_empty());
        let arguments: Vec<&str> =
            ["rev-list"].into_iter().chain(commits).chain(["^HEAD", "--"]).collect();
        let unreached = self.ask_git(&arguments).map(|it| it.lines().map(str::to_owned).collect());
        let unreached: Vec<String> = unreached.unwrap_or(sources);
        open.write(deadline, |tx| {
            let sql = "UPDATE moorings SET source = NULL, problem = NULL
                       WHERE org = :org AND (source = '' OR is_undated = 1 OR source = ANY(?1))";
            tx.execute(sql, params![unreached])?;
            Ok(marks::set(tx, HISTORY, &now)?)
        })
    }
}

impl WorkingCopy {
    /// The notes that wait to be moored.
    pub(super) fn waiting(&self, deadline: &Deadline) -> Result<Vec<String>> {
        let sql = "SELECT note FROM moorings WHERE org = :org AND source IS NULL";
        self.read(deadline, |it| Ok(it.tx.query(sql, &[], |row| row.get(0))?))
    }

    /// Moors the waiting notes that may be about these files.
    pub(super) fn moor_near(&self, paths: &[String], deadline: &Deadline) -> Result<()> {
        let mut waiting = self.waiting(deadline)?;
        if waiting.len() > FEW {
            let files = paths.iter().filter(|it| !it.ends_with('/'));
            let stem = |path: &String| {
                file_name(path).split('.').find(|it| !it.is_empty()).map(str::to_owned)
            };
            let names: Vec<String> =
                files.flat_map(|it| self.code.names_in(it).into_iter().chain(stem(it))).collect();
            let words = |text: &str| -> Vec<String> {
                text.split(|it: char| !it.is_alphanumeric() && it != '_')
                    .map(str::to_owned)
                    .collect()
            };
            let names: HashSet<String> = names.iter().filter_map(|it| words(it).pop()).collect();
            let sql =
                "SELECT m.note, m.spoken FROM moorings m WHERE m.org = :org AND m.source IS NULL";
            waiting.clear();
            self.read(deadline, |it| {
                Ok(it.tx.for_each(sql, &[], |row| {
                    let mut spoken =
                        row.get::<&str>(1)?.split(|it: char| !it.is_alphanumeric() && it != '_');
                    if spoken.any(|word| !word.is_empty() && names.contains(word)) {
                        waiting.push(row.get(0)?);
                    }
                    Ok(())
                })?)
            })?;
        }
        self.moor(&waiting, deadline)
    }

    /// Moors these notes, which wait for it.
    pub(super) fn moor(&self, ids: &[String], deadline: &Deadline) -> Result<()> {
        if ids.is_empty() {
            return Ok(());
        }
        let (files, mark) = (&self.files, self.files.history_mark());
        let held = ids.iter().filter_map(|id| self.held(id, deadline).transpose());
        let mut held = held.collect::<Result<Vec<_>>>()?;
        let claims: Vec<_> = held.iter().map(|it| (it.path.clone(), it.page.claim())).collect();
        let dated = files.date(&claims, deadline)?;
        // So that each commit is checked out once.
        held.sort_by_key(|it| dated.get(&it.path).map(|it| &it.commit));
        let mut done = Vec::new();
        let outcome = held.iter().try_for_each(|held| {
            deadline.check()?;
            let dating = dated.get(&held.path);
            done.push((held, dating, self.code.moor(&held.page, dating.map(|it| &*it.commit))?));
            Ok(())
        });
        files.index.with(|open| {
            open.write(&Deadline::after(TIME_TO_STORE), |tx| {
                let sql =
                    "UPDATE moorings SET source = ?3, is_undated = ?4, problem = ?5, anchors = ?6
                           WHERE org = :org AND note = ?1 AND claim = ?2";
                for (held, dating, (anchors, problems)) in &done {
                    let source = dating.map_or("", |it| &it.commit);
                    // Code that is as its fingerprints have it was so at the edit too.
                    let states = |all: &[Anchor]| {
                        all.iter()
                            .map(|it| (it.latest().fingerprint, it.latest().context))
                            .collect::<Vec<_>>()
                    };
                    let is_undated = dating.is_some_and(|it| it.is_boundary)
                        && states(anchors) != states(&held.page.anchors.moored);
                    let json =
                        serde_json::to_string(anchors).map_err(moorline_tree::packing::damaged)?;
                    let (id, claim, problem) =
                        (&held.page.note.id, held.page.claim(), problems.first());
                    if tx.execute(sql, params![id, claim, source, is_undated, problem, json])? > 0 {
                        notes::rewrite(tx, &[held.note(anchors.clone(), files.redact)])?;
                    }
                }
                Ok(marks::set(tx, HISTORY, &mark)?)
            })
        })?;
        outcome
    }
}
