//! Keeping other sites' pages out, also when they rebind their names to this address.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use moorline_tools::Code;

use super::{App, Problem};

/// The names by which the server may be reached, and the pages that may reach it.
pub(crate) struct Origins {
    /// Besides `localhost` and addresses, which cannot be rebound. `None` allows every name.
    pub(crate) hosts: Option<Vec<String>>,
    /// Besides the server's own.
    pub(crate) pages: Vec<String>,
}

impl Origins {
    fn allows_host(&self, authority: &str) -> bool {
        let Ok(parsed) = authority.parse::<Authority>() else { return false };
        let host = parsed.host();
        let is_named =
            |name: &String| [host, authority].iter().any(|it| it.eq_ignore_ascii_case(name));
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || self.hosts.as_ref().is_none_or(|hosts| hosts.iter().any(is_named))
    }

    fn allows_page(&self, origin: &str, authority: &str) -> bool {
        let own = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://"));
        own.is_some_and(|it| it.eq_ignore_ascii_case(authority))
            || self.pages.iter().any(|page| page.trim_end_matches('/').eq_ignore_ascii_case(origin))
    }
}

pub(super) async fn check(
    State(app): State<Arc<App>>,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let refuse = |message: &str, hint| {
        Err(Problem::new(StatusCode::FORBIDDEN, Code::Forbidden, message).with_hint(hint))
    };
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let host = host.or(request.uri().authority().map(Authority::as_str)).unwrap_or_default();
    if !app.origins.allows_host(host) {
        return refuse(
            "the server is not known by this `Host`",
            "Start it with --allow-host NAME.",
        );
    }
    let mut origins = request.headers().get_all(header::ORIGIN).iter();
    if !origins.all(|it| it.to_str().is_ok_and(|origin| app.origins.allows_page(origin, host))) {
        return refuse("this `Origin` is foreign", "Start the server with --allow-origin ORIGIN.");
    }
    Ok(next.run(request).await)
}
