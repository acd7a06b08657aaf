//! Which git checkout a folder belongs to, read from git's own files.

mod origin;
mod paths;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::UNIX_EPOCH;
use std::{fs, io};

pub use origin::normalise_origin;

use crate::files::Stamp;

/// A git work tree, or a plain folder that stands in for one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    root: PathBuf,
    git: Option<GitDirs>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct GitDirs {
    /// This worktree's own, which holds its `HEAD`.
    own: PathBuf,
    /// The one that all worktrees of the repository share.
    common: PathBuf,
}

impl Checkout {
    /// The nearest work tree at or above `dir`, or else `dir` itself. A submodule is its own.
    pub fn discover(dir: impl AsRef<Path>) -> Self {
        let dir = dir.as_ref();
        let dir =
            canonical(dir).or_else(|_| std::path::absolute(dir)).unwrap_or_else(|_| dir.to_owned());
        let found = dir.ancestors().find_map(|root| {
            let git = GitDirs::at(root)?;
            Some(Self { root: root.to_owned(), git: Some(git) })
        });
        found.unwrap_or(Self { root: dir, git: None })
    }

    /// The top folder, absolute and without symbolic links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether this is a git work tree.
    pub fn is_git(&self) -> bool {
        self.git.is_some()
    }

    /// Whether `git worktree add` made it.
    pub(crate) fn is_linked_worktree(&self) -> bool {
        self.git_dir() != self.common_dir()
    }

    /// The git folder of this worktree alone.
    fn git_dir(&self) -> Option<&Path> {
        self.git.as_ref().map(|git| git.own.as_path())
    }

    /// The git folder that every worktree of the repository shares.
    pub fn common_dir(&self) -> Option<&Path> {
        self.git.as_ref().map(|git| git.common.as_path())
    }

    /// The folder of the main worktree, to which every other one leads. `git init` does not change it.
    pub fn main_folder(&self) -> &Path {
        match self.common_dir() {
            Some(common) if common.ends_with(".git") => common.parent().unwrap_or(common),
            common => common.unwrap_or(self.root()),
        }
    }

    /// The `origin` remote as `host/path`, or as an absolute path if it is on this machine.
    pub fn origin(&self) -> Option<String> {
        let common = self.common_dir()?;
        let url = origin::url_in_config(&read_text(&common.join("config"))?)?;
        // Git reads a relative remote from the main worktree.
        let base = common.parent().filter(|_| common.ends_with(".git")).unwrap_or(&self.root);
        normalise_origin(&url).or_else(|| origin::local_origin(&url, base))
    }

    /// The branch that is checked out now; none when `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        let head = read_text(&self.git_dir()?.join("HEAD"))?;
        match head.trim().strip_prefix("ref: refs/heads/")? {
            // The reftable format keeps only this placeholder in the file.
            ".invalid" => self.git_output(&["symbolic-ref", "--short", "-q", "HEAD"]),
            branch => Some(branch.to_owned()),
        }
    }

    /// `false` if it plainly has no commit yet, which is told without running `git`.
    pub fn may_have_commits(&self) -> bool {
        let Some(common) = self.common_dir() else { return false };
        let places = self
            .branch()
            .map(|it| [format!("refs/heads/{it}"), "packed-refs".into(), "reftable".into()]);
        places.is_none_or(|places| places.iter().any(|place| common.join(place).exists()))
    }

    /// The first commit of the history. This runs `git`.
    pub fn root_commit(&self) -> Option<String> {
        self.git_output(&["rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"])
    }

    /// A `git` command for this work tree, whatever repository the environment names.
    pub fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.root).stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0");
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        command
    }

    fn git_output(&self, arguments: &[&str]) -> Option<String> {
        self.git.as_ref()?;
        let output = self.git_command().args(arguments).output().ok()?;
        let text = String::from_utf8(output.stdout).ok()?;
        text.lines().next().filter(|_| output.status.success()).map(str::to_owned)
    }
}

impl GitDirs {
    fn at(root: &Path) -> Option<Self> {
        let marker = root.join(".git");
        let own = if marker.is_dir() {
            marker
        } else {
            root.join(read_text(&marker)?.strip_prefix("gitdir:")?.trim())
        };
        let own = canonical(&own).ok().filter(|own| own.join("HEAD").is_file())?;
        let common = read_text(&own.join("commondir"))
            .and_then(|path| canonical(&own.join(path.trim())).ok());
        Some(Self { common: common.unwrap_or_else(|| own.clone()), own })
    }
}

fn read_text(path: &Path) -> Option<String> {
    let bytes = path.is_file().then(|| fs::read(path).ok())??;
    Some(moorline_formats::decode(&bytes).ok()?.into_owned())
}

/// [`fs::canonicalize`] without the `\\?\` prefix of Windows, which git and people do not use.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let path = fs::canonicalize(path)?;
    let plain = path.to_str().and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(plain.filter(|text| text.get(1..2) == Some(":")).map(PathBuf::from).unwrap_or(path))
}

/// What tells a folder from any other that its file system has held, and outlasts a move within it.
pub fn birthmark(folder: &Path) -> Option<String> {
    // An inode's number alone is used again.
    let created = fs::metadata(folder).ok()?.created().ok()?;
    let created = created.duration_since(UNIX_EPOCH).ok().filter(|it| !it.is_zero())?;
    Some(format!("{}@{}", Stamp::of(folder)?.inode, created.as_nanos()))
}
