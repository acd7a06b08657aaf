//! Values as bytes for an index.
//!
//! SQLite notices damage to its own structure, but not to the bytes of a value. So a value that
//! would give a wrong answer is sealed with a checksum.

use moorline_sql::{Error, Result};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The bytes of `value`.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(damaged)
}

/// Reads what [`encode`] gave.
pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

/// `bytes` behind their checksum.
pub fn seal(bytes: &[u8]) -> Vec<u8> {
    [&xxh3_64(bytes).to_le_bytes(), bytes].concat()
}

/// The bytes that [`seal`] was given.
pub fn unseal(sealed: &[u8]) -> Result<&[u8]> {
    match sealed.split_first_chunk() {
        Some((checksum, bytes)) if u64::from_le_bytes(*checksum) == xxh3_64(bytes) => Ok(bytes),
        _ => Err(damaged("its checksum is wrong")),
    }
}

/// [`encode`], then [`seal`].
pub fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(seal(&encode(value)?))
}

/// Reads what [`pack`] gave.
pub fn unpack<'a, T: Deserialize<'a>>(sealed: &'a [u8]) -> Result<T> {
    decode(unseal(sealed)?)
}

/// The error that has an index rebuilt.
pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::BadValue(cause.to_string())
}
