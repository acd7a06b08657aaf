//! The address of another Moorline server.

use std::fmt;

use moorline_memory::{Error, Result};
use url::{Host, Url};

/// An address that secrets may be sent to: HTTPS, or plain HTTP on loopback.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    base: String,
}

impl Address {
    /// Reads an origin, which may have a proxy's path or `/mcp` after it.
    pub fn parse(text: &str) -> Result<Self> {
        // The text is left out of the message, since it may hold a password.
        let refuse = |why: &str| {
            Error::invalid(format!("the server's address {why}"))
                .with_hint("Write it like https://memory.example.com or http://127.0.0.1:7700.")
        };
        let url =
            Url::parse(text.trim()).map_err(|error| refuse(&format!("is no URL: {error}")))?;
        let is_loopback = match url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        };
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback) {
            return Err(refuse("must use HTTPS, unless it is on this machine"));
        }
        let extras = [url.password(), url.query(), url.fragment()];
        if !url.username().is_empty() || extras.iter().any(Option::is_some) {
            return Err(refuse("must have no user, password, query or fragment"));
        }
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix("/mcp").unwrap_or(path);
        Ok(Self { base: format!("{}{path}", url.origin().ascii_serialization()) })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_server_agree() {
        for text in
            ["https://Example.com", " https://example.com:443/ ", "https://example.com/mcp/"]
        {
            assert_eq!(Address::parse(text).unwrap().to_string(), "https://example.com");
        }
        assert_eq!(Address::parse("http://[::1]:9/m").unwrap().to_string(), "http://[::1]:9/m");
    }

    #[test]
    fn an_address_that_could_leak_a_secret_is_refused() {
        for text in [
            "http://example.com",
            "http://localhost.example.com",
            "http://127.0.0.1@example.com",
            "https://user:word@example.com",
            "https://example.com/?a=b",
            "file:///tmp",
            "example.com:7700",
        ] {
            assert!(Address::parse(text).is_err(), "{text}");
        }
    }
}
