//! Arguments: declared as types, published as plain schemas, and read as models send them.
//!
//! A field's type decides its checks, so no tool can forget one. A `String` is at most 1 MiB and
//! free of U+0000; if required it must not be blank, and if optional a blank one is absent.

mod coerce;
mod extras;
mod publish;
mod signature;
mod types;

pub(crate) use coerce::{Reader, unwrap_json};
pub(crate) use extras::{as_metadata, kept_as_metadata};
pub use signature::{Field, Shape, Signature};
pub(crate) use types::{CallOptions, Mode, RawList, RawObject};
pub use types::{Count, Labels, LocalPath, Moment, Name, Phrase, Report, Title};

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result};

/// Turns checked arguments into their type.
pub(crate) fn deserialize<T: DeserializeOwned>(fields: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(fields))
        .map_err(|error| Error::invalid(format!("`{}`: {}", error.path(), error.inner())))
}
