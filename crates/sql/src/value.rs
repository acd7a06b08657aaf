//! Values on their way into a statement and out of a row.

use crate::{Error, Result};

/// An argument or a cell, borrowed so that scanning a blob copies nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// SQL's `NULL`.
    Null,
    /// A `BIGINT`.
    Int(i64),
    /// A `DOUBLE PRECISION`.
    Real(f64),
    /// A `TEXT`.
    Text(&'a str),
    /// A `BLOB`.
    Blob(&'a [u8]),
    /// An argument of `= ANY(?n)`.
    Ints(&'a [i64]),
    /// An argument of `= ANY(?n)`.
    Texts(&'a [String]),
}

/// The arguments `?1`, `?2` … of a statement.
#[macro_export]
macro_rules! params {
    ($($argument:expr),* $(,)?) => { &[$($crate::ToValue::to_value(&$argument)),*] };
}

/// What can be an argument.
pub trait ToValue {
    /// The argument.
    fn to_value(&self) -> Value<'_>;
}

/// What a cell can be read as.
pub trait FromValue<'a>: Sized {
    /// The cell, or `None` if it holds something else.
    fn from_value(value: Value<'a>) -> Option<Self>;
}

/// A back end's view of the current row.
pub trait Cells {
    /// The cell in column `index`.
    fn cell(&self, index: usize) -> Result<Value<'_>>;
}

/// One row of a result.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub(crate) &'a dyn Cells);

impl<'a> Row<'a> {
    /// Column `index`, counted from 0.
    pub fn get<T: FromValue<'a>>(&self, index: usize) -> Result<T> {
        T::from_value(self.0.cell(index)?).ok_or_else(|| {
            Error::BadValue(format!("column {index} is no {}", std::any::type_name::<T>()))
        })
    }
}

macro_rules! to_value {
    ($($source:ty => |$it:ident| $value:expr),* $(,)?) => {$(
        impl ToValue for $source {
            fn to_value(&self) -> Value<'_> {
                let $it = self;
                $value
            }
        }
    )*};
}

to_value! {
    Value<'_> => |it| *it,
    bool => |it| Value::Int(i64::from(*it)),
    i32 => |it| Value::Int(i64::from(*it)),
    u32 => |it| Value::Int(i64::from(*it)),
    i64 => |it| Value::Int(*it),
    u64 => |it| Value::Int(it.cast_signed()),
    usize => |it| Value::Int(i64::try_from(*it).unwrap_or(i64::MAX)),
    f64 => |it| Value::Real(*it),
    str => |it| Value::Text(it),
    String => |it| Value::Text(it),
    [u8] => |it| Value::Blob(it),
    Vec<u8> => |it| Value::Blob(it),
    [i64] => |it| Value::Ints(it),
    Vec<i64> => |it| Value::Ints(it),
    [String] => |it| Value::Texts(it),
    Vec<String> => |it| Value::Texts(it),
}

impl<T: ToValue + ?Sized> ToValue for &T {
    fn to_value(&self) -> Value<'_> {
        (**self).to_value()
    }
}

impl<T: ToValue> ToValue for Option<T> {
    fn to_value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, ToValue::to_value)
    }
}

macro_rules! from_value {
    ($($target:ty: $pattern:pat => $value:expr),* $(,)?) => {$(
        impl<'a> FromValue<'a> for $target {
            fn from_value(value: Value<'a>) -> Option<Self> {
                if let $pattern = value { $value } else { None }
            }
        }
    )*};
}

from_value! {
    bool: Value::Int(it) => Some(it != 0),
    u32: Value::Int(it) => it.try_into().ok(),
    i64: Value::Int(it) => Some(it),
    u64: Value::Int(it) => Some(it.cast_unsigned()),
    usize: Value::Int(it) => it.try_into().ok(),
    f64: Value::Real(it) => Some(it),
    &'a str: Value::Text(it) => Some(it),
    String: Value::Text(it) => Some(it.to_owned()),
    &'a [u8]: Value::Blob(it) => Some(it),
    Vec<u8>: Value::Blob(it) => Some(it.to_vec()),
}

impl<'a> FromValue<'a> for Value<'a> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        Some(value)
    }
}

impl<'a, T: FromValue<'a>> FromValue<'a> for Option<T> {
    fn from_value(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Null => Some(None),
            present => T::from_value(present).map(Some),
        }
    }
}
