//! How many requests one token or link may send to this process.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use moorline_tools::Code;
use parking_lot::Mutex;

use super::Problem;

const MINUTE: Duration = Duration::from_mins(1);

/// Allows a minute's requests at once, and after that as many as time gives back.
pub(crate) struct RateLimit {
    per_minute: u32,
    /// When each sender's requests so far will have been paid off. Only authentic senders are here.
    paid_off: Mutex<HashMap<String, Instant>>,
}

impl RateLimit {
    /// 0 allows everything.
    pub(crate) fn per_minute(per_minute: u32) -> Self {
        Self { per_minute, paid_off: Mutex::default() }
    }

    pub(super) fn admit(&self, sender: &str) -> Result<(), Problem> {
        let Some(wait) = self.wait(sender, Instant::now()) else { return Ok(()) };
        let message = format!("over the limit of {} requests a minute", self.per_minute);
        Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, Code::LimitExceeded, message)
            .with_hint("Nothing was run. Wait for as many seconds as `Retry-After` says.")
            .retry_after(wait.as_secs() + 1))
    }

    /// Counts a request, or says how long its sender must wait.
    fn wait(&self, sender: &str, now: Instant) -> Option<Duration> {
        let cost = MINUTE.checked_div(self.per_minute)?;
        let mut paid_off = self.paid_off.lock();
        let due = paid_off.get(sender).map_or(now, |at| now.max(*at)) + cost;
        if due > now + MINUTE {
            return Some(due.duration_since(now + MINUTE));
        }
        if paid_off.len() == paid_off.capacity() {
            paid_off.retain(|_, at| *at > now);
        }
        paid_off.insert(sender.to_owned(), due);
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_comes_back_with_time_and_is_each_senders_own() {
        let (limit, start) = (RateLimit::per_minute(2), Instant::now());
        let waits = ["a", "a", "a", "b"].map(|sender| limit.wait(sender, start));
        assert_eq!(waits, [None, None, Some(MINUTE / 2), None]);
        assert_eq!(limit.wait("a", start + MINUTE / 2), None);
        assert!(limit.wait("a", start + MINUTE / 2).is_some());
    }
}
