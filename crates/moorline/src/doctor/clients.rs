//! Each client's server, started as that client would start it, and its hooks.

use std::path::Path;

use serde_json::json;

use super::{Check, round_trip};
use crate::environment;
use crate::session::Session;
use crate::setup::{self, Client, Edit, Launch, Registration};
use crate::terminal::line;

const SET_UP: &str = "Run `moorline setup`.";

pub(super) fn check(session: Option<&Session>) -> Vec<Check> {
    let clients = std::env::home_dir().map(|home| setup::clients(&home)).unwrap_or_default();
    let installed = clients.iter().filter(|it| it.is_installed);
    let mut checks: Vec<Check> = installed.map(|it| check_client(it, session)).collect();
    if checks.is_empty() {
        let fix = "Run `moorline setup --client NAME`.";
        checks.push(Check::warning("clients", "no MCP client was found", fix));
    }
    checks
}

fn check_client(client: &Client, session: Option<&Session>) -> Check {
    let name = client.title;
    let entry = match Registration::of(client) {
        Err(why) => {
            let file = client.files.first().map(|(path, _)| path.display().to_string());
            let detail = format!("{} cannot be read: {why}", file.unwrap_or_default());
            return Check::fault(name, detail, "Correct the file, then run `moorline setup`.");
        }
        Ok(None)
            if session
                .is_some_and(|it| setup::has_run_hook(&it.service.options.home, client.name)) =>
        {
            return Check::ok(
                name,
                "has no entry for Moorline, but runs its hooks, as the plugin does",
            );
        }
        Ok(None) => return Check::warning(name, "Moorline is not registered", SET_UP),
        Ok(Some(Registration { url: Some(_), .. })) => {
            return Check::ok(name, "connects to a team's server");
        }
        Ok(Some(entry)) => entry,
    };
    let program = &entry.command;
    if !Path::new(program).is_file() && environment::on_path(program).is_none() {
        return Check::fault(
            name,
            format!("it would start {program}, which does not exist"),
            SET_UP,
        );
    }
    let objection =
        session.and_then(|it| check_server(client, &entry, it).or_else(|| check_hooks(client, it)));
    objection.unwrap_or_else(|| Check::ok(name, format!("starts {program}")))
}

fn check_server(client: &Client, entry: &Registration, session: &Session) -> Option<Check> {
    // If it cannot be had here either, an earlier check has said why.
    let ours = session.run("server_info", json!({})).ok()?;
    let Some((_, theirs)) = round_trip::call(entry.command(client.name), "server_info") else {
        let detail = format!(
            "{} does not answer when it is started as this client starts it",
            entry.command
        );
        return Some(Check::fault(client.title, detail, SET_UP));
    };
    if theirs["status"] == "error" {
        return Some(Check::fault(client.title, line(&theirs["message"]), line(&theirs["hint"])));
    }
    (theirs["store"] != ours["store"]).then(|| {
        let (theirs, ours) = (line(&theirs["store"]), line(&ours["store"]));
        let fix = "Run `moorline setup`, or put `store.url` in the settings. `moorline export` and `import` bring over its notes.";
        Check::fault(client.title, format!("it uses a second store, {theirs}, and not {ours}"), fix)
    })
}

fn check_hooks(client: &Client, session: &Session) -> Option<Check> {
    let (path, part) = client.files.iter().find(|(_, part)| part.is_hooks())?;
    let edit = Edit { client, path, part: *part, launch: Some(&Launch::of_this_program()) };
    if edit.preview() != Ok(None) {
        let detail = "the server is registered, but its hooks are missing or out of date";
        return Some(Check::warning(client.title, detail, SET_UP));
    }
    (!setup::has_run_hook(&session.service.options.home, client.name)).then(|| {
        let fix = client.step_left.unwrap_or("Restart it, and begin a session.");
        Check::warning(client.title, "the server works, but its hooks have never run", fix)
    })
}
