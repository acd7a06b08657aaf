//! What a provider publishes, and the requests to it.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{DecodingKey, Header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Body;
use ureq::http::Response;

use crate::Address;

const TIME_LIMIT: Duration = Duration::from_secs(5);
const MOST_REPLY_BYTES: u64 = 1 << 20;

pub(super) struct Published {
    pub(super) authorization_endpoint: Option<String>,
    pub(super) token_endpoint: Option<String>,
    keys: Vec<(Jwk, DecodingKey)>,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: String,
    authorization_endpoint: Option<String>,
    token_endpoint: Option<String>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Published {
    pub(super) fn fetch(issuer: &str) -> Result<Self, String> {
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let metadata: Metadata = read(agent(&url)?.get(&url).call())?;
        if metadata.issuer != issuer {
            return Err(format!(
                "it calls itself {:?}, which `oidc.issuer` must match exactly",
                metadata.issuer
            ));
        }
        let set: KeySet = read(agent(&metadata.jwks_uri)?.get(&metadata.jwks_uri).call())?;
        // A key of an unknown sort must not spoil the others.
        let keys = set.keys.into_iter().filter_map(|key| {
            let key: Jwk = serde_json::from_value(key).ok()?;
            let signs =
                key.common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature);
            DecodingKey::from_jwk(&key).ok().filter(|_| signs).map(|decoding| (key, decoding))
        });
        Ok(Self {
            authorization_endpoint: metadata.authorization_endpoint.filter(|it| is_safe(it)),
            token_endpoint: metadata.token_endpoint,
            keys: keys.collect(),
        })
    }

    /// The keys that may have signed a token with this header.
    pub(super) fn keys_for(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = |(key, decoding): &&(Jwk, DecodingKey)| {
            (header.kid.is_none() || header.kid == key.common.key_id)
                && decoding.family() == header.alg.family()
                && key.common.key_algorithm.is_none_or(|it| it == header.alg.into())
        };
        self.keys.iter().filter(fits).map(|(_, decoding)| decoding)
    }
}

pub(super) fn access_token<'a>(
    endpoint: &str,
    form: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Granted {
        access_token: String,
    }
    read(agent(endpoint)?.post(endpoint).send_form(form)).map(|it: Granted| it.access_token)
}

/// Some providers name a policy in the query.
fn is_safe(url: &str) -> bool {
    Address::parse(url.split('?').next().unwrap_or_default()).is_ok()
}

fn agent(url: &str) -> Result<ureq::Agent, String> {
    if !is_safe(url) {
        return Err("it names an address without HTTPS".to_owned());
    }
    let config = moorline_http_client::config().proxy(moorline_http_client::proxy_for(url));
    Ok(config.max_redirects(0).timeout_global(Some(TIME_LIMIT)).build().into())
}

fn read<T: DeserializeOwned>(response: Result<Response<Body>, ureq::Error>) -> Result<T, String> {
    let mut response = response.map_err(|error| error.to_string())?;
    if !response.status().is_success() {
        return Err(format!("it answered {}", response.status()));
    }
    let bytes = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec();
    serde_json::from_slice(&bytes.map_err(|error| error.to_string())?)
        .map_err(|_| "its answer is not what OpenID Connect describes".to_owned())
}
