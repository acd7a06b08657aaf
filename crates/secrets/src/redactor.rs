//! Putting masks in the place of credentials.

use serde_json::{Map, Value};

use crate::layouts::label_of_heading;
use crate::names::{Label, Link, is_vague};
use crate::{NAMED, Secret, Syntax, find};

const MASK_START: &str = "[REDACTED:";

fn mask_of(kind: &str) -> String {
    format!("{MASK_START}{kind}]")
}

/// The text of the file at `path` with its credentials masked. Every line keeps its number.
pub fn mask_file(path: &str, text: &str) -> String {
    let mut text = text.to_owned();
    Redactor::new(true).mask_source(path, &mut text);
    text
}

/// A text less its masks.
pub fn without_masks(text: &str) -> String {
    let mut parts = text.split(MASK_START);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |bare, part| match part.split_once(']') {
        Some((kind, rest)) if kind.len() <= 24 => bare + rest,
        _ => bare + MASK_START + part,
    })
}

/// Masks credentials, and remembers which kinds it found.
#[derive(Debug)]
pub struct Redactor {
    enabled: bool,
    found: Vec<&'static str>,
}

impl Redactor {
    /// A redactor that does nothing unless `enabled`.
    pub fn new(enabled: bool) -> Self {
        Self { enabled, found: Vec::new() }
    }

    /// Replaces each credential in `text` with `[REDACTED:kind]`.
    pub fn mask(&mut self, text: &mut String) {
        self.replace(text, Syntax::Prose, |_| 1);
    }

    /// The same for text from the file at `path`. Every line keeps its number.
    pub fn mask_source(&mut self, path: &str, text: &mut String) {
        self.replace(text, Syntax::of_path(path), |secret| secret.split('\n').count());
    }

    fn replace(&mut self, text: &mut String, syntax: Syntax, lines_for: fn(&str) -> usize) {
        let secrets = if self.enabled { find(text, syntax) } else { return };
        let (mut masked, mut from) = (String::new(), 0);
        for Secret { range, kind } in secrets {
            let masks = vec![mask_of(kind); lines_for(&text[range.clone()])].join("\n");
            masked.extend([&text[from..range.start], &masks]);
            from = range.end;
            self.note(kind);
        }
        text.replace_range(..from, &masked);
    }

    /// Masks a caller's metadata, in which a key may say that its value is a credential.
    pub fn mask_metadata(&mut self, metadata: &mut Map<String, Value>) {
        self.mask_fields(metadata, None);
    }

    fn mask_fields(&mut self, fields: &mut Map<String, Value>, outer: Option<Label>) {
        let entry_name =
            ["name", "key"].iter().find_map(|it| fields.get(*it)?.as_str().map(str::to_owned));
        for (mut key, mut value) in std::mem::take(fields) {
            let name = entry_name.as_ref().filter(|_| key == "value").unwrap_or(&key);
            let own = label_of_heading(name)
                .map(|label| (label, if is_vague(name) { Link::Likely } else { Link::Bound }));
            self.mask_value(&mut value, own.or(outer.map(|label| (label, Link::Nearby))));
            self.mask(&mut key);
            // Two keys may have the same mask, and neither value is to be lost.
            if fields.contains_key(&key) {
                key = format!("{key} {}", fields.len());
            }
            fields.insert(key, value);
        }
    }

    fn mask_value(&mut self, value: &mut Value, name: Option<(Label, Link)>) {
        let is_secret = |text: &str| name.is_some_and(|(label, link)| label.accepts(link, text));
        let is_named = match value {
            Value::String(text) => {
                self.mask(text);
                !text.contains(MASK_START) && is_secret(text)
            }
            Value::Number(number) => {
                name == Some((Label::Password, Link::Bound)) && is_secret(&number.to_string())
            }
            Value::Array(items) => {
                for item in items {
                    self.mask_value(item, name);
                }
                false
            }
            Value::Object(fields) => {
                self.mask_fields(fields, name.map(|it| it.0).filter(|it| *it >= Label::Secret));
                false
            }
            _ => false,
        };
        if is_named && self.enabled {
            *value = mask_of(NAMED).into();
            self.note(NAMED);
        }
    }

    fn note(&mut self, kind: &'static str) {
        if !self.found.contains(&kind) {
            self.found.push(kind);
        }
    }

    /// What to tell the writer, if anything was masked.
    pub fn warning(&self) -> Option<String> {
        (!self.found.is_empty()).then(|| {
            format!("Credentials were masked before storing (redacted: {}).", self.found.join(", "))
        })
    }
}
