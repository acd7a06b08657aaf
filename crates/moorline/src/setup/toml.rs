//! Editing Codex's TOML file, keeping its comments and layout.

use toml_edit::{Array, DocumentMut, Item};

use super::NAME;
use super::launch::Server;
use crate::settings::place;

const SECTION: &str = "mcp_servers";

fn open(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| error.to_string().trim_end().to_owned())
}

fn field<'a>(document: &'a DocumentMut, path: &[&str]) -> Option<&'a Item> {
    path.iter().try_fold(document.get(SECTION)?.get(NAME)?, Item::get)
}

pub(super) fn registered(text: &str) -> Result<Option<String>, String> {
    let document = open(text)?;
    Ok(["command", "url"]
        .iter()
        .find_map(|key| field(&document, &[key])?.as_str())
        .map(str::to_owned))
}

pub(super) fn set_server(text: &str, server: Option<&Server>) -> Result<String, String> {
    let mut document = open(text)?;
    let is =
        |path: &[&str], wanted: &str| field(&document, path).and_then(Item::as_str) == Some(wanted);
    let mut changes: Vec<(&str, Option<Item>)> = Vec::new();
    match server {
        None => changes.extend(field(&document, &[]).map(|_| ("", None))),
        // An entry for a team's server is the user's choice.
        Some(_) if field(&document, &["url"]).is_some() => {}
        Some(server) => {
            let args = field(&document, &["args"]).and_then(Item::as_array).into_iter().flatten();
            let args: Vec<String> =
                args.filter_map(|word| word.as_str().map(str::to_owned)).collect();
            if !is(&["command"], &server.command) {
                changes.push((".command", Some(toml_edit::value(&server.command))));
            }
            if !server.accepts_args(&args) {
                changes
                    .push((".args", Some(toml_edit::value(server.args.iter().collect::<Array>()))));
            }
            if let Some(home) =
                server.home.as_ref().filter(|home| !is(&["env", "MOORLINE_HOME"], home))
            {
                changes.push((".env.MOORLINE_HOME", Some(toml_edit::value(home))));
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
