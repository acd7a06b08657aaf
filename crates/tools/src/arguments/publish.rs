//! Input schemas in the subset that every MCP client accepts: one plain `type` for each property,
//! `items` on every array, and no references, unions or formats.

use serde_json::{Map, Value, json};

use super::signature::Bounds;
use super::{Field, Shape, Signature};

impl Signature {
    /// The JSON Schema of the arguments that `show` accepts.
    pub fn schema(&self, show: impl Fn(&Field) -> bool) -> Map<String, Value> {
        object(self.fields.iter().filter(|field| show(field)))
    }
}

impl Shape {
    /// Its JSON type.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Text(_) | Self::LocalPath | Self::Time | Self::Word(_) => "string",
            Self::Integer(_) => "integer",
            Self::Number(_) => "number",
            Self::Boolean => "boolean",
            Self::List(..) => "array",
            Self::Record(_) | Self::Metadata => "object",
            Self::Raw(name) => name,
        }
    }

    /// Whether it names something on this machine.
    pub fn is_local(&self) -> bool {
        match self {
            Self::List(item, _) => item.is_local(),
            other => matches!(other, Self::LocalPath),
        }
    }

    fn schema(&self) -> Map<String, Value> {
        let mut schema = Map::from_iter([("type".to_owned(), self.type_name().into())]);
        let mut add = |key: &str, value: Value| schema.insert(key.to_owned(), value);
        match self {
            Self::Record(fields) => return object(fields.iter().filter(|field| !field.unlisted)),
            Self::Word(words) => add("enum", words.clone().into()),
            Self::List(item, _) => add("items", item.schema().into()),
            Self::Raw("array") => add("items", json!({ "type": "object" })),
            Self::Integer(Bounds { min: Some(min), max: Some(max) }) => {
                add("minimum", (*min as i64).into());
                add("maximum", (*max as i64).into())
            }
            _ => None,
        };
        schema
    }
}

fn object<'a>(fields: impl Iterator<Item = &'a Field>) -> Map<String, Value> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for field in fields {
        let mut property = field.shape.schema();
        property.insert("description".to_owned(), field.description.clone().into());
        property.extend(field.default.clone().map(|default| ("default".to_owned(), default)));
        properties.insert(field.name.clone(), property.into());
        required.extend(field.required.then(|| field.name.clone()));
    }
    let mut schema = Map::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema
}
