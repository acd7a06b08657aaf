//! Progress notifications for a call that asked for them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use moorline_tools::Progress;
use parking_lot::Mutex;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};

const LEAST_INTERVAL: Duration = Duration::from_millis(100);

/// The protocol wants a number that only grows, while each stage of a call counts from zero.
#[derive(Default)]
struct Tally {
    earlier_stages: u64,
    done: u64,
    sent: Option<(u64, Instant)>,
}

impl Tally {
    /// The progress and total to send, if it is time to.
    fn advance(&mut self, done: u64, total: u64) -> Option<(u64, u64)> {
        if done < self.done {
            self.earlier_stages += self.done;
        }
        self.done = done;
        let progress = self.earlier_stages + done;
        let is_due = |(sent, at): (u64, Instant)| {
            progress > sent && (done == total || at.elapsed() >= LEAST_INTERVAL)
        };
        self.sent.is_none_or(is_due).then(|| {
            self.sent = Some((progress, Instant::now()));
            (progress, self.earlier_stages + total.max(done))
        })
    }
}

/// Sends from the working thread and waits, so that no notification follows the call's result.
pub(super) fn notifier(peer: Peer<RoleServer>, token: ProgressToken) -> Progress {
    let (runtime, tally) = (tokio::runtime::Handle::current(), Mutex::new(Tally::default()));
    Arc::new(move |stage, done, total| {
        if let Some((progress, total)) = tally.lock().advance(done, total) {
            let notification = ProgressNotificationParam::new(token.clone(), progress as f64)
                .with_total(total as f64)
                .with_message(stage);
            let _ = runtime.block_on(peer.notify_progress(notification));
        }
    })
}
