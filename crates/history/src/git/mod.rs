//! Asking git. No command here writes, fetches, or runs a program that a repository names.

mod blobs;
mod log;

use std::process::{Child, Command, Stdio};

use moorline_tree::Checkout;

pub(crate) use self::blobs::Blobs;
pub use self::log::Commit;
pub(crate) use self::log::{FileChange, Log, Row, Rows};
use crate::{Error, Result};

/// A repository at the commit that is checked out.
pub(crate) struct Repository {
    pub(crate) checkout: Checkout,
    pub(crate) head: String,
    /// The commits of a shallow clone whose parents it lacks, one a line.
    pub(crate) shallow: String,
    pub(crate) masks_credentials: bool,
}

impl Repository {
    /// `None` outside git, and before the first commit.
    pub(crate) fn open(checkout: &Checkout, masks_credentials: bool) -> Result<Option<Self>> {
        let Some(common) = checkout.common_dir().filter(|_| checkout.is_git()) else {
            return Ok(None);
        };
        let shallow = std::fs::read_to_string(common.join("shallow")).unwrap_or_default();
        let mut repository =
            Self { checkout: checkout.clone(), head: String::new(), shallow, masks_credentials };
        repository.head = repository.ask(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        repository.head.truncate(repository.head.trim_end().len());
        Ok((!repository.head.is_empty()).then_some(repository))
    }

    /// Whether a commit only seems to be the first, and so to have added everything.
    pub(crate) fn is_cut_at(&self, commit: &str) -> bool {
        self.shallow.contains(commit)
    }

    /// Whether it was cloned without some of its objects.
    pub(crate) fn is_partial(&self) -> bool {
        let settings = r"^(remote\..*\.promisor|extensions\.partialclone)$";
        self.ask(&["config", "--get-regexp", settings]).is_ok_and(|it| !it.is_empty())
    }

    /// What `.gitattributes` says of whether a file is other people's, if anything.
    pub(crate) fn marks_vendored(&self, path: &str) -> Option<bool> {
        let query = ["-c", "core.fsmonitor=", "check-attr", "linguist-vendored", "--", path];
        match self.ask(&query).ok()?.trim_end().rsplit(' ').next()? {
            "set" | "true" => Some(true),
            "unset" | "false" => Some(false),
            _ => None,
        }
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = self.checkout.git_query().unwrap_or_else(|| self.checkout.git_command());
        command.env("GIT_NO_LAZY_FETCH", "1").arg("--literal-pathspecs");
        command
    }

    /// What a query prints, which is nothing if it finds nothing.
    pub(crate) fn ask(&self, arguments: &[&str]) -> Result<String> {
        let output = self.command().args(arguments).output().map_err(|it| cannot_run(&it))?;
        match output.status.code() {
            Some(0 | 1) => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            _ => Err(complaint(&output.stderr)),
        }
    }

    /// The files that differ between two commits. Without a second, between one and the working tree.
    pub(crate) fn differences(&self, from: &str, to: Option<&str>) -> Result<Vec<FileChange>> {
        // A look at the working tree may run the repository's filters, so git must trust its owner.
        let mut command = if to.is_some() { self.command() } else { self.checkout.git_command() };
        command.args(if to.is_some() { &["diff-tree", "-r"][..] } else { &["diff-index"] });
        command.args(["--raw", "-z", "--no-abbrev", "--no-renames", from]).args(to).arg("--");
        let output = command.output().map_err(|it| cannot_run(&it))?;
        let rows = Rows::new(&output.stdout[..], false);
        Ok(rows
            .filter_map(|row| if let Row::File(file) = row { Some(file) } else { None })
            .collect())
    }
}

/// A child that ends when it is no longer listened to.
struct Running(Child);

impl Running {
    fn start(command: &mut Command) -> Result<Self> {
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.spawn().map(Self).map_err(|it| cannot_run(&it))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn cannot_run(error: &std::io::Error) -> Error {
    Error::Git(format!("it cannot be run: {error}"))
}

fn complaint(stderr: &[u8]) -> Error {
    let text = String::from_utf8_lossy(stderr);
    Error::Git(text.split_whitespace().take(60).collect::<Vec<_>>().join(" "))
}
