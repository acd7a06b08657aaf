//! `export`, `import` and `backup`.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use moorline_memory::{Memory, Place};
use moorline_store::Store;
use moorline_transfer::{
    self as transfer, Destination, Exported, Options, Report, Selection, Source,
};
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::session::Session;
use crate::terminal::{self, ProgressBar, line, plain};

/// The most problems that a terminal is shown.
const MOST_SHOWN: usize = 50;

#[derive(Args)]
pub(super) struct Export {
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

#[derive(Args)]
pub(super) struct Import {
    /// A Moorline export or back-up; a Turbo Quant Memory home; an M3 folder, database or export;
    /// the reference MCP memory server's file; Markdown notes; Claude Code transcripts; or JSON
    /// Lines or CSV of id and text. - is standard input
    path: PathBuf,
    /// Report what would come in, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The namespace for rows of id and text [default: each row's own, or the file's name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// Put everything that belongs to a project into this one
    #[arg(long, conflicts_with = "global")]
    here: bool,
    /// Make every note global
    #[arg(long)]
    global: bool,
}

#[derive(Args)]
pub(super) struct Backup {
    /// The file to write
    file: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl Export {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let to_stdout = self.file == Path::new("-");
        if to_stdout && self.format == Format::Markdown {
            return Err(Failure::usage("Markdown is written to a folder", "Name one."));
        }
        let is_stream = is_stream(&self.file);
        if self.format == Format::Jsonl && !to_stdout && !is_stream {
            check_target(&self.file, self.force || transfer::is_export(&self.file))?;
        }
        let memory = session.call().memory()?;
        if is_same_file(&self.file, Path::new(memory.store.db.location())) {
            return Err(Failure::usage("that file is the store itself", "Name another."));
        }
        let selection = if self.here {
            Selection::Projects(memory.projects()?.into_iter().map(|it| it.id).collect())
        } else {
            Selection::Everything
        };
        let bar = ProgressBar::counting();
        let progress = |done, total| bar.show("Exporting", done, total);
        let lines =
            |out: &mut dyn Write| transfer::export_lines(&memory, &selection, out, &progress);
        let exported = if self.format == Format::Markdown {
            transfer::export_markdown(&memory, &selection, &self.file, self.force, &progress)?
        } else if to_stdout {
            return stream(std::io::stdout().lock(), lines);
        } else if is_stream {
            return stream(std::fs::File::create(&self.file).map_err(|it| unusable(&it))?, lines);
        } else {
            transfer::write_atomically(&self.file, lines)?
        };
        drop(bar);
        let mut result = json!({ "status": "ok", "path": self.file.to_string_lossy() });
        extend(&mut result, json!(exported));
        session.show(&result, |result| {
            let counts: Vec<_> =
                exported.counts.iter().map(|(kind, n)| format!("{kind}: {n}")).collect();
            let counts =
                if counts.is_empty() { "the store is empty".into() } else { counts.join(", ") };
            format!("Exported to {} ({counts})", line(&result["path"]))
        })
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

impl Import {
    pub(super) fn run(self, session: &Session) -> Result<ExitCode> {
        let scratch = || tempfile::tempdir().map_err(|it| unusable(&it));
        // A source is read more than once, which a pipe cannot be.
        let spool =
            (self.path == Path::new("-") || is_stream(&self.path)).then(scratch).transpose()?;
        let path = match &spool {
            Some(folder) => self.spool(folder.path()).map_err(|it| unusable(&it))?,
            None => self.path.clone(),
        };
        // What cannot be imported, or is only tried, must not create a store.
        Source::of(&path)?;
        let call = session.call();
        if call.login()?.is_some() {
            let hint = "Run `moorline logout`, import, and then `moorline login --upload`.";
            let message = "this project is logged in, and an import writes only to this machine";
            return Err(Failure::unavailable(message, hint));
        }
        let stand_in =
            (self.dry_run && !call.store_location().exists()).then(scratch).transpose()?;
        let memory = match &stand_in {
            Some(folder) => empty_memory(session, folder.path())?,
            None => call.memory()?,
        };
        let destination = match (self.here, self.global) {
            (true, _) => Destination::Here,
            (_, true) => Destination::Global,
            _ => Destination::AsRecorded,
        };
        let options = Options { dry_run: self.dry_run, destination, namespace: self.namespace };
        let bar = ProgressBar::counting();
        let shown = std::cell::Cell::new(u64::MAX);
        let report = transfer::import(&memory, &path, &options, &|done, total| {
            if shown.replace(done) != done {
                bar.show("Importing", done, total);
            }
        })?;
        drop(bar);

        let mut result = json!({ "status": if report.rejected == 0 { "ok" } else { "partial" } });
        extend(&mut result, json!(report));
        session.show(&result, |_| render(&report))?;
        if report.rejected == 0 {
            return Ok(ExitCode::SUCCESS);
        }
        if !session.json {
            for problem in report.problems.iter().take(MOST_SHOWN) {
                terminal::tell("rejected", &format!("{}: {}", problem.at, problem.reason));
            }
            terminal::tell(
                "error",
                &format!("the import is partial: {} rejected", report.rejected),
            );
            terminal::tell(
                "hint",
                "Mend those and import again; nothing is stored twice. --json lists more.",
            );
        }
        Ok(ExitCode::FAILURE)
    }

    fn spool(&self, folder: &Path) -> std::io::Result<PathBuf> {
        let path = folder.join("stdin");
        let mut copy = std::fs::File::create(&path)?;
        if self.path == Path::new("-") {
            std::io::copy(&mut std::io::stdin().lock(), &mut copy)?;
        } else {
            std::io::copy(&mut std::fs::File::open(&self.path)?, &mut copy)?;
        }
        Ok(path)
    }
}

fn empty_memory(session: &Session, folder: &Path) -> moorline_memory::Result<Memory> {
    let options = &session.service.options;
    Ok(Memory {
        store: Store::open_sqlite(&folder.join("store.db"), options.embedder.clone())?,
        org: session.caller.org.clone(),
        place: options.checkout.clone().map_or(Place::Nowhere, Place::Checkout),
        author: None,
        deadline: moorline_store::Deadline::none(),
        redact: options.redact,
        team: None,
    })
}

fn render(report: &Report) -> String {
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    let mut text = format!(
        "{verb} {}{}",
        report.source,
        if report.counts.is_empty() { ": no records" } else { "" }
    );
    for (kind, tally) in &report.counts {
        let _ = write!(text, "\n  {kind}: {} added", tally.added);
        let others = [
            (tally.updated, "updated"),
            (tally.unchanged, "already here"),
            (tally.outdated, "changed here since, and left so"),
        ];
        for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
            let _ = write!(text, ", {count} {what}");
        }
    }
    for (label, names) in [("projects", &report.projects), ("namespaces", &report.namespaces)] {
        if !names.is_empty() {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let _ = write!(text, "\n  into {label}: {}", plain(&names.join(", ")));
        }
    }
    for (reason, count) in &report.skipped {
        let _ = write!(text, "\n  left out, {reason}: {count}");
    }
    if !report.dry_run && report.counts.values().any(|it| it.added + it.updated > 0) {
        text.push_str(
            "\nKeywords find it now. Vectors follow from any server, or from `moorline index`.",
        );
    }
    text
}

impl Backup {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        check_target(&self.file, self.force)?;
        let call = session.call();
        if !call.store_location().exists() {
            return Err(Failure::unavailable(
                "there is no store to back up yet",
                "Check MOORLINE_HOME.",
            ));
        }
        let bytes = transfer::backup(&call.memory()?, &self.file)?;
        let result = json!({ "status": "ok", "path": self.file.to_string_lossy(), "bytes": bytes });
        session.show(&result, |result| {
            format!("Copied the store to {} ({bytes} bytes)", line(&result["path"]))
        })
    }
}

fn check_target(file: &Path, may_replace: bool) -> Result<()> {
    let refuse = |what: &str, hint| {
        Err(moorline_memory::Error::invalid(format!("{} {what}", file.display()))
            .with_hint(hint)
            .into())
    };
    match file.metadata() {
        Ok(found) if !found.is_file() => refuse("is not a file", "Name a file."),
        Ok(found) if found.len() > 0 && !may_replace => {
            refuse("exists", "Name another file, or add --force to replace it.")
        }
        _ => Ok(()),
    }
}

/// Whether it is a pipe or a device.
fn is_stream(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
        || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn unusable(error: &std::io::Error) -> Failure {
    Failure::unavailable(format!("the data cannot be passed on: {error}"), "Check the free space.")
}

fn extend(result: &mut Value, more: Value) {
    if let (Some(result), Value::Object(more)) = (result.as_object_mut(), more) {
        result.extend(more);
    }
}
