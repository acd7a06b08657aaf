//! The elements of a JSON document's lists, without holding the document.

use std::fmt;
use std::io::BufReader;

use moorline_memory::{Error, Result};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::Input;

/// Why a line or a file does not parse, in words for the person who must mend it.
pub(crate) fn why_not_json(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let cause = text.rsplit_once(" at line ").map_or(&*text, |(cause, _)| cause);
    match error.classify() {
        serde_json::error::Category::Eof => "it is truncated: the JSON ends early".to_owned(),
        serde_json::error::Category::Syntax => {
            format!("it is not JSON: {cause} at column {}", error.column())
        }
        _ => cause.to_owned(),
    }
}

/// Visits each element of the top-level list, or of the lists under the top-level `keys`.
/// Gives the fault that ended the reading early, if one did.
pub(crate) fn each_element(
    input: &Input,
    keys: &[&str],
    visit: &mut dyn FnMut(Value) -> Result<()>,
) -> Result<Option<serde_json::Error>> {
    let mut reader = serde_json::Deserializer::from_reader(BufReader::new(input.text()?));
    let mut lists = Lists { keys, visit, failure: None };
    let parsed = (&mut lists).deserialize(&mut reader).and_then(|()| reader.end());
    lists.failure.map_or(Ok(parsed.err()), Err)
}

struct Lists<'a> {
    keys: &'a [&'a str],
    visit: &'a mut dyn FnMut(Value) -> Result<()>,
    failure: Option<Error>,
}

impl<'de> DeserializeSeed<'de> for &mut Lists<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Lists<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of records")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(element) = list.next_element()? {
            if let Err(failure) = (self.visit)(element) {
                self.failure = Some(failure);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if self.keys.contains(&&*key) {
                members.next_value_seed(&mut *self)?;
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
