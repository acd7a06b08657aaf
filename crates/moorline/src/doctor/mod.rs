//! `doctor`: each thing that can be wrong, with its fix.

mod clients;
mod credentials;
mod round_trip;
mod team;

use std::fmt::Write;
use std::process::ExitCode;

use moorline_memory::project::Overview;
use moorline_memory::quote;
use moorline_store::Deadline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};
use crate::flags::Flags;
use crate::session::{Lifetime, Session};
use crate::settings;
use crate::terminal::{self, bold, plain};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    /// It works, but not as well as it could.
    Warning,
    Fault,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: Status,
    detail: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    fix: String,
}

impl Check {
    fn ok(name: &'static str, detail: impl Into<String>) -> Self {
        Self { name, status: Status::Ok, detail: detail.into(), fix: String::new() }
    }

    fn warning(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { name, status: Status::Warning, detail: detail.into(), fix: fix.into() }
    }

    fn fault(name: &'static str, detail: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Fault, ..Self::warning(name, detail, fix) }
    }

    /// The outcome of a check that may itself fail.
    fn of(name: &'static str, check: impl FnOnce(&'static str) -> Result<Self>) -> Self {
        check(name).unwrap_or_else(|failure| match failure {
            Failure::Failed(error) | Failure::Usage(error) => {
                Self::fault(name, error.message, error.hint)
            }
            Failure::BrokenPipe => Self::fault(name, "the output is closed", "Run it again."),
        })
    }
}

pub(crate) fn run(flags: &Flags, erase_credentials: bool) -> Result<ExitCode> {
    let mut session = None;
    let mut checks = vec![Check::of("settings", |name| {
        check_settings(name, session.insert(Session::start(flags, Lifetime::OneCommand)?))
    })];
    if let Some(session) = &session {
        checks.extend([
            Check::of("store", |name| check_store(name, session)),
            Check::of("credentials", |name| credentials::check(name, session, erase_credentials)),
            Check::of("project", |name| check_project(name, session)),
            check_model("model", session),
            Check::of("index", |name| check_index(name, session)),
            Check::of("round trip", |name| round_trip::check(name, flags)),
        ]);
        if session.call().has_note_files() {
            checks.push(Check::of("note files", |name| check_note_files(name, session)));
        }
        checks.extend(team::check(session));
    }
    checks.extend(clients::check(session.as_ref()));
    let worst = checks.iter().map(|check| check.status).max().unwrap_or(Status::Ok);
    terminal::show(flags.json, &json!({ "status": worst, "checks": checks }), |_| render(&checks))?;
    Ok(ExitCode::from(u8::from(worst == Status::Fault)))
}

fn check_settings(name: &'static str, session: &Session) -> Result<Check> {
    moorline_tools::catalog::select(&session.settings.list(&settings::TOOLS_LIST))
        .map_err(|error| error.with_hint("Run `moorline config unset tools.list`."))?;
    let unknown: Vec<String> = session.settings.warnings().collect();
    Ok(if unknown.is_empty() {
        Check::ok(name, format!("in {}", session.service.options.home.display()))
    } else {
        Check::warning(name, unknown.join("; "), "Correct or remove the name in the file.")
    })
}

fn check_store(name: &'static str, session: &Session) -> Result<Check> {
    let store = session.call().memory()?.store;
    let findings = store.check_integrity(&Deadline::none()).map_err(moorline_tools::Error::from)?;
    let db = store.db;
    if let Some(first) = findings.first() {
        let fix = moorline_memory::DAMAGED_STORE_HINT;
        return Ok(Check::fault(name, format!("{} is damaged: {first}", db.location()), fix));
    }
    let health = session.run("health", json!({}))?;
    if health["status"] == "unavailable" {
        let fix =
            "Free the disk, mend the folder's permissions, or end the process that holds the lock.";
        return Ok(Check::fault(name, terminal::line(&health["degraded"][0]), fix));
    }
    if let Some(log) = db.orphaned_wals().first() {
        let detail = format!(
            "{} has the last writes of a store that was moved away or replaced",
            log.display()
        );
        let fix = "To keep them, put it beside that file, under that file's name plus `-wal`. Otherwise delete it.";
        return Ok(Check::warning(name, detail, fix));
    }
    Ok(Check::ok(name, format!("{} is whole and takes writes", db.location())))
}

fn check_note_files(name: &'static str, session: &Session) -> Result<Check> {
    let problems = session.call().memory()?.notes().file_problems()?;
    let named: Vec<String> =
        problems.iter().map(|it| format!("{}: {}", it.path, it.reason)).collect();
    Ok(if named.is_empty() {
        Check::ok(name, "all can be read".to_owned())
    } else {
        Check::warning(name, named.join("; "), "Mend the files.")
    })
}

/// A fork is apart for a reason, but a history that was rewritten elsewhere may not be.
fn check_project(name: &'static str, session: &Session) -> Result<Check> {
    let call = session.call();
    if call.checkout().is_some_and(|it| it.origin().is_err()) {
        let detail = "git cannot be run here, so clones of this repository are not recognised";
        return Ok(Check::warning(name, detail, "Install git, or mend what `git status` reports."));
    }
    let Overview { project, related } = call.memory()?.registry().show_project(None)?;
    Ok(match related.iter().find(|it| it.shares_origin) {
        Some(other) => Check::warning(
            name,
            format!("the project {} has {}", quote(&other.project.name), other.reason),
            "If it is this one, run `moorline project merge` with its name.",
        ),
        None => Check::ok(name, project.map_or_else(|| "none yet".to_owned(), |it| it.name)),
    })
}

fn check_model(name: &'static str, session: &Session) -> Check {
    if let Err(error) = session.await_model() {
        let fix = "Run `moorline model fetch` when online, or set `embedding.model` to a folder. Until then search is by keyword.";
        return Check::warning(name, error.to_string(), fix);
    }
    let objection =
        session.call().memory().map(|memory| memory.why_unembedded()).unwrap_or_default();
    match objection.first() {
        Some(why) if session.service.shares_store() => {
            let fix =
                "Correct `embedding.model`, or move the store to it with `moorline model adopt`.";
            Check::warning(name, why, fix)
        }
        Some(why) => {
            Check::warning(name, why, "Run `moorline index` to embed everything with this model.")
        }
        None => {
            Check::ok(name, format!("{} is loaded", session.service.options.embedder.model_id()))
        }
    }
}

fn check_index(name: &'static str, session: &Session) -> Result<Check> {
    if !session.call().checkout().is_some_and(moorline_tree::Checkout::is_git) {
        return Ok(Check::warning(
            name,
            "this folder is no git work tree",
            "Run it in a project, or give --project DIR.",
        ));
    }
    let (docs, code) =
        (session.run("index_paths", json!({}))?, session.run("tmf_status", json!({}))?);
    let number = |value: &Value| value.as_u64().unwrap_or(0);
    let held = format!(
        "{} Markdown files and {} source files",
        docs["indexed_files"],
        number(&code["files"])
    );
    let percent = |key: &str| 100.0 * code[key].as_f64().unwrap_or(0.0);
    let unread = code["unread"].as_object().into_iter().flatten();
    let unread: Vec<_> = unread.map(|(ending, files)| format!("{files} {ending}")).collect();
    let held = match (number(&code["files"]), unread.join(", ")) {
        (0, kinds) if kinds.is_empty() => held,
        (_, kinds) => format!(
            "{held}; {:.1}% of the source is understood, {:.1}% with its calls{}{kinds}",
            percent("understood"),
            percent("resolved"),
            if kinds.is_empty() { "" } else { "; not read: " },
        ),
    };
    let (unindexed, pending) =
        (number(&code["unindexed_files"]), session.call().pending_embeddings().unwrap_or(0));
    Ok(if unindexed + pending > 0 {
        let detail =
            format!("{held}; {unindexed} source files and {pending} vectors are yet to come");
        Check::warning(name, detail, "Run `moorline index`, or let the server catch up.")
    } else if number(&docs["skipped_files"]) + number(&code["skipped_files"]) > 0 {
        Check::ok(name, format!("{held}; `moorline index` names those that are skipped"))
    } else {
        Check::ok(name, held)
    })
}

fn render(checks: &[Check]) -> String {
    let mut text = String::new();
    for Check { name, status, detail, fix } in checks {
        let mark = match status {
            Status::Ok => "ok     ".to_owned(),
            Status::Warning => bold("warning"),
            Status::Fault => bold("FAULT  "),
        };
        let _ = writeln!(text, "{mark}  {name:15} {}", plain(detail));
        if !fix.is_empty() {
            let _ = writeln!(text, "{:25}fix: {}", "", plain(fix));
        }
    }
    text
}
