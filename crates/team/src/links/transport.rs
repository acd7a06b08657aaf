//! Getting a request to its provider, in this store or on another server.

use std::time::Duration;

use moorline_memory::Memory;
use moorline_memory::notes::shorten;

use super::protocol::Action;
use super::{PATH, Reason, Refusal, Reply, Request, answer};
use crate::Address;
use crate::client::Post;

const MOST_REPLY_BYTES: u64 = 1 << 20;
const MOST_DETAIL_CHARS: usize = 300;

/// A link's provider, and the secret by which it knows the reader.
pub(super) struct Partner<'a> {
    pub(super) org: &'a str,
    pub(super) link_id: &'a str,
    pub(super) url: Option<&'a str>,
    pub(super) secret: &'a str,
}

impl Partner<'_> {
    /// Whatever goes wrong on the way is the partner's failure, and never the caller's.
    pub(super) fn ask(
        &self,
        memory: &Memory,
        action: Action,
        limit: Duration,
    ) -> Result<Reply, Refusal> {
        let request = Request { org: self.org.into(), link_id: self.link_id.into(), action };
        let reply = if let Some(url) = self.url {
            self.post(url, &request, memory.deadline.cap(limit))
        } else {
            let memory = Memory { deadline: memory.deadline.within(limit), ..memory.clone() };
            answer(&memory, &request, self.secret).map_err(|error| error.message)
        };
        match reply {
            // These two are the reader's own to give.
            Ok(Reply::Refused(Refusal { reason: Reason::Busy | Reason::NoLinks, .. })) => {
                Err(nonsense())
            }
            Ok(Reply::Refused(mut refusal)) => {
                shorten(&mut refusal.detail, MOST_DETAIL_CHARS);
                Err(refusal)
            }
            Ok(reply) => Ok(reply),
            Err(cause) => Err(failure(&cause)),
        }
    }

    fn post(&self, url: &str, request: &Request, time_limit: Duration) -> Result<Reply, String> {
        let address = &Address::parse(url).map_err(|error| error.message)?;
        let (path, bearer, most_reply_bytes) = (PATH, self.secret, MOST_REPLY_BYTES);
        let (status, body) =
            Post { address, path, bearer, time_limit, silence_limit: time_limit, most_reply_bytes }
                .send(request)?;
        (serde_json::from_slice(&body).ok()).filter(|_| matches!(status, 200 | 401)).ok_or_else(
            || format!("it answered HTTP {status}, and not by version 1 of the protocol"),
        )
    }
}

fn failure(cause: &str) -> Refusal {
    Refusal::new(Reason::RemoteFailure, format!("the partner's server failed: {cause}"))
}

pub(super) fn nonsense() -> Refusal {
    failure("its reply does not answer the request")
}
