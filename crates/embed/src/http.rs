//! The HTTP client, which unlike a default one cannot wait for ever.

use std::time::Duration;

use ureq::config::RedirectAuthHeaders;

/// A client for the server at `url` that gives up after `silence` without a byte.
pub(crate) fn agent(url: &str, silence: Duration) -> ureq::Agent {
    moorline_http_client::config()
        .proxy(moorline_http_client::proxy_for(url))
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(Some(silence))
        .timeout_connect(Some(silence))
        .timeout_per_read(Some(silence))
        .timeout_per_write(Some(silence))
        .build()
        .into()
}

/// `url` without any `user:password@` or parameters, for messages.
pub(crate) fn printable(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    let host = authority.rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", rest[host..].split('?').next().unwrap_or_default())
}
