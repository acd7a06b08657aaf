//! Reading and writing front matter.

use std::fmt::Write;

use moorline_formats::markdown::{self, Warning};
use serde_json::{Map, Value};

use crate::Fault;

/// Front matter. Reading a field removes it, names match in any case, and blank values are absent.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fields(pub(crate) Map<String, Value>);

impl Fields {
    /// A file's fields, and the text below them.
    pub(crate) fn split(text: &str) -> Result<(Self, &str), Fault> {
        let document = markdown::parse(text);
        match document.warnings.into_iter().next() {
            Some(Warning::InvalidFrontMatter(cause)) => Err(Fault::FrontMatter(cause)),
            Some(Warning::UnclosedFrontMatter) => {
                Err(Fault::FrontMatter("it is never closed by a line of ---".into()))
            }
            None => {
                let fields = document.front_matter.unwrap_or_default().fields;
                Ok((Self(fields), &text[document.body_start..]))
            }
        }
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        let key = self.0.keys().find(|key| key.trim().eq_ignore_ascii_case(name))?.clone();
        self.0.shift_remove(&key).filter(|it| !is_blank(it))
    }

    pub(crate) fn word(&mut self, name: &str) -> Result<Option<String>, Fault> {
        self.take(name).map(|value| text(name, &value)).transpose()
    }

    /// A list, or one value as a list of one.
    pub(crate) fn list(&mut self, name: &str) -> Vec<Value> {
        match self.take(name) {
            Some(Value::Array(items)) => items.into_iter().filter(|it| !is_blank(it)).collect(),
            other => Vec::from_iter(other),
        }
    }

    pub(crate) fn words(&mut self, name: &str) -> Result<Vec<String>, Fault> {
        self.list(name).iter().map(|value| text(name, value)).collect()
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || matches!(value.as_str().map(str::trim), Some("" | "~"))
}

fn text(name: &str, value: &Value) -> Result<String, Fault> {
    let text = value.as_str().map(|it| it.trim().to_owned());
    text.ok_or_else(|| Fault::FrontMatter(format!("`{name}` must be one value")))
}

/// The line of the first of git's conflict markers, counted from 1.
pub(crate) fn conflict_line(text: &str) -> Option<usize> {
    let is_marker = |line: &str, mark: &str| {
        line.strip_prefix(mark).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let at = text.lines().position(|it| is_marker(it, "<<<<<<<") || is_marker(it, ">>>>>>>"))?;
    Some(at + 1)
}

/// A text as YAML, bare if every reader then takes it for that text.
pub(crate) fn scalar(text: &str) -> String {
    let is_word = |it: &str| ["true", "false", "yes", "no", "on", "off", "null"].contains(&it);
    let is_bare = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|it| it.is_alphanumeric() || "_-./:=@,+*% ".contains(it))
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !is_word(&text.to_lowercase())
        && text.parse::<f64>().is_err();
    if is_bare { text.to_owned() } else { quoted(&text.into()) }
}

/// JSON is YAML, once the characters that only YAML forbids are escaped.
pub fn quoted(value: &Value) -> String {
    let mut text = String::new();
    for letter in value.to_string().chars() {
        if letter.is_control()
            || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
        {
            let _ = write!(text, "\\u{:04x}", u32::from(letter));
        } else {
            text.push(letter);
        }
    }
    text
}

/// Adds a line, unless there is no value.
pub(crate) fn put(text: &mut String, key: &str, value: Option<impl ToString>) {
    if let Some(value) = value {
        let _ = writeln!(text, "{key}: {}", scalar(&value.to_string()));
    }
}
