//! The team server: MCP and plain JSON over HTTP, for any number of organisations.
//!
//! A request is logged and counted (`observe`), checked for where it comes from (`origin`), and
//! then, on most routes, for its token (`admission`), which leaves a [`Caller`] in its extensions.
//! The core is synchronous, so handlers reach it only through [`blocking`].

mod admission;
mod body;
mod listener;
mod log;
mod mcp;
mod members;
mod observe;
mod openapi;
mod origin;
mod partner;
mod probes;
mod problem;
mod provided_links;
mod rate_limit;
mod tools;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get, post};
pub(crate) use listener::Listener;
pub(crate) use log::Log;
use moorline_store::{Deadline, Org};
use moorline_team::Directory;
use moorline_tools::{Caller, Channel, Code, Entry, Error, Role, Service};
pub(crate) use origin::Origins;
use problem::Problem;
pub(crate) use rate_limit::RateLimit;

use crate::console::LocalAccess;
use crate::workers;

const DEFAULT_PROJECT: &str = "default";
/// How long a look-up in the directory may take.
const DIRECTORY_LIMIT: Duration = Duration::from_secs(5);

/// What all requests share. None of it outlives the process, and none of it needs to.
pub(crate) struct App {
    service: Arc<Service>,
    listed: Vec<&'static Entry>,
    origins: Origins,
    rate_limit: RateLimit,
    metrics: observe::Metrics,
    /// Set for `moorline console`, which admits this machine's user and no token.
    local_access: Option<Arc<LocalAccess>>,
}

impl App {
    pub(crate) fn new(
        service: Arc<Service>,
        listed: Vec<&'static Entry>,
        origins: Origins,
        rate_limit: RateLimit,
    ) -> Arc<Self> {
        Arc::new(Self {
            service,
            listed,
            origins,
            rate_limit,
            metrics: observe::Metrics::default(),
            local_access: None,
        })
    }

    /// The server behind `moorline console`.
    pub(crate) fn for_this_user(service: Arc<Service>, access: Arc<LocalAccess>) -> Arc<Self> {
        Arc::new(Self {
            service,
            listed: Vec::new(),
            origins: Origins { hosts: Some(Vec::new()), pages: Vec::new() },
            rate_limit: RateLimit::per_minute(0),
            metrics: observe::Metrics::default(),
            local_access: Some(access),
        })
    }

    pub(crate) fn local_access(&self) -> Option<&LocalAccess> {
        self.local_access.as_deref()
    }

    /// The server's routes, with `more` beside them. Those pass the same checks of `Host` and
    /// `Origin`, and need no token.
    pub(crate) fn router(self: &Arc<Self>, more: Router<Arc<Self>>) -> Router {
        Router::new()
            .route("/mcp", any(mcp::serve))
            // The address that the server prints is enough for a client too.
            .route("/", post(mcp::serve))
            .route("/v1/tools/{name}", post(tools::call))
            .merge(members::routes())
            .route("/v1/provided-links", get(provided_links::list))
            .route_layer(from_fn_with_state(Arc::clone(self), admission::admit))
            .route("/v1/openapi.json", get(openapi::document))
            .route(moorline_team::links::PATH, post(partner::answer))
            .route("/healthz", get(probes::alive))
            .route("/readyz", get(probes::ready))
            .route("/metrics", get(observe::metrics))
            .merge(more)
            .method_not_allowed_fallback(async || {
                let message = "this path does not take this method";
                Problem::new(StatusCode::METHOD_NOT_ALLOWED, Code::InvalidArgs, message)
                    .with_hint("Tools and MCP take POST. The page for a browser is at /console.")
            })
            .fallback(async || {
                Problem::new(
                    StatusCode::NOT_FOUND,
                    Code::NotFound,
                    "nothing is served at this path",
                )
                .with_hint("MCP is at /mcp, and /v1/openapi.json describes the rest.")
            })
            .layer(from_fn_with_state(Arc::clone(self), origin::check))
            .layer(from_fn_with_state(Arc::clone(self), observe::observe))
            .with_state(Arc::clone(self))
    }

    /// Takes up the work that an earlier process left in any organisation.
    pub(crate) fn start_background(&self) -> moorline_tools::Result<()> {
        let organisations = self.directory()?.organisations()?;
        self.service.start_background(organisations.into_iter().map(onlooker).collect());
        Ok(())
    }

    fn directory(&self) -> moorline_tools::Result<Directory> {
        let store = self.service.store(&self.service.options.store)?;
        Ok(Directory { store, deadline: Deadline::after(DIRECTORY_LIMIT) })
    }
}

/// A caller with the least rights and no working tree.
fn onlooker(org: Org) -> Caller {
    let channel = Channel::Remote { project: DEFAULT_PROJECT.to_owned() };
    Caller { role: Role::Viewer, channel, ..Caller::local(org) }
}

/// Runs synchronous work off the threads that serve connections.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    workers::run(work).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Internal, "the request crashed; the server's log has the cause")
            .into())
    })
}
