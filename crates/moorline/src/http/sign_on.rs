//! The server as an OAuth resource: its metadata, its challenge, and the provider's tokens.
//!
//! Requests to the provider take no worker, so a slow one holds up only those who need its answer.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::routing::{get, post};
use axum::{Json, Router};
use moorline_team::oidc::{Person, Provider, Refusal};
use moorline_tools::{Code, Error};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Mutex, OwnedMutexGuard, Semaphore};
use tokio::task::spawn_blocking;

use super::{App, Problem};

const METADATA: &str = "/.well-known/oauth-protected-resource";
/// Anyone may ask the server to redeem a code.
const MOST_REDEEMING: usize = 8;

pub(crate) struct SignOn {
    provider: Arc<Provider>,
    fetching: Arc<Mutex<()>>,
    redeeming: Arc<Semaphore>,
}

impl SignOn {
    pub(crate) fn new(provider: Provider) -> Self {
        Self {
            provider: Arc::new(provider),
            fetching: Arc::default(),
            redeeming: Arc::new(Semaphore::new(MOST_REDEEMING)),
        }
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Person, Problem> {
        let mut verdict = self.provider.verify(token);
        if matches!(verdict, Err(Refusal::UnknownKey | Refusal::NoKeys)) {
            self.refresh().await;
            verdict = self.provider.verify(token);
        } else if self.provider.is_due()
            && let Ok(turn) = Arc::clone(&self.fetching).try_lock_owned()
        {
            spawn_blocking(self.fetch(turn));
        }
        verdict.map_err(|refusal| {
            let (status, code, cause) = match refusal {
                Refusal::Invalid(cause) => (StatusCode::UNAUTHORIZED, Code::Forbidden, cause),
                Refusal::UnknownKey => (
                    StatusCode::UNAUTHORIZED,
                    Code::Forbidden,
                    "none of the provider's keys has signed it",
                ),
                // A client would throw its token away on a 401.
                Refusal::NoKeys => (
                    StatusCode::SERVICE_UNAVAILABLE,
                    Code::Unavailable,
                    "the provider's keys cannot be fetched",
                ),
            };
            tracing::warn!(cause, "an access token was refused");
            Problem::new(status, code, format!("the access token was refused: {cause}"))
                .with_hint("Sign in again, or try later.")
        })
    }

    async fn refresh(&self) {
        let turn = Arc::clone(&self.fetching).lock_owned().await;
        let _ = spawn_blocking(self.fetch(turn)).await;
    }

    fn fetch(&self, turn: OwnedMutexGuard<()>) -> impl FnOnce() + use<> {
        let provider = Arc::clone(&self.provider);
        move || {
            if let Err(error) = provider.refresh() {
                tracing::warn!(%error, "the provider's keys were not fetched");
            }
            drop(turn);
        }
    }

    /// The `WWW-Authenticate` header that tells a client of `path` where to begin.
    pub(super) fn challenge(&self, path: &str, had_token: bool) -> Option<HeaderValue> {
        let config = &self.provider.config;
        let resource = if path == "/mcp" { path } else { "" };
        let mut parts =
            vec![format!("resource_metadata=\"{}{METADATA}{resource}\"", config.public_url)];
        parts.extend(
            (!config.scopes.is_empty()).then(|| format!("scope=\"{}\"", config.scopes.join(" "))),
        );
        parts.extend(had_token.then(|| "error=\"invalid_token\"".to_owned()));
        HeaderValue::try_from(format!("Bearer {}", parts.join(", "))).ok()
    }
}

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(METADATA, get(metadata))
        .route(&format!("{METADATA}/mcp"), get(metadata))
        .route("/v1/sign-on", get(describe))
        .route("/v1/sign-on/token", post(redeem))
}

fn configured(app: &App) -> Result<&SignOn, Error> {
    let absent = || {
        Error::new(Code::NotFound, "this server has no sign-on provider")
            .with_hint("Use one of its own tokens.")
    };
    app.sign_on.as_ref().ok_or_else(absent)
}

/// RFC 9728.
async fn metadata(State(app): State<Arc<App>>, uri: Uri) -> Result<Json<Value>, Problem> {
    let config = &configured(&app)?.provider.config;
    let path = uri.path().strip_prefix(METADATA).unwrap_or_default();
    let mut metadata = json!({
        "resource": format!("{}{path}", config.public_url),
        "resource_name": "Moorline",
        "authorization_servers": [config.issuer],
        "bearer_methods_supported": ["header"],
    });
    if !config.scopes.is_empty() {
        metadata["scopes_supported"] = json!(config.scopes);
    }
    Ok(Json(metadata))
}

/// What the console needs in order to send a person to the provider; `null` if it may not.
async fn describe(State(app): State<Arc<App>>) -> Result<Json<Value>, Problem> {
    let Some(sign_on) =
        app.sign_on.as_ref().filter(|it| it.provider.config.console_client.is_some())
    else {
        return Ok(Json(Value::Null));
    };
    let (provider, config) = (&sign_on.provider, &sign_on.provider.config);
    if provider.is_due() {
        sign_on.refresh().await;
    }
    let scopes = ["openid"]
        .into_iter()
        .chain(config.scopes.iter().map(String::as_str).filter(|it| *it != "openid"));
    Ok(Json(json!({
        "endpoint": provider.authorization_endpoint()?,
        "parameters": {
            "client_id": config.console_client,
            "redirect_uri": provider.console_url(),
            "resource": config.public_url.to_string(),
            "scope": scopes.collect::<Vec<_>>().join(" "),
        },
    })))
}

#[derive(Deserialize)]
struct Grant {
    code: String,
    verifier: String,
}

/// The console's policy lets it speak to no other origin, so the server asks for it.
async fn redeem(
    State(app): State<Arc<App>>,
    Json(grant): Json<Grant>,
) -> Result<Json<Value>, Problem> {
    let sign_on = configured(&app)?;
    let busy =
        || Error::new(Code::Unavailable, "too many people are signing in").with_hint("Try again.");
    if sign_on.provider.is_due() {
        sign_on.refresh().await;
    }
    let place = Arc::clone(&sign_on.redeeming).try_acquire_owned().map_err(|_| busy())?;
    let provider = Arc::clone(&sign_on.provider);
    let redeemed =
        spawn_blocking(move || (provider.redeem(&grant.code, &grant.verifier), place).0).await;
    Ok(Json(json!({ "token": redeemed.map_err(|_| busy())?? })))
}
