//! libpq's parameters as the driver's settings. One that asks for protection is obeyed or refused,
//! never ignored.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{SslMode, TargetSessionAttrs};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::PostgresAddress;
use super::parameters::{Parameters, PasswordFile};
use super::tls::TlsOptions;

const DEFAULT_CONNECTIONS: usize = 20;

/// The driver would wait for ever on a server that has gone.
const DEFAULTS: [(&str, &str); 4] = [
    ("application_name", "moorline"),
    ("keepalives_idle", "10"),
    ("keepalives_interval", "5"),
    ("tcp_user_timeout", "20000"),
];

/// These would change nothing: text is UTF-8, and the primary is the only server of use.
const IGNORED: [&str; 5] = [
    "client_encoding",
    "fallback_application_name",
    "load_balance_hosts",
    "sslcompression",
    "target_session_attrs",
];

/// Everything that connecting needs.
pub(super) struct Target {
    /// One for each host, because the driver would wait for ever on the first that says nothing.
    pub(super) hosts: Vec<Config>,
    /// Which of them answered last.
    pub(super) preferred: AtomicUsize,
    pub(super) tls: MakeRustlsConnect,
    pub(super) most_connections: usize,
    pub(super) location: String,
    /// Why the password file was not used, to be said if connecting fails.
    pub(super) password_fault: Option<String>,
}

impl Target {
    pub(super) fn of(address: &PostgresAddress) -> Result<Self, String> {
        let mut parameters = Parameters::of(address)?;
        let most_connections = (parameters.take("pool_max_conns"))
            .map_or(Some(DEFAULT_CONNECTIONS), |most| most.parse().ok().filter(|most| *most > 0))
            .ok_or("pool_max_conns must be a number above 0")?;
        let tls = TlsOptions::take(&mut parameters, address);
        let passfile = parameters.take("passfile").map(PathBuf::from);
        let passwords =
            PasswordFile::read(passfile.or_else(|| address.user_file(".pgpass", "pgpass.conf")));
        let places = places(&mut parameters)?;
        parameters.default_to("user", &whoami::username().unwrap_or_default());
        let common = common_config(parameters)?;

        let mut hosts = Vec::new();
        for Place { host, address, port } in places {
            let mut config = common.clone();
            // PostgreSQL has no TLS on a Unix socket, where libpq ignores `sslmode`.
            let is_socket = host.starts_with('/') && address.is_none();
            config.ssl_mode(if is_socket { SslMode::Disable } else { tls.ssl_mode()? });
            config.host(&host).port(port);
            if let Some(address) = address {
                config.hostaddr(address);
            }
            if let (None, Ok(passwords)) = (common.get_password(), &passwords) {
                let user = common.get_user().unwrap_or_default();
                let (port, database) = (port.to_string(), common.get_dbname().unwrap_or(user));
                let mut names = [&*host].into_iter().chain(is_socket.then_some("localhost"));
                if let Some(found) =
                    names.find_map(|it| passwords.find([it, &port, database, user]))
                {
                    config.password(found);
                }
            }
            hosts.push(config);
        }
        Ok(Self {
            hosts,
            preferred: AtomicUsize::new(0),
            tls: tls.connector()?,
            most_connections,
            location: address.to_string(),
            password_fault: passwords.err().filter(|_| common.get_password().is_none()),
        })
    }
}

struct Place {
    host: String,
    address: Option<std::net::IpAddr>,
    port: u16,
}

/// Takes the lists `host`, `hostaddr` and `port`, which go together by position. One port serves all.
fn places(parameters: &mut Parameters) -> Result<Vec<Place>, String> {
    let lists = ["host", "hostaddr", "port"].map(|name| parameters.take(name).unwrap_or_default());
    let [hosts, addresses, ports] =
        lists.each_ref().map(|it| it.split(',').map(str::trim).collect::<Vec<_>>());
    let count = hosts.len().max(addresses.len());
    let fits = |list: &[&str]| list.len() == count || list == [""];
    if !(fits(&hosts) && fits(&addresses) && (ports.len() == 1 || fits(&ports))) {
        return Err("host, hostaddr and port must list as many values".to_owned());
    }
    let place = |position: usize| {
        let [host, address, port] = [&hosts, &addresses, &ports]
            .map(|list| Some(*list.get(position).unwrap_or(&list[0])).filter(|it| !it.is_empty()));
        Ok(Place {
            host: host.or(address).unwrap_or("localhost").to_owned(),
            address: address
                .map(str::parse)
                .transpose()
                .map_err(|_| "hostaddr is no IP address")?,
            port: port.map_or(Ok(5432), str::parse).map_err(|_| "the port is no number")?,
        })
    };
    (0..count).map(place).collect()
}

/// The driver reads the parameters that are left, and refuses any that it cannot obey.
fn common_config(mut parameters: Parameters) -> Result<Config, String> {
    for (name, value) in DEFAULTS {
        parameters.default_to(name, value);
    }
    let mut pairs = String::new();
    for (name, value) in &parameters.0 {
        let name = match (name.as_str(), value.as_str()) {
            ("gssencmode", "disable" | "prefer") | ("sslsni", "1") => continue,
            (name, _) if IGNORED.contains(&name) => continue,
            ("keepalives_count", _) => "keepalives_retries",
            (name, _) => name,
        };
        let _ = write!(pairs, "{name}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"));
    }
    let mut config: Config = pairs.parse().map_err(|error| super::connection::cause(&error))?;
    config.target_session_attrs(TargetSessionAttrs::ReadWrite);
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(5));
    }
    Ok(config)
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::Host;

    use super::*;

    fn target(url: &str, variables: &[(&str, &str)]) -> Result<Target, String> {
        let variables = variables.iter().map(|&(name, value)| (name.into(), value.into()));
        Target::of(&PostgresAddress::new(url).with_environment(variables))
    }

    /// Each host as `user:password@host:port/database`.
    fn hosts(url: &str, variables: &[(&str, &str)]) -> Vec<String> {
        let show = |it: &Config| {
            let Host::Tcp(host) = &it.get_hosts()[0] else { panic!("{it:?}") };
            let password = String::from_utf8_lossy(it.get_password().unwrap_or_default());
            let (user, database) = (it.get_user().unwrap(), it.get_dbname().unwrap_or_default());
            format!("{user}:{password}@{host}:{}/{database}", it.get_ports()[0])
        };
        target(url, variables).unwrap().hosts.iter().map(show).collect()
    }

    fn ssl_mode(url: &str, variables: &[(&str, &str)]) -> SslMode {
        target(url, variables).unwrap().hosts[0].get_ssl_mode()
    }

    /// A home folder with one file, which only its owner may read.
    fn home_with(name: &str, text: &str) -> tempfile::TempDir {
        let home = tempfile::tempdir().unwrap();
        let file = tempfile::NamedTempFile::new_in(home.path()).unwrap();
        std::fs::write(&file, text).unwrap();
        file.persist(home.path().join(name)).unwrap();
        home
    }

    const ALL: [(&str, &str); 5] = [
        ("PGHOST", "db"),
        ("PGPORT", "6432"),
        ("PGUSER", "app"),
        ("PGPASSWORD", r"it's \ odd"),
        ("PGDATABASE", "memory"),
    ];

    #[test]
    fn variables_fill_in_what_the_url_leaves_out() {
        assert_eq!(hosts("postgres://", &ALL), [r"app:it's \ odd@db:6432/memory"]);
    }

    #[test]
    fn the_url_comes_before_the_variables() {
        assert_eq!(hosts("postgresql://me:a%40b+c@[::1]:7/own", &ALL), ["me:a@b+c@::1:7/own"]);
    }

    #[test]
    fn one_port_serves_every_host() {
        assert_eq!(hosts("postgres://u@h1,h2/db?port=9", &[]), ["u:@h1:9/db", "u:@h2:9/db"]);
        assert_eq!(hosts("postgres://u@/db?host=h1,h2", &[]), ["u:@h1:5432/db", "u:@h2:5432/db"]);
    }

    #[test]
    fn ports_go_with_hosts_by_position() {
        assert_eq!(hosts("postgres://u@h1,h2:2/db", &[]), ["u:@h1:5432/db", "u:@h2:2/db"]);
        assert!(target("postgres://h1,h2/db?port=1,2,3", &[]).is_err());
    }

    #[test]
    fn every_way_to_demand_tls_demands_it() {
        let url = "postgres://db/memory";
        assert_eq!(ssl_mode(url, &[]), SslMode::Prefer);
        assert_eq!(ssl_mode(url, &[("PGSSLMODE", "require")]), SslMode::Require);
        assert_eq!(ssl_mode(url, &[("PGREQUIRESSL", "1")]), SslMode::Require);
        assert_eq!(ssl_mode("postgres://db/memory?ssl=true", &[]), SslMode::Require);
    }

    #[cfg(unix)]
    #[test]
    fn a_unix_socket_needs_no_tls() {
        let url = "postgres://%2Frun%2Fpostgresql/memory";
        assert_eq!(ssl_mode(url, &[("PGSSLMODE", "require")]), SslMode::Disable);
    }

    #[test]
    fn a_protection_that_cannot_be_given_is_refused_by_name() {
        let refusal = |variable| target("postgres://db", &[variable]).err().unwrap();
        assert!(refusal(("PGGSSENCMODE", "require")).contains("gssencmode"));
        assert!(refusal(("PGREQUIREAUTH", "scram-sha-256")).contains("require_auth"));
        assert!(refusal(("PGSSLCRL", "revoked.crl")).contains("sslcrl"));
    }

    #[test]
    fn a_parameter_that_changes_nothing_is_accepted() {
        let url = "postgres://u@h/db?client_encoding=utf8&gssencmode=disable&keepalives_count=3";
        assert_eq!(hosts(url, &[]), ["u:@h:5432/db"]);
    }

    #[test]
    fn no_refusal_shows_part_of_a_password() {
        for url in ["postgres://app:hunter2?@db/memory", "postgres://app:1?hunter2@db/memory?a=b"] {
            assert!(!target(url, &[]).err().unwrap().contains("hunter2"));
        }
    }

    #[cfg(unix)]
    #[test]
    fn each_host_has_its_line_of_the_password_file() {
        let home =
            home_with(".pgpass", "# note\r\nh1:5432:other:*:no\r\nh1:*:db:u:a\\:b\r\n*:*:*:*:any");
        let variables = [("HOME", home.path().to_str().unwrap())];
        assert_eq!(
            hosts("postgres://u@h1,h2/db", &variables),
            ["u:a:b@h1:5432/db", "u:any@h2:5432/db"]
        );
        assert_eq!(hosts("postgres://u:own@h1/db", &variables), ["u:own@h1:5432/db"]);
    }

    #[cfg(unix)]
    #[test]
    fn a_password_file_that_others_may_read_is_named_and_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let home = home_with("passwords", "*:*:*:*:any");
        let file = home.path().join("passwords");
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o644)).unwrap();
        let target =
            target("postgres://u@h/db", &[("PGPASSFILE", file.to_str().unwrap())]).unwrap();
        assert_eq!(target.hosts[0].get_password(), None);
        assert!(target.password_fault.unwrap().contains("0600"));
    }

    #[test]
    fn a_service_comes_between_the_url_and_the_variables() {
        let home =
            home_with("services", "[other]\nhost=no\n[team]\nhost=h\nuser=no\n[next]\nport=1");
        let file = home.path().join("services");
        let variables = [&ALL[..2], &[("PGSERVICEFILE", file.to_str().unwrap())]].concat();
        assert_eq!(hosts("postgres://u@/db?service=team", &variables), ["u:@h:6432/db"]);
        assert!(target("postgres://?service=taem", &variables).err().unwrap().contains("taem"));
    }
}
