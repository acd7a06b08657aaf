//! A tool's arguments as plain data, read once from the schema that its type derives.

use moorline_memory::limits::TextLimit;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Deserialize;
use serde_json::Value;

use super::CallOptions;

/// What a tool says of itself.
#[derive(Debug, Clone)]
pub struct Signature {
    /// When to use it, when to use another, and what its defaults hide.
    pub description: String,
    /// Its arguments.
    pub fields: Vec<Field>,
}

/// One argument.
#[derive(Debug, Clone)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// What it holds.
    pub shape: Shape,
    /// Whether a call must give it.
    pub required: bool,
    /// Its value when absent, if that is worth saying.
    pub default: Option<Value>,
    /// Accepted, but left out of `tools/list` to save tokens. Set by `"x-unlisted" = true`.
    pub unlisted: bool,
    /// A blank string is an empty list or text, and not absence. Set by `"x-blank-is-empty" = true`.
    pub(super) blank_is_empty: bool,
    /// Whether the call path takes it, and not the tool.
    pub is_call_option: bool,
}

/// What an argument holds.
#[derive(Debug, Clone)]
pub enum Shape {
    /// A string within a limit.
    Text(TextLimit),
    /// A string that names something on this machine.
    LocalPath,
    /// An instant or a day.
    Time,
    /// One of these words.
    Word(Vec<String>),
    /// A whole number.
    Integer(Bounds),
    /// Any number.
    Number(Bounds),
    /// True or false.
    Boolean,
    /// A list, with bounds on its length.
    List(Box<Shape>, Bounds),
    /// An object with known members.
    Record(Vec<Field>),
    /// An object of the caller's own.
    Metadata,
    /// An `object` or `array` that its tool checks by itself.
    Raw(&'static str),
}

/// The least and the most that are allowed.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub(super) min: Option<f64>,
    pub(super) max: Option<f64>,
}

impl Signature {
    pub(crate) fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        Self { description: description(&schema), fields: fields(&schema) }
    }

    /// Adds the options of the call path that the tool does not define for itself.
    pub(crate) fn with_call_options(mut self, rooted: bool) -> Self {
        for option in Self::of::<CallOptions>().fields {
            let taken = self.fields.iter().any(|field| field.name == option.name);
            if !taken && (rooted || option.name != "root") {
                self.fields.push(Field { is_call_option: true, ..option });
            }
        }
        self
    }

    /// The description's first sentence.
    pub fn summary(&self) -> &str {
        self.description.split_inclusive(". ").next().unwrap_or_default().trim_end()
    }
}

fn description(schema: &Value) -> String {
    schema["description"]
        .as_str()
        .unwrap_or_default()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn fields(schema: &Value) -> Vec<Field> {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let says_something = |default: &&Value| match default {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(members) => !members.is_empty(),
        _ => true,
    };
    (schema["properties"].as_object().into_iter().flatten())
        .map(|(name, property)| Field {
            name: name.clone(),
            description: description(property),
            shape: shape(property),
            required: required.iter().any(|it| it == name),
            default: property.get("default").filter(says_something).cloned(),
            unlisted: property["x-unlisted"] == true,
            blank_is_empty: property["x-blank-is-empty"] == true,
            is_call_option: false,
        })
        .collect()
}

fn shape(schema: &Value) -> Shape {
    let words = words(schema);
    if !words.is_empty() {
        return Shape::Word(words);
    }
    if let Some(present) = variants(schema).find(|variant| variant["type"] != "null") {
        return shape(present);
    }
    let bounds =
        |min: &str, max: &str| Bounds { min: schema[min].as_f64(), max: schema[max].as_f64() };
    let is = |name: &str| {
        schema["type"] == name
            || schema["type"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
    };
    if schema["x-raw"] == true {
        Shape::Raw(if is("array") { "array" } else { "object" })
    } else if schema["x-local"] == true {
        Shape::LocalPath
    } else if schema["x-time"] == true {
        Shape::Time
    } else if is("string") {
        Shape::Text(TextLimit::deserialize(&schema["x-limit"]).unwrap_or(TextLimit::Text))
    } else if is("integer") {
        Shape::Integer(bounds("minimum", "maximum"))
    } else if is("number") {
        Shape::Number(bounds("minimum", "maximum"))
    } else if is("boolean") {
        Shape::Boolean
    } else if is("array") {
        Shape::List(Box::new(shape(&schema["items"])), bounds("minItems", "maxItems"))
    } else if schema.get("properties").is_some() {
        Shape::Record(fields(schema))
    } else {
        Shape::Metadata
    }
}

fn variants(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten()
}

/// An enumeration's values, whichever of its forms was derived.
fn words(schema: &Value) -> Vec<String> {
    let own = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let own = own.filter_map(Value::as_str).map(str::to_owned);
    own.chain(variants(schema).flat_map(words)).collect()
}
