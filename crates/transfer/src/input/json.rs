//! The elements of a JSON document's lists, without holding the document.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use moorline_memory::{Error, Result};
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{Input, MOST_RECORD_BYTES, is_named, rest_unread, too_long};
use crate::import::Problem;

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
) -> Result<Option<Problem>> {
    let allowance = Cell::new(MOST_RECORD_BYTES);
    let text = BufReader::new(Metered { text: input.text()?, allowance: &allowance });
    let mut reader = serde_json::Deserializer::from_reader(text);
    let mut lists = Lists { keys, visit, allowance: &allowance, failure: None };
    let parsed = (&mut lists).deserialize(&mut reader).and_then(|()| reader.end());
    let problem = |fault: serde_json::Error| {
        let why = why_not_json(&fault);
        let reason = if fault.is_eof() { why } else { rest_unread(why).message };
        Problem { at: format!("line {}", fault.line().max(1)), reason }
    };
    lists.failure.map_or_else(|| Ok(parsed.err().map(problem)), Err)
}

/// Fails once the allowance is spent, so that no one element can fill the memory.
struct Metered<'a, R> {
    text: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other(too_long(MOST_RECORD_BYTES)))?);
        Ok(length)
    }
}

struct Lists<'a> {
    keys: &'a [&'a str],
    visit: &'a mut dyn FnMut(Value) -> Result<()>,
    allowance: &'a Cell<u64>,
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
            self.allowance.set(MOST_RECORD_BYTES);
            if let Err(failure) = (self.visit)(element) {
                self.failure = Some(failure);
                return Err(de::Error::custom("stopped"));
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            if self.keys.iter().any(|name| is_named(&key, name)) {
                members.next_value_seed(&mut *self)?;
            } else {
                // What is ignored is not held, whatever its size.
                self.allowance.set(u64::MAX);
                members.next_value::<IgnoredAny>()?;
            }
            self.allowance.set(MOST_RECORD_BYTES);
        }
        Ok(())
    }
}
