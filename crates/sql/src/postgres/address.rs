//! A server's URL, with the environment that completes it, and how it may be shown.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

/// A `postgres://` URL. It prints without its password.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct PostgresAddress {
    pub(super) url: String,
    variables: BTreeMap<String, String>,
}

impl PostgresAddress {
    /// A URL with any of libpq's usual parameters, and `pool_max_conns`.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), variables: BTreeMap::new() }
    }

    /// Lets libpq's variables, and its files in the home folder, supply what the URL leaves out.
    pub fn with_environment(self, variables: impl Iterator<Item = (String, String)>) -> Self {
        let is_read = |name: &str| name.starts_with("PG") || matches!(name, "HOME" | "APPDATA");
        let variables = variables.filter(|(name, value)| is_read(name) && !value.is_empty());
        Self { variables: variables.collect(), ..self }
    }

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

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned()
    }

    /// Where libpq looks for one of the user's files.
    pub(super) fn user_file(&self, on_unix: &str, on_windows: &str) -> Option<PathBuf> {
        Some(if cfg!(windows) {
            PathBuf::from(self.variable("APPDATA")?).join("postgresql").join(on_windows)
        } else {
            PathBuf::from(self.variable("HOME")?).join(on_unix)
        })
    }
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
