//! `export`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use moorline_transfer::{Exported, Selection, export_file, export_lines, export_markdown};
use serde::Serialize;
use serde_json::json;

use super::{is_dash, is_stream, unusable};
use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{ProgressBar, plain};

#[derive(Args)]
pub(crate) struct Export {
    /// The file to write, or the folder for Markdown; - is standard output
    file: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Jsonl, ignore_case = true)]
    format: Format,
    /// Only what belongs to this project
    #[arg(long)]
    here: bool,
    /// Write even where there is something other than an earlier export
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    /// JSON Lines: everything but vectors and credentials
    #[value(alias = "json")]
    Jsonl,
    /// A folder with a file for each note
    #[value(alias = "md")]
    Markdown,
}

#[derive(Serialize)]
struct Outcome {
    status: &'static str,
    path: String,
    #[serde(flatten)]
    exported: Exported,
}

impl Export {
    pub(crate) fn run(self, session: &Session) -> Result<()> {
        let Self { file, format, here, force } = self;
        if is_dash(&file) && format == Format::Markdown {
            return Err(Failure::usage("Markdown is written to a folder", "Name one."));
        }
        let memory = session.call().memory()?;
        if session.call().has_note_files() {
            // Shared notes are exported as this project's, which the store may not know yet.
            memory.home_project()?;
        }
        let selection = if here {
            Selection::Projects(memory.projects()?.into_iter().map(|it| it.id).collect())
        } else {
            Selection::Everything
        };
        let bar = ProgressBar::counting();
        let progress = |done, total| bar.show("Exporting", done, total);
        let lines = |out: &mut dyn Write| export_lines(&memory, &selection, out, &progress);
        let exported = match format {
            Format::Markdown => export_markdown(&memory, &selection, &file, force, &progress)?,
            Format::Jsonl if is_dash(&file) => return stream(std::io::stdout().lock(), lines),
            Format::Jsonl if is_stream(&file) => {
                return stream(std::fs::File::create(&file).map_err(|it| unusable(&it))?, lines);
            }
            Format::Jsonl => export_file(&memory, &selection, &file, force, &progress)?,
        };
        drop(bar);
        let outcome = Outcome { status: "ok", path: file.to_string_lossy().into(), exported };
        session.show(&json!(outcome), |_| outcome.render())
    }
}

impl Outcome {
    fn render(&self) -> String {
        let counts: Vec<String> =
            self.exported.counts.iter().map(|(kind, count)| format!("{kind}: {count}")).collect();
        let counts = if counts.is_empty() { "no records".to_owned() } else { counts.join(", ") };
        format!("Exported to {} ({counts})", plain(&self.path))
    }
}

/// Writes to a pipe, whose reader may leave early.
fn stream(
    out: impl Write,
    export: impl FnOnce(&mut dyn Write) -> moorline_memory::Result<Exported>,
) -> Result<()> {
    let mut out = BufWriter::new(out);
    let exported = export(&mut out);
    // After a failure, one more write tells a reader that has left from a disk that is full.
    match out.write_all(if exported.is_err() { b"\n" } else { b"" }).and_then(|()| out.flush()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Err(Failure::BrokenPipe),
        Err(error) => Err(unusable(&error)),
        Ok(()) => Ok(exported.map(drop)?),
    }
}
