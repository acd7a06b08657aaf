//! From a bearer token to a caller. The store is asked every time, so revocation is immediate.

use std::sync::Arc;

use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use moorline_memory::project::Claim;
use moorline_store::Org;
use moorline_team::Token;
use moorline_team::login::REVOKED;
use moorline_team::oidc::{Person, Provider};
use moorline_tools::{Caller, Channel, Code, Error, Role};
use serde::Deserialize;

use super::{App, DEFAULT_PROJECT, Problem, blocking};
use crate::settings::Settings;
use crate::workers::Queue;

pub(super) const PROJECT_HEADER: &str = "X-Moorline-Project";

pub(super) async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let had_token = request.headers().contains_key(header::AUTHORIZATION);
    let path = request.uri().path().to_owned();
    let mut response = pass(Arc::clone(&app), request, next).await.into_response();
    let sign_on = app.sign_on.as_ref().filter(|_| response.status() == StatusCode::UNAUTHORIZED);
    if let Some(challenge) = sign_on.and_then(|it| it.challenge(&path, had_token)) {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    }
    response
}

async fn pass(app: Arc<App>, mut request: Request, next: Next) -> Result<Response, Problem> {
    let secret = bearer(request.headers())?;
    if let Some(access) = app.local_access() {
        let user = access.admit(&secret).ok_or_else(|| {
            unauthorised("this console does not know the token")
                .with_hint("Open the address that `moorline console` prints.")
        })?;
        let (user, checkout) = match parameters(&request)?.project.filter(|it| !it.is_empty()) {
            Some(project) => {
                let (access, call) = (Arc::clone(access), app.call(user, None));
                blocking(Queue::Reads, move || Ok(access.visits.enter(&call, &project)?)).await?
            }
            None => (user, None),
        };
        request.extensions_mut().insert(user);
        if let Some(checkout) = checkout {
            request.extensions_mut().insert(checkout);
        }
        return Ok(next.run(request).await);
    }
    let person = match app.sign_on.as_ref().filter(|_| Provider::is_for_provider(&secret)) {
        Some(sign_on) => Some((sign_on.verify(&secret).await?, parameters(&request)?.org)),
        None => None,
    };
    let token = blocking(Queue::Reads, move || {
        let token = match person {
            Some((person, org)) => standing_of(&app, &person, org.as_deref())?,
            None => own_token(&app, &secret)?,
        };
        app.rate_limit.admit(&token.token_id)?;
        Ok(token)
    })
    .await?;
    let mut response = match claim(&request, token.role) {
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

fn own_token(app: &App, secret: &str) -> Result<Token, Problem> {
    let directory = app.directory()?;
    match directory.authenticate(secret)? {
        Some(token) => Ok(token),
        None if directory.is_revoked(secret)? => Err(unauthorised(REVOKED)),
        None => Err(unauthorised("the token is wrong or expired")),
    }
}

/// The settings are read every time too. What is wrong with them is for the log alone.
fn standing_of(app: &App, person: &Person, org: Option<&str>) -> Result<Token, Error> {
    let unusable = |cause: &dyn std::fmt::Debug| {
        tracing::warn!(?cause, "the settings `oidc.orgs` cannot be used");
        Error::new(Code::Unavailable, "the server's list of members cannot be used")
            .with_hint("See the server's log.")
    };
    let settings = Settings::load(&app.service.options.home).map_err(|it| unusable(&it))?;
    let token = (person.admit(&settings.memberships(), org))
        .inspect_err(|error| tracing::warn!(cause = %error, "an access token was refused"))?;
    app.directory()?.organisation(&token.org).map_err(|it| unusable(&it))?;
    Ok(token)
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

fn caller(token: &Token, project: Claim) -> Caller {
    let (role, author) = (token.role, Some(token.name.clone()));
    Caller {
        role,
        author,
        channel: Channel::Remote { project },
        ..Caller::local(Org::new(&token.org))
    }
}

/// A logged-in checkout also says which repository it is. A viewer's word is not kept.
fn claim(request: &Request, role: Role) -> Result<Claim, Error> {
    let mut claim = Claim::named(&project(request)?);
    let query = Query::<Vec<(String, String)>>::try_from_uri(request.uri());
    for (name, value) in query.map_err(|error| Error::invalid(error.body_text()))?.0 {
        match name.as_str() {
            "derived" => claim.is_derived = value == "true",
            "original" => claim.is_original = value == "true",
            "origin" => claim.identity.origins.push(value),
            "first_commit" => claim.identity.first_commits.push(value),
            _ => {}
        }
    }
    claim.may_record = role > Role::Viewer && !claim.identity.is_empty();
    claim.check().map(|()| claim)
}

#[derive(Deserialize)]
struct Parameters {
    project: Option<String>,
    /// Only chooses among the organisations that a person is mapped to.
    org: Option<String>,
}

fn parameters(request: &Request) -> Result<Parameters, Error> {
    Ok(Query::try_from_uri(request.uri()).map_err(|error| Error::invalid(error.body_text()))?.0)
}

fn project(request: &Request) -> Result<String, Error> {
    let named = if let Some(value) = request.headers().get(PROJECT_HEADER) {
        // Clients send other letters than ASCII as UTF-8 or as Latin-1.
        let latin_1 = |_| value.as_bytes().iter().copied().map(char::from).collect();
        Some(String::from_utf8(value.as_bytes().to_vec()).unwrap_or_else(latin_1))
    } else {
        parameters(request)?.project
    };
    let project = named.as_deref().map(str::trim).filter(|name| !name.is_empty());
    Ok(project.unwrap_or(DEFAULT_PROJECT).to_owned())
}
