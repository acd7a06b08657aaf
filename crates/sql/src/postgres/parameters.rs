//! Connection parameters, gathered as libpq gathers them: from the URL, then a service file, then
//! the `PG…` variables, with a password from the password file.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::PostgresAddress;

/// The variable that stands in for each parameter.
const VARIABLES: &[(&str, &str)] = &[
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("user", "PGUSER"),
];

/// Parameters by libpq's names. An empty value counts as none.
#[derive(Default)]
pub(super) struct Parameters(pub(super) BTreeMap<String, String>);

impl Parameters {
    pub(super) fn of(address: &PostgresAddress) -> Result<Self, String> {
        let mut parameters = Self::of_url(&address.url)?;
        if let Some(service) = parameters.take("service").or_else(|| address.variable("PGSERVICE"))
        {
            parameters.add_service(&service, address)?;
        }
        for (name, variable) in VARIABLES {
            parameters.default_to(name, &address.variable(variable).unwrap_or_default());
        }
        if address.variable("PGREQUIRESSL").is_some_and(|it| it == "1") {
            parameters.default_to("sslmode", "require");
        }
        Ok(parameters)
    }

    /// Reads `postgres://[user[:password]@][host[:port],…][/dbname][?name=value&…]`.
    fn of_url(url: &str) -> Result<Self, String> {
        let (_, rest) = (url.split_once("://").filter(|_| PostgresAddress::is_url(url)))
            .ok_or("it must be postgres://USER:PASSWORD@HOST:PORT/DATABASE")?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, rest) = rest.rsplit_once('@').unwrap_or(("", rest));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (places, dbname) = rest.split_once('/').unwrap_or((rest, ""));
        let (hosts, ports): (Vec<_>, Vec<_>) = (places.split(','))
            .map(|place| {
                place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""))
            })
            .map(|(host, port)| (host.trim_matches(['[', ']']), port))
            .unzip();
        let (hosts, ports) = (hosts.join(","), ports.join(","));
        let ports = if ports.trim_matches(',').is_empty() { "" } else { &ports };
        let mut pairs = vec![
            ("user", user),
            ("password", password),
            ("host", &hosts),
            ("port", ports),
            ("dbname", dbname),
        ];
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            // The text is not shown: after an unescaped `?` it is the rest of a password.
            let is_name = |name: &str| name.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
            pairs.push(match pair.split_once('=').filter(|(name, _)| is_name(name)) {
                Some(("ssl", "true") | ("requiressl", "1")) => ("sslmode", "require"),
                Some(pair) => pair,
                None => return Err("what follows `?` must be NAME=VALUE&…".to_owned()),
            });
        }
        let mut parameters = Self::default();
        for (name, value) in pairs.into_iter().rev() {
            let value = percent_decode_str(value).decode_utf8();
            parameters.default_to(name, &value.map_err(|_| format!("{name} is not UTF-8"))?);
        }
        Ok(parameters)
    }

    /// Adds the section `[service]` of the user's service file, or else of the system's.
    fn add_service(&mut self, service: &str, address: &PostgresAddress) -> Result<(), String> {
        let own = address.variable("PGSERVICEFILE").map(PathBuf::from);
        let own = own.or_else(|| address.user_file(".pg_service.conf", ".pg_service.conf"));
        let system =
            address.variable("PGSYSCONFDIR").map(|it| PathBuf::from(it).join("pg_service.conf"));
        for text in [own, system].iter().flatten().filter_map(|it| fs::read_to_string(it).ok()) {
            let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
            if lines.any(|line| line == format!("[{service}]")) {
                let section = lines.take_while(|line| !line.starts_with('['));
                for (name, value) in
                    section.filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once('='))
                {
                    self.default_to(name.trim(), value.trim());
                }
                return Ok(());
            }
        }
        Err(format!("no service file defines the service `{service}`"))
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name)
    }

    pub(super) fn default_to(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.0.entry(name.to_owned()).or_insert_with(|| value.to_owned());
        }
    }
}

/// The lines `host:port:database:user:password` of a `.pgpass`.
#[derive(Default)]
pub(super) struct PasswordFile(String);

impl PasswordFile {
    /// A missing file holds nothing. One that others may read is not used, and the error says so.
    pub(super) fn read(file: Option<PathBuf>) -> Result<Self, String> {
        let Some(file) = file else { return Ok(Self::default()) };
        #[cfg(unix)]
        if file
            .metadata()
            .is_ok_and(|it| it.is_file() && std::os::unix::fs::MetadataExt::mode(&it) & 0o077 != 0)
        {
            return Err(format!("{} is ignored until its mode is 0600", file.display()));
        }
        Ok(Self(fs::read_to_string(file).unwrap_or_default()))
    }

    /// The password of the first line that fits a host, port, database and user.
    pub(super) fn find(&self, wanted: [&str; 4]) -> Option<String> {
        let lines = self.0.trim_start_matches('\u{feff}').lines();
        lines.filter(|line| !line.starts_with('#')).find_map(|line| {
            let mut fields = fields(line).into_iter();
            let fits = |value: &&str| fields.next().is_some_and(|it| it == "*" || it == *value);
            wanted.iter().all(fits).then(|| fields.next())?
        })
    }
}

/// Splits at each `:` that no backslash escapes.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut letters) = (Vec::new(), String::new(), line.chars());
    while let Some(letter) = letters.next() {
        match letter {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(letters.next().unwrap_or(letter)),
            _ => field.push(letter),
        }
    }
    fields.push(field);
    fields
}
