//! How a client should start this program.

use serde_json::{Value, json};

use super::{Client, ClientName};
use crate::environment;

pub(crate) struct Launch {
    /// The program, and any arguments that come before Moorline's own.
    words: Vec<String>,
    /// `MOORLINE_HOME`, if it is set: a client started from the desktop would not have it.
    home: Option<String>,
}

/// A client's entry for the server.
pub(super) struct Server {
    pub(super) command: String,
    pub(super) args: Vec<String>,
    pub(super) home: Option<String>,
    /// Whether the client wants to be told the transport.
    pub(super) is_typed: bool,
}

impl Launch {
    pub(crate) fn of_this_program() -> Self {
        let program = std::env::current_exe().unwrap_or_else(|_| "moorline".into());
        let same =
            |other: &std::path::PathBuf| other.canonicalize().ok() == program.canonicalize().ok();
        let text = |path: &std::path::Path| path.to_string_lossy().into_owned();
        // uv clears its cache, and a package manager's link on the PATH outlives an upgrade.
        let words = if program.iter().any(|part| part.to_string_lossy().starts_with("archive-v")) {
            vec![
                environment::on_path("uvx").map_or("uvx".into(), |uvx| text(&uvx)),
                "moorline".into(),
            ]
        } else {
            vec![text(
                &environment::on_path("moorline").filter(same).unwrap_or_else(|| program.clone()),
            )]
        };
        let home = environment::variable("MOORLINE_HOME").and(environment::data_home().ok());
        Self { words, home: home.map(|home| text(&home)) }
    }

    pub(super) fn server(&self, client: &Client) -> Server {
        let own = ["serve"].iter().chain(client.arguments).map(|word| (*word).to_owned());
        let mut words = self.words.iter().cloned().chain(own);
        let is_typed = matches!(client.name, ClientName::ClaudeCode | ClientName::Vscode);
        Server {
            command: words.next().unwrap_or_default(),
            args: words.collect(),
            home: self.home.clone(),
            is_typed,
        }
    }

    /// The shell command for one verb of `moorline hook`.
    pub(super) fn hook(&self, verb: &str) -> String {
        let home = self
            .home
            .iter()
            .filter(|_| cfg!(unix))
            .map(|home| format!("MOORLINE_HOME={}", quoted(home)));
        let words: Vec<String> = home.chain(self.words.iter().map(|word| quoted(word))).collect();
        format!("{} hook {verb}", words.join(" "))
    }
}

impl Server {
    pub(super) fn to_json(&self) -> Value {
        let mut entry = if self.is_typed { json!({ "type": "stdio" }) } else { json!({}) };
        (entry["command"], entry["args"]) = (json!(self.command), json!(self.args));
        if let Some(home) = &self.home {
            entry["env"] = json!({ "MOORLINE_HOME": home });
        }
        entry
    }

    /// Whether an entry's arguments start this server, perhaps with further flags of the user's.
    pub(super) fn accepts_args(&self, args: &[String]) -> bool {
        let flags = self.args.iter().filter(|word| word.starts_with("--"));
        args.first() == self.args.first() && flags.into_iter().all(|flag| args.contains(flag))
    }
}

/// Whether a hook's command is one of Moorline's, wherever the program then was. It may have been
/// installed under another name.
pub(super) fn is_our_hook(command: &str) -> bool {
    let Some((program, _)) = command.rsplit_once(" hook ") else { return false };
    let program = program.trim_end_matches(['\'', '"']);
    let own = std::env::current_exe().unwrap_or_default();
    let is_own_name = |name: &str| own.file_name().is_some_and(|own| own == name);
    program.trim_end_matches(".exe").ends_with("moorline")
        || program.rsplit_once('/').is_some_and(|(_, name)| is_own_name(name))
}

fn quoted(word: &str) -> String {
    if word.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-".contains(letter)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('\\', "/"))
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
