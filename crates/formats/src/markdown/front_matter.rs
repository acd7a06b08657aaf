//! The YAML or TOML block that may open a Markdown file.

use saphyr_parser::{Event, Parser};

/// The top-level fields of a file's front matter.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FrontMatter {
    /// Keys and values in order. A list gives one pair an item; deeper values are left out.
    pub fields: Vec<(String, String)>,
}

impl FrontMatter {
    /// The first value under `key`.
    pub fn get(&self, key: &str) -> Option<&str> {
        let field = self.fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key));
        field.map(|(_, value)| value.as_str())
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

fn yaml(block: &str) -> Result<Vec<(String, String)>, String> {
    let mut fields = Vec::new();
    // One entry for each open collection: whether it is a list.
    let mut open: Vec<bool> = Vec::new();
    let mut key: Option<String> = None;
    for event in Parser::new_from_str(block) {
        match (event.map_err(|error| error.info().to_owned())?.0, open.as_slice()) {
            (Event::Scalar(value, ..), []) if matches!(&*value, "" | "~") => {}
            (Event::Scalar(..) | Event::SequenceStart(..), []) => {
                return Err("expected `key: value` lines".to_owned());
            }
            (Event::MappingStart(..), _) => open.push(false),
            (Event::SequenceStart(..), _) => open.push(true),
            (Event::MappingEnd | Event::SequenceEnd, _) => {
                open.pop();
                key = key.filter(|_| open.len() > 1);
            }
            (Event::Scalar(value, ..), [_]) => match key.take() {
                Some(key) => fields.push((key, value.to_string())),
                None => key = Some(value.to_string()),
            },
            (Event::Scalar(value, ..), [_, true]) => {
                fields.extend(key.clone().map(|key| (key, value.to_string())));
            }
            (Event::Alias(_), [_]) => key = None,
            _ => {}
        }
    }
    Ok(fields)
}

fn toml(block: &str) -> Result<Vec<(String, String)>, String> {
    let table = block.parse::<toml::Table>().map_err(|error| error.message().to_owned())?;
    let mut fields = Vec::new();
    for (key, value) in &table {
        for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match item {
                toml::Value::String(text) => fields.push((key.clone(), text.clone())),
                toml::Value::Array(_) | toml::Value::Table(_) => {}
                other => fields.push((key.clone(), other.to_string())),
            }
        }
    }
    Ok(fields)
}
