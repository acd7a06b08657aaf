//! The tree as it was at a git revision.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Output, Stdio};
use std::sync::Arc;

use moorline_tree::Checkout;

use super::TreeView;
use crate::{Error, FILE_BYTES, Gap, Result};

/// The point where the working tree parted from some revision.
pub struct Revision {
    /// The merge base.
    pub commit: String,
    /// The files that differ from it, in order of path. One that was renamed is here twice.
    pub paths: Vec<String>,
    /// The submodules that differ, and whose files at that point git does not have.
    pub unknown_submodules: Vec<String>,
    /// The tree as it was there.
    pub tree_view: TreeView,
}

impl Revision {
    /// A gap for each of the `unknown_submodules`.
    pub fn submodule_gaps(&self) -> impl Iterator<Item = Gap> {
        self.unknown_submodules.iter().map(|folder| Gap {
            at: folder.clone(),
            reason: "unknown_submodule",
            detail: "it has changed, and git lacks its files at one of the two commits; check it out with its history".to_owned(),
        })
    }
}

/// What differs in a checkout and its submodules, by paths from the outermost root.
#[derive(Default)]
struct Differences {
    tracked: Vec<String>,
    untracked: Vec<String>,
    unknown_submodules: Vec<String>,
}

impl TreeView {
    /// Compares the working tree, with its untracked files and its submodules, to its merge base with `base`.
    pub fn since(&self, base: &str) -> Result<Revision> {
        let checkout = self.cache.graph.tree().checkout();
        let commit = merge_base(checkout, base)?;
        let mut differences = Differences::default();
        differences.add(checkout, "", Some(&commit))?;
        let Differences { tracked: mut paths, untracked, unknown_submodules } = differences;
        // Git does not know of `node_modules` and the like unless it has been told.
        if !untracked.is_empty() {
            let listed = self.all_files()?;
            paths.extend(untracked.into_iter().filter(|it| listed.contains_key(it.as_str())));
        }
        paths.sort_unstable();
        paths.dedup();
        let tree_view = self.at(&commit, &paths)?;
        Ok(Revision { commit, paths, unknown_submodules, tree_view })
    }

    /// The same tree with these files as they were at a commit.
    pub fn at(&self, commit: &str, paths: &[String]) -> Result<Self> {
        let then = Self::new(Arc::clone(&self.cache), self.deadline.clone());
        let paths = paths.iter().map(String::as_str).collect();
        then.suppose_commit(self.cache.graph.tree().checkout(), "", commit, paths)?;
        Ok(then)
    }

    /// Takes the files at `paths` from a commit of the checkout whose folder is `prefix`.
    fn suppose_commit(
        &self,
        checkout: &Checkout,
        prefix: &str,
        commit: &str,
        mut paths: Vec<&str>,
    ) -> Result<()> {
        for (folder, recorded) in recorded_submodules(checkout, commit)? {
            let within = format!("{prefix}{folder}/");
            let inside: Vec<_> = paths.extract_if(.., |path| path.starts_with(&within)).collect();
            match submodule(checkout, &folder).filter(|_| !inside.is_empty()) {
                Some(inner) => self.suppose_commit(&inner, &within, &recorded, inside)?,
                None => paths.extend(inside),
            }
        }
        let mut command = checkout.git_command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().map_err(|it| cannot_run(&it))?;
        let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(failed("cat-file"));
        };
        let mut output = BufReader::new(output);
        let read = paths.iter().try_for_each(|path| {
            self.deadline.check()?;
            // Requests are lines, so such a name cannot be asked for.
            let bytes = if path.contains(['\n', '\r']) {
                None
            } else {
                let asked =
                    input.write_all(format!("{commit}:{}\n", &path[prefix.len()..]).as_bytes());
                asked.and_then(|()| read_blob(&mut output)).map_err(|_| failed("cat-file"))?
            };
            self.suppose(path, bytes.as_deref());
            Ok(())
        });
        drop((input, output));
        let _ = child.wait();
        read
    }
}

impl Differences {
    /// Adds those of the checkout whose folder is `prefix`. Without a commit, all its files differ.
    fn add(&mut self, checkout: &Checkout, prefix: &str, commit: Option<&str>) -> Result<()> {
        let whole = |path: &str| format!("{prefix}{path}");
        let others = rows(checkout, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        self.untracked.extend(others.iter().map(|path| whole(path)));
        let Some(commit) = commit else {
            let all = rows(checkout, &["ls-files", "-z", "--recurse-submodules"])?;
            self.tracked.extend(all.iter().map(|path| whole(path)));
            return Ok(());
        };
        // `git diff` would rewrite the user's index. Counting lines leaves out what was only touched.
        let diff =
            ["diff-index", "--numstat", "-z", "--no-renames", "--ignore-submodules", commit, "--"];
        let edited = rows(checkout, &diff)?;
        self.tracked.extend(edited.iter().filter_map(|row| row.splitn(3, '\t').nth(2)).map(whole));

        let (then, now) = (
            recorded_submodules(checkout, commit)?,
            submodules(checkout, &["ls-files", "-z", "--stage"])?,
        );
        for folder in then.keys().chain(now.keys().filter(|it| !then.contains_key(*it))) {
            let recorded = then.get(folder).map(String::as_str);
            let Some(inner) = submodule(checkout, folder) else {
                self.unknown_submodules
                    .extend((now.get(folder) != then.get(folder)).then(|| whole(folder)));
                continue;
            };
            // A shallow clone lacks the commit.
            let has =
                |commit: &&str| matches!(git(&inner, &["cat-file", "-e", commit]), Ok(Some(_)));
            let known = recorded.filter(has);
            self.unknown_submodules.extend((known != recorded).then(|| whole(folder)));
            self.add(&inner, &format!("{prefix}{folder}/"), known)?;
        }
        Ok(())
    }
}

/// The checkout of the submodule in `folder`, if it is checked out.
fn submodule(checkout: &Checkout, folder: &str) -> Option<Checkout> {
    let root = checkout.root().join(folder);
    Some(Checkout::discover(&root)).filter(|inner| inner.root() == root)
}

/// The commit that each submodule had at a commit, by its folder.
fn recorded_submodules(checkout: &Checkout, commit: &str) -> Result<BTreeMap<String, String>> {
    submodules(checkout, &["ls-tree", "-r", "-d", "-z", commit])
}

/// The submodules among the entries that a command lists, each a mode, an id and a path.
fn submodules(checkout: &Checkout, listing: &[&str]) -> Result<BTreeMap<String, String>> {
    if !checkout.root().join(".gitmodules").exists() {
        return Ok(BTreeMap::new());
    }
    let entry = |row: &str| {
        let (fields, folder) = row.strip_prefix("160000 ")?.split_once('\t')?;
        Some((folder.to_owned(), fields.split(' ').max_by_key(|it| it.len())?.to_owned()))
    };
    Ok(git(checkout, listing)?.unwrap_or_default().split('\0').filter_map(entry).collect())
}

/// The rows of a command that ends each with a NUL.
fn rows(checkout: &Checkout, arguments: &[&str]) -> Result<Vec<String>> {
    let output = git(checkout, arguments)?.ok_or_else(|| failed(arguments[0]))?;
    Ok(output.split_terminator('\0').map(str::to_owned).collect())
}

/// One answer of `git cat-file --batch`.
fn read_blob(output: &mut impl BufRead) -> std::io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(std::io::ErrorKind::UnexpectedEof.into());
    }
    let mut fields = header.trim_end().rsplit(' ');
    let Some(size) = fields.next().and_then(|it| it.parse::<u64>().ok()) else { return Ok(None) };
    let mut bytes = Vec::new();
    let kept = output.by_ref().take(size.min(FILE_BYTES)).read_to_end(&mut bytes)? as u64;
    std::io::copy(&mut output.by_ref().take(size - kept + 1), &mut std::io::sink())?;
    Ok((fields.next() == Some("blob")).then_some(bytes))
}

fn merge_base(checkout: &Checkout, base: &str) -> Result<String> {
    let refuse = |message: String| Err(Error::BadRevision(message));
    if !checkout.is_git() {
        let root = checkout.root().display();
        return refuse(format!(
            "{root} is not a git repository, so there is nothing to compare with"
        ));
    }
    // Git refuses, for one, a repository that belongs to another user, as in a container.
    let probe = run(checkout, &["rev-parse", "--git-dir"])?;
    if !probe.status.success() {
        let complaint = String::from_utf8_lossy(&probe.stderr);
        return Err(Error::Git(complaint.split_whitespace().collect::<Vec<_>>().join(" ")));
    }
    let commit = |name: &str| {
        git(checkout, &["rev-parse", "--quiet", "--verify", &format!("{name}^{{commit}}")])
    };
    let Some(head) = commit("HEAD")? else {
        return refuse(
            "the repository has no commit yet, so there is nothing to compare with".into(),
        );
    };
    let named = if base.starts_with('-') { None } else { commit(base)? };
    let Some(named) = named else {
        return refuse(format!("`base` {base:?} is not a revision of this repository"));
    };
    match git(checkout, &["merge-base", named.trim(), head.trim()])? {
        Some(commit) => Ok(commit.trim().to_owned()),
        None => refuse(format!(
            "`base` {base:?} has no history in common with HEAD; a shallow clone needs `git fetch --unshallow`"
        )),
    }
}

/// What a command prints, or `None` if it fails.
fn git(checkout: &Checkout, arguments: &[&str]) -> Result<Option<String>> {
    let output = run(checkout, arguments)?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

fn run(checkout: &Checkout, arguments: &[&str]) -> Result<Output> {
    checkout.git_command().args(arguments).output().map_err(|it| cannot_run(&it))
}

fn cannot_run(error: &std::io::Error) -> Error {
    Error::Git(format!("it cannot be run: {error}"))
}

fn failed(command: &str) -> Error {
    Error::Git(format!("`git {command}` gave no answer"))
}
