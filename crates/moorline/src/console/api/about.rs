//! Who is looking, at which project, and which clients are connected to it.

use std::time::Duration;

use moorline_tools::{Call, Error, Result, Role, VERSION};
use serde::Serialize;

use crate::setup::{self, Client, Registration};

/// The page waits for this before it shows anything.
const TEAM_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub(super) struct About {
    version: &'static str,
    org: String,
    role: Role,
    name: Option<String>,
    /// Absent until the project's first write.
    project_id: Option<String>,
    project: Option<String>,
    root: Option<String>,
    branch: Option<String>,
    team: Option<Team>,
}

/// A login, as its server sees it just now.
#[derive(Serialize)]
struct Team {
    url: String,
    org: Option<String>,
    project: String,
    role: Option<Role>,
    fault: Option<String>,
}

pub(super) fn about(call: &Call) -> Result<About> {
    let (memory, checkout) = (call.memory()?, call.checkout());
    let (project_id, name) =
        memory.projects()?.into_iter().next().map(|it| (it.id, it.name)).unzip();
    let folder_name = || Some(checkout?.root().file_name()?.to_string_lossy().into_owned());
    let team = call.login()?.map(|login| {
        let role = login.role(&call.deadline.within(TEAM_PATIENCE));
        Team {
            role: role.as_ref().ok().copied(),
            fault: role.err().map(|Error { message, .. }| message),
            url: login.url,
            org: login.org,
            project: login.project,
        }
    });
    Ok(About {
        version: VERSION,
        org: memory.org.to_string(),
        role: call.caller.role,
        name: memory.author,
        project_id,
        project: name.or_else(folder_name),
        root: checkout.map(|it| it.root().display().to_string()),
        branch: checkout.and_then(moorline_tree::Checkout::branch),
        team,
    })
}

#[derive(Serialize)]
pub(super) struct Connection {
    title: &'static str,
    is_registered: bool,
    has_hooks: bool,
    has_run_hook: bool,
    /// Why its settings cannot be read.
    fault: Option<String>,
}

/// The clients that are installed on this machine. A server's are not its callers' business.
pub(super) fn clients(call: &Call) -> Vec<Connection> {
    let options = &call.service.options;
    let home = options.user_home.as_deref().filter(|_| call.caller.is_local());
    let connection = |client: &Client| {
        let entry = Registration::of(client);
        Connection {
            title: client.title,
            is_registered: matches!(entry, Ok(Some(_))),
            has_hooks: client.files.iter().any(|(_, part)| part.is_hooks()),
            has_run_hook: setup::has_run_hook(&options.home, client.name),
            fault: entry.err(),
        }
    };
    let all = home.map(setup::clients).unwrap_or_default();
    all.iter().filter(|it| it.is_installed).map(connection).collect()
}
