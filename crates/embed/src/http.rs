//! The HTTP client, which unlike a default one cannot wait for ever.

use std::time::Duration;

use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};

/// A client that gives up after `silence` without a byte, and trusts the system's certificates.
pub(crate) fn agent(silence: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    ureq::Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("moorline/", env!("CARGO_PKG_VERSION")))
        // Sizes and byte ranges must be those of the file, not of a compressed copy.
        .accept_encoding("identity")
        .http_status_as_error(false)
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
