//! `serve`.

use std::path::PathBuf;

use clap::Args;
use moorline_tools::{StoreLocation, catalog};

use crate::failure::Result;
use crate::http::{App, Listener, Origins, RateLimit};
use crate::mcp::{self, Server};
use crate::session::Session;
use crate::{settings, workers};

#[derive(Args)]
pub(super) struct Serve {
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
    pub(super) fn run(self, session: Session) -> Result<()> {
        let listed = catalog::select(&session.settings.list(&settings::TOOLS_LIST))?;
        let Some(address) = &self.http else {
            session.service.start_background(vec![session.caller.clone()]);
            return mcp::serve_stdio(Server::new(session.service, session.caller, listed));
        };
        let mut listener = Listener::bind(address)?;
        if let Some((certificate, key)) = self.tls_cert.zip(self.tls_key) {
            listener = listener.with_tls(&certificate, &key)?;
        }
        // Calls that wait for a database or a model on the network gain from being many at once.
        let options = &session.service.options;
        if matches!(options.store, StoreLocation::Sqlite(_)) && !options.embedder.is_remote() {
            workers::take_turns();
        }
        let is_narrowed = listener.is_loopback() || !self.allow_host.is_empty();
        let origins =
            Origins { hosts: is_narrowed.then_some(self.allow_host), pages: self.allow_origin };
        let app =
            App::new(session.service, listed, origins, RateLimit::per_minute(self.rate_limit));
        app.start_background()?;
        listener.serve(app.router(crate::console::routes()))
    }
}
