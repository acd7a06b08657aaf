//! The one line of history that may keep an agent from a mistake: a revert, or a fix with its reason.

mod lessons;
mod listing;

use std::time::Instant;

use moorline_sql::Deadline;
use moorline_tree::ContentHash;
use moorline_tree::packing::{decode, encode};
use rustc_hash::FxHashMap;

use self::lessons::Lesson;
use crate::git::Repository;
use crate::trace::on_disk;
use crate::{History, Result, revision};

/// A read of more lines is about the file, and not about any one place in it.
const CLOSE_READ: u32 = 60;
/// Lines this near to a change belong to it.
const MARGIN: u32 = 2;
/// How many later commits make a lesson old news to one who reads the whole file.
const FRESH_REVERT: usize = 10;
const FRESH_FIX: usize = 3;

/// What an agent does with a first and a last line of a file.
#[derive(Debug, Clone, Copy)]
pub enum Touch {
    /// It has read them.
    Read((u32, u32)),
    /// It edits them.
    Edit((u32, u32)),
}

/// One thing worth saying unasked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caution {
    /// The same for as long as it would be the same news.
    pub key: String,
    /// One line, in which the commit's words are quoted.
    pub text: String,
    /// Whether it tells of something that was tried and taken back.
    pub is_revert: bool,
}

impl History {
    /// It waits only briefly for git, so the older commits of a large repository may count only
    /// from the next call on. A failure is silence.
    pub fn caution(&self, path: &str, touch: Touch, deadline: &Deadline) -> Option<Caution> {
        let (checkout, inner) = self.owner_of(path);
        let started = Instant::now();
        let repository = Repository::open(&checkout, self.masks_credentials).ok()??;
        let commits = listing::recent_commits(&self.tree, &repository, inner, started.elapsed());
        let lessons = self.lessons(&repository, inner, &commits?, deadline).ok()?;
        if lessons.is_empty() {
            return None;
        }
        let mut today: FxHashMap<u64, Option<u32>> = FxHashMap::default();
        for (number, hash) in (1..).zip(on_disk(&checkout, inner).line_hashes()) {
            // A line that stands twice marks no place.
            today.entry(hash).and_modify(|it| *it = None).or_insert(Some(number));
        }
        let said = lessons.iter().filter_map(|lesson| lesson.caution(path, touch, &today));
        said.min_by_key(|it| !it.is_revert)
    }

    fn lessons(
        &self,
        repository: &Repository,
        path: &str,
        commits: &[String],
        deadline: &Deadline,
    ) -> Result<Vec<Lesson>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let rules = revision(self.masks_credentials);
        let key =
            ContentHash::of(["lessons", &rules, &repository.shallow, path, &commits.concat()]);
        let cache = self.tree.cache();
        if let Some(known) = cache.get(&[key]).pop().flatten().and_then(|it| decode(&it).ok()) {
            return Ok(known);
        }
        let lessons = lessons::among(repository, path, commits, deadline)?;
        cache.put(&[(key, &encode(&lessons)?)]);
        Ok(lessons)
    }
}

impl Lesson {
    fn caution(
        &self,
        path: &str,
        touch: Touch,
        today: &FxHashMap<u64, Option<u32>>,
    ) -> Option<Caution> {
        let count = |lines: &[u64]| lines.iter().filter(|it| today.contains_key(it)).count();
        let is_undone = if self.added.is_empty() || self.is_revert && !self.removed.is_empty() {
            2 * count(&self.removed) > self.removed.len()
        } else {
            2 * count(&self.added) <= self.added.len()
        };
        let find =
            |lines: &[u64]| -> Vec<u32> { lines.iter().filter_map(|it| *today.get(it)?).collect() };
        let own = Some(find(&self.added)).filter(|it| !it.is_empty() && !is_undone);
        let places = own.unwrap_or_else(|| [find(&self.added), find(&self.beside)].concat());
        let (Touch::Read((first, last)) | Touch::Edit((first, last))) = touch;
        let near = first.saturating_sub(MARGIN)..=last.saturating_add(MARGIN);
        let line = places.iter().copied().filter(|it| near.contains(it)).min();
        let is_close = last.saturating_sub(first) < CLOSE_READ;
        let is_news = match (self.is_revert, is_undone) {
            (true, true) => false,
            (true, false) => line.is_some() && (is_close || self.age < FRESH_REVERT),
            // A fix that has just been written over may be the next bug.
            (false, true) => {
                self.age < FRESH_FIX
                    && (line.is_some() || places.is_empty() || matches!(touch, Touch::Edit(_)))
            }
            (false, false) => {
                line.is_some()
                    && (is_close || self.age == 0 || self.names_cause && self.age < FRESH_FIX)
            }
        };
        let place = line.map_or_else(String::new, |line| format!(":{line}"));
        let since = if is_undone { ", since changed" } else { "" };
        is_news.then(|| Caution {
            key: format!("commit {}", self.commit),
            text: format!("{}{place} ({}{since}): {}", path.escape_debug(), self.label, self.quote),
            is_revert: self.is_revert,
        })
    }
}
