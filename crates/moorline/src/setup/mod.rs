//! Registering Moorline with MCP clients, by the smallest change to each of their files.

mod clients;
mod first_run;
mod json;
mod launch;
mod markdown;
mod other_stores;
mod outcome;
mod plugin;
mod registration;
mod toml;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use clients::{Client, ClientName, Part, all as clients};
pub(crate) use first_run::{has_run_hook, record_hook};
pub(crate) use launch::Launch;
use moorline_atomic_file::{Access, Draft};
use moorline_tools::coding;
pub(crate) use other_stores::{OtherStore, other_stores};
pub(crate) use outcome::{Action, Outcome};
pub(crate) use registration::Registration;

use crate::environment;
use crate::text_file::TextFile;

/// The name of the server in every client.
const NAME: &str = "moorline";

/// One file of one client, to be given Moorline's part or rid of it.
pub(crate) struct Edit<'a> {
    pub(crate) client: &'a Client,
    pub(crate) path: &'a Path,
    pub(crate) part: Part,
    /// `None` removes.
    pub(crate) launch: Option<&'a Launch>,
}

impl Edit<'_> {
    /// The file's text before and after, unless nothing would change; or why it must be left alone.
    pub(crate) fn preview(&self) -> Result<Option<(String, String)>, String> {
        let before = read(self.path)?.text;
        let after = self.rewrite(&before)?;
        Ok((after != before).then_some((before, after)))
    }

    /// What to paste into a file that cannot be edited.
    pub(crate) fn snippet(&self) -> String {
        self.rewrite("").unwrap_or_default()
    }

    /// Makes the change on the file as it is now, and gives the path of its back-up.
    pub(crate) fn apply(&self, backs_up: bool) -> Result<Option<PathBuf>, String> {
        // The plugin holds nothing of the user's.
        let backup =
            if backs_up && self.part != Part::Plugin { back_up(self.path) } else { Ok(None) };
        let backup = backup.map_err(|error| format!("no back-up could be made: {error}"))?;
        self.ask_claude();
        // A client may want changed hooks to be trusted again.
        if self.part.is_hooks() {
            first_run::forget_hook(self.client.name);
        }
        let file = read(self.path)?;
        let text = self.rewrite(&file.text)?;
        let written = if self.launch.is_none() && self.was_made_by_setup(&text) {
            std::fs::remove_file(self.path)
        } else if text == file.text {
            Ok(())
        } else {
            file.replace_with(&text)
        };
        written.map(|()| backup).map_err(|error| format!("it cannot be written: {error}"))
    }

    /// Whether nothing of the user's is left, and the file was not there in that state before.
    fn was_made_by_setup(&self, left: &str) -> bool {
        let is_hollow = |text: &str| {
            ["", "{}", r#"{"version":1}"#].contains(&text.replace(char::is_whitespace, "").as_str())
        };
        let first = std::fs::read_to_string(backup_path(self.path, 1));
        let is_plain_file = self.path.symlink_metadata().is_ok_and(|it| it.is_file());
        is_plain_file && is_hollow(left) && !first.is_ok_and(|it| is_hollow(&it))
    }

    fn rewrite(&self, text: &str) -> Result<String, String> {
        let server = self.launch.map(|launch| launch.server(self.client));
        let command = |verb: &str| self.launch.map(|launch| launch.hook(self.client.name, verb));
        match self.part {
            Part::JsonServer(section) => json::set_server(text, section, server.as_ref()),
            Part::ListServer => json::set_list_server(text, server.as_ref()),
            Part::Plugin => plugin::set_plugin(text, self.launch),
            Part::TomlServer => toml::set_server(text, server.as_ref()),
            Part::GroupedHooks(hooks, timeout) => {
                json::set_hooks(text, hooks, Some(timeout), command)
            }
            Part::FlatHooks(hooks) => json::set_hooks(text, hooks, None, command),
            Part::AllowRules { place, prefix } => {
                let rules: Vec<_> = coding::harmless().map(|it| format!("{prefix}{it}")).collect();
                json::set_in_list(text, place, &rules, self.launch.is_some())
            }
            Part::Instructions => Ok(markdown::set_instructions(text, self.launch.is_some())),
        }
    }

    /// Running sessions of Claude Code rewrite its file, so its own command is the safer way in.
    /// Whatever that leaves undone is then done directly.
    fn ask_claude(&self) {
        let is_its_server =
            self.client.name == ClientName::ClaudeCode && matches!(self.part, Part::JsonServer(_));
        let Some(claude) = environment::on_path("claude").filter(|_| is_its_server) else { return };
        let mut command = Command::new(claude);
        match self.launch {
            Some(launch) => command
                .args(["mcp", "add-json", "--scope", "user", NAME])
                .arg(launch.server(self.client).to_json().to_string()),
            None => command.args(["mcp", "remove", "--scope", "user", NAME]),
        };
        let _ = command.stdin(Stdio::null()).output();
    }
}

fn read(path: &Path) -> Result<TextFile, String> {
    TextFile::read(path).map_err(|error| error.to_string())
}

/// Copies a file beside itself, never over an earlier back-up, even one made this instant.
fn back_up(path: &Path) -> io::Result<Option<PathBuf>> {
    let content = match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    for backup in
        (1..u32::MAX).map(|number| backup_path(path, number)).filter(|backup| !backup.exists())
    {
        match Draft::holding(&backup, Access::Private, &content)?.commit_new() {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|()| Some(backup)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

fn backup_path(path: &Path, number: u32) -> PathBuf {
    let suffix = if number == 1 { String::new() } else { format!("-{number}") };
    path.with_added_extension(format!("moorline-backup{suffix}"))
}
