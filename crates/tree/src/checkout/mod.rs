//! Which working tree a folder belongs to, and which repository that is.

mod git;
mod paths;
mod ssh;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;
use std::{fs, io};

pub use git::GitUnavailable;
use moorline_identity::is_same_origin;

use crate::files::Stamp;

/// A git work tree, a jj workspace, or a plain folder that stands in for one.
#[derive(Debug, Clone)]
pub struct Checkout {
    root: PathBuf,
    repository: Option<Repository>,
    answers: Arc<git::Answers>,
}

#[derive(Debug, Clone)]
struct Repository {
    /// The git folder with this worktree's `HEAD`. A jj workspace has none.
    own: Option<PathBuf>,
    /// The git folder that all worktrees share.
    common: PathBuf,
    /// See [`Checkout::main_folder`].
    main: PathBuf,
}

impl Checkout {
    /// The nearest work tree at or above `dir`, or else `dir` itself. A submodule is its own.
    pub fn discover(dir: impl AsRef<Path>) -> Self {
        let dir = dir.as_ref();
        let dir =
            canonical(dir).or_else(|_| std::path::absolute(dir)).unwrap_or_else(|_| dir.to_owned());
        let found = dir.ancestors().map(Self::at).find(Self::is_repository);
        found.unwrap_or_else(|| Self::at(dir))
    }

    /// The working tree whose top folder is `root`, which must be [`canonical`].
    pub fn at(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        let repository = Repository::of_git(&root).or_else(|| Repository::of_jj(&root));
        Self { root, repository, answers: Arc::default() }
    }

    /// This working tree as it is now: a plain folder may have become a repository.
    pub fn reopened(&self) -> Self {
        let now = Self::at(&self.root);
        if now.is_repository() && now.common_dir() != self.common_dir() {
            now
        } else {
            self.clone()
        }
    }

    /// The top folder, absolute and without symbolic links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether this is a git work tree.
    pub fn is_git(&self) -> bool {
        self.git_dir().is_some()
    }

    /// Whether this is a git work tree or a jj workspace.
    pub fn is_repository(&self) -> bool {
        self.repository.is_some()
    }

    /// Whether `git worktree add` made it.
    pub(crate) fn is_linked_worktree(&self) -> bool {
        self.is_git() && self.git_dir() != self.common_dir()
    }

    /// The git folder of this worktree alone.
    pub fn git_dir(&self) -> Option<&Path> {
        self.repository.as_ref()?.own.as_deref()
    }

    /// The git folder that every worktree of the repository shares.
    pub fn common_dir(&self) -> Option<&Path> {
        self.repository.as_ref().map(|it| it.common.as_path())
    }

    /// The folder to which every worktree leads: the main one, or the git folder of a submodule or
    /// a bare repository. `git init` does not change it.
    pub fn main_folder(&self) -> &Path {
        self.repository.as_ref().map_or(&self.root, |it| &it.main)
    }

    /// Whether both are worktrees of one clone, or the same plain folder.
    pub fn is_same_clone(&self, other: &Self) -> bool {
        self.main_folder() == other.main_folder()
    }

    /// Whether both are clones of one remote.
    pub fn shares_origin(&self, other: &Self) -> bool {
        let Ok(Some(ours)) = self.origin() else { return false };
        other.origin().is_ok_and(|theirs| theirs.is_some_and(|it| is_same_origin(&ours, &it)))
    }
}

/// Only the links between folders are followed here. What a repository holds is [`git`]'s to say.
impl Repository {
    fn of_git(root: &Path) -> Option<Self> {
        let own = follow(&root.join(".git"), "gitdir:").filter(|own| own.join("HEAD").is_file())?;
        let common = follow(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
        Some(Self { own: Some(own), main: holder(&common, ".git").to_owned(), common })
    }

    fn of_jj(root: &Path) -> Option<Self> {
        let repo = follow(&root.join(".jj/repo"), "")?;
        let common = follow(&repo.join("store/git_target"), "").unwrap_or_else(|| repo.clone());
        let main = if common.starts_with(&repo) {
            holder(repo.parent()?, ".jj")
        } else {
            holder(&common, ".git")
        };
        Some(Self { own: None, main: main.to_owned(), common })
    }
}

/// The folder at `path`, or the one that the file there names after `prefix`.
fn follow(path: &Path, prefix: &str) -> Option<PathBuf> {
    let metadata = fs::metadata(path).ok()?;
    if metadata.is_dir() {
        return canonical(path).ok();
    }
    let text = metadata.is_file().then(|| fs::read_to_string(path).ok())??;
    canonical(&path.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
}

/// The folder around `path` if that is called `name`, and otherwise `path`.
fn holder<'a>(path: &'a Path, name: &str) -> &'a Path {
    path.parent().filter(|_| path.ends_with(name)).unwrap_or(path)
}

/// [`fs::canonicalize`] without the `\\?\` prefix of Windows, which git and people do not use.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = fs::canonicalize(path)?;
    let plain = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(plain.filter(|text| text.get(1..2) == Some(":")).map(PathBuf::from).unwrap_or(path))
}

/// What tells a folder from any other that its file system has held, and outlasts a move within it.
pub fn folder_id(folder: &Path) -> Option<String> {
    // An inode's number alone is used again.
    let created = fs::metadata(folder).ok()?.created().ok()?;
    let created = created.duration_since(UNIX_EPOCH).ok().filter(|it| !it.is_zero())?;
    Some(format!("{}@{}", Stamp::of(folder)?.inode, created.as_nanos()))
}
