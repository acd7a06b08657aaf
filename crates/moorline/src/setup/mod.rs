//! Registering Moorline with MCP clients, by the smallest change to each of their files.

mod clients;
mod json;
mod launch;
mod markdown;
mod other_stores;
mod outcome;
mod toml;

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) use clients::{Client, ClientName, Part, all as clients};
pub(crate) use launch::Launch;
use moorline_disk::{Access, Draft};
pub(crate) use other_stores::{OtherStore, other_stores};
pub(crate) use outcome::{Action, Outcome};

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
    pub(crate) fn apply(&self) -> Result<Option<PathBuf>, String> {
        let backup =
            back_up(self.path).map_err(|error| format!("no back-up could be made: {error}"))?;
        self.ask_claude();
        let file = read(self.path)?;
        let text = self.rewrite(&file.text)?;
        if text != file.text {
            file.replace_with(&text).map_err(|error| format!("it cannot be written: {error}"))?;
        }
        Ok(backup)
    }

    fn rewrite(&self, text: &str) -> Result<String, String> {
        let server = self.launch.map(|launch| launch.server(self.client));
        match self.part {
            Part::JsonServer(section) => json::set_server(text, section, server.as_ref()),
            Part::TomlServer => toml::set_server(text, server.as_ref()),
            Part::GroupedHooks(hooks) => json::set_hooks(text, hooks, true, self.launch),
            Part::FlatHooks(hooks) => json::set_hooks(text, hooks, false, self.launch),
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

/// The program that a client's entry for Moorline starts, or the URL that it connects to.
pub(crate) fn registered(client: &Client) -> Result<Option<String>, String> {
    let Some((path, part)) = client.files.first() else { return Ok(None) };
    let text = read(path)?.text;
    match part {
        Part::JsonServer(section) => json::registered(&text, section),
        _ => toml::registered(&text),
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
    let named = |number: u32| {
        let suffix = if number == 1 { String::new() } else { format!("-{number}") };
        path.with_added_extension(format!("moorline-backup{suffix}"))
    };
    for backup in (1..u32::MAX).map(named).filter(|backup| !backup.exists()) {
        match Draft::holding(&backup, Access::Private, &content)?.commit_new() {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|()| Some(backup)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
