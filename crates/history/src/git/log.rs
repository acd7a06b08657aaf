//! `git log`, read while it runs.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use moorline_sql::Deadline;
use serde::{Deserialize, Serialize};

use super::{Repository, Running, complaint};
use crate::{Error, Message, Result, noise};

/// How often a reader that waits for git looks at its deadline.
const POLL: Duration = Duration::from_millis(20);
/// A commit may claim any time. This is in the year 9892.
const LATEST_TIME: i64 = 250_000_000_000;
/// How far git may run ahead of its reader.
const ROWS_AHEAD: usize = 4096;

/// A commit, with its credentials masked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Commit {
    /// Its whole id.
    pub id: String,
    /// When it was written, in seconds since the epoch.
    pub time: i64,
    /// The day of that, where its author was.
    pub date: String,
    /// What it says.
    pub message: Message,
    pub(crate) parents: Vec<String>,
    pub(crate) is_by_bot: bool,
}

impl Commit {
    /// Enough of its id for any repository.
    pub fn short_id(&self) -> &str {
        self.id.get(..10).unwrap_or(&self.id)
    }
}

/// One file of a commit, with the ids of its content where it had any.
#[derive(Debug, Clone)]
pub(crate) struct FileChange {
    pub(crate) path: String,
    pub(crate) before: Option<String>,
    pub(crate) after: Option<String>,
    pub(crate) is_deleted: bool,
}

/// A commit is followed by its files. A merge has none.
pub(crate) enum Row {
    Commit(Box<Commit>),
    File(FileChange),
}

/// The rows of what [`Log::command`] prints. One that is cut short ends them.
pub(crate) struct Rows<R> {
    input: R,
    masks_credentials: bool,
}

impl<R: BufRead> Rows<R> {
    pub(crate) fn new(input: R, masks_credentials: bool) -> Self {
        Self { input, masks_credentials }
    }

    fn field(&mut self) -> Option<String> {
        let mut bytes = Vec::new();
        self.input.read_until(0, &mut bytes).ok()?;
        (bytes.pop()? == 0).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl<R: BufRead> Iterator for Rows<R> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        let first = self.field()?;
        let mut words = first.split_whitespace().map(str::to_owned);
        if first.trim_start().starts_with(':') {
            let mut ids = words.skip(2).map(|id| id.contains(|it| it != '0').then_some(id));
            let (before, after, is_deleted) = (ids.next()?, ids.next()?, first.ends_with('D'));
            return Some(Row::File(FileChange { path: self.field()?, before, after, is_deleted }));
        }
        let (id, parents) = (words.next()?, words.collect());
        let time = self.field()?.parse().ok().filter(|it| (0..LATEST_TIME).contains(it));
        let (time, date) = (time.unwrap_or(0), self.field()?);
        let is_by_bot = noise::is_bot(&self.field()?, &self.field()?);
        let message = Message::read(self.field()?, self.masks_credentials);
        Some(Row::Commit(Box::new(Commit { id, time, date, message, parents, is_by_bot })))
    }
}

/// A walk of history, newest first. Dropping it stops git.
pub(crate) struct Log {
    rows: Receiver<Result<Row>>,
    git: Running,
}

impl Log {
    /// A `git log` whose output none of the user's settings changes.
    pub(crate) fn command(repository: &Repository) -> Command {
        let mut command = repository.command();
        command.args(["-c", "log.follow=false", "log", "--root", "--raw", "-z", "--no-abbrev"]);
        command.args(["--no-renames", "--no-show-signature", "--no-color", "--encoding=UTF-8"]);
        command.args(["--date=short", "--format=%H %P%x00%at%x00%ad%x00%an%x00%ae%x00%B"]);
        command.env("GIT_FLUSH", "1");
        command
    }

    /// The commits behind `starts` that changed a file.
    pub(crate) fn of_file(repository: &Repository, starts: &[String], path: &str) -> Result<Self> {
        Self::start(repository, starts, &["--", path])
    }

    /// Just these commits, in this order.
    pub(crate) fn of_commits(repository: &Repository, commits: &[String]) -> Result<Self> {
        Self::start(repository, commits, &["--no-walk=unsorted", "--ignore-missing", "--"])
    }

    /// The same, with only one of their files.
    pub(crate) fn of_commits_in(
        repository: &Repository,
        commits: &[String],
        path: &str,
    ) -> Result<Self> {
        Self::start(repository, commits, &["--no-walk=unsorted", "--", path])
    }

    fn start(repository: &Repository, commits: &[String], arguments: &[&str]) -> Result<Self> {
        let mut command = Self::command(repository);
        let mut git =
            Running::start(command.arg("--stdin").args(arguments).stderr(Stdio::piped()))?;
        let pipes = (git.0.stdin.take(), git.0.stdout.take(), git.0.stderr.take());
        let (Some(mut input), Some(output), Some(errors)) = pipes else {
            return Err(Error::Git("`git log` gave no answer".to_owned()));
        };
        let (commits, masks_credentials) =
            (commits.join("\n") + "\n", repository.masks_credentials);
        let (sender, rows) = sync_channel(ROWS_AHEAD);
        let read = move || {
            // Git reads all of this before it prints.
            let _ = input.write_all(commits.as_bytes());
            drop(input);
            let mut rows = Rows::new(BufReader::new(output), masks_credentials);
            if rows.all(|row| sender.send(Ok(row)).is_ok()) {
                let mut said = Vec::new();
                let _ = errors.take(4096).read_to_end(&mut said);
                let _ = sender.send(Err(complaint(&said)));
            }
        };
        std::thread::Builder::new().spawn(read).map_err(|it| Error::Git(it.to_string()))?;
        Ok(Self { rows, git })
    }

    /// The next row, or `None` at the end.
    pub(crate) fn next(&mut self, deadline: &Deadline) -> Result<Option<Row>> {
        loop {
            deadline.check()?;
            match self.rows.recv_timeout(deadline.cap(POLL)) {
                Ok(Ok(row)) => return Ok(Some(row)),
                Ok(Err(_)) if self.git.0.wait().is_ok_and(|it| it.success()) => return Ok(None),
                Ok(Err(complaint)) => return Err(complaint),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }
}
