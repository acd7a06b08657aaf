//! From a bearer token to a caller. The store is asked every time, so revocation is immediate.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use moorline_memory::limits::TextLimit;
use moorline_store::Org;
use moorline_team::Token;
use moorline_tools::{Caller, Channel, Code, Error};
use serde::Deserialize;

use super::{App, DEFAULT_PROJECT, Problem, blocking};

pub(super) const PROJECT_HEADER: &str = "X-Moorline-Project";

pub(super) async fn admit(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let secret = bearer(request.headers())?;
    if let Some(access) = app.local_access() {
        let user = access.admit(&secret).ok_or_else(|| {
            unauthorised("this console does not know the token")
                .with_hint("Open the address that `moorline console` prints.")
        })?;
        request.extensions_mut().insert(user);
        return Ok(next.run(request).await);
    }
    let token = blocking(move || {
        let token = (app.directory()?.authenticate(&secret)?)
            .ok_or_else(|| unauthorised("the token is wrong, expired or revoked"))?;
        app.rate_limit.admit(&token.token_id)?;
        Ok(token)
    })
    .await?;
    let mut response = match project(&request) {
        Ok(project) => {
            request.extensions_mut().insert(caller(&token, project));
            request.extensions_mut().insert(token.clone());
            next.run(request).await
        }
        Err(error) => Problem::from(error).into_response(),
    };
    // For the log.
    response.extensions_mut().insert(token);
    Ok(response)
}

pub(super) fn bearer(headers: &HeaderMap) -> Result<String, Problem> {
    let given = headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    (given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")))
        .map(|(_, secret)| secret.trim().to_owned())
        .ok_or_else(|| unauthorised("the request has no bearer token"))
}

fn unauthorised(message: &str) -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, Code::Forbidden, message).with_hint(
        "Send `Authorization: Bearer TOKEN`. `moorline token create` on the server makes one.",
    )
}

fn caller(token: &Token, project: String) -> Caller {
    let (role, author) = (token.role, Some(token.name.clone()));
    Caller {
        role,
        author,
        channel: Channel::Remote { project },
        ..Caller::local(Org::new(&token.org))
    }
}

fn project(request: &Request) -> Result<String, Error> {
    #[derive(Deserialize)]
    struct Parameters {
        project: Option<String>,
    }

    let named = if let Some(value) = request.headers().get(PROJECT_HEADER) {
        // Clients send other letters than ASCII as UTF-8 or as Latin-1.
        let latin_1 = |_| value.as_bytes().iter().copied().map(char::from).collect();
        Some(String::from_utf8(value.as_bytes().to_vec()).unwrap_or_else(latin_1))
    } else {
        let query = Query::<Parameters>::try_from_uri(request.uri());
        query.map_err(|error| Error::invalid(error.body_text()))?.0.project
    };
    let project = named.as_deref().map(str::trim).filter(|name| !name.is_empty());
    let project = project.unwrap_or(DEFAULT_PROJECT);
    TextLimit::Name.check("project", project).map(|()| project.to_owned())
}
