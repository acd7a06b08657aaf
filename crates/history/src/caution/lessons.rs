//! The reverts and the explained fixes among a file's commits, with the lines that they are about.

use moorline_scoring::snippet;
use moorline_sql::Deadline;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use similar::DiffTag;

use crate::code::{Difference, Version, diff};
use crate::git::{Blobs, FileChange, Log, Repository, Row};
use crate::{Commit, Result, noise};

const MOST_LESSONS: usize = 10;
/// A shorter line, such as `else:`, marks no place.
const TELLING_LETTERS: usize = 5;
const SUBJECT_CHARS: usize = 90;
const REASON_CHARS: usize = 330;

#[derive(Serialize, Deserialize)]
pub(super) struct Lesson {
    pub(super) commit: String,
    /// What it is, in our words.
    pub(super) label: String,
    /// What it says, in quotation marks.
    pub(super) quote: String,
    pub(super) is_revert: bool,
    pub(super) names_cause: bool,
    /// How many commits to the file came after it.
    pub(super) age: usize,
    /// Hashes of the lines that it added, removed, and left next to those.
    pub(super) added: Vec<u64>,
    pub(super) removed: Vec<u64>,
    pub(super) beside: Vec<u64>,
}

pub(super) fn among(
    repository: &Repository,
    path: &str,
    commits: &[String],
    deadline: &Deadline,
) -> Result<Vec<Lesson>> {
    let mut log = Log::of_commits_in(repository, commits, path)?;
    let (mut commit, mut changes) = (None, Vec::<(Commit, FileChange)>::new());
    while let Some(row) = log.next(deadline)? {
        match row {
            Row::Commit(next) => {
                commit = Some(*next).filter(|it| !it.is_by_bot && !repository.is_cut_at(&it.id));
            }
            Row::File(file) => changes.extend(commit.take().map(|commit| (commit, file))),
        }
    }
    let is_reverted =
        |commit: &Commit| changes.iter().any(|it| it.0.message.reverts_commit(commit));
    let teaches = |(commit, file): &(Commit, FileChange)| {
        let message = &commit.message;
        let is_reapplied = message.reverted_subject().is_some_and(|it| it.starts_with("Revert \""));
        let is_lesson = if message.is_revert() {
            !is_reapplied
        } else {
            message.is_fix() && message.has_reason()
        };
        is_lesson
            && !is_reverted(commit)
            && !noise::is_drop(message, noise::is_vendored(path), file.before.is_none(), || 0)
    };
    let mut chosen =
        changes.iter().enumerate().filter(|it| teaches(it.1)).take(MOST_LESSONS).peekable();
    let Some(mut blobs) = chosen.peek().map(|_| Blobs::open(repository)).transpose()? else {
        return Ok(Vec::new());
    };
    let mut lessons = Vec::new();
    for (age, (commit, file)) in chosen {
        deadline.check()?;
        let mut read = |id: &Option<String>| match id {
            Some(id) => blobs.read(id, path),
            None => Some(Version::new(String::new(), path, &[])),
        };
        let Some((before, after)) = read(&file.before).zip(read(&file.after)) else { continue };
        let undone =
            changes[age + 1..].iter().map(|it| &it.0).find(|it| commit.message.reverts_commit(it));
        if before.difference_in_words(&after) == Difference::Tokens {
            lessons.push(Lesson::new(commit, undone, age, &before, &after));
        }
    }
    Ok(lessons)
}

impl Lesson {
    fn new(
        commit: &Commit,
        undone: Option<&Commit>,
        age: usize,
        before: &Version,
        after: &Version,
    ) -> Self {
        let (old, new) = (before.line_hashes(), after.line_hashes());
        let (had, has): (FxHashSet<_>, FxHashSet<_>) = (old.iter().collect(), new.iter().collect());
        let is_telling = |version: &Version, at: usize| {
            let line = version.excerpt((at as u32 + 1, at as u32 + 1));
            line.chars().filter(|it| it.is_alphanumeric()).count() >= TELLING_LETTERS
        };
        let (mut added, mut removed, mut beside) = (Vec::new(), Vec::new(), Vec::new());
        for op in diff(&old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal) {
            let (from, to) = (op.old_range(), op.new_range());
            let above = (0..to.start).rev().find(|at| is_telling(after, *at));
            let below = (to.end..new.len()).find(|at| is_telling(after, *at));
            beside.extend(above.into_iter().chain(below).map(|at| new[at]));
            added.extend(
                to.filter(|at| is_telling(after, *at) && !had.contains(&new[*at]))
                    .map(|at| new[at]),
            );
            removed.extend(
                from.filter(|at| is_telling(before, *at) && !has.contains(&old[*at]))
                    .map(|at| old[at]),
            );
        }
        let message = &commit.message;
        let is_revert = message.is_revert();
        let tried = undone.map(|it| &*it.message.subject).or(message.reverted_subject());
        let subject = snippet(tried.unwrap_or(&message.subject), "", SUBJECT_CHARS);
        // A revert in its author's own words gives the reason in its subject.
        let own_words = if tried.is_some() && message.reverted_subject().is_none() {
            &message.subject
        } else {
            ""
        };
        let reason = snippet(&format!("{own_words} {}", message.body), "", REASON_CHARS);
        let quote = match (reason.is_empty(), tried.is_some()) {
            (true, _) => format!("{subject:?}"),
            (false, true) => format!("{subject:?}, because {reason:?}"),
            (false, false) => format!("{subject:?}: {reason:?}"),
        };
        // A client may wrap the line in tags of its own.
        let quote = quote.replace("</", "<\\/");
        let deed = if is_revert { "tried, and taken back" } else { "fixed" };
        let label = format!("{deed} in {}, {}", commit.short_id(), commit.date);
        let (commit, names_cause) = (commit.id.clone(), message.names_cause());
        Self { commit, label, quote, is_revert, names_cause, age, added, removed, beside }
    }
}
