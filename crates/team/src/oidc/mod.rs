//! Access tokens from an OpenID provider. Moorline checks them, and issues none.
//!
//! Checking never waits for the network: it uses the keys at hand, and says when others are needed.

mod claims;
mod discovery;
mod members;

use std::time::{Duration, Instant};

pub use claims::Person;
use discovery::Published;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Validation};
pub use members::Membership;
use moorline_memory::{Code, Error, Result};
use parking_lot::RwLock;

use crate::Address;

/// How soon a withdrawn key stops working, while the provider answers.
const REFRESH_AFTER: Duration = Duration::from_mins(5);
/// How long keys are trusted while it does not.
const TRUSTED_FOR: Duration = Duration::from_hours(1);
/// Anyone can send a token that names an unknown key, so fetches are spaced.
const LEAST_BETWEEN_FETCHES: Duration = Duration::from_secs(2);
/// For a provider whose clock is ahead.
const SKEW_SECONDS: u64 = 60;

/// What the operator says of the provider.
#[derive(Debug, Clone)]
pub struct Config {
    /// Exactly as its tokens spell it.
    pub issuer: String,
    /// Where clients reach this server.
    pub public_url: Address,
    /// The audiences that mean this server. With none, its public URL does.
    pub audiences: Vec<String>,
    /// What clients should ask for.
    pub scopes: Vec<String>,
    /// The claim that lists a person's groups; dots lead into objects.
    pub groups_claim: String,
    /// The console's id at the provider, if it may sign people in.
    pub console_client: Option<String>,
    /// That client's secret, unless it is a public one.
    pub console_secret: Option<String>,
}

/// Why a token admits nobody. None of these holds any part of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Refusal {
    /// It is not to be trusted, for this reason.
    Invalid(&'static str),
    /// None of the provider's keys has its key's id.
    UnknownKey,
    /// The provider's keys could not be fetched, so it cannot be judged.
    NoKeys,
}

/// One provider, and what it has last published.
pub struct Provider {
    /// What the operator has said.
    pub config: Config,
    state: RwLock<State>,
}

#[derive(Default)]
struct State {
    published: Option<(Instant, Published)>,
    tried_at: Option<Instant>,
}

impl State {
    fn within(&self, age: Duration) -> Option<&Published> {
        self.published.as_ref().filter(|(at, _)| at.elapsed() < age).map(|(_, it)| it)
    }
}

impl Provider {
    /// Fetches nothing yet.
    pub fn new(mut config: Config) -> Result<Self> {
        Address::parse(&config.issuer)?;
        if config.audiences.is_empty() {
            config.audiences =
                ["", "/", "/mcp"].map(|path| format!("{}{path}", config.public_url)).into();
        }
        Ok(Self { config, state: RwLock::default() })
    }

    /// Whether a bearer token is for a provider to vouch for. Moorline's own have no dots.
    pub fn is_for_provider(token: &str) -> bool {
        token.contains('.')
    }

    /// Whether its keys are old enough to be fetched again.
    pub fn is_due(&self) -> bool {
        self.state.read().within(REFRESH_AFTER).is_none()
    }

    /// Fetches its metadata and keys, unless that has only just been tried. It blocks.
    pub fn refresh(&self) -> Result<()> {
        if self.state.read().tried_at.is_some_and(|at| at.elapsed() < LEAST_BETWEEN_FETCHES) {
            return Ok(());
        }
        let fetched = Published::fetch(&self.config.issuer);
        let mut state = self.state.write();
        state.tried_at = Some(Instant::now());
        state.published = Some((Instant::now(), fetched.map_err(unavailable)?));
        Ok(())
    }

    /// Checks a token's signature, issuer, audience and times.
    pub fn verify(&self, token: &str) -> Result<Person, Refusal> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| Refusal::Invalid("it is unsigned or malformed"))?;
        // A public key must never serve as a shared secret.
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(Refusal::Invalid("it is not signed with a provider's key"));
        }
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.config.issuer]);
        validation.set_audience(&self.config.audiences);
        validation.validate_nbf = true;
        // The two cancel out for expiry, which is exact.
        (validation.leeway, validation.reject_tokens_expiring_in_less_than) =
            (SKEW_SECONDS, SKEW_SECONDS);

        let state = self.state.read();
        let published = state.within(TRUSTED_FOR).ok_or(Refusal::NoKeys)?;
        for key in published.keys_for(&header) {
            match jsonwebtoken::decode(token, key, &validation)
                .map_err(jsonwebtoken::errors::Error::into_kind)
            {
                Ok(token) => return Person::of(&token.claims, &self.config.groups_claim),
                Err(ErrorKind::InvalidSignature) => {}
                Err(error) => return Err(Refusal::Invalid(reason(&error))),
            }
        }
        Err(Refusal::UnknownKey)
    }

    /// Where the console sends a person to sign in.
    pub fn authorization_endpoint(&self) -> Result<String> {
        let endpoint =
            self.state.read().within(TRUSTED_FOR).and_then(|it| it.authorization_endpoint.clone());
        endpoint.ok_or_else(|| unavailable("it has named no page to sign in at"))
    }

    /// Where the provider sends a person back to.
    pub fn console_url(&self) -> String {
        format!("{}/console/", self.config.public_url)
    }

    /// Trades the code of the console's sign-in for an access token. It blocks.
    pub fn redeem(&self, code: &str, verifier: &str) -> Result<String> {
        let endpoint =
            self.state.read().within(TRUSTED_FOR).and_then(|it| it.token_endpoint.clone());
        let endpoint = endpoint.ok_or_else(|| unavailable("it has named no place for tokens"))?;
        let (redirect, resource) = (self.console_url(), self.config.public_url.to_string());
        let form = [
            ("grant_type", Some("authorization_code")),
            ("code", Some(code)),
            ("code_verifier", Some(verifier)),
            ("redirect_uri", Some(&*redirect)),
            ("resource", Some(&*resource)),
            ("client_id", self.config.console_client.as_deref()),
            ("client_secret", self.config.console_secret.as_deref()),
        ];
        let form = form.into_iter().filter_map(|(name, value)| Some((name, value?)));
        discovery::access_token(&endpoint, form).map_err(unavailable)
    }
}

fn unavailable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::Unavailable, format!("the sign-on provider failed: {why}"))
        .with_hint("Try again.")
}

/// The library's own messages may quote the token.
fn reason(error: &ErrorKind) -> &'static str {
    match error {
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::InvalidIssuer => "it is from another issuer",
        ErrorKind::InvalidAudience => "it is for another audience",
        ErrorKind::MissingRequiredClaim(_) => "it lacks one of exp, iss, aud and sub",
        _ => "it is malformed",
    }
}
