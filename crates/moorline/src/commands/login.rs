//! `login` and `logout`: keeping one project's memory on a team's server.

use std::io::IsTerminal;
use std::sync::Arc;

use clap::Args;
use moorline_memory::Memory;
use moorline_store::Deadline;
use moorline_team::{Address, Role, login};
use moorline_tools::{Code, Error};
use moorline_tree::Checkout;
use serde_json::json;

use crate::environment;
use crate::failure::{Failure, Result};
use crate::logins::{self, Logins, TOKEN_VARIABLE, URL_VARIABLE};
use crate::session::Session;
use crate::terminal::{self, ProgressBar, line};

#[derive(Args)]
pub(super) struct Login {
    /// The server's address. The token is read from `MOORLINE_TOKEN`, a prompt or standard input
    url: String,
    /// The project's name on the server [default: its origin, or else its folder's name]
    #[arg(long)]
    name: Option<String>,
    /// Send the project's existing notes to the team, without asking
    #[arg(long, visible_alias = "yes", short = 'y')]
    upload: bool,
    /// Keep them on this machine, without asking
    #[arg(long, conflicts_with = "upload")]
    no_upload: bool,
}

impl Login {
    pub(super) fn run(self, session: &Session) -> Result<()> {
        let (checkout, logins) = project(session)?;
        let url = Address::parse(&self.url)?.to_string();
        let project = self.name.unwrap_or_else(|| logins::project_name(checkout));
        let mut login =
            login::Login { url, token: read_token()?, project, org: None, author: None };
        let token = login.identify(&Deadline::none())?;
        (login.org, login.author) = (Some(token.org.clone()), Some(token.name.clone()));
        if self.upload && token.role == Role::Viewer {
            return Err(Error::new(Code::Forbidden, "a viewer's token cannot upload notes").into());
        }

        let memory = Memory { team: Some(Arc::new(login.clone())), ..session.call().memory()? };
        let place = |it: &login::Login| (it.url.clone(), it.org.clone(), it.project.clone());
        // What waited for one team must not be sent to another.
        if logins.saved(checkout)?.is_some_and(|earlier| place(&earlier) != place(&login)) {
            memory.leave_team()?;
        }
        logins.save(checkout, Some(login.clone()))?;
        memory.pull()?;

        let unshared = memory.count_unshared()?;
        let may_ask = unshared > 0 && !self.no_upload && token.role > Role::Viewer;
        let uploaded = if self.upload || (may_ask && agrees(unshared)) {
            memory.queue_unshared()?
        } else {
            0
        };
        let mut warnings = if token.role > Role::Viewer { send(&memory)? } else { Vec::new() };
        let unshared = memory.count_unshared()?;
        warnings.extend((unshared > 0 && !self.no_upload).then(|| {
            format!("notes that are only on this machine: {unshared}; `login --upload` sends them")
        }));
        let result = json!({
            "status": "ok", "url": login.url, "org": token.org, "role": token.role, "name": token.name,
            "project": login.project, "uploaded": uploaded, "local_notes": unshared, "warnings": warnings,
        });
        session.show(&result, |result| {
            let [url, name, role, org] =
                ["url", "name", "role", "org"].map(|key| line(&result[key]));
            format!("Logged in to {url} as {name}, {role} of {org}. Notes uploaded: {uploaded}.")
        })
    }
}

pub(super) fn logout(session: &Session) -> Result<()> {
    let (checkout, logins) = project(session)?;
    let (saved, memory) = (logins.saved(checkout)?, session.call().memory()?);
    // A last try. What it leaves is reported below, and stays here.
    let mut warnings = memory.send_outbox(|| true).unwrap_or_default();
    logins.save(checkout, None)?;
    let unsent = memory.leave_team()?;
    warnings.extend(
        (unsent > 0).then(|| format!("notes that were never sent, and stay here: {unsent}")),
    );
    if environment::variable(URL_VARIABLE).is_some() {
        warnings.push(format!("{URL_VARIABLE} is set, and stands in for a login"));
    }
    let action = if saved.is_some() { "logged_out" } else { "unchanged" };
    session.show(&json!({ "status": "ok", "action": action, "warnings": warnings }), |_| {
        String::from(if saved.is_some() {
            "Logged out."
        } else {
            "This project was not logged in."
        })
    })
}

fn project(session: &Session) -> Result<(&Checkout, Logins)> {
    if session.caller.org != moorline_store::Org::local() {
        return Err(Failure::usage("a login takes no --org", "The token says which it is."));
    }
    let options = &session.service.options;
    let checkout = options.checkout.as_ref().ok_or_else(|| {
        Failure::usage("a login is for one project, and this folder is none", "Give --project DIR.")
    })?;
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

fn send(memory: &Memory) -> Result<Vec<String>> {
    let (bar, total, mut done) = (ProgressBar::counting(), memory.count_waiting()?, 0);
    let refusals = memory.send_outbox(|| {
        done += 1;
        bar.show("Uploading", done, total);
        true
    })?;
    memory.pull()?;
    Ok(refusals)
}
