//! Editing Codex's TOML file, keeping its comments and layout.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item};

use super::launch::Server;
use super::{NAME, Registration};
use crate::settings::place;

const SECTION: &str = "mcp_servers";

fn open(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| error.to_string().trim_end().to_owned())
}

fn entry(document: &DocumentMut) -> Option<&Item> {
    document.get(SECTION)?.get(NAME)
}

pub(super) fn registration(text: &str) -> Result<Option<Registration>, String> {
    let document = open(text)?;
    Ok(entry(&document).map(|entry| {
        let word = |key: &str| Some(entry.get(key)?.as_str()?.to_owned());
        let words = |key: &str| {
            let list = entry.get(key).and_then(Item::as_array).into_iter().flatten();
            list.filter_map(|it| it.as_str().map(str::to_owned)).collect::<Vec<_>>()
        };
        let env =
            entry.get("env").and_then(Item::as_table_like).into_iter().flat_map(|it| it.iter());
        Registration {
            url: word("url"),
            command: word("command").unwrap_or_default(),
            args: words("args"),
            env: env.map(|(name, value)| (name.to_owned(), value.as_str().into())).collect(),
            env_vars: words("env_vars").into_iter().map(Value::from).collect(),
        }
    }))
}

pub(super) fn set_server(text: &str, server: Option<&Server>) -> Result<String, String> {
    let (mut document, now) = (open(text)?, registration(text)?);
    let mut changes: Vec<(String, Option<Item>)> = Vec::new();
    match (server, now) {
        (None, now) => changes.extend(now.map(|_| (String::new(), None))),
        // An entry for a team's server is the user's choice.
        (Some(_), Some(Registration { url: Some(_), .. })) => {}
        (Some(server), now) => {
            let now = now.unwrap_or_default();
            let mut change = |key: &str, item| changes.push((format!(".{key}"), Some(item)));
            if now.command != server.command {
                change("command", toml_edit::value(&server.command));
            }
            let args = server.args_keeping(&now.args);
            if args != now.args {
                change("args", toml_edit::value(args.iter().collect::<Array>()));
            }
            let missing: Vec<_> = server
                .passed
                .iter()
                .filter(|name| now.env_vars.iter().all(|it| it != *name))
                .collect();
            if !missing.is_empty() {
                let listed = entry(&document).and_then(|it| it.get("env_vars")?.as_array());
                let mut names = listed.cloned().unwrap_or_default();
                names.extend(missing);
                change("env_vars", toml_edit::value(names));
            }
            for (name, value) in &server.variables {
                if now.env.get(name).is_none_or(|it| it != value) {
                    change(&format!("env.{name}"), toml_edit::value(value));
                }
            }
        }
    }
    if changes.is_empty() {
        return Ok(text.to_owned());
    }
    for (path, item) in changes {
        place(&mut document, &format!("{SECTION}.{NAME}{path}"), item)
            .map_err(|error| error.message)?;
    }
    Ok(document.to_string())
}
