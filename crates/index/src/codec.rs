//! The byte formats shared by the index's blobs. Damaged bytes give an error, never a panic.

use std::hash::{BuildHasher, RandomState};

use moorline_sql::{Error, Result};
use xxhash_rust::xxh3::xxh3_64;

/// A positive number that no other process or transaction will draw.
pub(crate) fn random_id() -> i64 {
    (RandomState::new().hash_one(0) >> 1).cast_signed()
}

#[cold]
pub(crate) fn damaged() -> Error {
    Error::BadValue("the search index is damaged".to_owned())
}

/// `bytes` and then their checksum. The database checks only its own structure, and a changed
/// posting would silently hide a document.
pub(crate) fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, &checksum(bytes)].concat()
}

/// What [`with_checksum`] was given.
pub(crate) fn verify_checksum(checked: &[u8]) -> Result<&[u8]> {
    let parts = checked.split_last_chunk().filter(|(bytes, sum)| checksum(bytes) == **sum);
    parts.map(|(bytes, _)| bytes).ok_or_else(damaged)
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    (xxh3_64(bytes) as u32).to_le_bytes()
}

pub(crate) fn put_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

/// Writes a count, then each number as its signed distance from the one before.
pub(crate) fn put_series(bytes: &mut Vec<u8>, series: impl ExactSizeIterator<Item = i64>) {
    put_varint(bytes, series.len() as u64);
    let mut previous = 0;
    for value in series {
        let step = value.wrapping_sub(previous);
        put_varint(bytes, ((step << 1) ^ (step >> 63)).cast_unsigned());
        previous = value;
    }
}

/// The bytes that are still to be read.
pub(crate) struct Reader<'a>(pub(crate) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for (at, &byte) in self.0.iter().take(10).enumerate() {
            value |= u64::from(byte & 0x7f) << (7 * at);
            if byte < 0x80 {
                self.0 = &self.0[at + 1..];
                return Ok(value);
            }
        }
        Err(damaged())
    }

    pub(crate) fn fixed(&mut self) -> Result<u64> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(u64::from_le_bytes(*bytes))
    }

    /// Bytes that follow their length.
    pub(crate) fn sized(&mut self) -> Result<&'a [u8]> {
        let length = self.varint()? as usize;
        self.0.split_off(..length).ok_or_else(damaged)
    }

    /// What [`put_series`] wrote.
    pub(crate) fn series<T: TryFrom<i64>>(&mut self) -> Result<Vec<T>> {
        let count = self.varint()? as usize;
        let (mut series, mut value) = (Vec::with_capacity(count.min(self.0.len())), 0_i64);
        for _ in 0..count {
            let step = self.varint()?;
            value = value.wrapping_add((step >> 1).cast_signed() ^ -(step & 1).cast_signed());
            series.push(T::try_from(value).map_err(|_| damaged())?);
        }
        Ok(series)
    }
}
