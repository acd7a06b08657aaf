//! Random secrets, and the digests that are stored in their place.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use moorline_memory::{Code, Error, Result};

/// Redaction knows these prefixes, and masks a secret that is pasted into a note.
pub(crate) const TOKEN_PREFIX: &str = "mlt_";
pub(crate) const LINK_PREFIX: &str = "mli_";

/// 256 random bits after `prefix`.
pub fn generate(prefix: &str) -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::new(Code::Unavailable, format!("the system gives no random numbers: {error}"))
    })?;
    Ok(format!("{prefix}{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

/// Secrets are random, so a fast hash is enough, and the time that a comparison of two digests
/// takes tells nothing about either secret.
pub fn digest(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_hex().to_string()
}
