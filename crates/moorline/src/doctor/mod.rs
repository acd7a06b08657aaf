//! `doctor`: each thing that can be wrong, with its fix.

mod round_trip;

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use moorline_store::Deadline;
use serde::Serialize;
use serde_json::{Value, json};

use crate::commands::Flags;
use crate::failure::{Failure, Result};
use crate::session::{Lifetime, Session};
use crate::setup::{self, Client, Edit, Launch};
use crate::terminal::{self, bold, plain};
use crate::{environment, settings};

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

pub(crate) fn run(flags: &Flags) -> Result<ExitCode> {
    let mut session = None;
    let mut checks = vec![Check::of("settings", |name| {
        check_settings(name, session.insert(Session::start(flags, Lifetime::OneCommand)?))
    })];
    if let Some(session) = &session {
        checks.extend([
            Check::of("store", |name| check_store(name, session)),
            check_model("model", session),
            Check::of("index", |name| check_index(name, session)),
            Check::of("round trip", |name| round_trip::check(name, flags)),
        ]);
    }
    let clients = std::env::home_dir().map(|home| setup::clients(&home)).unwrap_or_default();
    let installed: Vec<Check> =
        clients.iter().filter(|it| it.is_installed).map(check_client).collect();
    if installed.is_empty() {
        checks.push(Check::warning(
            "clients",
            "no MCP client was found",
            "Run `moorline setup --client NAME`.",
        ));
    }
    checks.extend(installed);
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
    if let Some(log) = db.orphaned_logs().first() {
        let detail = format!(
            "{} has the last writes of a store that was moved away or replaced",
            log.display()
        );
        let fix = "To keep them, put it beside that file, under that file's name plus `-wal`. Otherwise delete it.";
        return Ok(Check::warning(name, detail, fix));
    }
    Ok(Check::ok(name, format!("{} is whole and takes writes", db.location())))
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

fn check_client(client: &Client) -> Check {
    let (name, set_up) = (client.title, "Run `moorline setup`.");
    let program = match setup::registered(client) {
        Err(why) => {
            let file = client
                .files
                .first()
                .map(|(path, _)| path.display().to_string())
                .unwrap_or_default();
            return Check::fault(
                name,
                format!("{file} cannot be read: {why}"),
                "Correct the file, then run `moorline setup`.",
            );
        }
        Ok(None) => return Check::warning(name, "Moorline is not registered", set_up),
        Ok(Some(url)) if url.contains("://") => {
            return Check::ok(name, "connects to a team's server");
        }
        Ok(Some(program)) => program,
    };
    if !Path::new(&program).is_file() && environment::on_path(&program).is_none() {
        return Check::fault(
            name,
            format!("it would start {program}, which does not exist"),
            set_up,
        );
    }
    let launch = Launch::of_this_program();
    let mut hooks = client.files.iter().filter(|(_, part)| part.is_hooks());
    if hooks.any(|(path, part)| {
        Edit { client, path, part: *part, launch: Some(&launch) }.preview() != Ok(None)
    }) {
        return Check::warning(
            name,
            "the server is registered, but its hooks are missing or out of date",
            set_up,
        );
    }
    Check::ok(name, format!("starts {program}"))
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
