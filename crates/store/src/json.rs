//! Records kept as JSON in a text column.

use moorline_sql::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn encode(record: &impl Serialize) -> Result<String> {
    serde_json::to_string(record).map_err(|error| Error::Statement(error.to_string()))
}

pub(crate) fn decode<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| Error::BadValue(error.to_string()))
}
