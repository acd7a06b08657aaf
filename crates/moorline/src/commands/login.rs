//! `login` and `logout`: keeping one project's memory on a team's server.

use std::io::IsTerminal;
use std::sync::Arc;

use clap::Args;
use moorline_memory::Memory;
use moorline_memory::notes::team::{LocalOnly, TeamCopy};
use moorline_store::{Deadline, Time};
use moorline_team::{Address, Role, login};
use moorline_tools::{Code, Error};
use moorline_tree::Checkout;
use serde::Serialize;
use serde_json::json;

use crate::environment;
use crate::failure::{Failure, Result};
use crate::logins::{self, Logins, TOKEN_VARIABLE, URL_VARIABLE};
use crate::session::Session;
use crate::terminal::{self, ProgressBar, plain};

#[derive(Args)]
pub(super) struct Login {
    /// The server's address. The token is read from `MOORLINE_TOKEN`, a prompt or standard input
    url: String,
    /// The project's name on the server [default: the one it had, its origin, or its folder's name]
    #[arg(long)]
    name: Option<String>,
    /// Send the project's existing notes to the team, without asking
    #[arg(long, visible_alias = "yes", short = 'y')]
    upload: bool,
    /// Keep them on this machine, without asking
    #[arg(long, conflicts_with = "upload")]
    no_upload: bool,
}

#[derive(Args)]
pub(super) struct Logout {
    /// Also erase this machine's copies of teammates' notes, if the server has them
    #[arg(long)]
    erase_copy: bool,
}

#[derive(Serialize)]
struct LoggedIn {
    status: &'static str,
    url: String,
    org: String,
    role: Role,
    name: String,
    project: String,
    expires_at: Option<Time>,
    uploaded: usize,
    local_notes: u64,
    only_here: LocalOnly,
    warnings: Vec<String>,
}

impl Login {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let (checkout, logins) = project(session)?;
        let url = Address::parse(&self.url)?.to_string();
        let (memory, is_derived) = (session.call().memory()?, self.name.is_none());
        let project = self.name.clone().unwrap_or_else(|| logins::project_name(checkout));
        let token = read_token()?;
        let is_original = checkout.is_original();
        let login = login::Login {
            url,
            token,
            project,
            is_derived,
            is_original,
            ..login::Login::default()
        };
        let mut login = logins::with_repository(login, &memory)?;
        let token = login.identify(&Deadline::none())?;
        (login.org, login.author) = (Some(token.org.clone()), Some(token.name.clone()));
        if self.upload && token.role == Role::Viewer {
            return Err(Error::new(Code::Forbidden, "a viewer's token cannot upload notes").into());
        }
        if is_derived {
            // A new token, or a server that has moved, leads to the same project.
            let saved = logins.saved(&memory)?.filter(|it| it.org == login.org);
            let last = memory.last_team()?.filter(|it| it.org == token.org);
            let earlier = saved.map(|it| (it.project, it.is_derived));
            if let Some(earlier) = earlier.or(last.map(|it| (it.project, !it.is_named))) {
                (login.project, login.is_derived) = earlier;
            }
        }
        logins.save(&memory, Some(login.clone()))?;

        let memory = Memory { team: Some(Arc::new(login.clone())), ..session.call().memory()? };
        let copy = memory.team_copy()?.ok_or_else(no_project)?.patient();
        copy.pull()?;
        let unshared = copy.local_only()?.notes;
        let may_ask = unshared > 0 && !self.no_upload && token.role > Role::Viewer;
        if self.upload || (may_ask && agrees(unshared)) {
            copy.queue_unshared()?;
        }
        let (uploaded, mut warnings) = send(&copy)?;
        warnings.extend(warn_of_split(&login));
        let only_here = copy.local_only()?;
        let result = LoggedIn {
            status: "ok",
            url: login.url,
            org: token.org,
            role: token.role,
            name: token.name,
            project: login.project,
            expires_at: token.expires_at,
            uploaded,
            local_notes: only_here.notes,
            only_here,
            warnings,
        };
        session.show(&json!(result), |_| result.render(self.upload))
    }
}

impl LoggedIn {
    fn render(&self, has_uploaded: bool) -> String {
        let Self { url, org, name, project, uploaded, only_here: here, .. } = self;
        let role = format!("{:?}", self.role).to_lowercase();
        let expiry = self.expires_at.map_or("does not expire".to_owned(), |end| {
            format!("expires on {}", end.timestamp().strftime("%Y-%m-%d at %H:%M UTC"))
        });
        let mut lines = vec![
            format!("Logged in to {url} as {name}, {role} of {org}. Notes uploaded: {uploaded}."),
            format!("The project is {project}. The token {expiry}."),
        ];
        let kinds = [
            ("notes", here.notes),
            ("links", here.links),
            ("tasks", here.tasks),
            ("chat turns", here.chat_turns),
            ("namespace entries", here.namespace_entries),
        ];
        let held = kinds.iter().filter(|(_, count)| *count > 0);
        let held: Vec<_> = held.map(|(kind, count)| format!("{kind}: {count}")).collect();
        if !held.is_empty() {
            let held = held.join(", ");
            lines.push(format!("Only on this machine, where you still find them: {held}."));
        }
        if here.notes > 0 && !has_uploaded {
            lines.push("`moorline login --upload` sends your notes to the team.".to_owned());
        }
        plain(&lines.join("\n"))
    }
}

impl Logout {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let (logins, memory) = (project(session)?.1, session.call().memory()?);
        let saved = logins.saved(&memory)?;
        let (mut warnings, mut erased) = (Vec::new(), 0);
        if let Some(copy) = memory.team_copy()?.map(TeamCopy::patient) {
            // A last try. What it leaves is reported below, and stays here.
            warnings.extend(send(&copy).map(|(_, warnings)| warnings).unwrap_or_default());
            if self.erase_copy {
                let hint = "Nothing was erased: this may be the only copy. Log out without --erase-copy, or try again.";
                let (count, warning) =
                    copy.erase_teammates_notes().map_err(|it| it.with_hint(hint))?;
                erased = count;
                warnings.extend(warning);
            }
            let unsent = copy.count_waiting()?;
            warnings.extend((unsent > 0).then(|| {
                format!("notes that were not sent, and wait here for the next login: {unsent}")
            }));
        } else if self.erase_copy {
            let hint = "Log in first, so that the server can show that it has them.";
            return Err(Failure::usage("--erase-copy needs a login", hint));
        }
        logins.save(&memory, None)?;
        if environment::variable(URL_VARIABLE).is_some() {
            warnings.push(format!("{URL_VARIABLE} is set, and stands in for a login"));
        }
        let action = if saved.is_some() { "logged_out" } else { "unchanged" };
        let result =
            json!({ "status": "ok", "action": action, "erased": erased, "warnings": warnings });
        session.show(&result, |_| match saved {
            None => "This project was not logged in.".to_owned(),
            Some(_) if self.erase_copy => format!("Logged out. Copies of teammates' notes erased: {erased}."),
            Some(_) => "Logged out. The notes stay here; the team's tasks, chat, links and namespaces stay on its server.".to_owned(),
        })
    }
}

/// A rewritten history would otherwise part a member from its team without a word.
fn warn_of_split(login: &login::Login) -> Option<String> {
    let related = login.show_project(None, &Deadline::none()).ok()?.related;
    let other = related.into_iter().find(|it| it.shares_origin)?;
    Some(format!(
        "the server's project {} has {}; if it is this one, an admin can join them with \
         `moorline project merge --server`",
        moorline_memory::quote(&other.project.name),
        other.reason
    ))
}

fn no_project() -> Failure {
    Failure::usage("a login is for one project, and this folder is none", "Give --project DIR.")
}

fn project(session: &Session) -> Result<(&Checkout, Logins)> {
    if session.caller.org != moorline_store::Org::local() {
        return Err(Failure::usage("a login takes no --org", "The token says which it is."));
    }
    let options = &session.service.options;
    let checkout = options.checkout.as_ref().ok_or_else(no_project)?;
    Ok((checkout, Logins::in_home(&options.home)))
}

fn read_token() -> Result<String> {
    let refuse = |message: String| {
        Failure::usage(message, "`moorline token create` on the server makes one.")
    };
    let token = match environment::variable(TOKEN_VARIABLE) {
        Some(token) => token,
        None if std::io::stdin().is_terminal() => rpassword::prompt_password("Token: ")
            .map_err(|error| refuse(format!("the token cannot be read: {error}")))?,
        None => terminal::read_input()?,
    };
    let token = token.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(refuse("no token was given, or more than a token".to_owned()));
    }
    Ok(token.to_owned())
}

/// Without a terminal nobody can agree.
fn agrees(notes: u64) -> bool {
    std::io::stdin().is_terminal()
        && terminal::confirm(&format!("Upload this project's notes ({notes}) to the team?"))
}

/// Sends the outbox. Gives the number of notes that the server took, and what the user should know.
fn send(copy: &TeamCopy<'_>) -> Result<(usize, Vec<String>)> {
    let unsent = || Ok::<_, Error>(copy.count_waiting()? + copy.refused()?.len());
    let (bar, before, mut done) = (ProgressBar::counting(), unsent()?, 0);
    let failure = copy.sync(|| {
        done += 1;
        bar.show("Uploading", done, before as u64);
        true
    })?;
    let mut warnings = copy.take_notices()?;
    warnings.extend(failure.map(|error| format!("{error}; the other notes wait to be sent")));
    Ok((before.saturating_sub(unsent()?), warnings))
}
