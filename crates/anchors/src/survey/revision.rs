//! The tree as it was at a git revision.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Output, Stdio};
use std::sync::Arc;

use moorline_tree::Checkout;

use super::Survey;
use crate::{Error, FILE_BYTES, Result};

/// The point where the working tree parted from some revision.
pub struct Revision {
    /// The merge base.
    pub commit: String,
    /// The files that differ from it, in order of path. One that was renamed is here twice.
    pub paths: Vec<String>,
    /// The tree as it was there.
    pub survey: Survey,
}

impl Survey {
    /// Compares the working tree, with its untracked files, to its merge base with `base`.
    pub fn since(&self, base: &str) -> Result<Revision> {
        let checkout = self.moorings.graph.tree().checkout();
        let commit = merge_base(checkout, base)?;
        // `git diff` would rewrite the user's index. Counting lines leaves out what was only touched.
        let diff =
            ["diff-index", "--numstat", "-z", "--no-renames", "--ignore-submodules", &commit, "--"];
        let untracked = ["ls-files", "-z", "--others", "--exclude-standard"];
        let tracked = git(checkout, &diff)?.ok_or_else(|| failed("diff-index"))?;
        let untracked = git(checkout, &untracked)?.ok_or_else(|| failed("ls-files"))?;
        // Git does not know of `node_modules` and the like unless it has been told.
        let listed = (!untracked.is_empty()).then(|| self.all_files()).transpose()?;
        let untracked =
            untracked.split('\0').filter(|it| listed.is_some_and(|all| all.contains_key(*it)));
        let mut paths: Vec<String> = tracked
            .split('\0')
            .filter_map(|row| row.splitn(3, '\t').nth(2))
            .chain(untracked)
            .map(str::to_owned)
            .collect();
        paths.sort_unstable();
        paths.dedup();
        let survey = self.at(&commit, &paths)?;
        Ok(Revision { commit, paths, survey })
    }

    /// The same tree with these files as they were at a commit.
    pub fn at(&self, commit: &str, paths: &[String]) -> Result<Self> {
        let mut command = self.moorings.graph.tree().checkout().git_command();
        command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn().map_err(|it| cannot_run(&it))?;
        let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(failed("cat-file"));
        };
        let mut output = BufReader::new(output);
        let then = Self::new(Arc::clone(&self.moorings), self.deadline.clone());
        let read = paths.iter().try_for_each(|path| {
            self.deadline.check()?;
            // Requests are lines, so such a name cannot be asked for.
            let bytes = if path.contains(['\n', '\r']) {
                None
            } else {
                let asked = input.write_all(format!("{commit}:{path}\n").as_bytes());
                asked.and_then(|()| read_blob(&mut output)).map_err(|_| failed("cat-file"))?
            };
            then.suppose(path, bytes.as_deref());
            Ok(())
        });
        drop((input, output));
        let _ = child.wait();
        read.map(|()| then)
    }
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
