//! The YAML or TOML block that may open a Markdown file.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

/// No one's front matter is nested deeper.
const MOST_DEPTH: usize = 16;

/// The fields of a file's front matter.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FrontMatter {
    /// In order. Every scalar is text as it was written, so `version: 1.10` keeps its zero.
    pub fields: Map<String, Value>,
}

impl FrontMatter {
    /// The text under `key`, or the first of a list.
    pub fn get(&self, key: &str) -> Option<&str> {
        let (_, value) = self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
        value.get(0).unwrap_or(value).as_str()
    }
}

/// A fault in a file that was read all the same.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Warning {
    /// The block does not parse.
    #[error("its front matter is not valid ({0}), so it was read as text")]
    InvalidFrontMatter(String),
    /// The block never ends.
    #[error("its front matter is never closed, so it was read as text")]
    UnclosedFrontMatter,
}

#[derive(Default)]
pub(super) struct Top {
    pub(super) body_start: usize,
    pub(super) front_matter: Option<FrontMatter>,
    pub(super) warning: Option<Warning>,
}

pub(super) fn read(text: &str) -> Top {
    let mut offset = text.len() - text.trim_start().len();
    let mut lines = text[offset..].split_inclusive('\n');
    let opening = lines.next().unwrap_or_default();
    let fence = opening.trim_end();
    if fence != "---" && fence != "+++" {
        return Top::default();
    }
    offset += opening.len();
    let start = offset;
    let unclosed = Top { warning: Some(Warning::UnclosedFrontMatter), ..Top::default() };
    for line in lines {
        if line.trim_end() == fence || (fence == "---" && line.trim_end() == "...") {
            let block = &text[start..offset];
            let body_start = offset + line.len();
            return match if fence == "---" { yaml(block) } else { toml(block) } {
                Ok(fields) if fields.is_empty() && block.contains('#') => Top::default(),
                Ok(fields) => {
                    Top { body_start, front_matter: Some(FrontMatter { fields }), warning: None }
                }
                // What seemed to close it is a rule further down the page.
                Err(_) if block.contains("\n\n") => unclosed,
                Err(cause) => Top {
                    body_start,
                    front_matter: None,
                    warning: Some(Warning::InvalidFrontMatter(cause)),
                },
            };
        }
        offset += line.len();
    }
    unclosed
}

fn yaml(block: &str) -> Result<Map<String, Value>, String> {
    // Each open collection, with the key that waits for its value.
    let mut open: Vec<(Value, Option<String>)> = Vec::new();
    for event in Parser::new_from_str(block) {
        let value = match event.map_err(|error| error.info().to_owned())?.0 {
            _ if open.len() > MOST_DEPTH => return Err("it is nested too deeply".to_owned()),
            Event::MappingStart(..) => {
                open.push((Map::new().into(), None));
                continue;
            }
            Event::SequenceStart(..) => {
                open.push((Value::Array(Vec::new()), None));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => open.pop().unwrap_or_default().0,
            Event::Scalar(text, ..) => Value::from(&*text),
            Event::Alias(_) => Value::Null,
            _ => continue,
        };
        match (open.last_mut(), value) {
            (None, Value::Object(fields)) => return Ok(fields),
            (None, value) if value == "" || value == "~" => {}
            (None, _) => return Err("expected `key: value` lines".to_owned()),
            (Some((Value::Object(fields), key)), value) => match key.take() {
                Some(key) => insert(fields, key, value),
                None => *key = Some(value.as_str().map_or_else(|| value.to_string(), Into::into)),
            },
            (Some((Value::Array(items), _)), value) => items.push(value),
            (Some(_), _) => {}
        }
    }
    Ok(Map::new())
}

/// A key that is repeated gives a list.
fn insert(fields: &mut Map<String, Value>, key: String, value: Value) {
    match fields.get_mut(&key) {
        Some(Value::Array(items)) => items.push(value),
        Some(first) => *first = vec![first.take(), value].into(),
        None => drop(fields.insert(key, value)),
    }
}

fn toml(block: &str) -> Result<Map<String, Value>, String> {
    fn fields(table: toml::Table) -> Map<String, Value> {
        table.into_iter().map(|(key, it)| (key, value(it))).collect()
    }
    fn value(toml: toml::Value) -> Value {
        match toml {
            toml::Value::String(text) => text.into(),
            toml::Value::Array(items) => items.into_iter().map(value).collect(),
            toml::Value::Table(table) => fields(table).into(),
            other => other.to_string().into(),
        }
    }
    block.parse().map(fields).map_err(|error: toml::de::Error| error.message().to_owned())
}
