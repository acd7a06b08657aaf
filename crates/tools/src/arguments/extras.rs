//! Other products' optional arguments, which are accepted and kept but change nothing.

use moorline_memory::namespaces::Metadata;

/// Declares a struct of such arguments, to be flattened into a tool's own.
macro_rules! kept_as_metadata {
    ($group:ident { $($name:ident: $type:ty,)+ }) => {
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        struct $group {$(
            /// Kept as metadata
            $name: Option<$type>,
        )+}
    };
}

pub(crate) use kept_as_metadata;

/// Those of a struct's fields that were given.
pub(crate) fn as_metadata(arguments: &impl serde::Serialize) -> Metadata {
    let Ok(serde_json::Value::Object(mut members)) = serde_json::to_value(arguments) else {
        return Metadata::new();
    };
    members.retain(|_, value| !value.is_null());
    members
}
