//! Walking a file's commits, newest first, with a finger on one piece of it.

use std::rc::Rc;
use std::time::Duration;

use moorline_scoring::analysis;
use moorline_sql::Deadline;
use rustc_hash::FxHashMap;

use super::origin::{self, Origin};
use super::{Change, Cut, Deed, Trace, reverts};
use crate::code::{Difference, Region, Shape, Shingles, Version};
use crate::git::{Blobs, FileChange, Log, Repository, Row};
use crate::{Commit, Error, Result, StillThere, noise};

/// Bounds on one answer's work. Few histories reach any.
const MOST_CHANGES: usize = 150;
const MOST_BYTES_READ: u64 = 64 << 20;
const MOST_TIME: Duration = Duration::from_secs(10);
/// How many terms of a change's code a question can match.
const MOST_TERMS: usize = 200;

/// Where the walk goes on.
struct Leg {
    starts: Vec<String>,
    region: Region,
}

/// What one commit means for the walk.
enum Step {
    Next,
    Moved(Origin, String),
    End,
}

/// Where the code is in a version that has it.
type Place = (Shape, (u32, u32));

pub(super) struct Walk<'a> {
    repository: &'a Repository,
    today: &'a Region,
    shingles: Shingles<'a>,
    ignored: &'a str,
    deadline: Deadline,
    blobs: Blobs,
    /// By the ids of the versions that the walk has met.
    places: FxHashMap<String, Option<Place>>,
    /// The code in the last version that had it.
    latest: Region,
    /// Whether a revert brought the code back, so that it has an earlier life.
    was_restored: bool,
    /// Whether the file that is being followed is other people's.
    is_vendored: bool,
    last_commit: Option<String>,
    trace: Trace,
}

impl<'a> Walk<'a> {
    pub(super) fn new(
        repository: &'a Repository,
        today: &'a Region,
        ignored: &'a str,
        deadline: &Deadline,
    ) -> Result<Self> {
        // What has been found must still reach the caller.
        let time = deadline.remaining().map_or(MOST_TIME, |left| MOST_TIME.min(left.mul_f32(0.8)));
        Ok(Self {
            repository,
            today,
            shingles: Shingles::of(Some(today)),
            ignored,
            deadline: deadline.within(time),
            blobs: Blobs::open(repository)?,
            places: FxHashMap::default(),
            latest: today.clone(),
            was_restored: false,
            is_vendored: false,
            last_commit: None,
            trace: Trace::default(),
        })
    }

    /// Also gives the last commit of the file, for which `recall` may know the answer.
    pub(super) fn run(
        mut self,
        recall: &dyn Fn(&str) -> Option<Trace>,
    ) -> Result<(Trace, Option<String>)> {
        let mut next = self.committed()?;
        while let Some(leg) = next.take() {
            let mut known = None;
            match self.follow(&leg, &mut |commit| known.insert(recall(commit)).is_some()) {
                Ok(leg) => next = leg,
                Err(Error::Tree(moorline_tree::Error::Db(moorline_sql::Error::TimedOut))) => {
                    self.trace.cut = Some(Cut::OutOfTime);
                }
                Err(Error::Git(_)) if self.trace.cut.is_some() || self.repository.is_partial() => {
                    self.trace.cut = Some(Cut::Partial);
                }
                Err(error) => return Err(error),
            }
            if let Some(Some(trace)) = known {
                return Ok((trace, None));
            }
        }
        if !self.repository.shallow.is_empty() {
            self.trace.cut.get_or_insert(Cut::Shallow);
        }
        reverts::pair(&mut self.trace.changes, self.repository);
        Ok((self.trace, self.last_commit))
    }

    /// The code as the checked-out commit has it.
    fn committed(&mut self) -> Result<Option<Leg>> {
        let (head, path) = (&self.repository.head, &self.today.version.path);
        let version = self.blobs.read(&format!("{head}:{path}"), path);
        let found = match version.as_ref().and_then(|it| self.today.find_in(it)) {
            // What cannot be read as text cannot be compared with the disk.
            Some((region, _)) if region.text().is_empty() => Some((region, Difference::None)),
            Some(found) => Some(found),
            None => {
                self.trace.is_uncommitted = true;
                let origin = self.origin(self.today, head, None, version.is_none())?;
                origin.map(|it| (it.region, it.difference))
            }
        };
        let Some((region, difference)) = found else { return Ok(None) };
        self.trace.is_uncommitted |= difference == Difference::Tokens;
        Ok(Some(Leg { starts: vec![head.clone()], region }))
    }

    /// Walks the commits of one path. `is_known` ends the walk at its first commit.
    fn follow(&mut self, leg: &Leg, is_known: &mut dyn FnMut(&str) -> bool) -> Result<Option<Leg>> {
        let path = leg.region.version.path.clone();
        if path != self.today.version.path && !self.trace.former_paths.contains(&path) {
            self.trace.former_paths.push(path.clone());
        }
        self.is_vendored =
            self.repository.marks_vendored(&path).unwrap_or_else(|| noise::is_vendored(&path));
        self.places.clear();
        self.remember(&leg.region.version.id, Some(&leg.region));
        let mut log = Log::of_file(self.repository, &leg.starts, &path)?;
        let (mut commit, mut merges) = (None, Vec::new());
        while let Some(row) = log.next(&self.deadline)? {
            match (row, &commit) {
                (Row::Commit(next), _) => {
                    if self.last_commit.is_none()
                        && is_known(self.last_commit.insert(next.id.clone()))
                    {
                        return Ok(None);
                    }
                    merges.extend((next.parents.len() > 1).then(|| next.clone()));
                    commit = Some(next);
                }
                (Row::File(file), Some(commit)) if file.path == path => {
                    match self.step(commit, &file)? {
                        Step::Next => {}
                        Step::End => return Ok(None),
                        Step::Moved(Origin { region, is_renamed_file, .. }, parent) => {
                            // Other branches went on editing a renamed file under its old name.
                            let others = merges.into_iter().filter(|_| is_renamed_file);
                            let starts = others.flat_map(|it| it.parents).chain([parent]).collect();
                            return Ok(Some(Leg { starts, region }));
                        }
                    }
                }
                (Row::File(_), _) => {}
            }
        }
        // No commit wrote the code, so a merge brought it from another path, as a subtree's does.
        let Some(merge) = merges.pop() else { return Ok(None) };
        for parent in merge.parents.iter().rev() {
            let latest = self.latest.clone();
            if let Some(Origin { region, .. }) =
                self.origin(&latest, parent, Some(&merge.id), true)?
            {
                return Ok(Some(Leg { starts: vec![parent.clone()], region }));
            }
        }
        Ok(None)
    }

    fn step(&mut self, commit: &Commit, file: &FileChange) -> Result<Step> {
        if self.repository.is_cut_at(&commit.id) || file.before == file.after {
            return Ok(Step::Next);
        }
        if self.trace.changes.len() >= MOST_CHANGES || self.blobs.bytes_read > MOST_BYTES_READ {
            self.trace.cut = Some(Cut::TooLong);
            return Ok(Step::End);
        }
        let after = self.find(file.after.as_deref(), &file.path)?;
        let Some(after) = after else {
            if self.was_restored
                && let Some(before) = self.find(file.before.as_deref(), &file.path)?
            {
                self.was_restored = false;
                self.record(commit, file, Some(&before), None, Difference::Tokens);
            }
            return Ok(Step::Next);
        };
        let version = file.before.as_deref().map(|id| self.read(id, &file.path)).transpose()?;
        let before = version.as_ref().and_then(|it| after.find_in(it));
        if let Some(version) = &version {
            self.remember(&version.id, before.as_ref().map(|it| &it.0));
        }
        if let Some((before, difference)) = before {
            self.record(commit, file, Some(&before), Some(&after), difference);
            return Ok(Step::Next);
        }
        if let Some(parent) = commit.parents.first()
            && let Some(origin) =
                self.origin(&after, parent, Some(&commit.id), version.is_none())?
        {
            let difference = origin.difference.max(Difference::Layout);
            self.record(commit, file, Some(&origin.region), Some(&after), difference);
            return Ok(Step::Moved(origin, parent.clone()));
        }
        self.record(commit, file, None, Some(&after), Difference::Tokens);
        self.was_restored = commit.message.is_revert();
        Ok(if self.was_restored { Step::Next } else { Step::End })
    }

    /// The code in a version. One that the walk has not met lies on another branch of a merge.
    fn find(&mut self, id: Option<&str>, path: &str) -> Result<Option<Region>> {
        let Some(id) = id else { return Ok(None) };
        Ok(match self.places.get(id).cloned() {
            Some(None) => None,
            Some(Some((shape, lines))) => {
                Some(Region { version: self.read(id, path)?, shape, lines })
            }
            None => {
                let version = self.read(id, path)?;
                let found = self.latest.find_in(&version).map(|it| it.0);
                self.remember(id, found.as_ref());
                found
            }
        })
    }

    fn read(&mut self, id: &str, path: &str) -> Result<Rc<Version>> {
        self.blobs.read(id, path).ok_or_else(|| {
            self.trace.cut = Some(Cut::Partial);
            Error::Git(format!("the object {id} is missing"))
        })
    }

    fn remember(&mut self, id: &str, region: Option<&Region>) {
        self.places.insert(id.to_owned(), region.map(|it| (it.shape.clone(), it.lines)));
        if let Some(region) = region {
            self.latest = region.clone();
        }
    }

    fn origin(
        &mut self,
        region: &Region,
        from: &str,
        to: Option<&str>,
        is_new_file: bool,
    ) -> Result<Option<Origin>> {
        let files = self.repository.differences(from, to)?;
        let mut search = origin::Search {
            repository: self.repository,
            blobs: &mut self.blobs,
            deadline: &self.deadline,
            region,
        };
        search.among(files, is_new_file)
    }

    fn record(
        &mut self,
        commit: &Commit,
        file: &FileChange,
        before: Option<&Region>,
        after: Option<&Region>,
        difference: Difference,
    ) {
        if difference == Difference::None
            || self.trace.changes.iter().any(|it| it.commit.id == commit.id)
        {
            return;
        }
        if let Some(name) = before.and_then(Region::qualname)
            && Some(name) != self.today.qualname()
            && !self.trace.former_names.iter().any(|it| it == name)
        {
            self.trace.former_names.push(name.to_owned());
        }
        let vendored = || {
            let files =
                commit.parents.first().map(|it| self.repository.differences(it, Some(&commit.id)));
            files
                .into_iter()
                .flatten()
                .flatten()
                .filter(|it| noise::is_vendored(&it.path) || folder(&it.path) == folder(&file.path))
                .count()
        };
        let is_ignored =
            before.is_some() && self.ignored.lines().any(|it| it.starts_with(&commit.id));
        let is_added = before.is_none() && file.before.is_none();
        if difference == Difference::Layout || is_ignored {
            self.trace.left_out.layout += 1;
        } else if commit.is_by_bot {
            self.trace.left_out.bots += 1;
        } else if noise::is_drop(&commit.message, self.is_vendored, is_added, vendored) {
            self.trace.left_out.vendored += 1;
        } else {
            let change = self.change(commit, before, after);
            // A commit that was picked onto two branches is one change.
            let is_twin = |it: &Change| {
                it.digests == change.digests
                    && (it.commit.time, &it.commit.message.subject)
                        == (commit.time, &commit.message.subject)
                    && it.commit.parents.first() != Some(&commit.id)
            };
            if !self.trace.changes.last().is_some_and(is_twin) {
                self.trace.changes.push(change);
            }
        }
    }

    fn change(&self, commit: &Commit, before: Option<&Region>, after: Option<&Region>) -> Change {
        let deed = match (before, after) {
            (None, _) => Deed::Added,
            (_, None) => Deed::Removed,
            (Some(before), Some(after)) if before.name() != after.name() => Deed::Renamed,
            _ => Deed::Changed,
        };
        let (before, after) = (Shingles::of(before), Shingles::of(after));
        let mut terms = Vec::new();
        for (word, _) in after.beyond(&before).into_iter().chain(before.beyond(&after)) {
            analysis::terms(word.text, |term, _| {
                if terms.len() < MOST_TERMS && !terms.contains(&term.0) {
                    terms.push(term.0);
                }
            });
            if terms.len() == MOST_TERMS {
                break;
            }
        }
        let Trace { changes, left_out, is_uncommitted, .. } = &self.trace;
        let is_last =
            changes.is_empty() && left_out.bots + left_out.vendored == 0 && !is_uncommitted;
        Change {
            commit: commit.clone(),
            deed,
            still_there: if is_last {
                StillThere::Yes
            } else {
                self.shingles.keeps(&before, &after)
            },
            undid: None,
            terms,
            digests: (before.digest(), after.digest()),
        }
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
