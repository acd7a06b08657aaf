//! Connection URLs as libpq reads them, and as they may be shown.

use std::fmt;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Trust};
use crate::{Error, Result};

const DEFAULT_CONNECTIONS: usize = 20;

/// A `postgres://` URL. It prints without its password.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PostgresAddress {
    /// With any of libpq's usual parameters, and `pool_max_conns`.
    pub url: String,
    /// Used if the URL has none.
    pub password: Option<String>,
}

/// Everything that connecting needs.
pub(super) struct Target {
    /// One for each host, because the driver would wait for ever on the first that says nothing.
    pub(super) hosts: Vec<Config>,
    /// Which of them answered last.
    pub(super) preferred: AtomicUsize,
    pub(super) tls: MakeRustlsConnect,
    pub(super) most_connections: usize,
    pub(super) location: String,
}

impl PostgresAddress {
    /// Whether a text is meant as such a URL.
    pub fn is_url(text: &str) -> bool {
        ["postgres://", "postgresql://"].iter().any(|scheme| text.starts_with(scheme))
    }

    /// Any URL without its password and parameters, even one that cannot be parsed.
    pub fn without_secrets(url: &str) -> String {
        let Some((scheme, rest)) = url.split_once("://") else {
            return "the store's URL".to_owned();
        };
        let (user, place) = match rest.rsplit_once('@') {
            // The mark is inside a parameter, so what follows it may be part of a password.
            Some((before, _)) if before.contains('?') => return format!("{scheme}://…"),
            Some((login, place)) => {
                (format!("{}@", login.split(':').next().unwrap_or_default()), place)
            }
            None => (String::new(), rest),
        };
        format!("{scheme}://{user}{}", place.split('?').next().unwrap_or_default())
    }

    pub(super) fn parse(&self) -> Result<Target> {
        let location = self.to_string();
        let wrong = |cause: String| Error::Unavailable { location: location.clone(), cause };
        if !Self::is_url(&self.url) {
            return Err(wrong("it must be postgres://USER:PASSWORD@HOST:PORT/DATABASE".to_owned()));
        }
        // The driver refuses the parameters that are read here.
        let (base, query) = self.url.split_once('?').unwrap_or((&self.url, ""));
        let (mut trust, mut passed_on, mut most_connections) =
            (Trust::default(), Vec::new(), DEFAULT_CONNECTIONS);
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) =
                url::form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default();
            match &*name {
                "sslmode" => trust.mode = value.into_owned(),
                "sslrootcert" => trust.root = Some(value.into_owned()),
                "sslcert" => trust.certificate = Some(value.into_owned()),
                "sslkey" => trust.key = Some(value.into_owned()),
                "target_session_attrs" => {}
                "pool_max_conns" => {
                    most_connections =
                        (value.parse().ok().filter(|most| *most > 0)).ok_or_else(|| {
                            wrong("pool_max_conns must be a number above 0".to_owned())
                        })?;
                }
                _ => passed_on.push(pair),
            }
        }
        let ssl_mode = match trust.mode.as_str() {
            "disable" => SslMode::Disable,
            "" | "allow" | "prefer" if trust.root.as_deref() != Some("system") => SslMode::Prefer,
            "" | "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => {
                return Err(wrong(
                    "sslmode must be disable, prefer, require, verify-ca or verify-full".to_owned(),
                ));
            }
        };
        let parse = |base: &str| {
            let mut config: Config = (format!("{base}?{}", passed_on.join("&")).parse())
                .map_err(|error| wrong(super::connection::cause(&error)))?;
            self.apply_defaults(config.ssl_mode(ssl_mode));
            Ok(config)
        };
        let whole = parse(base)?;
        // `hostaddr` goes with the hosts by position.
        let hosts = if whole.get_hostaddrs().is_empty() {
            one_for_each_host(base).iter().map(|base| parse(base)).collect::<Result<_>>()?
        } else {
            vec![whole]
        };
        Ok(Target {
            hosts,
            preferred: AtomicUsize::new(0),
            tls: tls::connector(&trust).map_err(wrong)?,
            most_connections,
            location,
        })
    }

    /// The driver would wait for ever, and would settle for a standby.
    fn apply_defaults(&self, config: &mut Config) {
        config.target_session_attrs(TargetSessionAttrs::ReadWrite);
        config.keepalives_idle(Duration::from_secs(10)).keepalives_interval(Duration::from_secs(5));
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(Duration::from_secs(5));
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(Duration::from_secs(20));
        }
        if config.get_application_name().is_none() {
            config.application_name("moorline");
        }
        if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
            config.host("localhost");
        }
        if let (None, Some(password)) = (config.get_password(), &self.password) {
            config.password(password);
        }
    }
}

/// Splits `postgres://user@a,b/name` into `postgres://user@a/name` and `postgres://user@b/name`.
fn one_for_each_host(url: &str) -> Vec<String> {
    let start = url.find('@').or_else(|| Some(url.find("//")? + 1)).map_or(0, |mark| mark + 1);
    let (login, rest) = url.split_at(start);
    let (hosts, name) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    hosts.split(',').map(|host| format!("{login}{host}{name}")).collect()
}

impl fmt::Display for PostgresAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Self::without_secrets(&self.url))
    }
}

impl fmt::Debug for PostgresAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_password_is_shown() {
        for url in [
            "postgres://app:hunter2@db:5432/memory",
            "postgres://app:hu@nter2@db/memory",
            "postgres://app:hu/nter2?@db/memory",
            "postgres://db/memory?password=hunter2",
            "postgres://db/memory?password=hu@nter2",
            "host=db password=hunter2",
        ] {
            assert!(!PostgresAddress::without_secrets(url).contains("nter2"), "{url}");
        }
        assert_eq!(
            PostgresAddress::without_secrets("postgres://app:x@a:1,b:2/m?sslmode=require"),
            "postgres://app@a:1,b:2/m"
        );
    }
}
