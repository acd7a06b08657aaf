//! Reading files of any size, however they were saved.

mod fields;
mod json;
mod small;
pub(crate) mod sqlite;
mod text;

pub(crate) use fields::{Fields, is_named};
pub(crate) use json::{each_element, why_not_json};
use moorline_memory::Error;
pub(crate) use small::SmallFile;
pub(crate) use text::Input;

/// The most that one record of another product may take: the longest text, escaped.
pub(crate) const MOST_RECORD_BYTES: u64 = 8 << 20;

pub(crate) const NAME_THE_ENCODING: &str =
    "Save the file as UTF-8, or name its encoding, as in `--encoding windows-1251`.";

pub(crate) fn too_long(most_bytes: u64) -> String {
    format!("it is over the limit of {} MiB for one record", most_bytes >> 20)
}

/// A fault after which the start of the next record cannot be found.
pub(crate) fn rest_unread(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{cause}; the rest of the file was not read"))
}
