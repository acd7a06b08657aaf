//! Requests to other servers: bounded in time and size, and never redirected.

use std::io::Read;
use std::sync::LazyLock;
use std::time::Duration;

use serde::Serialize;
use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Address;

const CONNECT_LIMIT: Duration = Duration::from_secs(3);

static LOOPBACK: LazyLock<Agent> = LazyLock::new(|| agent(true));
static ELSEWHERE: LazyLock<Agent> = LazyLock::new(|| agent(false));

fn agent(is_loopback: bool) -> Agent {
    let config = Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("moorline/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_LIMIT));
    // A proxy would see plain HTTP, and has a loopback of its own.
    if is_loopback { config.proxy(None) } else { config }.build().into()
}

/// One JSON request.
pub(crate) struct Post<'a> {
    pub(crate) address: &'a Address,
    pub(crate) path: &'a str,
    pub(crate) bearer: &'a str,
    pub(crate) time_limit: Duration,
    pub(crate) most_reply_bytes: u64,
}

impl Post<'_> {
    /// The reply's status and body, or why there is none.
    pub(crate) fn send(&self, body: &impl Serialize) -> Result<(u16, Vec<u8>), String> {
        let agent = if self.address.is_loopback() { &*LOOPBACK } else { &*ELSEWHERE };
        let request = agent.post(format!("{}{}", self.address, self.path));
        let response = (request.config().timeout_global(Some(self.time_limit)).build())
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
