//! Reading files of any size, however they were saved.

mod fields;
mod json;
pub(crate) mod sqlite;
mod text;

pub(crate) use fields::{Fields, is_named};
pub(crate) use json::{each_element, why_not_json};
pub(crate) use text::Input;
