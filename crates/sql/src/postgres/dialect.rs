//! Portable SQL and values, as PostgreSQL wants them.

use bytes::{BufMut, BytesMut};
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::{Cells, Error, Result, Value};

type Failure = Box<dyn std::error::Error + Sync + Send>;

/// The organisation becomes the last argument.
pub(super) fn statement(sql: &str, arguments: usize) -> String {
    sql.replace('?', "$").replace(":org", &format!("${}", arguments + 1))
}

pub(super) fn definitions(script: &str) -> String {
    let script = script.replace("-- postgres:", "").replace("WITHOUT ROWID", "");
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut translated = String::new();
    for piece in script.split_inclusive(|letter| !is_word(letter)) {
        let word = piece.trim_end_matches(|letter| !is_word(letter));
        translated.push_str(match word {
            "BLOB" => "BYTEA",
            "TEXT" => "TEXT COLLATE \"C\"",
            other => other,
        });
        translated.push_str(&piece[word.len()..]);
    }
    translated
}

/// The type to declare for an argument. The server infers a blob's, so that one can be a vector.
pub(super) fn type_of(value: &Value<'_>) -> Type {
    match value {
        Value::Null | Value::Blob(_) => Type::UNKNOWN,
        Value::Int(_) => Type::INT8,
        Value::Real(_) => Type::FLOAT8,
        Value::Text(_) => Type::TEXT,
        Value::Ints(_) => Type::INT8_ARRAY,
        Value::Texts(_) => Type::TEXT_ARRAY,
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Result<IsNull, Failure> {
        match *self {
            Value::Null => Ok(IsNull::Yes),
            Value::Int(number) => number.to_sql_checked(wanted, out),
            Value::Real(number) => number.to_sql_checked(wanted, out),
            Value::Text(text) => text.to_sql_checked(wanted, out),
            Value::Ints(list) => list.to_sql_checked(wanted, out),
            Value::Texts(list) => list.to_sql_checked(wanted, out),
            Value::Blob(bytes) => {
                out.put_slice(bytes);
                Ok(IsNull::No)
            }
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Failure> {
        Ok(match *kind {
            Type::BOOL => Value::Int(bool::from_sql(kind, raw)?.into()),
            Type::INT4 => Value::Int(i32::from_sql(kind, raw)?.into()),
            Type::INT8 => Value::Int(i64::from_sql(kind, raw)?),
            Type::FLOAT8 => Value::Real(f64::from_sql(kind, raw)?),
            Type::TEXT | Type::NAME => Value::Text(std::str::from_utf8(raw)?),
            Type::BYTEA => Value::Blob(raw),
            _ => return Err(format!("the type {kind} is not portable; cast it").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Failure> {
        Ok(Value::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

impl Cells for tokio_postgres::Row {
    fn cell(&self, index: usize) -> Result<Value<'_>> {
        self.try_get(index).map_err(|error| Error::Statement(super::connection::cause(&error)))
    }
}
