//! The review queue of stale notes, and the gate that CI runs on it.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::HashSet;

use moorline_anchors::{Revision, State};
use moorline_memory::Result;
use moorline_memory::notes::shared::NOTES_FOLDER;
use moorline_memory::notes::{Note, ReadScope, Tier};
use moorline_memory::paging::Page;
use moorline_tree::is_within;
use serde::{Deserialize, Serialize};

use crate::error::failure;
use crate::{Judged, MooredNotes, is_unreadable, judge};

/// The most unreadable notes that a review names; its count covers all.
const MOST_NAMED: usize = 20;
/// Starts a cursor among the notes that raise no alarm.
const QUIET: &str = "quiet:";

/// Which stale notes to list.
#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    /// The most to list.
    pub limit: usize,
    /// Where the last page ended.
    pub cursor: Option<&'a str>,
    /// Any of these tiers; none admits all.
    pub tiers: &'a [Tier],
    /// A git revision: only notes that the work since then made stale.
    pub base: Option<&'a str>,
}

impl Query<'_> {
    /// Every stale note.
    pub const ALL: Self = Self { limit: usize::MAX, cursor: None, tiers: &[], base: None };
}

/// A page of the queue.
#[derive(Debug, Default)]
pub struct Review {
    /// The contradicted, then the suspect, then the incidental, and of each the newest first.
    pub stale: Vec<Judged>,
    /// The anchored notes that the page covers.
    pub tally: Tally,
    /// Where the next page begins, if there is one.
    pub next_cursor: Option<String>,
}

/// How far a review could see.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The notes that were judged.
    pub checked: u64,
    /// Those that could not be judged, which are not among the checked.
    pub unchecked: u64,
    /// The first few with code that could not be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unreadable: Vec<Unreadable>,
}

/// A note whose code could not be read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Unreadable {
    /// The note.
    pub item_id: String,
    /// The anchor.
    #[serde(rename = "ref")]
    pub reference: String,
    /// Why.
    pub reason: String,
}

/// Why a check that finds nothing stale proves nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Blind {
    /// The store, or under a login the server, has never heard of this project.
    UnknownProject,
    /// No note is moored to its code.
    NoNotes,
    /// Some note's code could not be read.
    UnreadableCode,
    /// Some shared note's file could not be read.
    UnreadableNoteFile,
}

impl Tally {
    fn count(&mut self, judged: &Judged) {
        match judged.state() {
            Some(State::Unchecked) => self.unchecked += 1,
            _ => self.checked += 1,
        }
        let unreadable = judged.anchors().map(|it| it.1).find(|it| is_unreadable(it));
        if let Some(verdict) = unreadable.filter(|_| self.unreadable.len() < MOST_NAMED) {
            self.unreadable.push(Unreadable {
                item_id: judged.note.id.clone(),
                reference: verdict.reference.clone(),
                reason: verdict.reason.clone().unwrap_or_default(),
            });
        }
    }

    /// Adds the next page's.
    pub fn add(&mut self, next: Self) {
        self.checked += next.checked;
        self.unchecked += next.unchecked;
        self.unreadable.extend(next.unreadable);
    }
}

impl MooredNotes {
    /// A page of the stale notes.
    pub fn review(&self, query: Query<'_>) -> Result<Review> {
        let branch = query.base.map(|base| Branch::since(self, base)).transpose()?;
        let is_wanted = |judged: &Judged| {
            judged.severity().is_some() && branch.as_ref().is_none_or(|it| it.made_stale(judged))
        };
        // Those that raise no alarm follow all that do, so they are a second pass with its own cursor.
        let quiet_cursor = query.cursor.and_then(|it| it.strip_prefix(QUIET));
        let (mut review, mut has_quiet) =
            (Review::default(), quiet_cursor.is_some() || query.cursor.is_some());
        if quiet_cursor.is_none() {
            let page = self.scan(query, |judged| {
                review.tally.count(&judged);
                let is_wanted = is_wanted(&judged);
                has_quiet |= is_wanted && !judged.raises_alarm();
                (is_wanted && judged.raises_alarm()).then(|| (judged, review.tally.clone()))
            })?;
            // The scan looked past the page's end, and the next page will count that part.
            if let Some((_, at_end)) = page.items.last().filter(|_| page.next_cursor.is_some()) {
                review.tally = at_end.clone();
            }
            review.stale = page.items.into_iter().map(|it| it.0).collect();
            review.stale.sort_by_key(|it| Reverse(it.severity()));
            review.next_cursor = page.next_cursor;
        }
        if review.next_cursor.is_none() && has_quiet {
            let (limit, cursor) =
                (query.limit - review.stale.len(), quiet_cursor.filter(|it| !it.is_empty()));
            let is_quiet = |it: &Judged| !it.raises_alarm() && is_wanted(it);
            let page = self.scan(Query { limit: limit.max(1), cursor, ..query }, |it| {
                is_quiet(&it).then_some(it)
            })?;
            let rest = if limit == 0 {
                page.items.first().map(|_| String::new())
            } else {
                page.next_cursor
            };
            review.next_cursor = rest.map(|cursor| format!("{QUIET}{cursor}"));
            review.stale.extend(page.items.into_iter().take(limit));
        }
        for Judged { note, freshness } in &mut review.stale {
            if let Some(freshness) = freshness {
                self.name_commits(note, freshness);
            }
        }
        Ok(review)
    }

    /// Every stale note in the queue's order, in one pass and without asking git.
    pub fn all_stale(&self) -> Result<Review> {
        let mut tally = Tally::default();
        let page = self.scan(Query::ALL, |judged| {
            tally.count(&judged);
            judged.severity().is_some().then_some(judged)
        })?;
        let mut stale = page.items;
        stale.sort_by_key(|it| Reverse(it.severity()));
        Ok(Review { stale, tally, next_cursor: None })
    }

    /// Why the gate must fail though a review with this tally may have found nothing.
    pub fn blindness(&self, tally: &Tally, allow_empty: bool) -> Result<Option<Blind>> {
        self.require_tree()?;
        let is_known = match self.memory.team_copy()? {
            Some(copy) => copy.is_known_to_server()?,
            None => !self.memory.projects()?.is_empty(),
        };
        let notes = self.memory.notes();
        Ok(if !notes.file_problems()?.is_empty() {
            Some(Blind::UnreadableNoteFile)
        } else if !is_known && !notes.reach(ReadScope::Project)?.has_files {
            Some(Blind::UnknownProject)
        } else if !tally.unreadable.is_empty() {
            Some(Blind::UnreadableCode)
        } else {
            (tally.checked == 0 && !allow_empty).then_some(Blind::NoNotes)
        })
    }

    /// Judges this tree's anchored notes, newest first, until `pick` has accepted a page of them.
    pub(crate) fn scan<T>(
        &self,
        query: Query<'_>,
        mut pick: impl FnMut(Judged) -> Option<T>,
    ) -> Result<Page<T>> {
        // Asked now, since it may write and the scan holds a transaction.
        self.projects();
        self.neighbours();
        self.memory.notes().pick_anchored((query.limit, query.cursor), |note| {
            let is_of_tier = query.tiers.is_empty() || query.tiers.contains(&note.text.tier);
            // A revision is of this repository alone.
            let has_other_history = query.base.is_some() && self.other_tree_of(&note).is_some();
            if !is_of_tier || has_other_history || self.is_foreign(&note) {
                return Ok(None);
            }
            let picked = pick(self.judged(note));
            // Once time is up every verdict is `unchecked`.
            self.memory.deadline.check()?;
            Ok(picked)
        })
    }
}

/// The work since some revision.
struct Branch {
    revision: Revision,
    /// Its name, unless the revision is only an earlier point of the same branch.
    name: Option<String>,
    /// The note files that it began with.
    note_files: OnceCell<HashSet<String>>,
}

impl Branch {
    fn since(notes: &MooredNotes, base: &str) -> Result<Self> {
        let revision = notes.require_tree()?.since(base).map_err(failure)?;
        let is_itself = |name: &String| {
            base.starts_with(['@'])
                || base.starts_with("HEAD")
                || base == name
                || base.ends_with(&format!("/{name}"))
        };
        let name = notes.branch().cloned().filter(|it| !is_itself(it));
        Ok(Self { revision, name, note_files: OnceCell::new() })
    }

    /// Whether a note was written along the way, or its file changed.
    fn has_written(&self, note: &Note) -> bool {
        let Some(file) = &note.here.file else {
            return self.name.is_some() && note.origin.branch == self.name;
        };
        let at_base = self.note_files.get_or_init(|| {
            let mut git = self.revision.tree_view.checkout().git_command();
            let listed = git
                .args(["ls-tree", "-rz", "--name-only", &self.revision.commit, NOTES_FOLDER])
                .output();
            String::from_utf8_lossy(&listed.map(|it| it.stdout).unwrap_or_default())
                .split('\0')
                .map(str::to_owned)
                .collect()
        });
        self.revision.paths.binary_search(file).is_ok() || !at_base.contains(file)
    }

    /// Whether a stale anchor held at the base, or raised no alarm there. A note that was written
    /// along the way may not have held, and counts if the branch touched its code.
    fn made_stale(&self, judged: &Judged) -> bool {
        let is_own = self.has_written(&judged.note);
        let at_base = judge(&self.revision.tree_view, &judged.note.text);
        judged.anchors().zip(&at_base).any(|((anchor, today), then)| {
            let was_touched = then.diff != today.diff
                || then.state == State::Missing
                || then.state != today.state;
            let submodules = &self.revision.unknown_submodules;
            let is_unknown_then = submodules.iter().any(|it| is_within(&anchor.latest().path, it));
            today.severity.is_some()
                && (is_unknown_then || today.severity > then.severity || (is_own && was_touched))
        })
    }
}
