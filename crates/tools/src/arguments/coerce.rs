//! Checking arguments against a signature, forgiving their form and never their meaning.

use moorline_memory::limits::{TextLimit, check_json_parts, check_metadata, check_size};
use moorline_memory::quote;
use moorline_memory::when::When;
use serde_json::{Map, Value};

use super::signature::Bounds;
use super::{Field, Shape};
use crate::{Code, Error, Result, nearest};

/// Reads one caller's arguments.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    /// Whether the caller may name this machine's files.
    pub(crate) local: bool,
}

impl Reader {
    /// The arguments in their exact types, without those that are absent.
    pub(crate) fn arguments(self, fields: &[Field], given: Value) -> Result<Map<String, Value>> {
        match unwrap_json(given) {
            Value::Object(members) => self.record("", fields, members),
            absent if is_absent(&absent) => self.record("", fields, Map::new()),
            other => Err(wrong("args", &other, "an object")),
        }
    }

    fn record(
        self,
        prefix: &str,
        fields: &[Field],
        given: Map<String, Value>,
    ) -> Result<Map<String, Value>> {
        if let Some(name) = given.keys().find(|name| fields.iter().all(|it| it.name != **name)) {
            return Err(unknown(prefix, name, fields));
        }
        let mut given = given;
        let mut checked = Map::new();
        for field in fields {
            let path = format!("{prefix}{}", field.name);
            match given.remove(&field.name) {
                Some(value) if !is_absent(&value) => {
                    checked.insert(field.name.clone(), self.value(&path, &field.shape, value)?);
                }
                // Absent may mean "all of them", which a blank list must never be taken for.
                Some(Value::String(_)) if field.blank_is_empty => {
                    let is_list = matches!(field.shape, Shape::List(..));
                    let empty = if is_list { Value::Array(Vec::new()) } else { "".into() };
                    checked.insert(field.name.clone(), empty);
                }
                Some(Value::String(_)) if field.required => {
                    return Err(Error::invalid(format!(
                        "`{path}` is blank, and must say something"
                    )));
                }
                _ if field.required => {
                    let wanted = expectation(&field.shape);
                    return Err(Error::invalid(format!("`{path}` is required: {wanted}")));
                }
                _ => {}
            }
        }
        Ok(checked)
    }

    fn value(self, path: &str, shape: &Shape, value: Value) -> Result<Value> {
        let refuse = |value: &Value| wrong(path, value, &expectation(shape));
        match shape {
            Shape::LocalPath if !self.local => {
                let message = format!("`{path}` names something on the server's disk");
                Err(Error::new(Code::Forbidden, message).with_hint("Leave it out over HTTP."))
            }
            Shape::LocalPath => self.value(path, &Shape::Text(TextLimit::Query), value),
            Shape::Text(limit) => match value {
                Value::String(text) => limit.check(path, &text).map(|()| text.into()),
                Value::Number(_) | Value::Bool(_) => Ok(value.to_string().into()),
                other => Err(refuse(&other)),
            },
            Shape::Time => {
                let text = value.as_str().ok_or_else(|| refuse(&value))?;
                TextLimit::Name.check(path, text)?;
                let explain = |why| Error::invalid(format!("`{path}` {} {why}", quote(text)));
                text.parse::<When>().map_err(explain)?;
                Ok(value)
            }
            Shape::Word(words) => (value.as_str())
                .and_then(|given| words.iter().find(|word| fold(word) == fold(given)))
                .map(|word| word.clone().into())
                .ok_or_else(|| refuse(&value)),
            Shape::Integer(bounds) => (number(&value, *bounds).filter(|it| it.fract() == 0.0))
                .map(|whole| value.as_i64().unwrap_or(whole as i64).into())
                .ok_or_else(|| refuse(&value)),
            Shape::Number(bounds) => {
                number(&value, *bounds).map(Value::from).ok_or_else(|| refuse(&value))
            }
            Shape::Boolean => boolean(&value).map(Value::from).ok_or_else(|| refuse(&value)),
            Shape::List(item, bounds) => self.list(path, item, *bounds, value),
            Shape::Record(fields) => match unwrap_json(value) {
                Value::Object(members) => {
                    Ok(self.record(&format!("{path}."), fields, members)?.into())
                }
                other => Err(refuse(&other)),
            },
            Shape::Metadata => match unwrap_json(value) {
                object @ Value::Object(_) => check_metadata(path, &object).map(|()| object),
                other => Err(refuse(&other)),
            },
            Shape::Raw(_) => Ok(unwrap_json(value)),
        }
    }

    fn list(self, path: &str, item: &Shape, bounds: Bounds, value: Value) -> Result<Value> {
        let mut items = match (unwrap_json(value), item) {
            (Value::Array(items), _) => items,
            (Value::String(words), Shape::Word(_)) => words.split(',').map(Value::from).collect(),
            (one, _) => vec![one],
        };
        // A record's position is how its caller knows it, so a null one is an error.
        if !matches!(item, Shape::Record(_)) {
            items.retain(|item| !is_absent(item));
        }
        if let Some(most) = bounds.max {
            check_size(path, items.len(), most as usize, "items")?;
        }
        if bounds.min.is_some_and(|least| (items.len() as f64) < least) {
            let wanted = expectation(item);
            return Err(Error::invalid(format!("`{path}` is empty; each item must be {wanted}")));
        }
        let read = |(index, value)| self.value(&format!("{path}[{index}]"), item, value);
        items.into_iter().enumerate().map(read).collect()
    }
}

fn is_absent(value: &Value) -> bool {
    value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty())
}

/// Some clients send an array or an object as the text of its JSON.
pub(crate) fn unwrap_json(value: Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    let text = text.filter(|text| check_json_parts(text.as_bytes()).is_ok());
    text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or(value)
}

fn fold(word: &str) -> String {
    word.trim().to_lowercase().replace('-', "_")
}

fn number(value: &Value, bounds: Bounds) -> Option<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    let within =
        bounds.min.is_none_or(|min| number >= min) && bounds.max.is_none_or(|max| number <= max);
    (number.is_finite() && within).then_some(number)
}

fn boolean(value: &Value) -> Option<bool> {
    match value.as_str().map_or_else(|| value.to_string(), fold).as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

fn expectation(shape: &Shape) -> String {
    let range = |kind: &str, bounds: &Bounds| match (bounds.min, bounds.max) {
        (Some(min), Some(max)) => format!("{kind} from {min} to {max}"),
        (Some(min), None) => format!("{kind} of at least {min}"),
        (None, Some(max)) => format!("{kind} of at most {max}"),
        (None, None) => kind.to_owned(),
    };
    match shape {
        Shape::Word(words) => format!("one of {}", words.join(", ")),
        Shape::Integer(bounds) => range("a whole number", bounds),
        Shape::Number(bounds) => range("a number", bounds),
        Shape::Time => "a time, such as 2026-03-04 or 2026-03-04T09:30:00Z".to_owned(),
        Shape::Boolean => "true or false".to_owned(),
        Shape::List(item, _) => format!("a list, each item {}", expectation(item)),
        Shape::Text(_) | Shape::LocalPath => "a string".to_owned(),
        Shape::Record(_) | Shape::Metadata | Shape::Raw(_) => format!("an {}", shape.type_name()),
    }
}

fn wrong(path: &str, value: &Value, wanted: &str) -> Error {
    let shown = match value {
        Value::String(text) => quote(text),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        scalar => scalar.to_string(),
    };
    Error::invalid(format!("`{path}` is {shown}, but must be {wanted}"))
}

fn unknown(prefix: &str, name: &str, fields: &[Field]) -> Error {
    let names = fields.iter().map(|field| field.name.as_str());
    let guess = nearest(name, names).first().map(|near| format!("; did you mean `{near}`?"));
    let own = fields.iter().filter(|field| !(field.is_call_option && field.unlisted));
    let known = own.map(|field| field.name.as_str()).collect::<Vec<_>>().join(", ");
    let hint =
        if known.is_empty() { "It takes none.".into() } else { format!("It takes: {known}.") };
    let name = quote(&format!("{prefix}{name}"));
    Error::invalid(format!("unknown argument {name}{}", guess.unwrap_or_default())).with_hint(hint)
}
