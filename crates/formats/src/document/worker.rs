//! Reading in a child process, because no thread can be stopped when its parser loops, inflates
//! without end or overflows its stack.
//!
//! The request is one line of JSON and then the file's bytes; the reply is JSON.

use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Document, Format, Refusal, read};

/// Text this small costs little whatever it holds, and less than starting a process.
const IN_PROCESS_BYTES: usize = 128 << 10;
const STACK_BYTES: usize = 64 << 20;
const TICK: Duration = Duration::from_millis(5);
/// How long past its limit a worker has to report that itself.
const GRACE: Duration = Duration::from_secs(1);

type Reply = Result<Document, Refusal>;

/// What reading one file may cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Wall time.
    pub seconds: u64,
    /// Resident memory.
    pub megabytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { seconds: 60, megabytes: 768 }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Request {
    format: Format,
    limits: Limits,
}

/// A command that calls [`serve`] and then exits. Any number of threads may use it at once.
#[derive(Debug, Clone)]
pub struct Worker {
    /// Usually the running program itself.
    pub program: PathBuf,
    /// What makes it serve.
    pub arguments: Vec<OsString>,
    /// The limits for each file.
    pub limits: Limits,
}

impl Worker {
    /// A worker with the default limits. Starts nothing yet.
    pub fn new(program: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        Self {
            program: program.into(),
            arguments: arguments.iter().map(OsString::from).collect(),
            limits: Limits::default(),
        }
    }

    /// What [`read_document`](super::read_document) gives, within the limits whatever the file
    /// holds. It gives up as soon as `cancelled` says so.
    pub fn read(&self, name: &str, bytes: &[u8], cancelled: &dyn Fn() -> bool) -> Reply {
        let format = Format::of_name(name).ok_or(Refusal::UnknownFormat)?;
        if !matches!(format, Format::Pdf | Format::Docx) && bytes.len() <= IN_PROCESS_BYTES {
            return read(format, bytes);
        }
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| Refusal::NoWorker(format!("{}: {error}", self.program.display())))?;
        let output =
            self.exchange(&mut child, Request { format, limits: self.limits }, bytes, cancelled);
        let status = child.wait().map_err(|error| Refusal::NoWorker(error.to_string()))?;
        serde_json::from_slice(&output?)
            .map_err(|_| Refusal::damaged(format!("it crashed the reader ({status})")))?
    }

    /// Sends the request and collects the reply. The child is dead when this returns.
    fn exchange(
        &self,
        child: &mut Child,
        request: Request,
        bytes: &[u8],
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<u8>, Refusal> {
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (sender, receiver) = mpsc::channel();
        let (started, allowed) =
            (Instant::now(), Duration::from_secs(self.limits.seconds).saturating_add(GRACE));
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut input, output) = pipes?;
                // A worker that stops listening has a reply that says why, or has crashed.
                let _ = serde_json::to_writer(&mut input, &request)
                    .map_err(io::Error::from)
                    .and_then(|()| input.write_all(b"\n"))
                    .and_then(|()| input.write_all(bytes));
                drop(input);
                let mut reply = Vec::new();
                output
                    .take(request.limits.megabytes.saturating_mul(1 << 20))
                    .read_to_end(&mut reply)
                    .ok()?;
                sender.send(reply).ok()
            });
            let output = loop {
                match receiver.recv_timeout(TICK) {
                    Err(RecvTimeoutError::Timeout) if cancelled() => break Err(Refusal::Cancelled),
                    Err(RecvTimeoutError::Timeout) if started.elapsed() > allowed => {
                        break Err(Refusal::TooSlow { seconds: self.limits.seconds });
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    ended => break Ok(ended.unwrap_or_default()),
                }
            };
            let _ = child.kill();
            output
        })
    }
}

/// The worker's side: answers the one request on `input`. The process must exit when this returns,
/// because a parser that broke a limit is still running.
pub fn serve(mut input: impl BufRead, output: impl Write) -> io::Result<()> {
    // A parser's crash is an expected outcome, not worth a core file in someone's folder.
    #[cfg(unix)]
    let _ = rustix::process::setrlimit(
        rustix::process::Resource::Core,
        rustix::process::Rlimit { current: Some(0), maximum: Some(0) },
    );

    let (mut header, mut bytes) = (String::new(), Vec::new());
    input.by_ref().take(1024).read_line(&mut header)?;
    let Request { format, limits } = serde_json::from_str(&header)?;
    let memory = limits.megabytes.saturating_mul(1 << 20);
    input.take(memory).read_to_end(&mut bytes)?;
    let too_much_memory = Refusal::TooMuchMemory { megabytes: limits.megabytes };

    let (sender, receiver) = mpsc::channel();
    if (bytes.len() as u64) < memory {
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || sender.send(read(format, &bytes)).ok())?;
    } else {
        let _ = sender.send(Err(too_much_memory.clone()));
    }
    let started = Instant::now();
    let is_over_memory =
        || memory_stats::memory_stats().is_some_and(|used| used.physical_mem as u64 > memory);
    let reply: Reply = loop {
        match receiver.recv_timeout(TICK) {
            Ok(reply) => break reply,
            Err(RecvTimeoutError::Disconnected) => {
                break Err(Refusal::damaged("it crashed the reader"));
            }
            Err(_) if is_over_memory() => break Err(too_much_memory),
            Err(_) if started.elapsed().as_secs() >= limits.seconds => {
                break Err(Refusal::TooSlow { seconds: limits.seconds });
            }
            Err(_) => {}
        }
    };
    let mut output = io::BufWriter::new(output);
    serde_json::to_writer(&mut output, &reply)?;
    output.flush()
}
