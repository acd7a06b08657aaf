//! The repository's past as a row of steps: its commits, and then the working tree.

mod age;
mod git;
mod log;

use std::ops::Bound;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use moorline_anchors::Commit;
use moorline_store::Deadline;
use moorline_tree::{Checkout, File, Snapshot, Tree};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub(crate) use self::age::{Age, Ages, FileTimes};
use self::git::Git;
pub(crate) use self::git::Id;
use self::log::{Entry, Log};
use crate::path_index::PathIndex;

const FILE_BYTES: u64 = 1 << 20;
const SUBJECT_BYTES: usize = 120;
const EDITS_OUTLIVED: usize = 5;
const SECONDS_OUTLIVED: i64 = 365 * 24 * 3600;

/// A place in the row, from 0.
pub(crate) type Step = u32;

/// What a step made of a file.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Version {
    pub(crate) step: Step,
    /// `None` if it removed the file.
    pub(crate) blob: Option<Id>,
}

/// One file's change in one step.
pub(crate) struct Change<'h> {
    pub(crate) path: &'h str,
    pub(crate) before: Option<Id>,
    pub(crate) after: Option<Id>,
}

pub(crate) struct History {
    pub(crate) git: Git,
    checkout: Checkout,
    log: Log,
    ever: OnceLock<PathIndex>,
    lacks_blobs: AtomicBool,
}

/// The work since a branch parted from its base.
pub(crate) struct Since {
    /// The last step that is no part of it.
    pub(crate) step: Step,
    commits: FxHashSet<String>,
}

impl History {
    /// Fails with the reason why there is none.
    pub(crate) fn read(tree: &Tree, files: &Snapshot, deadline: &Deadline) -> Result<Self, String> {
        let checkout = tree.checkout().clone();
        if !checkout.is_git() {
            return Err("this is not a git repository".to_owned());
        }
        let git = Git::new(&checkout);
        let head = git.run(&["rev-parse", "--quiet", "--verify", "HEAD"], "");
        let head =
            head.map_err(|it| if it.is_empty() { "there is no commit yet".into() } else { it })?;
        let head = Id::parse(&head).ok_or("git names no commit")?;
        let mut log = Log::of(tree, &git, head, deadline)?;
        let edits =
            ["diff-index", "--raw", "-z", "--no-renames", "--ignore-submodules", "HEAD", "--"];
        let (now, edits) = (log.commits.len() as Step, git.run(&edits, "")?);
        log.extend([Entry { id: Id::UNCOMMITTED, time: i64::MAX, fork: None }].into_iter(), &edits);
        let on_disk = Version { step: now, blob: Some(Id::UNCOMMITTED) };
        // What is staged may have been edited again.
        let edited = log.versions.values_mut().filter_map(|it| it.last_mut());
        edited.filter(|it| it.step == now && it.blob.is_some()).for_each(|it| *it = on_disk);
        for path in files.keys() {
            if log.versions.get(&**path).and_then(|it| it.last()?.blob).is_none() {
                let versions = log.versions.entry(path.to_string()).or_default();
                versions.retain(|it| it.step < now);
                versions.push(on_disk);
            }
        }
        Ok(Self { git, checkout, log, ever: OnceLock::new(), lacks_blobs: AtomicBool::new(false) })
    }

    /// The working tree's step.
    pub(crate) fn now(&self) -> Step {
        self.log.commits.len() as Step - 1
    }

    pub(crate) fn id(&self, step: Step) -> Option<Id> {
        self.log.commits.get(step as usize).map(|it| it.id)
    }

    /// For a merge, the latest step that the merged branch had seen.
    pub(crate) fn fork(&self, step: Step) -> Option<Step> {
        self.log.commits[step as usize].fork
    }

    /// The commit that was current at a time, in seconds. Any earlier time counts as the first's.
    pub(crate) fn step_at(&self, time: i64) -> Step {
        self.log.commits.iter().rposition(|it| it.time <= time).unwrap_or(0) as Step
    }

    /// Whether a page has been kept up for so long since a step that its readers would have
    /// stumbled over anything which that broke.
    pub(crate) fn has_outlived(&self, page: &str, step: Step) -> bool {
        let versions = self.versions_until(page, self.now().saturating_sub(1));
        let later = &versions[until(versions, step).len()..];
        let time = |step: Step| self.log.commits[step as usize].time;
        later.len() >= EDITS_OUTLIVED
            && later.last().is_some_and(|it| time(it.step) - time(step) > SECONDS_OUTLIVED)
    }

    pub(crate) fn is_shallow(&self) -> bool {
        self.log.shallow.is_some()
    }

    /// Whether some old file was asked for and could not be had, as in a partial clone.
    pub(crate) fn lacks_blobs(&self) -> bool {
        self.lacks_blobs.load(Relaxed)
    }

    /// Every file and folder that there has ever been.
    pub(crate) fn ever(&self) -> &PathIndex {
        self.ever.get_or_init(|| PathIndex::of(self.log.versions.keys().map(String::as_str)))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &[Version])> {
        self.within("")
    }

    /// The files that have ever been in a folder, whose path ends in `/`.
    pub(crate) fn within<'a>(
        &'a self,
        folder: &str,
    ) -> impl Iterator<Item = (&'a str, &'a [Version])> + use<'a> {
        let end = format!("{folder}{}", char::MAX);
        let inside = (Bound::Included(folder), Bound::Excluded(end.as_str()));
        self.log.versions.range::<str, _>(inside).map(|it| (it.0.as_str(), it.1.as_slice()))
    }

    pub(crate) fn versions(&self, path: &str) -> &[Version] {
        self.log.versions.get(path).map_or(&[], Vec::as_slice)
    }

    /// Those up to a step.
    pub(crate) fn versions_until(&self, path: &str, step: Step) -> &[Version] {
        until(self.versions(path), step)
    }

    pub(crate) fn blob_at(&self, path: &str, step: Step) -> Option<Id> {
        self.versions_until(path, step).last()?.blob
    }

    /// Whether a file, or a folder that ends in `/`, was there after a step.
    pub(crate) fn had(&self, path: &str, step: Step) -> bool {
        if path.ends_with('/') {
            self.within(path).any(|it| until(it.1, step).last().is_some_and(|it| it.blob.is_some()))
        } else {
            self.blob_at(path, step).is_some()
        }
    }

    pub(crate) fn changes(&self, step: Step) -> impl Iterator<Item = Change<'_>> {
        self.files().filter_map(move |(path, versions)| {
            let (last, earlier) = until(versions, step).split_last()?;
            let before = earlier.last().and_then(|it| it.blob);
            (last.step == step).then_some(Change { path, before, after: last.blob })
        })
    }

    /// The bytes of a version of the file at `path`.
    pub(crate) fn bytes(&self, path: &str, blob: Id) -> Vec<u8> {
        if blob == Id::UNCOMMITTED {
            let file = File::find(self.checkout.root(), path, FILE_BYTES);
            return file.and_then(|it| it.read_bytes().1.ok()).unwrap_or_default();
        }
        let bytes = self.git.blob(blob);
        self.lacks_blobs.fetch_or(bytes.is_none(), Relaxed);
        bytes.unwrap_or_default()
    }

    /// Empty for what is no text.
    pub(crate) fn text(&self, path: &str, blob: Option<Id>) -> String {
        let bytes = blob.map(|it| self.bytes(path, it)).unwrap_or_default();
        moorline_formats::decode(&bytes).map(Into::into).unwrap_or_default()
    }

    /// The commit of a step that removed `word` from a file, or without one, the file. Within a
    /// merge it is the branch's own commit.
    pub(crate) fn commit(&self, step: Step, path: &str, word: Option<&str>) -> Option<Commit> {
        let id = self.id(step).filter(|it| *it != Id::UNCOMMITTED)?;
        let describe = |arguments: &[&str]| {
            let log =
                ["--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%h%n%cs%n%s"];
            let found = self.git.run(&[&log, arguments].concat(), "").ok()?;
            let mut lines = found.lines().map(str::to_owned);
            let (commit, date) = (lines.next()?, lines.next()?);
            let mut subject = lines.next().unwrap_or_default();
            subject.truncate(subject.floor_char_boundary(SUBJECT_BYTES));
            Some(Commit { commit, subject, date })
        };
        let test = word.map_or("--diff-filter=D".to_owned(), |it| format!("-S{it}"));
        let branch = format!("{id}^..{id}");
        let within = [
            "--no-merges",
            "--no-renames",
            "--no-follow",
            "--no-textconv",
            &test,
            &branch,
            "--",
            path,
        ];
        let own = self.fork(step).and_then(|_| describe(&within));
        own.or_else(|| describe(&[&id.to_string(), "--"]))
    }

    /// What has been done since a commit that `HEAD` descends from.
    pub(crate) fn since(&self, commit: &str) -> Result<Since, String> {
        let listed = self.git.run(&["rev-list", &format!("{commit}..HEAD"), "--"], "")?;
        let commits: FxHashSet<String> = listed.lines().map(|it| it[..40].to_owned()).collect();
        let mut steps = self.log.commits[..self.now() as usize].iter();
        let step = steps.rposition(|it| !commits.contains(&it.id.to_string())).unwrap_or(0);
        Ok(Since { step: step as Step, commits })
    }
}

impl Since {
    pub(crate) fn has(&self, commit: &Commit) -> bool {
        self.commits.iter().any(|it| it.starts_with(&commit.commit))
    }
}

pub(crate) fn until(versions: &[Version], step: Step) -> &[Version] {
    &versions[..versions.partition_point(|it| it.step <= step)]
}

/// How many of the first items pass a test that the first passes, reading few of them.
pub(crate) fn run_length(length: usize, mut passes: impl FnMut(usize) -> bool) -> usize {
    let (mut passing, mut stride) = (0, 1);
    while passing + stride < length && passes(passing + stride) {
        passing += stride;
        stride *= 2;
    }
    let mut failing = (passing + stride).min(length);
    while failing - passing > 1 {
        let middle = passing.midpoint(failing);
        *(if passes(middle) { &mut passing } else { &mut failing }) = middle;
    }
    failing
}
