//! Requests to other servers: bounded in time and size, and never redirected.

use std::io::Read;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use ureq::Agent;

use crate::Address;

const CONNECT_LIMIT: Duration = Duration::from_secs(3);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let config = moorline_http_client::config().max_redirects(0);
    config.timeout_connect(Some(CONNECT_LIMIT)).build().into()
});

/// One JSON request.
pub(crate) struct Post<'a> {
    pub(crate) address: &'a Address,
    pub(crate) path: &'a str,
    pub(crate) bearer: &'a str,
    pub(crate) time_limit: Duration,
    /// How long the server may take to begin its reply.
    pub(crate) silence_limit: Duration,
    pub(crate) most_reply_bytes: u64,
}

impl Post<'_> {
    /// The reply's status and body, or why there is none.
    pub(crate) fn send(&self, body: &impl Serialize) -> Result<(u16, Vec<u8>), String> {
        let url = format!("{}{}", self.address, self.path);
        let config = AGENT.post(&url).config().proxy(moorline_http_client::proxy_for(&url));
        let config = config.timeout_recv_response(Some(self.silence_limit));
        let response = (config.timeout_global(Some(self.time_limit)).build())
            .header("Authorization", format!("Bearer {}", self.bearer))
            .content_type("application/json")
            .send(serde_json::to_vec(body).map_err(|error| error.to_string())?)
            .map_err(|error| error.to_string())?;
        let (status, mut bytes) = (response.status().as_u16(), Vec::new());
        // Counted here, after any decompression.
        let mut reply = response.into_body().into_reader().take(self.most_reply_bytes + 1);
        reply.read_to_end(&mut bytes).map_err(|error| error.to_string())?;
        if bytes.len() as u64 > self.most_reply_bytes {
            return Err(format!("its reply is over {} MiB", self.most_reply_bytes >> 20));
        }
        Ok((status, bytes))
    }
}
