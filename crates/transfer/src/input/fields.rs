//! A record of another product, read as loosely as people and programs write them.

use moorline_memory::namespaces::Metadata;
use moorline_memory::when::When;
use moorline_memory::{Error, Result, quote};
use moorline_store::Time;
use serde_json::Value;

/// Named values. Reading one removes it, so that what is left can be kept as metadata.
/// Names match in any case, and `null` and blank text are absent.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields(pub(crate) Metadata);

impl Fields {
    pub(crate) fn of(value: Value) -> Result<Self> {
        match value {
            Value::Object(members) => Ok(Self(members)),
            other => Err(Error::invalid(format!("{} is not an object", quote(&other.to_string())))),
        }
    }

    /// The value under the first of `names` that has one.
    pub(crate) fn take(&mut self, names: &[&str]) -> Option<Value> {
        names.iter().find_map(|name| {
            let key = self.0.keys().find(|key| is_named(key, name))?.clone();
            self.0.shift_remove(&key).filter(|value| !is_absent(value))
        })
    }

    /// Text exactly as given. A number is read as its digits.
    pub(crate) fn text(&mut self, names: &[&str]) -> Option<String> {
        self.take(names).map(into_text)
    }

    /// Text without the space around it.
    pub(crate) fn word(&mut self, names: &[&str]) -> Option<String> {
        self.text(names).map(|text| text.trim().to_owned())
    }

    pub(crate) fn required(&mut self, names: &[&str]) -> Result<String> {
        match self.take(names) {
            None => Err(Error::invalid(format!("it has no `{}`", names[0]))),
            Some(Value::Array(_) | Value::Object(_)) => {
                Err(Error::invalid(format!("its `{}` is not text", names[0])))
            }
            Some(value) => Ok(into_text(value)),
        }
    }

    /// A list, or one value as a list of one.
    pub(crate) fn list(&mut self, names: &[&str]) -> Vec<String> {
        match self.take(names) {
            Some(Value::Array(items)) => {
                items.into_iter().filter(|it| !is_absent(it)).map(into_text).collect()
            }
            other => other.map(into_text).into_iter().collect(),
        }
    }

    /// A list, or text with commas between its items.
    pub(crate) fn tags(&mut self, names: &[&str]) -> Vec<String> {
        let tags = match self.take(names) {
            Some(Value::String(text)) => text.split(',').map(Value::from).collect(),
            Some(Value::Array(items)) => items,
            other => Vec::from_iter(other),
        };
        let tags = tags.into_iter().filter(|it| !is_absent(it));
        tags.map(|tag| into_text(tag).trim().to_owned()).collect()
    }

    pub(crate) fn flag(&mut self, names: &[&str]) -> bool {
        let word = self.word(names).unwrap_or_default().to_lowercase();
        matches!(&*word, "1" | "1.0" | "true" | "yes" | "on")
    }

    /// An object, or JSON text that holds one. Anything else is kept under its own name.
    pub(crate) fn object(&mut self, names: &[&str]) -> Metadata {
        let Some(value) = self.take(names) else { return Metadata::new() };
        match value.as_str().and_then(|it| serde_json::from_str(it).ok()).unwrap_or(value) {
            Value::Object(members) => members,
            Value::Null => Metadata::new(),
            other => Metadata::from_iter([(names[0].to_owned(), other)]),
        }
    }

    /// A time in any clear spelling, or in seconds, milliseconds or microseconds since 1970.
    pub(crate) fn time(&mut self, names: &[&str]) -> Result<Option<Time>> {
        let Some(text) = self.word(names) else { return Ok(None) };
        let micros = text.parse::<f64>().ok().and_then(|number| {
            [1e6, 1e3, 1.0]
                .map(|unit| number * unit)
                .into_iter()
                .find(|it| (1e14..1e16).contains(it))
        });
        if let Some(micros) = micros {
            return Ok(Some(Time(micros.round() as i64)));
        }
        match text.parse::<When>() {
            Ok(when) => Ok(Some(when.start)),
            Err(why) => Err(Error::invalid(format!("`{}` {} {why}", names[0], quote(&text)))),
        }
    }

    /// What has not been read.
    pub(crate) fn rest(mut self) -> Metadata {
        self.0.retain(|_, value| !is_absent(value));
        self.0
    }
}

/// `Created At`, `created-at` and `createdAt` all name `created_at`.
pub(crate) fn is_named(key: &str, name: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes().filter(|it| !b" \t_-".contains(it)).map(|it| it.to_ascii_lowercase())
    }
    letters(key.trim()).eq(letters(name))
}

fn is_absent(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

fn into_text(value: Value) -> String {
    if let Value::String(text) = value { text } else { value.to_string() }
}
