//! MCP on standard input and output, for as long as the client lives and no longer.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use parking_lot::Mutex;
use rmcp::model::{ClientJsonRpcMessage, ClientNotification, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::Server;
use super::incoming::{self, Line};
use crate::failure::{Failure, Result};

/// Reads that run at once, and as many writes; the rest wait their turn in order.
const WORKERS: usize = 16;
/// How long calls under way may take to finish once the input has closed.
const LAST_WORDS: Duration = Duration::from_secs(4);
const STACK_BYTES: usize = 8 << 20;
/// How often the server looks whether its client still lives.
const CLIENT_POLL: Duration = Duration::from_secs(2);

/// What the main thread waits for. It does nothing else, so that no blocked read or write can keep
/// the process alive.
enum Event {
    InputEnded,
    ServingEnded,
}

pub(crate) fn serve_stdio(server: Server) -> Result<()> {
    crate::workers::limit(WORKERS, WORKERS);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(2 * WORKERS)
        .thread_stack_size(STACK_BYTES)
        .build()
        .map_err(out_of_resources)?;
    let client = parent_process();
    let (sender, messages) = mpsc::channel(8);
    let output = Arc::new(Output::default());
    let transport = Stdio { messages, output: Arc::clone(&output) };
    let (reader_events, events) = std::sync::mpsc::channel();
    let server_events = reader_events.clone();
    spawn(move || {
        forward_input(&sender, &output);
        let _ = reader_events.send(Event::InputEnded);
    })?;
    spawn(move || {
        runtime.block_on(async {
            match server.serve(transport).await {
                Ok(running) => drop(running.waiting().await),
                Err(ServerInitializeError::ConnectionClosed(_)) => {}
                Err(error) => tracing::warn!("the handshake failed: {error}"),
            }
        });
        let _ = server_events.send(Event::ServingEnded);
    })?;
    loop {
        match events.recv_timeout(CLIENT_POLL) {
            // Another process may keep our input open after the client has died.
            Err(RecvTimeoutError::Timeout) if parent_process() == client => {}
            Ok(Event::InputEnded) => {
                let _ = events.recv_timeout(LAST_WORDS);
                return Ok(());
            }
            _ => return Ok(()),
        }
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(work).map(drop).map_err(out_of_resources)
}

fn out_of_resources(error: io::Error) -> Failure {
    Failure::unavailable(error, "The system is out of threads or files.")
}

/// It changes when the parent dies, where the system tells.
#[allow(clippy::unnecessary_wraps, reason = "not every system tells")]
fn parent_process() -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::process::parent_id());
    #[cfg(not(unix))]
    None
}

fn forward_input(server: &mpsc::Sender<ClientJsonRpcMessage>, output: &Output) {
    let mut input = io::stdin().lock();
    while let Ok(Some(line)) = incoming::read(&mut input) {
        let messages = match line {
            Line::Single(Ok(message)) => vec![*message],
            Line::Single(Err(refusal)) => {
                let _ = write_line(&refusal);
                continue;
            }
            Line::Batch(items) => output.open_batch(items),
        };
        for message in messages {
            output.forget_if_cancelled(&message);
            if server.blocking_send(message).is_err() {
                return;
            }
        }
    }
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&line)?;
    stdout.flush()
}

/// Standard output, holding back the replies to a batch until all are there.
#[derive(Default)]
struct Output {
    batches: Mutex<Vec<Batch>>,
}

#[derive(Default)]
struct Batch {
    awaited: Vec<RequestId>,
    replies: Vec<Value>,
}

impl Output {
    fn open_batch(&self, items: Vec<incoming::Message>) -> Vec<ClientJsonRpcMessage> {
        let (mut batch, mut messages) = (Batch::default(), Vec::new());
        for item in items {
            match item {
                Ok(message) => {
                    if let ClientJsonRpcMessage::Request(request) = &*message {
                        batch.awaited.push(request.id.clone());
                    }
                    messages.push(*message);
                }
                Err(refusal) => batch.replies.push(refusal),
            }
        }
        self.batches.lock().push(batch);
        let _ = self.send_complete_batches();
        messages
    }

    /// A cancelled request gets no reply, so its batch must not wait for one.
    fn forget_if_cancelled(&self, message: &ClientJsonRpcMessage) {
        if let ClientJsonRpcMessage::Notification(it) = message
            && let ClientNotification::CancelledNotification(cancelled) = &it.notification
        {
            for batch in self.batches.lock().iter_mut() {
                batch.awaited.retain(|id| Some(id) != cancelled.params.request_id.as_ref());
            }
            let _ = self.send_complete_batches();
        }
    }

    fn send(&self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        let id = match message {
            ServerJsonRpcMessage::Response(response) => Some(&response.id),
            ServerJsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        let held = self.batches.lock().iter_mut().any(|batch| {
            let position = batch.awaited.iter().position(|awaited| Some(awaited) == id);
            position
                .map(|at| (batch.awaited.remove(at), batch.replies.push(json!(message))))
                .is_some()
        });
        if held { self.send_complete_batches() } else { write_line(message) }
    }

    fn send_complete_batches(&self) -> io::Result<()> {
        let mut batches = self.batches.lock();
        let complete = batches.extract_if(.., |batch| batch.awaited.is_empty());
        complete
            .filter(|batch| !batch.replies.is_empty())
            .try_for_each(|batch| write_line(&batch.replies))
    }
}

struct Stdio {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    output: Arc<Output>,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.output.send(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
