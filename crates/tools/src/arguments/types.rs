//! The types that carry a limit or a meaning into an argument's schema.

use std::borrow::Cow;
use std::ops::Deref;

use moorline_memory::limits::{LABELS, TextLimit};
use moorline_memory::when::When;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

macro_rules! schema_is {
    ($type:ty, $schema:tt) => {
        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    };
}

macro_rules! text_types {
    ($($(#[$doc:meta])* $name:ident: $limit:ident, local = $local:literal;)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Deserialize, Serialize)]
        #[serde(transparent)]
        pub struct $name(pub String);

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl From<$name> for String {
            fn from(text: $name) -> Self {
                text.0
            }
        }

        schema_is!($name, { "type": "string", "x-limit": TextLimit::$limit, "x-local": $local });
    )+};
}

text_types! {
    /// An id, a namespace or a tag: at most 256 characters.
    Name: Name, local = false;
    /// At most 500 characters.
    Title: Title, local = false;
    /// A question, a URI or a cursor: at most 8 KiB.
    Phrase: Query, local = false;
    /// A question that may be a whole bug report: at most 1 MiB.
    Report: Text, local = false;
    /// A path on this machine's disk, which a remote caller may not give.
    LocalPath: Query, local = true;
}

/// At most 64 short texts: tags, anchors or references.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent)]
pub struct Labels<T = Name>(Vec<T>);

impl<T> Default for Labels<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Labels<T> {
    /// As they were given.
    pub fn into_items(self) -> Vec<T> {
        self.0
    }
}

impl<T: Into<String>> Labels<T> {
    /// Whether none was given.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The texts, trimmed, each once.
    pub fn into_strings(self) -> Vec<String> {
        let mut texts: Vec<String> = Vec::new();
        for text in self.0.into_iter().map(|text| text.into().trim().to_owned()) {
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }
}

impl<T: JsonSchema> JsonSchema for Labels<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Labels of {}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "array", "items": generator.subschema_for::<T>(), "maxItems": LABELS })
    }
}

/// How many results to give: `DEFAULT` if absent, and clamped to 1..=`CAP`.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct Count<const DEFAULT: usize, const CAP: usize>(pub usize);

impl<const DEFAULT: usize, const CAP: usize> Default for Count<DEFAULT, CAP> {
    fn default() -> Self {
        Self(DEFAULT)
    }
}

impl<'de, const DEFAULT: usize, const CAP: usize> Deserialize<'de> for Count<DEFAULT, CAP> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i64::deserialize(deserializer).map(|wanted| Self(wanted.clamp(1, CAP as i64) as usize))
    }
}

impl<const DEFAULT: usize, const CAP: usize> JsonSchema for Count<DEFAULT, CAP> {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer" })
    }
}

/// An instant or a whole day, in any unambiguous spelling.
#[derive(Debug, Clone, Copy)]
pub struct Moment(pub When);

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
    }
}

schema_is!(Moment, { "type": "string", "x-time": true });

/// Which lanes rank.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Mode {
    #[default]
    Hybrid,
    Semantic,
    Keyword,
}

impl From<Mode> for moorline_index::Mode {
    fn from(mode: Mode) -> Self {
        match mode {
            Mode::Hybrid => Self::Hybrid,
            Mode::Semantic => Self::Semantic,
            Mode::Keyword => Self::Keyword,
        }
    }
}

/// An object that its tool checks by itself.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct RawObject(pub(crate) Value);

/// A list of objects that its tool checks by itself.
#[derive(Debug, Clone, Deserialize)]
#[serde(transparent)]
pub(crate) struct RawList(pub(crate) Value);

schema_is!(RawObject, { "type": "object", "x-raw": true });
schema_is!(RawList, { "type": "array", "x-raw": true });

/// The arguments that the call path itself takes from any call.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
pub(crate) struct CallOptions {
    /// Another worktree to use
    pub(crate) root: Option<LocalPath>,
    /// `main` or a [stores.NAME] of the settings, for this call
    #[schemars(extend("x-unlisted" = true))]
    pub(crate) store: Option<LocalPath>,
    /// A SQLite store file, for this call
    #[schemars(extend("x-unlisted" = true))]
    pub(crate) database: Option<LocalPath>,
    /// Seconds; 0 for no limit
    #[schemars(extend("x-unlisted" = true))]
    pub(crate) timeout: Option<f64>,
}
