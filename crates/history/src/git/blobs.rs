//! The content of files at other commits.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Stdio};
use std::rc::Rc;

use super::{Repository, Running};
use crate::code::{MOST_BYTES, Version};
use crate::{Error, Result};

/// One commit's `before` is the next one's `after`, and branches interleave.
const RECENT: usize = 8;

/// A running `git cat-file`.
pub(crate) struct Blobs {
    git: Running,
    output: BufReader<ChildStdout>,
    recent: VecDeque<Rc<Version>>,
    pub(crate) bytes_read: u64,
}

impl Blobs {
    pub(crate) fn open(repository: &Repository) -> Result<Self> {
        let mut command = repository.command();
        let mut git = Running::start(command.args(["cat-file", "--batch"]).stderr(Stdio::null()))?;
        let output = git.0.stdout.take();
        let output =
            output.ok_or_else(|| Error::Git("`git cat-file` gave no answer".to_owned()))?;
        Ok(Self { git, output: BufReader::new(output), recent: VecDeque::new(), bytes_read: 0 })
    }

    /// An id or a `commit:path`, read as the file at `path`. `None` if git does not have it.
    pub(crate) fn read(&mut self, name: &str, path: &str) -> Option<Rc<Version>> {
        if let Some(known) = self.recent.iter().find(|it| it.id == name && it.path == path) {
            return Some(Rc::clone(known));
        }
        // Requests are lines, so such a name cannot be asked for.
        let (id, bytes) = (!name.contains(['\n', '\r'])).then(|| self.ask(name).ok())???;
        self.bytes_read += bytes.len() as u64;
        let version = Version::new(id, path, &bytes);
        self.recent.truncate(RECENT - 1);
        self.recent.push_front(Rc::clone(&version));
        Some(version)
    }

    fn ask(&mut self, name: &str) -> io::Result<Option<(String, Vec<u8>)>> {
        let input = self.git.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.output.read_line(&mut header)?;
        let [id, kind, size] = header.split_whitespace().collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let Ok(size) = size.parse::<u64>() else { return Ok(None) };
        let mut bytes = Vec::new();
        let kept = self.output.by_ref().take(size.min(MOST_BYTES + 1)).read_to_end(&mut bytes)?;
        io::copy(&mut self.output.by_ref().take(size - kept as u64 + 1), &mut io::sink())?;
        Ok((kind == "blob").then(|| (id.to_owned(), bytes)))
    }
}
