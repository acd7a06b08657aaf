//! `serve`.

use std::path::PathBuf;

use clap::Args;
use moorline_tools::StoreLocation;

use crate::failure::{Failure, Result};
use crate::flags::Flags;
use crate::http::{App, Listener, Origins, RateLimit, SignOn};
use crate::mcp::whereabouts::Follower;
use crate::mcp::{self, Listing, Server};
use crate::session::Session;
use crate::{settings, workers};

/// Enough to keep a core busy while some of them wait for the disk.
const READS_PER_CORE: usize = 4;

#[derive(Args)]
pub(super) struct Serve {
    /// What to list: `coding` for a coding agent, `core`, `all`, or names [default: the setting tools.list]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    tools: Vec<String>,
    /// Serve a team over HTTP instead: a port on loopback, or HOST:PORT. Port 0 picks one
    #[arg(long, value_name = "ADDR")]
    pub(super) http: Option<String>,
    /// Serve HTTPS with this certificate chain (PEM)
    #[arg(long, value_name = "FILE", requires_all = ["http", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Answer only to this name, besides localhost and IP addresses [default: none on loopback, else any]
    #[arg(long, value_name = "NAME", requires = "http")]
    allow_host: Vec<String>,
    /// Accept requests with this `Origin` header, besides the server's own
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
    /// Requests a minute for each token and each link; 0 for no limit
    #[arg(long, value_name = "N", env = "MOORLINE_RATE_LIMIT", default_value_t = 60_000)]
    rate_limit: u32,
}

impl Serve {
    pub(super) fn run(self, session: Session, flags: &Flags) -> Result<()> {
        let listed = match &self.tools[..] {
            [] => Listing::select(&session.settings.list(&settings::TOOLS_LIST))?,
            words => Listing::select(words).map_err(Failure::Usage)?,
        };
        let Some(address) = &self.http else {
            session.service.start_background(vec![session.caller.clone()]);
            let options = &session.service.options;
            let follower =
                Follower::new(&options.home, options.checkout.as_ref(), flags.project.as_deref());
            return mcp::serve_stdio(
                Server::new(session.service, session.caller, listed).following(follower),
            );
        };
        let provider = session.settings.provider()?;
        let mut listener = Listener::bind(address)?;
        if let Some((certificate, key)) = self.tls_cert.zip(self.tls_key) {
            listener = listener.with_tls(&certificate, &key)?;
        }
        // Calls that wait for a database or a model on the network gain from being many at once.
        let options = &session.service.options;
        if matches!(options.store, StoreLocation::Sqlite(_)) && !options.embedder.is_remote() {
            workers::limit(READS_PER_CORE * *moorline_embed::CORES, workers::MOST_RUNNING);
        }
        let is_narrowed = listener.is_loopback() || !self.allow_host.is_empty();
        let public = provider
            .as_ref()
            .and_then(|it| url::Url::parse(&it.config.public_url.to_string()).ok());
        let hosts = self
            .allow_host
            .into_iter()
            .chain(public.and_then(|it| it.host_str().map(str::to_owned)));
        let origins =
            Origins { hosts: is_narrowed.then(|| hosts.collect()), pages: self.allow_origin };
        let rate_limit = RateLimit::per_minute(self.rate_limit);
        let app = App::new(session.service, listed, origins, rate_limit, provider.map(SignOn::new));
        app.start_background()?;
        listener.serve(app.router(crate::console::routes()))
    }
}
