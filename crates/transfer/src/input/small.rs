//! A file that is one record, and so is read whole.

use std::fmt::Display;
use std::path::Path;

use moorline_formats::{Encoding, decode_exactly};
use moorline_memory::{Error, Result};

use super::{NAME_THE_ENCODING, too_long};

/// A small file's text.
pub(crate) struct SmallFile {
    pub(crate) text: String,
    /// Whether U+0000 was replaced in it.
    pub(crate) had_nul: bool,
}

impl SmallFile {
    /// An error is the reason to reject this file alone.
    pub(crate) fn read(path: &Path, most_bytes: u64, encoding: Encoding) -> Result<Self> {
        let fail = |cause: &dyn Display| Error::invalid(format!("it cannot be read: {cause}"));
        let metadata = path.metadata().map_err(|it| fail(&it))?;
        if !metadata.is_file() {
            return Err(fail(&"it is not a file"));
        } else if metadata.len() > most_bytes {
            return Err(Error::invalid(too_long(most_bytes)));
        }
        let bytes = std::fs::read(path).map_err(|it| fail(&it))?;
        let text = decode_exactly(&bytes, encoding);
        let text =
            text.map_err(|it| fail(&format_args!("{it}. {NAME_THE_ENCODING}")))?.into_owned();
        Ok(Self { had_nul: bytes.contains(&0) && text.contains('\u{FFFD}'), text })
    }
}
