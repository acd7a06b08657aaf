//! Running git, in ways that write nothing and fetch nothing.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use moorline_tree::Checkout;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// A larger file is data.
const BLOB_BYTES: u64 = 1 << 20;

/// The start of an object's id, which is all of it under SHA-1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Id([u8; 20]);

impl Id {
    /// Stands for what the working tree holds.
    pub(crate) const UNCOMMITTED: Self = Self([0; 20]);

    pub(crate) fn parse(digits: &str) -> Option<Self> {
        let mut bytes = [0; 20];
        hex::decode_to_slice(digits.get(..40)?, &mut bytes).ok().map(|()| Self(bytes))
    }
}

impl std::fmt::Display for Id {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&hex::encode(self.0))
    }
}

pub(crate) struct Git {
    checkout: Checkout,
    idle_readers: Mutex<Vec<Reader>>,
}

impl Git {
    pub(crate) fn new(checkout: &Checkout) -> Self {
        Self { checkout: checkout.clone(), idle_readers: Mutex::default() }
    }

    fn command(&self) -> Command {
        let mut command = self.checkout.git_command();
        // A partial clone would otherwise download each old file that is asked for.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// What a command prints, or its complaint.
    pub(crate) fn run(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        let cannot_run = |error| format!("git cannot be run: {error}");
        let mut child = self.command().args(arguments).spawn().map_err(cannot_run)?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| stdin.map(|mut it| it.write_all(input.as_bytes())));
            child.wait_with_output()
        });
        let output = output.map_err(cannot_run)?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        Err(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default().to_owned())
    }

    /// Ends the processes that wait for the next request.
    pub(crate) fn rest(&self) {
        self.idle_readers.lock().clear();
    }

    /// A file's content, which is empty if it is too large. `None` if git does not have it.
    pub(crate) fn blob(&self, id: Id) -> Option<Vec<u8>> {
        let idle = self.idle_readers.lock().pop();
        let mut reader = idle.or_else(|| {
            let mut command = self.command();
            let mut child =
                command.args(["cat-file", "--batch"]).stderr(Stdio::null()).spawn().ok()?;
            let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take()?));
            Some(Reader { child, input, output })
        })?;
        let bytes = reader.read(id).ok()?;
        self.idle_readers.lock().push(reader);
        bytes
    }
}

/// A running `git cat-file`.
struct Reader {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Reader {
    fn read(&mut self, id: Id) -> std::io::Result<Option<Vec<u8>>> {
        let input = self.input.as_mut().ok_or(std::io::ErrorKind::BrokenPipe)?;
        input.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        if self.output.read_line(&mut header)? == 0 {
            return Err(std::io::ErrorKind::UnexpectedEof.into());
        }
        let size = header.trim_end().rsplit(' ').next().and_then(|it| it.parse::<u64>().ok());
        let Some(size) = size else { return Ok(None) };
        let mut bytes = vec![0; if size <= BLOB_BYTES { size as usize } else { 0 }];
        self.output.read_exact(&mut bytes)?;
        let mut rest = self.output.by_ref().take(size - bytes.len() as u64 + 1);
        std::io::copy(&mut rest, &mut std::io::sink())?;
        Ok(Some(bytes))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        drop(self.input.take());
        let _ = self.child.wait();
    }
}
