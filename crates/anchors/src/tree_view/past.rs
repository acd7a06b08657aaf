//! The whole tree as it was when something was written.

use std::path::Path;
use std::sync::Arc;

use moorline_graph::Graph;
use moorline_tree::Checkout;
use tempfile::TempDir;

use super::TreeView;
use crate::{AnchorCache, Error, Result};

/// A scratch clone that is checked out at one commit after another. It borrows the repository's
/// objects, and leaves its index and files alone.
pub struct Past {
    /// The commits of the checked-out branch, newest first, each with its time in seconds.
    commits: Vec<(i64, String)>,
    is_shallow: bool,
    today: TreeView,
    clone: Option<(TempDir, Arc<AnchorCache>)>,
}

/// The commits on either side of a moment.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Moment {
    /// This one was current, and that one came next, unless only the working tree does.
    Between(String, Option<String>),
    /// A shallow clone's history starts after it.
    BeforeHistory,
    /// There are no commits.
    NoHistory,
}

/// A few files of the past as a tree of their own: far cheaper than [`Past`], for a caller that knows
/// which files matter.
pub struct Excerpt {
    /// The look at them.
    pub tree_view: TreeView,
    _folder: TempDir,
}

impl TreeView {
    /// A tree of only these files, each with its path and content.
    pub fn of_files<'f>(
        &self,
        files: impl IntoIterator<Item = (&'f str, &'f [u8])>,
    ) -> Result<Excerpt> {
        let refuse = |it| Error::Git(format!("no folder for files of the past: {it}"));
        let folder = tempfile::tempdir().map_err(refuse)?;
        let root = moorline_tree::canonical(folder.path()).map_err(refuse)?.join("tree");
        let checkout = Checkout::at(&root);
        for (path, bytes) in files {
            // A commit may hold any path, also one that leads elsewhere.
            if checkout.tree_path(path).is_some_and(|it| it == path) {
                let file = root.join(path);
                file.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(refuse)?;
                std::fs::write(file, bytes).map_err(refuse)?;
            }
        }
        let tree = self.cache.graph.tree().sibling(checkout, folder.path().join("data"));
        let cache = AnchorCache::new(Graph::new(tree), self.cache.masks_credentials);
        Ok(Excerpt { tree_view: cache.tree_view(&self.deadline), _folder: folder })
    }

    /// Clones nothing yet.
    pub fn past(&self) -> Past {
        let log = git(
            self.checkout(),
            &["log", "--first-parent", "--no-show-signature", "--format=%ct %H"],
        );
        let log = log.ok().filter(|_| self.checkout().is_git()).unwrap_or_default();
        let commit = |line: &str| {
            line.split_once(' ').and_then(|it| Some((it.0.parse().ok()?, it.1.to_owned())))
        };
        let shallow = git(self.checkout(), &["rev-parse", "--is-shallow-repository"]);
        Past {
            commits: log.lines().filter_map(commit).collect(),
            is_shallow: shallow.is_ok_and(|it| it.trim() == "true"),
            today: self.cache.tree_view(&self.deadline),
            clone: None,
        }
    }
}

impl Past {
    /// Where a time, in seconds since the epoch, falls in the history.
    pub fn moment(&self, time: i64) -> Moment {
        let current = self.commits.iter().position(|it| it.0 <= time);
        match (current, self.commits.last()) {
            (Some(at), _) => {
                let next = at.checked_sub(1).map(|next| self.commits[next].1.clone());
                Moment::Between(self.commits[at].1.clone(), next)
            }
            (None, Some(_)) if self.is_shallow => Moment::BeforeHistory,
            (None, Some((_, first))) => Moment::Between(first.clone(), None),
            (None, None) => Moment::NoHistory,
        }
    }

    /// The tree at a commit. It holds until the next call.
    pub fn at(&mut self, commit: &str) -> Result<TreeView> {
        let (folder, cache) = match self.clone.take() {
            Some(clone) => clone,
            None => self.make_clone()?,
        };
        let (_, cache) = self.clone.insert((folder, cache));
        git(
            cache.graph.tree().checkout(),
            &["checkout", "--quiet", "--force", "--detach", commit],
        )?;
        Ok(cache.tree_view(&self.today.deadline))
    }

    fn make_clone(&self) -> Result<(TempDir, Arc<AnchorCache>)> {
        let folder =
            tempfile::tempdir().map_err(|it| Error::Git(format!("no folder for a clone: {it}")))?;
        let root = folder.path().join("tree");
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (from, to) = (text(self.today.root()), text(&root));
        git(
            self.today.checkout(),
            &["clone", "--quiet", "--shared", "--no-checkout", "--template=", &from, &to],
        )?;
        let tree = self
            .today
            .cache
            .graph
            .tree()
            .sibling(Checkout::discover(root), folder.path().join("data"));
        Ok((folder, AnchorCache::new(Graph::new(tree), self.today.cache.masks_credentials)))
    }
}

fn git(checkout: &Checkout, arguments: &[&str]) -> Result<String> {
    let mut command = checkout.git_command();
    // Neither the user's hooks nor a download belong to a look at the past.
    command.args(["-c", "core.hooksPath=/dev/null"]).env("GIT_LFS_SKIP_SMUDGE", "1");
    let output = command
        .args(arguments)
        .output()
        .map_err(|it| Error::Git(format!("it cannot be run: {it}")))?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }
}
