//! The server's log: JSON lines on standard error, dropped if nobody reads them.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

use tracing::Level;
use tracing_subscriber::prelude::*;

use crate::terminal;

const MOST_WAITING_LINES: usize = 4096;
const FLUSH_LIMIT: Duration = Duration::from_millis(500);

enum Message {
    Line(Vec<u8>),
    Flushed(SyncSender<()>),
}

/// A full pipe must not stop the threads that serve, so a thread of its own writes.
pub(crate) struct Log(SyncSender<Message>);

#[derive(Clone)]
struct Lines(SyncSender<Message>);

impl Log {
    pub(crate) fn start(verbose: bool) -> Self {
        let (sender, messages) = mpsc::sync_channel(MOST_WAITING_LINES);
        std::thread::spawn(move || {
            for message in messages {
                match message {
                    Message::Line(line) => drop(io::stderr().write_all(&line)),
                    Message::Flushed(done) => drop(done.send(())),
                }
            }
        });
        let (log, writer) = (Self(sender.clone()), Lines(sender));
        let lines = tracing_subscriber::fmt::layer().json().flatten_event(true);
        let filter = terminal::log_filter(if verbose { Level::DEBUG } else { Level::INFO });
        tracing_subscriber::registry()
            .with(lines.with_writer(move || writer.clone()))
            .with(filter)
            .init();
        log
    }
}

impl Drop for Log {
    /// Gives the waiting lines a moment to be written.
    fn drop(&mut self) {
        let (done, flushed) = mpsc::sync_channel(1);
        if self.0.try_send(Message::Flushed(done)).is_ok() {
            let _ = flushed.recv_timeout(FLUSH_LIMIT);
        }
    }
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.0.try_send(Message::Line(line.to_vec()));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
