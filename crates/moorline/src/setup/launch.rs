//! How a client should start this program.

use std::path::Path;

use serde_json::{Value, json};

use super::{Client, ClientName};
use crate::environment;
use crate::settings::{self, Settings};

/// The variables that choose a store, which are passed on even if they are not set yet.
const STORE_VARIABLES: [&str; 5] =
    ["MOORLINE_HOME", "MOORLINE_STORE_URL", "MOORLINE_TOKEN", "MOORLINE_URL", "XDG_DATA_HOME"];
/// How the names of the others that a server reads begin; proxies are known by their ending.
const OTHER_VARIABLES: [&str; 5] = ["HF_", "PG", "SSL_CERT_", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"];

pub(crate) struct Launch {
    /// The program, and any arguments that come before Moorline's own.
    words: Vec<String>,
    /// The data folder, if a variable has moved it: a client started from the desktop would not know.
    home: Option<String>,
    /// Whether the user has chosen the list of tools in the settings.
    has_own_list: bool,
}

/// A client's entry for the server.
pub(super) struct Server {
    pub(super) command: String,
    /// Up to `serve`.
    lead: Vec<String>,
    flags: Vec<[&'static str; 2]>,
    /// The variables that the entry sets.
    pub(super) variables: Vec<(String, String)>,
    /// Those that a client which clears the environment must hand on.
    pub(super) passed: Vec<String>,
    /// Whether the client wants to be told the transport.
    is_typed: bool,
}

/// What reads a hook's command.
#[derive(Clone, Copy)]
enum Shell {
    Posix,
    /// PowerShell.
    Windows,
    /// The client takes the arguments as a list.
    None,
}

impl Launch {
    pub(crate) fn of_this_program() -> Self {
        let program = std::env::current_exe().unwrap_or_else(|_| "moorline".into());
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let lies_in = |start| program.iter().any(|it| it.to_string_lossy().starts_with(start));
        let found = |name: &str| environment::on_path(name).map_or(name.into(), |it| text(&it));
        // uv and npx clear their caches, and a package manager's link on the PATH outlives an upgrade.
        let words = if lies_in("archive-v") {
            vec![found("uvx"), "moorline".into()]
        } else if lies_in("_npx") {
            vec![found("npx"), "--yes".into(), "moorline".into()]
        } else {
            let link = environment::on_path("moorline")
                .filter(|it| it.canonicalize().ok() == program.canonicalize().ok());
            vec![text(link.as_ref().unwrap_or(&program))]
        };
        let home = environment::data_home().ok();
        let settings = home.as_ref().and_then(|it| Settings::load(it).ok());
        let is_moved =
            ["MOORLINE_HOME", "XDG_DATA_HOME"].iter().any(|it| environment::variable(it).is_some());
        Self {
            words,
            home: home.filter(|_| is_moved).map(|home| text(&home)),
            has_own_list: settings.is_some_and(|it| it.is_set(&settings::TOOLS_LIST)),
        }
    }

    pub(super) fn server(&self, client: &Client) -> Server {
        let mut lead = self.words.iter().cloned().chain(["serve".to_owned()]);
        let is_for_coding = client.name != ClientName::ClaudeDesktop && !self.has_own_list;
        let tools = is_for_coding.then_some(["--tools", "coding"]);
        let passed = needed_variables();
        let home = self.home.iter().map(|it| ("MOORLINE_HOME".to_owned(), it.clone()));
        // Gemini CLI withholds what looks secret, unless the entry asks for it by name.
        let withheld = passed.iter().filter(|name| {
            let looks_secret =
                ["TOKEN", "PASS", "KEY", "CERT", "URL"].iter().any(|it| name.contains(it));
            client.name == ClientName::Gemini
                && looks_secret
                && environment::variable(name).is_some()
        });
        Server {
            command: lead.next().unwrap_or_default(),
            lead: lead.collect(),
            flags: client.project_flag.into_iter().chain(tools).collect(),
            variables: home.chain(withheld.map(|it| (it.clone(), format!("${it}")))).collect(),
            passed,
            is_typed: matches!(client.name, ClientName::ClaudeCode | ClientName::Vscode),
        }
    }

    /// For a script that starts the program itself.
    pub(super) fn to_json(&self) -> Value {
        let environment = self.home.as_ref().map_or(json!({}), |it| json!({ "MOORLINE_HOME": it }));
        json!({ "words": self.words, "environment": environment })
    }

    /// A client's `command`, and perhaps `args`, for one verb of `moorline hook`.
    pub(super) fn hook(&self, client: ClientName, verb: &str) -> Value {
        let shell = match client {
            _ if cfg!(unix) => Shell::Posix,
            ClientName::ClaudeCode => Shell::None,
            _ => Shell::Windows,
        };
        let mut arguments = vec!["hook".to_owned(), verb.to_owned()];
        if verb == "session-start" {
            arguments.extend(["--client".to_owned(), client.word()]);
        }
        let mut hook = self.command(shell, &arguments);
        // Codex warns at every start of a longer one.
        if (client, verb) == (ClientName::Codex, "session-end") {
            hook["timeout"] = 3.into();
        }
        hook
    }

    fn command(&self, shell: Shell, arguments: &[String]) -> Value {
        let words = [&self.words, arguments].concat();
        let is_plain =
            |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || "/:._-".contains(it));
        let quoted = |word: &str, quote: &str| {
            if is_plain(word) {
                word.to_owned()
            } else {
                format!("'{}'", word.replace('\'', quote))
            }
        };
        let line: Vec<String> = match shell {
            Shell::None => return json!({ "command": words[0], "args": words[1..] }),
            Shell::Posix => {
                let home =
                    self.home.iter().map(|it| format!("MOORLINE_HOME={}", quoted(it, r"'\''")));
                home.chain(words.iter().map(|it| quoted(it, r"'\''"))).collect()
            }
            // On Windows every program has the user's variables, and a quoted path is only text.
            Shell::Windows => {
                let words: Vec<_> =
                    words.iter().map(|it| quoted(&it.replace('\\', "/"), "''")).collect();
                words[0]
                    .starts_with('\'')
                    .then(|| "&".to_owned())
                    .into_iter()
                    .chain(words)
                    .collect()
            }
        };
        json!({ "command": line.join(" ") })
    }
}

fn needed_variables() -> Vec<String> {
    let is_read = |name: &String| {
        OTHER_VARIABLES.iter().any(|it| name.starts_with(it))
            || name.to_lowercase().ends_with("_proxy")
    };
    let set = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(is_read);
    let mut names: Vec<String> = set.chain(STORE_VARIABLES.map(str::to_owned)).collect();
    names.sort();
    names
}

impl Server {
    pub(super) fn to_json(&self) -> Value {
        let mut entry = if self.is_typed { json!({ "type": "stdio" }) } else { json!({}) };
        (entry["command"], entry["args"]) = (json!(self.command), json!(self.args_keeping(&[])));
        for (name, value) in &self.variables {
            entry["env"][name] = json!(value);
        }
        entry
    }

    /// The arguments for an entry that has `now`. The user's flags stay, and win over Moorline's.
    pub(super) fn args_keeping(&self, now: &[String]) -> Vec<String> {
        let serve = now.iter().position(|it| it == "serve");
        let (before, after) = serve.map_or((&[][..], &[][..]), |at| (&now[..at], &now[at + 1..]));
        let before = before.rsplit(|it| it == "moorline").next().unwrap_or_default();
        let own = [before, after].concat();
        let is_given = |flag: &str| own.iter().any(|it| it.split('=').next() == Some(flag));
        let added = self.flags.iter().filter(|[flag, _]| !is_given(flag)).flatten();
        self.lead.iter().chain(&own).cloned().chain(added.map(|it| (*it).to_owned())).collect()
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
        || program.rsplit_once(['/', '\\']).is_some_and(|(_, name)| is_own_name(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_is_quoted_for_its_shell() {
        let command = |program: &str, shell| {
            let launch = Launch { words: vec![program.into()], home: None, has_own_list: false };
            launch.command(shell, &["hook".into(), "stop".into()])
        };
        let spaced = r"C:\Users\O'Neil $x\moorline.exe";
        for (program, shell, line) in [
            (r"C:\bin\moorline.exe", Shell::Windows, "C:/bin/moorline.exe hook stop"),
            (spaced, Shell::Windows, "& 'C:/Users/O''Neil $x/moorline.exe' hook stop"),
            ("/O'Neil $x/moorline", Shell::Posix, r"'/O'\''Neil $x/moorline' hook stop"),
        ] {
            assert_eq!(command(program, shell), json!({ "command": line }));
            assert!(is_our_hook(line));
        }
        assert_eq!(
            command(spaced, Shell::None),
            json!({ "command": spaced, "args": ["hook", "stop"] })
        );
    }
}
