//! `import`.

use std::cell::Cell;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use moorline_formats::Encoding;
use moorline_memory::{Memory, Place, ProjectCache};
use moorline_store::Store;
use moorline_transfer::{Destination, Options, Report, Source};
use serde::Serialize;
use serde_json::json;

use super::{is_dash, is_stream, unusable};
use crate::commands::moor::Moored;
use crate::failure::Result;
use crate::session::Session;
use crate::terminal::{self, ProgressBar, plain};

/// The most problems that a terminal is shown.
const MOST_SHOWN: usize = 50;

#[derive(Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub(crate) struct Import {
    /// A Moorline export or back-up; a Turbo Quant Memory home; an M3 folder, database or export;
    /// the reference MCP memory server's file; Markdown notes; agents' transcripts; or JSON
    /// Lines or CSV of id and text. - is standard input
    path: PathBuf,
    /// Report what would come in, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace tasks and entries even if they have changes that the source has not seen
    #[arg(long)]
    force: bool,
    /// The namespace for rows of id and text [default: each row's own, or the file's name]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// The encoding of files that have no byte-order mark, such as windows-1251 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Put everything that belongs to a project into this one
    #[arg(long, conflicts_with = "global")]
    here: bool,
    /// Make every note global
    #[arg(long)]
    global: bool,
}

#[derive(Serialize)]
struct Outcome<'a> {
    status: &'static str,
    #[serde(flatten)]
    report: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    mooring: Option<&'a Moored>,
}

impl Import {
    pub(crate) fn run(self, session: &Session) -> Result<ExitCode> {
        let mut report = self.import(session)?;
        let is_logged_in = session.call().login()?.is_some();
        if is_logged_in {
            let warning = "What is new stays on this machine. `moorline login --upload` sends the \
                           notes to the team, and `moorline moor` moors them and the team's.";
            report.warnings.insert(warning.to_owned());
        }
        let is_whole = report.rejected == 0;
        // Mooring would also write to teammates' notes, which an import was not asked to do.
        let mooring = if is_logged_in { None } else { moor_imported(session, &report) };
        let status = if is_whole { "ok" } else { "partial" };
        let outcome = Outcome { status, report: &report, mooring: mooring.as_ref() };
        let moored = mooring.iter().map(|it| format!("\n{}", it.render(false)));
        session.show(&json!(outcome), |_| [render(&report)].into_iter().chain(moored).collect())?;
        if !is_whole && !session.json {
            tell_problems(&report);
        }
        Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn import(self, session: &Session) -> Result<Report> {
        let scratch = || tempfile::tempdir().map_err(|it| unusable(&it));
        // A source is read more than once, which a pipe cannot be.
        let spool = (is_dash(&self.path) || is_stream(&self.path)).then(scratch).transpose()?;
        let path = match &spool {
            Some(folder) => self.spool(folder.path()).map_err(|it| unusable(&it))?,
            None => self.path.clone(),
        };
        // What cannot be imported, or is only tried, must not create a store.
        let encoding = self.encoding.unwrap_or_default();
        Source::of(&path, encoding)?;
        let call = session.call();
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
        let options = Options {
            dry_run: self.dry_run,
            force: self.force,
            destination,
            namespace: self.namespace,
            encoding,
        };
        let (bar, shown) = (ProgressBar::counting(), Cell::new(u64::MAX));
        let progress = |done, total| {
            if shown.replace(done) != done {
                bar.show("Importing", done, total);
            }
        };
        Ok(moorline_transfer::import(&memory, &path, &options, &progress)?)
    }

    fn spool(&self, folder: &Path) -> std::io::Result<PathBuf> {
        let path = folder.join("stdin");
        let mut copy = std::fs::File::create(&path)?;
        if is_dash(&self.path) {
            std::io::copy(&mut std::io::stdin().lock(), &mut copy)?;
        } else {
            std::io::copy(&mut std::fs::File::open(&self.path)?, &mut copy)?;
        }
        Ok(path)
    }
}

/// The notes are in by now, so a failure here is only a warning.
fn moor_imported(session: &Session, report: &Report) -> Option<Moored> {
    let has_notes = report.counts.get("notes").is_some_and(|it| it.added + it.updated > 0);
    session.call().workspace().filter(|_| has_notes && !report.dry_run)?;
    let warn = |error: &moorline_memory::Error| {
        terminal::tell(
            "warning",
            &format!("the notes are not moored, which `moorline moor` does: {error}"),
        );
    };
    Moored::catch_up(session, false).inspect_err(warn).ok().filter(|it| it.count > 0)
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
        private_snapshots: None,
        working_copy: None,
        project_cache: ProjectCache::default(),
        seen: None,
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

fn tell_problems(report: &Report) {
    for problem in report.problems.iter().take(MOST_SHOWN) {
        terminal::tell("rejected", &format!("{}: {}", problem.at, problem.reason));
    }
    terminal::tell("error", &format!("the import is partial: {} rejected", report.rejected));
    let hint = "Mend those and import again; nothing is stored twice. --json lists more.";
    terminal::tell("hint", hint);
}
