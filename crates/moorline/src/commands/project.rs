//! `project`: which project a folder belongs to, and making one of two.

use std::fmt::Write;

use clap::{Args, Subcommand};
use moorline_memory::project::{Contents, MergeRequest, Merged, Overview, Summary};
use moorline_memory::{Memory, quote};
use moorline_store::Deadline;
use moorline_team::login::Login;
use moorline_tools::{Code, Error};
use serde_json::json;

use crate::failure::{Failure, Result};
use crate::logins::Logins;
use crate::session::Session;
use crate::terminal::{bold, counted, plain};

#[derive(Subcommand)]
pub(super) enum Project {
    /// List the projects, with this folder's marked
    List {
        #[command(flatten)]
        side: Side,
    },
    /// Show what a project is known by, and the projects that resemble it
    Show {
        /// Its name, origin or id [default: this folder's]
        name: Option<String>,
        #[command(flatten)]
        side: Side,
    },
    /// Give one project the notes, links, tasks, chat and checkouts of another
    Merge {
        /// The name, origin or id of the project to give up
        from: String,
        /// That of the project to keep [default: this folder's]
        into: Option<String>,
        /// Report what would move, and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        side: Side,
    },
}

#[derive(Args)]
pub(super) struct Side {
    /// Ask the team's server that this folder is logged in to. A merge there takes an admin's token
    #[arg(long)]
    server: bool,
}

impl Project {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let (call, never) = (session.call(), Deadline::none());
        // Looking creates no store.
        let local = || call.has_store().then(|| call.memory()).transpose();
        match self {
            Self::List { side } => {
                let projects = match side.login(session)? {
                    Some(server) => server.list_projects(&never)?,
                    None => local()?
                        .map(|it| it.registry().list_projects())
                        .transpose()?
                        .unwrap_or_default(),
                };
                session.show(&json!({ "projects": projects }), |_| render_list(&projects))
            }
            Self::Show { name, side } => {
                let overview = match side.login(session)? {
                    Some(server) => server.show_project(name.as_deref(), &never)?,
                    None if name.is_none() && !call.has_store() => Overview::default(),
                    None => call.memory()?.registry().show_project(name.as_deref())?,
                };
                let login = if name.is_none() { call.login()? } else { None };
                let mut result = json!(overview);
                result["root"] = json!(call.checkout().map(|it| it.root().to_string_lossy()));
                if let Some(Login { url, org, project, .. }) = &login {
                    result["team"] = json!({ "url": url, "org": org, "project": project });
                }
                let is_nowhere = call.checkout().is_none();
                session.show(&result, |_| render_overview(&overview, login.as_ref(), is_nowhere))
            }
            Self::Merge { from, into, dry_run, side } => {
                let request = MergeRequest { from, into, dry_run };
                let (merged, warnings) = match side.login(session)? {
                    Some(server) => (server.merge_projects(&request, &never)?, Vec::new()),
                    None => merge_here(session, &call.memory()?, &request)?,
                };
                let mut result = json!(merged);
                (result["status"], result["warnings"]) = (json!("ok"), json!(warnings));
                session.show(&result, |_| render_merge(&merged))
            }
        }
    }
}

impl Side {
    fn login(&self, session: &Session) -> Result<Option<Login>> {
        let hint = "Run `moorline login URL`. On the server itself, give --org instead.";
        let login = || {
            session
                .call()
                .login()?
                .ok_or_else(|| Failure::usage("this folder is not logged in", hint))
        };
        self.server.then(login).transpose()
    }
}

/// A project has one login, so two that differ cannot become one.
fn merge_here(
    session: &Session,
    memory: &Memory,
    request: &MergeRequest,
) -> Result<(Merged, Vec<String>)> {
    let logins = Logins::in_home(&session.service.options.home);
    let is_local = memory.org == moorline_store::Org::local();
    let Merged { from, into, .. } =
        memory.registry().merge_projects(&MergeRequest { dry_run: true, ..request.clone() })?;
    let login = |it: &Summary| if is_local { logins.of_project(memory, &it.id) } else { Ok(None) };
    let (given_up, kept) =
        if from.id == into.id { (None, None) } else { (login(&from)?, login(&into)?) };
    let mut warnings = Vec::new();
    match (&given_up, &kept) {
        (Some(one), Some(other)) if !is_one_team_project(one, other)? => {
            let (from, into) = (quote(&from.name), quote(&into.name));
            let message = format!("{from} and {into} are logged in to different projects");
            let hint = "Merge those first, with --server, or log out of one.";
            return Err(Error::new(Code::Conflict, message).with_hint(hint).into());
        }
        (Some(login), None) | (None, Some(login)) => warnings.push(format!(
            "one of the two is logged in to {}, which then takes the new notes of both; \
             `login --upload` sends it the other's earlier ones",
            login.url
        )),
        _ => {}
    }
    let merged = memory.registry().merge_projects(request)?;
    if given_up.is_some() && kept.is_some() && !request.dry_run {
        logins.remove(memory, &from.id)?;
    }
    Ok((merged, warnings))
}

fn is_one_team_project(one: &Login, other: &Login) -> Result<bool> {
    let id = |login: &Login| -> Result<_> {
        Ok(login.show_project(None, &Deadline::none())?.project.map(|it| it.id))
    };
    Ok((&one.url, &one.org) == (&other.url, &other.org) && id(one)? == id(other)?)
}

fn render_list(projects: &[Summary]) -> String {
    let row = |it: &Summary| {
        let place = it.folders.first().or(it.origins.first()).map_or("", String::as_str);
        let (mark, notes) =
            (if it.current { '*' } else { ' ' }, counted(it.contents.notes, "note"));
        let login = if it.logged_in { ", logged in" } else { "" };
        let line =
            format!("{mark} {}  {notes}{login}  {}", bold(&one_line(&it.name)), one_line(place));
        line.trim_end().to_owned()
    };
    let rows: Vec<String> = projects.iter().map(row).collect();
    if rows.is_empty() { "There are no projects.".to_owned() } else { rows.join("\n") }
}

fn render_overview(overview: &Overview, login: Option<&Login>, is_nowhere: bool) -> String {
    let mut text = match &overview.project {
        Some(it) => {
            let mut text = format!("{}  {}", bold(&one_line(&it.name)), one_line(&it.id));
            let lists = [
                ("origin", &it.origins),
                ("first commit", &it.first_commits),
                ("folder", &it.folders),
            ];
            for (label, values) in lists {
                for value in values {
                    let _ = write!(text, "\n  {label:<13} {}", one_line(value));
                }
            }
            format!("{text}\n  {:<13} {}", "holds", render_contents(it.contents))
        }
        None if is_nowhere => {
            "This folder is no project, so what is saved here is global.".to_owned()
        }
        None => "This folder has no project yet. The first note makes one.".to_owned(),
    };
    if let Some(Login { url, project, .. }) = login {
        let _ =
            write!(text, "\n  {:<13} {} as {}", "logged in to", one_line(url), one_line(project));
    }
    if !overview.related.is_empty() {
        text.push_str("\nKept apart, unless you run `moorline project merge NAME`:");
    }
    for other in &overview.related {
        let (name, notes) =
            (one_line(&other.project.name), counted(other.project.contents.notes, "note"));
        let _ = write!(text, "\n  {name}  {notes}; {}", one_line(&other.reason));
    }
    text
}

fn render_merge(merged: &Merged) -> String {
    let (from, into) = (one_line(&merged.from.name), one_line(&merged.into.name));
    if merged.from.id == merged.into.id {
        return format!("They are one project already: {into}.");
    }
    let verb = if merged.dry_run { "Would merge" } else { "Merged" };
    format!("{verb} {from} into {into}: {}.", render_contents(merged.moved))
}

fn render_contents(Contents { notes, links, tasks, turns }: Contents) -> String {
    [(notes, "note"), (links, "link"), (tasks, "task"), (turns, "chat turn")]
        .map(|(count, noun)| counted(count, noun))
        .join(", ")
}

fn one_line(text: &str) -> String {
    plain(text).replace(['\n', '\t'], " ")
}
