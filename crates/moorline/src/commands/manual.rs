//! `completions` and `man`, both made from the one definition of the command line.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use serde_json::json;

use super::Cli;
use crate::failure::{Failure, Result};
use crate::terminal;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "moorline", &mut script);
        print(json, "script", &script)
    }
}

#[derive(Args)]
pub(super) struct Man {
    /// Write a page for every command into this folder, and not the main page to the output
    folder: Option<PathBuf>,
}

impl Man {
    pub(super) fn run(self, json: bool) -> Result<()> {
        let unwritable = |error| {
            Failure::unavailable(
                format!("the pages cannot be written: {error}"),
                "Name another folder.",
            )
        };
        if let Some(folder) = self.folder {
            std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .map_err(unwritable)?;
            let result = json!({ "status": "ok", "folder": folder.to_string_lossy() });
            return terminal::show(json, &result, |it| {
                format!("Wrote the pages to {}", terminal::line(&it["folder"]))
            });
        }
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(unwritable)?;
        print(json, "page", &page)
    }
}

fn print(json: bool, key: &str, bytes: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    terminal::show(json, &json!({ key: text }), |_| text.to_string())
}
