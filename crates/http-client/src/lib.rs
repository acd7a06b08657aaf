//! What every outgoing HTTP request shares: the system's certificates, and the choice of a proxy.

mod proxy;

pub use proxy::proxy_for;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

/// The settings that each client starts from. It uses no proxy until given [`proxy_for`]'s.
pub fn config() -> ConfigBuilder<AgentScope> {
    ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .user_agent(concat!("moorline/", env!("CARGO_PKG_VERSION")))
        // Sizes and byte ranges must be those of the content, not of a compressed copy.
        .accept_encoding("identity")
        .http_status_as_error(false)
        .proxy(None)
}
