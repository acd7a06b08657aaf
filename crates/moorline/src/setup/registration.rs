//! What a client's file says about starting Moorline.

use std::collections::BTreeMap;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use super::{Client, ClientName, NAME, Part, json, read, toml};
use crate::environment;

/// What even a client that clears the environment, or a desktop, gives to a server.
const BASIC_VARIABLES: [&str; 10] = [
    "HOME",
    "PATH",
    "USER",
    "LANG",
    "TMPDIR",
    "USERPROFILE",
    "APPDATA",
    "LOCALAPPDATA",
    "SYSTEMROOT",
    "TEMP",
];

/// A client's entry for Moorline, in any client's words.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Registration {
    #[serde(alias = "httpUrl")]
    pub(crate) url: Option<String>,
    pub(crate) command: String,
    pub(super) args: Vec<String>,
    #[serde(alias = "environment")]
    pub(super) env: BTreeMap<String, Value>,
    pub(super) env_vars: Vec<Value>,
}

impl Registration {
    pub(crate) fn of(client: &Client) -> Result<Option<Self>, String> {
        let Some((path, part)) = client.files.first() else { return Ok(None) };
        let text = read(path)?.text;
        let mut entry = match part {
            Part::JsonServer(section) => json::value_of(&text)?[section][NAME].clone(),
            Part::ListServer => json::value_of(&text)?["mcp"][NAME].clone(),
            _ => return toml::registration(&text),
        };
        if let Some([program, args @ ..]) = entry["command"].as_array().cloned().as_deref() {
            (entry["command"], entry["args"]) = (program.clone(), args.into());
        }
        serde_json::from_value(entry).map_err(|error| format!("its entry for Moorline has {error}"))
    }

    /// The server, with the arguments and the environment that `client` would give it.
    pub(crate) fn command(&self, client: ClientName) -> Command {
        let mut command = Command::new(
            environment::on_path(&self.command).unwrap_or(self.command.clone().into()),
        );
        command.args(&self.args);
        let inherits = match client {
            ClientName::ClaudeCode | ClientName::Gemini | ClientName::Opencode => true,
            ClientName::Codex => false,
            ClientName::ClaudeDesktop | ClientName::Cursor | ClientName::Vscode => cfg!(windows),
        };
        if !inherits {
            let names =
                BASIC_VARIABLES.into_iter().chain(self.env_vars.iter().filter_map(Value::as_str));
            command
                .env_clear()
                .envs(names.filter_map(|name| Some((name, std::env::var_os(name)?))));
        }
        // A value such as `$NAME` asks the client for the variable.
        let literal = self.env.iter().filter_map(|(name, value)| {
            Some((name, value.as_str().filter(|it| !it.starts_with('$'))?))
        });
        command.envs(literal);
        command
    }
}
