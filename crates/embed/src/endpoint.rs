//! An embedding model behind an OpenAI-compatible API, such as Ollama's.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::recipe::Prefixes;
use crate::{Error, Result, Role, http, tokens};

/// The server's tokenizer is unknown, so pieces are measured in bytes, to fit even a small model.
const PIECE_TOKENS: usize = 256;
const BYTES_PER_TOKEN: usize = 3;
const MAX_TEXT_BYTES: usize = 2000;
const TEXTS_PER_REQUEST: usize = 32;
const MAX_REPLY_BYTES: u64 = 32 << 20;
/// What servers answer to a text that is too long, filtered out, or gives no numbers.
const REFUSALS: [u16; 4] = [400, 413, 422, 500];

/// A server that embeds text. Every text that is stored or searched for is sent to it.
#[derive(Clone)]
pub struct Endpoint {
    /// The API's base, such as `http://localhost:11434/v1`, or the full URL of `embeddings`.
    pub url: String,
    /// Sent as a bearer token.
    pub api_key: Option<String>,
    /// How long to wait for one text's vector. Each further text in a request adds a tenth of it.
    pub timeout: Duration,
}

impl Endpoint {
    /// The server at `url`, with no key.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), api_key: None, timeout: Duration::from_secs(20) }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Endpoint").field(&http::printable(&self.url)).finish()
    }
}

#[derive(Clone)]
pub(crate) struct Remote {
    endpoint: Endpoint,
    agent: ureq::Agent,
    model: String,
    prefixes: Prefixes,
    /// The most texts in a request, which falls to what the server accepts.
    batch_size: Arc<AtomicUsize>,
    /// When whoever asks stops waiting.
    give_up_at: Option<Instant>,
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    input: &'a [String],
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Remote {
    pub(crate) fn new(endpoint: &Endpoint, model: &str) -> Self {
        Self {
            endpoint: Endpoint { url: embeddings_url(&endpoint.url), ..endpoint.clone() },
            agent: http::agent(
                &endpoint.url,
                endpoint.timeout.saturating_mul(TEXTS_PER_REQUEST as u32),
            ),
            model: model.to_owned(),
            prefixes: Prefixes::of_known_family(model),
            batch_size: Arc::new(TEXTS_PER_REQUEST.into()),
            give_up_at: None,
        }
    }

    pub(crate) fn within(&self, wait: Duration) -> Self {
        Self { give_up_at: Instant::now().checked_add(wait), ..self.clone() }
    }

    pub(crate) fn embed<T: AsRef<str>>(&self, texts: &[T], role: Role) -> Result<Vec<Vec<f32>>> {
        let input = texts.iter().map(|text| {
            // Servers refuse an empty text, and with it the rest of the request.
            let text = Some(text.as_ref().trim()).filter(|text| !text.is_empty()).unwrap_or("-");
            [self.prefixes.of(role), &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]].concat()
        });
        self.in_batches(&input.collect::<Vec<_>>())
    }

    fn in_batches(&self, mut texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let mut vectors = Vec::with_capacity(texts.len());
        while !texts.is_empty() {
            let input;
            (input, texts) =
                texts.split_at(self.batch_size.load(Ordering::Relaxed).min(texts.len()));
            match self.request(&Request { model: &self.model, input }) {
                Err(Error::Refused { .. }) if input.len() > 1 => {
                    let half = input.len().div_ceil(2);
                    for part in input.chunks(half) {
                        vectors.extend(self.in_batches(part)?);
                    }
                    // Every text was accepted, so it was their number that the server refused.
                    self.batch_size.fetch_min(half, Ordering::Relaxed);
                }
                answer => vectors.extend(answer?),
            }
        }
        Ok(vectors)
    }

    pub(crate) fn split(text: &str) -> Vec<Range<usize>> {
        let limit = PIECE_TOKENS * BYTES_PER_TOKEN;
        tokens::split(text, |rest| {
            if rest.len() <= limit {
                rest.len()
            } else {
                tokens::to_last_break(&rest[..rest.floor_char_boundary(limit)]).len()
            }
        })
    }

    fn request(&self, body: &Request) -> Result<Vec<Vec<f32>>> {
        let count = body.input.len();
        let timeout = (self.endpoint.timeout / 10).saturating_mul(count as u32 + 9);
        let left = self.give_up_at.map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = left.map_or(timeout, |left| left.min(timeout));
        let request = self.agent.post(&self.endpoint.url).content_type("application/json");
        // A redirect would send the text to a server that nobody named.
        let mut request = request.config().timeout_global(Some(timeout)).max_redirects(0).build();
        if let Some(key) = &self.endpoint.api_key {
            request = request.header("Authorization", format!("Bearer {}", key.trim()));
        }
        let body = serde_json::to_vec(body).map_err(|error| self.failed(error))?;
        let mut response = request.send(body).map_err(|error| self.failed(error))?;
        let reply = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_vec()
            .map_err(|error| self.failed(error))?;
        if !response.status().is_success() {
            let reason = format!("it answered {}: {}", response.status(), self.excerpt(&reply));
            return Err(if REFUSALS.contains(&response.status().as_u16()) {
                Error::Refused { url: http::printable(&self.endpoint.url), reason }
            } else {
                self.failed(reason)
            });
        }
        let mut reply: Reply = serde_json::from_slice(&reply).map_err(|error| {
            self.failed(format!("its reply is not a list of embeddings: {error}"))
        })?;
        if reply.data.len() != count {
            return Err(
                self.failed(format!("it gave {} vectors for {count} texts", reply.data.len()))
            );
        }
        reply.data.sort_by_key(|item| item.index);
        Ok(reply.data.into_iter().map(|item| item.embedding).collect())
    }

    /// The start of an error page on one line, without the key, which some servers repeat.
    fn excerpt(&self, reply: &[u8]) -> String {
        let mut text = String::from_utf8_lossy(reply).into_owned();
        if let Some(key) =
            self.endpoint.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty())
        {
            text = text.replace(key, "[key]");
        }
        text.chars().filter(|c| !c.is_control()).take(300).collect()
    }

    fn failed(&self, reason: impl fmt::Display) -> Error {
        Error::Endpoint { url: http::printable(&self.endpoint.url), reason: reason.to_string() }
    }
}

/// Completes a bare host or an API's base to the URL that takes the requests.
fn embeddings_url(url: &str) -> String {
    let url = url.trim();
    let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let base = base.trim_end_matches('/');
    let rest = match base.matches('/').count() {
        _ if base.ends_with("/embeddings") => "",
        ..=2 => "/v1/embeddings",
        _ => "/embeddings",
    };
    [base, rest, query].concat()
}
