//! The proxy variables, as curl reads them. ureq's own reading takes the first that is set for
//! every URL, whatever its scheme and even on loopback.

use std::net::IpAddr;

use ureq::Proxy;
use url::{Host, Url};

/// The proxy that the environment names for a URL. This machine is never reached through one.
pub fn proxy_for(url: &str) -> Option<Proxy> {
    choose(url, |name| std::env::var(name).ok())
}

fn choose(url: &str, variable: impl Fn(&str) -> Option<String>) -> Option<Proxy> {
    let get = |name: &str| {
        let values = [variable(name), variable(&name.to_uppercase())];
        values.into_iter().flatten().find(|value| !value.trim().is_empty())
    };
    let url = Url::parse(url).ok()?;
    let exceptions = get("no_proxy").unwrap_or_default().to_lowercase();
    let mut exceptions = LOOPBACK.into_iter().chain(exceptions.split([',', ' ']));
    if exceptions.any(|exception| covers(exception, &url)) {
        return None;
    }
    let proxy = get(&format!("{}_proxy", url.scheme())).or_else(|| get("all_proxy"))?;
    Proxy::new(proxy.trim()).ok()
}

/// With the unspecified addresses, which servers print and which lead to loopback too.
const LOOPBACK: [&str; 5] = ["localhost", "127.0.0.0/8", "::1", "0.0.0.0", "::"];

/// Whether an entry of `no_proxy` covers a URL: `*`, a domain with those below it, an address or a
/// network, with or without a port.
fn covers(entry: &str, url: &Url) -> bool {
    let port = format!(":{}", url.port_or_known_default().unwrap_or_default());
    let entry = entry.strip_suffix(&port).unwrap_or(entry);
    match url.host() {
        _ if entry == "*" => true,
        Some(Host::Domain(name)) => {
            let domain = entry.trim_start_matches('*').trim_matches('.');
            format!(".{}", name.trim_end_matches('.')).ends_with(&format!(".{domain}"))
        }
        Some(Host::Ipv4(address)) => is_in_network(address.into(), entry),
        Some(Host::Ipv6(address)) => is_in_network(address.to_canonical(), entry),
        None => false,
    }
}

fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (first, length) = network.split_once('/').unwrap_or((network, "128"));
    let (shared_bits, width) = match (address, first.trim_matches(['[', ']']).parse()) {
        (IpAddr::V4(one), Ok(IpAddr::V4(other))) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 32)
        }
        (IpAddr::V6(one), Ok(IpAddr::V6(other))) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 128)
        }
        _ => return false,
    };
    length.parse::<u32>().is_ok_and(|length| shared_bits >= length.min(width))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The host of the proxy that these variables give each URL, or "direct".
    fn routes<const N: usize>(variables: &[(&str, &str)], urls: [&str; N]) -> [String; N] {
        let variable = |name: &str| Some(variables.iter().find(|it| it.0 == name)?.1.to_owned());
        urls.map(|url| choose(url, variable).map_or("direct".into(), |it| it.host().into()))
    }

    #[test]
    fn no_spelling_of_this_machine_is_proxied() {
        let urls = [
            "http://localhost:11434/v1",
            "https://LOCALHOST./",
            "http://ollama.localhost",
            "http://127.0.0.2",
            "http://127.1",
            "http://[::1]:9",
            "http://[::ffff:127.0.0.1]",
            "http://0.0.0.0:11434",
        ];
        assert_eq!(routes(&[("ALL_PROXY", "gate:1")], urls), ["direct"; 8]);
    }

    #[test]
    fn a_name_that_only_looks_like_this_machine_is_proxied() {
        let urls = ["http://localhost.example.com", "http://notlocalhost", "http://128.0.0.1"];
        assert_eq!(routes(&[("all_proxy", "gate:1")], urls), ["gate"; 3]);
    }

    #[test]
    fn a_schemes_own_proxy_comes_before_all_proxy() {
        let variables = [("all_proxy", "socks5://socks:1"), ("HTTPS_PROXY", "http://secure:1")];
        let urls = ["https://example.com", "http://example.com"];
        assert_eq!(routes(&variables, urls), ["secure", "socks"]);
    }

    #[test]
    fn another_schemes_proxy_and_an_empty_one_are_not_used() {
        let variables = [("https_proxy", "http://secure:1"), ("http_proxy", " ")];
        assert_eq!(routes(&variables, ["http://example.com"]), ["direct"]);
    }

    #[test]
    fn no_proxy_takes_domains_networks_and_ports() {
        let exceptions = "Corp.example, *.lab.example,10.0.0.0/8 ,fd00::/8,gpu:8080,";
        let variables = [("all_proxy", "gate:1"), ("NO_PROXY", exceptions)];
        let covered = [
            "https://corp.example",
            "https://memory.corp.example",
            "https://a.lab.example",
            "http://10.1.2.3",
            "http://[fd12::1]",
            "http://gpu:8080",
        ];
        assert_eq!(routes(&variables, covered), ["direct"; 6]);
        let others = ["https://megacorp.example", "http://11.0.0.1", "http://gpu:8081"];
        assert_eq!(routes(&variables, others), ["gate"; 3]);
    }
}
