//! Single files packed with gzip, as Linux distributions ship their manuals.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;

use crate::document::Refusal;

const ENDING: &str = ".gz";
const MAGIC: [u8; 2] = [0x1F, 0x8B];

/// The name that a file has once it is unpacked, which for most is the one that it has.
pub fn unpacked_name(name: &str) -> &str {
    match name.split_at_checked(name.len().saturating_sub(ENDING.len())) {
        Some((stem, ending)) if ending.eq_ignore_ascii_case(ENDING) => stem,
        _ => name,
    }
}

/// What `bytes` unpack to, if that is at most `most_bytes`. Bytes that are not packed come back as
/// they are: a browser may unpack a download and keep its name.
pub fn unpack(bytes: Vec<u8>, most_bytes: u64) -> Result<Vec<u8>, Refusal> {
    if !bytes.starts_with(&MAGIC) {
        return Ok(bytes);
    }
    let mut unpacked = Vec::new();
    let mut decoder = MultiGzDecoder::new(&bytes[..]).take(most_bytes + 1);
    decoder.read_to_end(&mut unpacked).map_err(Refusal::damaged)?;
    if unpacked.len() as u64 > most_bytes {
        return Err(Refusal::UnpacksTooLarge { megabytes: most_bytes >> 20 });
    }
    Ok(unpacked)
}
