//! A setting's value, from the file or from the words of a command line.

use moorline_memory::quote;
use moorline_store::PostgresAddress;
use moorline_team::oidc::Membership;
use serde_json::{Value, json};
use toml_edit::Item;

use super::{Kind, TOOLS_LIST};
use crate::failure::{Failure, Result};

pub(super) fn expectation(kind: Kind) -> &'static str {
    match kind {
        Kind::Flag(_) => "true or false",
        Kind::Text(_) | Kind::Secret | Kind::Url => "one text",
        Kind::List(_) => "a list of texts",
    }
}

pub(super) fn read_item(kind: Kind, item: &Item) -> Option<Value> {
    match (kind, item.as_str()) {
        (Kind::Flag(_), Some(word)) => read_flag(word).map(Value::from),
        (Kind::Flag(_), None) => item.as_bool().map(Value::from),
        (Kind::Text(_) | Kind::Secret | Kind::Url, text) => text.map(Value::from),
        (Kind::List(_), Some(text)) => Some(json!(split_list(text))),
        (Kind::List(_), None) => {
            item.as_array()?.iter().map(|it| it.as_str().map(Value::from)).collect()
        }
    }
}

fn read_flag(word: &str) -> Option<bool> {
    match word.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A TOML or JSON array, or items between commas. The commas of a glob's `{a,b}` stay.
fn split_list(text: &str) -> Vec<String> {
    if let Ok(toml_edit::Value::Array(items)) = text.trim().parse() {
        return items.iter().filter_map(toml_edit::Value::as_str).map(str::to_owned).collect();
    }
    let mut depth = 0;
    let items = text.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    });
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

pub(super) fn parse_words(name: &str, kind: Kind, words: &[String]) -> Result<Item> {
    let value: Option<toml_edit::Value> = match (kind, words) {
        (Kind::Flag(_), [word]) => read_flag(word).map(Into::into),
        // Every later command would fail. The value is not repeated, since it may hold a password.
        (Kind::Url, [text]) if !text.is_empty() && !PostgresAddress::is_url(text) => {
            let message = format!("`{name}` must be postgres://USER:PASSWORD@HOST:PORT/DATABASE");
            return Err(Failure::usage(message, "Nothing was changed."));
        }
        (Kind::Text(_) | Kind::Secret | Kind::Url, [text]) => Some(text.into()),
        (Kind::List(_), _) => {
            let items: Vec<String> = words.iter().flat_map(|word| split_list(word)).collect();
            if name == TOOLS_LIST.name {
                moorline_tools::catalog::select(&items).map_err(Failure::Usage)?;
            }
            if name.starts_with("oidc.orgs.") {
                items
                    .iter()
                    .try_for_each(|it| Membership::check_holder(it))
                    .map_err(Failure::Usage)?;
            }
            Some(items.iter().collect())
        }
        _ => None,
    };
    value.map(Item::Value).ok_or_else(|| {
        let message =
            format!("`{name}` must be {}, not {}", expectation(kind), quote(&words.join(" ")));
        Failure::usage(message, "Nothing was changed.")
    })
}
