//! What git says about a checkout.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use moorline_identity::{Identity, normalise_origin, without_git_ending};
use parking_lot::Mutex;

use super::{Checkout, canonical, ssh};
use crate::files::Stamp;

/// Git is not installed, or cannot read the repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GitUnavailable;

type Answer<T> = Result<T, GitUnavailable>;

/// The answers that every call needs, so that a server does not start git for each.
#[derive(Debug, Default)]
pub(super) struct Answers {
    remote: Cached,
    branch: Cached,
}

/// An answer, with the stamps of the files that it came from.
#[derive(Debug, Default)]
struct Cached(Mutex<Option<(Vec<Stamp>, Option<String>)>>);

impl Cached {
    fn get(
        &self,
        files: &[PathBuf],
        ask: impl FnOnce() -> Answer<Option<String>>,
    ) -> Answer<Option<String>> {
        let now: Vec<Stamp> = files.iter().filter_map(|file| Stamp::of(file)).collect();
        let mut cached = self.0.lock();
        if let Some((then, answer)) = &*cached
            && then.len() == now.len()
            && then.iter().zip(&now).all(|(then, now)| then.vouches_for(now))
        {
            return Ok(answer.clone());
        }
        Ok(cached.insert((now, ask()?)).1.clone())
    }
}

impl Checkout {
    /// The remote as `host/path`, or as an absolute path if it is on this machine. That is
    /// `origin`, or the only remote if it has another name.
    pub fn origin(&self) -> Answer<Option<String>> {
        Ok(self.remote_url()?.and_then(|url| self.spell(&url)))
    }

    /// The branch that is checked out now; none when `HEAD` is detached.
    pub fn branch(&self) -> Option<String> {
        let own = self.git_dir()?;
        let ask = || {
            let head = self.ask(&["symbolic-ref", "--quiet", "HEAD"])?;
            Ok(head.trim_end().strip_prefix("refs/heads/").map(str::to_owned))
        };
        self.answers.branch.get(&[own.join("HEAD"), own.join("reftable/tables.list")], ask).ok()?
    }

    /// The commit that is checked out now.
    pub fn head(&self) -> Option<String> {
        let named = self.ask(&["rev-parse", "--quiet", "--verify", "HEAD"]).ok()?;
        named.lines().next().map(str::to_owned)
    }

    /// All that tells this repository from others. It walks the history, so keep the result.
    pub fn identity(&self) -> Identity {
        Identity { origins: self.origins(), first_commits: self.first_commits() }
    }

    /// Each spelling of [`Self::origin`]: as written, after `insteadOf`, and behind an SSH alias.
    pub fn origins(&self) -> Vec<String> {
        let Ok(Some(written)) = self.remote_url() else { return Vec::new() };
        let expanded = self.ask(&["ls-remote", "--get-url", "--", &written]).unwrap_or_default();
        let urls = [&written, expanded.trim()].into_iter().filter(|url| !url.is_empty());
        let mut origins: Vec<String> = urls.filter_map(|url| self.spell(url)).collect();
        origins.extend(ssh::behind_alias(expanded.trim()));
        origins.dedup();
        origins
    }

    /// Where the branches begin. None is known before the first commit, or in a shallow clone.
    pub fn first_commits(&self) -> Vec<String> {
        if self.common_dir().is_none_or(|common| common.join("shallow").exists()) {
            return Vec::new();
        }
        // The first parent leaves out histories that were merged in, such as a subtree's.
        let walk = "rev-list --first-parent --max-parents=0 --ignore-missing \
                    HEAD --branches --remotes=origin --";
        let listed = self.ask(&walk.split(' ').collect::<Vec<_>>()).unwrap_or_default();
        listed.lines().rev().take(Identity::MOST_COMMITS).map(str::to_owned).collect()
    }

    /// Whether its history was begun here, as far as git's log of `HEAD` still tells.
    pub fn is_original(&self) -> bool {
        let log = self.ask(&["log", "--walk-reflogs", "--format=%gs", "HEAD", "--"]);
        match log.unwrap_or_default().lines().last() {
            Some(first) => first.starts_with("commit (initial)"),
            None => self.head().is_none(),
        }
    }

    /// Those of `commits` that the repository has, on a branch or not.
    pub fn known_commits(&self, commits: &[String]) -> Answer<Vec<String>> {
        let is_hash = |it: &&str| it.len() >= 40 && it.bytes().all(|it| it.is_ascii_hexdigit());
        let hashes: Vec<&str> = commits.iter().map(String::as_str).filter(is_hash).collect();
        if hashes.is_empty() || !self.is_repository() {
            return Ok(Vec::new());
        }
        let list = [&["rev-list", "--no-walk", "--ignore-missing"], &*hashes, &["--"]].concat();
        Ok(self.ask(&list)?.lines().map(str::to_owned).collect())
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

    /// The same for a query that runs nothing. `None` outside a repository.
    pub fn git_query(&self) -> Option<Command> {
        let folder = self.git_dir().or(self.common_dir())?;
        let mut command = self.git_command();
        // Named outright, a repository is read even if another user owns it, as in a container.
        // That is safe for queries that run nothing, so a partial clone may not fetch.
        command.env("GIT_DIR", folder).env("GIT_ALLOW_PROTOCOL", "");
        Some(command)
    }

    fn remote_url(&self) -> Answer<Option<String>> {
        let Some(common) = self.common_dir() else { return Ok(None) };
        self.answers.remote.get(&[common.join("config")], || {
            let scope = ["config", "--local", "--includes", "--null"];
            let listed =
                self.ask(&[&scope[..], &["--get-regexp", r"^remote\..*\.url$"]].concat())?;
            let urls: Vec<(&str, &str)> =
                listed.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
            let only = urls.first().filter(|first| urls.iter().all(|it| it.0 == first.0));
            let chosen = urls.iter().find(|it| it.0 == "remote.origin.url").or(only);
            Ok(chosen.map(|it| it.1.to_owned()).filter(|url| !url.is_empty()))
        })
    }

    fn spell(&self, url: &str) -> Option<String> {
        // Git reads a relative remote from the main worktree.
        let is_bare = self.common_dir() == Some(self.main_folder());
        let base = if is_bare { &self.root } else { self.main_folder() };
        normalise_origin(url).or_else(|| {
            let path = base.join(url.strip_prefix("file://").unwrap_or(url));
            let path = canonical(&path).unwrap_or(path);
            Some(without_git_ending(&path.to_str()?.replace('\\', "/")).to_owned())
        })
    }

    /// What a query prints, which is nothing if it finds nothing.
    fn ask(&self, arguments: &[&str]) -> Answer<String> {
        let mut command = self.git_query().ok_or(GitUnavailable)?;
        let output = command.args(arguments).output().map_err(|_| GitUnavailable)?;
        match output.status.code() {
            Some(0 | 1) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            _ => Err(GitUnavailable),
        }
    }
}
