//! The commits that shaped a symbol, some lines or a file.

mod origin;
mod reverts;
mod walk;

use moorline_sql::Deadline;
use moorline_tree::packing::{decode, encode};
use moorline_tree::{Checkout, ContentHash, File};
use serde::{Deserialize, Serialize};

use self::walk::Walk;
use crate::code::{MOST_BYTES, Region, Version};
use crate::git::Repository;
use crate::{Commit, Extent, History, Result, StillThere, revision};

/// Where a project lists the commits that only reformatted it.
const IGNORED_REVISIONS: &str = ".git-blame-ignore-revs";

/// What history says of a piece of code.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// Newest first.
    pub changes: Vec<Change>,
    /// The other commits that touched it.
    pub left_out: LeftOut,
    /// The files that it was in before, the latest first.
    pub former_paths: Vec<String>,
    /// The dotted names that a symbol had before.
    pub former_names: Vec<String>,
    /// Whether it differs from what is committed.
    pub is_uncommitted: bool,
    /// Why there may be more to know.
    pub cut: Option<Cut>,
}

/// A commit that changed the code's tokens.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Which one.
    pub commit: Commit,
    /// What it did to the code.
    pub deed: Deed,
    /// Whether today's code still has that.
    pub still_there: StillThere,
    /// What it took back, which is then no change of its own.
    pub undid: Option<Undone>,
    /// Hashes of the terms in the code that it added and removed.
    pub(crate) terms: Vec<u64>,
    /// Hashes of the code before and after it.
    pub(crate) digests: (u64, u64),
}

/// A change that was taken back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Undone {
    /// Its commit.
    pub commit: Commit,
    /// Whether it has come back since.
    pub still_there: StillThere,
}

/// What a commit did to a piece of code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// It wrote the first version.
    Added,
    /// It edited it.
    Changed,
    /// It gave a symbol another name, and may have edited it.
    Renamed,
    /// It removed the code, which a revert has brought back.
    Removed,
    /// It took back an earlier change.
    Reverted,
    /// It took back a revert.
    Reapplied,
}

/// How many commits of each sort give no reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    /// They changed formatting, comments or place.
    pub layout: u32,
    /// A bot wrote them.
    pub bots: u32,
    /// They brought in other people's code.
    pub vendored: u32,
}

/// Why a history is not whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cut {
    /// There is no repository, or no commit yet.
    NoHistory,
    /// The clone lacks the older commits.
    Shallow,
    /// The clone lacks the content of older files.
    Partial,
    /// There is more than one answer reads.
    TooLong,
    /// Git did not get further in time.
    OutOfTime,
}

impl std::fmt::Display for Cut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::NoHistory => "there is no history: this is no git repository, or it has no commit yet",
            Self::Shallow => "history is cut: this is a shallow clone, and `git fetch --unshallow` brings the rest",
            Self::Partial => "history is cut: git lacks older versions of the file; in a partial clone, `git log -p -- FILE` fetches them",
            Self::TooLong => "history is cut: it is long, and the oldest commits were not read",
            Self::OutOfTime => "history is cut: the oldest commits were not read in time",
        })
    }
}

impl History {
    /// Follows code of the working tree back through the checked-out branch. `path` is from the
    /// tree's root, and may lead into a submodule.
    pub fn trace(&self, path: &str, extent: &Extent, deadline: &Deadline) -> Result<Trace> {
        let (checkout, path) = self.owner_of(path);
        let Some(repository) = Repository::open(&checkout, self.masks_credentials)? else {
            return Ok(Trace { cut: Some(Cut::NoHistory), ..Trace::default() });
        };
        let (today, ignored) = (on_disk(&checkout, path), on_disk(&checkout, IGNORED_REVISIONS));
        let asked = format!("{} {extent:?}", revision(self.masks_credentials));
        let parts = [&asked, &repository.shallow, path, today.text(), ignored.text()];
        let question = ContentHash::of(parts);
        let key = |commit: &str| ContentHash::of([&question.0[..], commit.as_bytes()]);
        let cache = self.tree.cache();
        let recall = |commit: &str| decode::<Trace>(&cache.get(&[key(commit)]).pop()??).ok();
        if let Some(known) = recall(&repository.head) {
            return Ok(known);
        }
        let Some(region) = Region::new(today, extent) else { return Ok(Trace::default()) };
        let walk = Walk::new(&repository, &region, ignored.text(), deadline)?;
        // Most commits leave the file alone, and then the answer at its last commit holds.
        let (trace, last_commit) = walk.run(&recall)?;
        if !matches!(trace.cut, Some(Cut::OutOfTime | Cut::Partial)) {
            let bytes = encode(&trace)?;
            let commits = last_commit.iter().chain([&repository.head]);
            cache.put(&commits.map(|it| (key(it), &bytes[..])).collect::<Vec<_>>());
        }
        Ok(trace)
    }

    /// The checkout that tracks a file, and the file's path in it.
    pub(crate) fn owner_of<'p>(&self, path: &'p str) -> (Checkout, &'p str) {
        let own = self.tree.checkout();
        let inner = |(at, _)| {
            let checkout = Checkout::at(own.root().join(&path[..at]));
            checkout.is_git().then(|| (checkout, &path[at + 1..]))
        };
        path.rmatch_indices('/').find_map(inner).unwrap_or_else(|| (own.reopened(), path))
    }
}

/// A file of the working tree, which is empty if it cannot be read.
pub(crate) fn on_disk(checkout: &Checkout, path: &str) -> std::rc::Rc<Version> {
    let file = File::find(checkout.root(), path, MOST_BYTES);
    let bytes = file.and_then(|it| it.read_bytes().1.ok());
    Version::new(String::new(), path, &bytes.unwrap_or_default())
}
