//! The team server: MCP and plain JSON over HTTP, for any number of organisations.
//!
//! A request is logged and counted (`observe`), checked for where it comes from (`origin`), and
//! then, on most routes, for its token (`admission`), which leaves a [`Caller`] in its extensions.
//! The core is synchronous, so handlers reach it only through [`blocking`].

mod admission;
mod answer;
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
mod sign_on;
mod tools;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use answer::answer;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{any, get, post};
use axum::{Extension, Router};
pub(crate) use listener::Listener;
pub(crate) use log::Log;
use moorline_memory::project::Claim;
use moorline_store::{Deadline, Org};
use moorline_team::Directory;
use moorline_tools::{Call, Caller, Channel, Code, Error, Role, Service};
use moorline_tree::Checkout;
pub(crate) use origin::Origins;
use problem::Problem;
pub(crate) use rate_limit::RateLimit;
pub(crate) use sign_on::SignOn;

use crate::console::LocalAccess;
use crate::mcp::Listing;
use crate::workers;

const DEFAULT_PROJECT: &str = "default";
/// How long a look-up in the directory may take.
const DIRECTORY_LIMIT: Duration = Duration::from_secs(5);

/// What all requests share. None of it outlives the process, and none of it needs to.
pub(crate) struct App {
    service: Arc<Service>,
    listed: Listing,
    origins: Origins,
    rate_limit: RateLimit,
    metrics: observe::Metrics,
    /// Set if the operator has named an OpenID provider.
    sign_on: Option<SignOn>,
    /// Set for `moorline console`, which admits this machine's user and no token.
    local_access: Option<Arc<LocalAccess>>,
}

impl App {
    pub(crate) fn new(
        service: Arc<Service>,
        listed: Listing,
        origins: Origins,
        rate_limit: RateLimit,
        sign_on: Option<SignOn>,
    ) -> Arc<Self> {
        Arc::new(Self {
            service,
            listed,
            origins,
            rate_limit,
            metrics: observe::Metrics::default(),
            sign_on,
            local_access: None,
        })
    }

    /// The server behind `moorline console`.
    pub(crate) fn for_this_user(service: Arc<Service>, access: Arc<LocalAccess>) -> Arc<Self> {
        Arc::new(Self {
            service,
            listed: Listing::default(),
            origins: Origins { hosts: Some(Vec::new()), pages: Vec::new() },
            rate_limit: RateLimit::per_minute(0),
            metrics: observe::Metrics::default(),
            sign_on: None,
            local_access: Some(access),
        })
    }

    pub(crate) fn local_access(&self) -> Option<&Arc<LocalAccess>> {
        self.local_access.as_ref()
    }

    /// A call for an admitted request. Only the console's user can have chosen a working tree.
    fn call(&self, caller: Caller, chosen: Option<Extension<Checkout>>) -> Call {
        let mut call = Call::new(Arc::clone(&self.service), caller);
        if let Some(Extension(checkout)) = chosen {
            call.move_to(checkout);
        }
        call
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
            .merge(crate::console::api::routes())
            .route("/v1/provided-links", get(provided_links::list))
            .route_layer(from_fn_with_state(Arc::clone(self), admission::admit))
            .route("/v1/openapi.json", get(openapi::document))
            .route(moorline_team::links::PATH, post(partner::answer))
            .route("/healthz", get(probes::alive))
            .route("/readyz", get(probes::ready))
            .route("/metrics", get(observe::metrics))
            .merge(sign_on::routes())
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
    let channel = Channel::Remote { project: Claim::named(DEFAULT_PROJECT) };
    Caller { role: Role::Viewer, channel, ..Caller::local(org) }
}

/// Runs synchronous work off the threads that serve connections.
async fn blocking<T: Send + 'static>(
    queue: workers::Queue,
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    workers::run(queue, work).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Internal, "the request crashed; the server's log has the cause")
            .into())
    })
}
