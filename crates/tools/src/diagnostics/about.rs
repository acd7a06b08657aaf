//! `server_info` and `list_scopes`.

use moorline_memory::notes::ReadScope;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::results::Success;
use crate::{Call, Result, RunsOn, Spec, Tool};

#[derive(Serialize)]
struct Modes {
    default_write_scope: ReadScope,
    default_query_mode: ReadScope,
    query_modes: &'static [ReadScope],
}

const MODES: Modes = Modes {
    default_write_scope: ReadScope::Project,
    default_query_mode: ReadScope::Project,
    query_modes: ReadScope::ALL,
};

/// This server's version, project and store, and how much it holds.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ServerInfo {}

#[derive(Serialize)]
pub(super) struct Info {
    status: Success,
    product_name: &'static str,
    #[serde(flatten)]
    identity: Identity,
    org: String,
    role: crate::Role,
    #[serde(flatten)]
    modes: Modes,
    #[serde(skip_serializing_if = "Option::is_none")]
    storage_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    store: Option<String>,
    current_project: CurrentProject,
    storage_stats: Stats,
}

#[derive(Serialize)]
struct CurrentProject {
    /// Absent until the project's first write.
    #[serde(skip_serializing_if = "Option::is_none")]
    project_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    remote_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<String>,
}

#[derive(Serialize)]
struct Stats {
    project_notes: u64,
    global_notes: u64,
    namespaces: usize,
}

impl Tool for ServerInfo {
    const SPEC: Spec = Spec::reads("server_info").runs_on(RunsOn::CopyWithStatus).rooted();
    type Output = Info;

    fn run(self, call: &Call) -> Result<Info> {
        let (memory, checkout, local) = (call.memory()?, call.checkout(), call.caller.is_local());
        let (project_id, name) =
            memory.projects()?.into_iter().next().map(|it| (it.id, it.name)).unzip();
        let folder_name = || Some(checkout?.root().file_name()?.to_string_lossy().into_owned());
        Ok(Info {
            status: Success::Ok,
            product_name: "Moorline",
            identity: Identity::of(call),
            org: memory.org.to_string(),
            role: call.caller.role,
            modes: MODES,
            storage_root: local.then(|| call.service.options.home.display().to_string()),
            store: local.then(|| memory.store.db.location().to_owned()),
            current_project: CurrentProject {
                project_id,
                project_name: name.or_else(folder_name),
                project_root: checkout.map(|it| it.root().display().to_string()),
                remote_url: checkout.and_then(|it| it.origin().ok()?),
                branch: checkout.and_then(moorline_tree::Checkout::branch),
            },
            storage_stats: Stats {
                project_notes: memory.notes().count(ReadScope::Project)?,
                global_notes: memory.notes().count(ReadScope::Global)?,
                namespaces: memory.namespaces().all()?.len(),
            },
        })
    }
}

/// The scopes that notes are written to and read from, with the number of notes in each.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ListScopes {}

#[derive(Serialize)]
pub(super) struct Scopes {
    status: Success,
    #[serde(flatten)]
    identity: Identity,
    #[serde(flatten)]
    modes: Modes,
    scopes: Vec<ScopeRow>,
}

#[derive(Serialize)]
struct ScopeRow {
    name: ReadScope,
    status: &'static str,
    writes: bool,
    note: &'static str,
    count: u64,
}

impl Tool for ListScopes {
    const SPEC: Spec = Spec::reads("list_scopes").runs_on(RunsOn::CopyWithStatus);
    type Output = Scopes;

    fn run(self, call: &Call) -> Result<Scopes> {
        let memory = call.memory()?;
        let row = |scope, note| -> Result<ScopeRow> {
            let (writes, count) = (scope != ReadScope::Hybrid, memory.notes().count(scope)?);
            Ok(ScopeRow { name: scope, status: "active", writes, note, count })
        };
        Ok(Scopes {
            status: Success::Ok,
            identity: Identity::of(call),
            modes: MODES,
            scopes: vec![
                row(ReadScope::Project, "Every clone and worktree of this project.")?,
                row(ReadScope::Global, "Every project of the organisation.")?,
                row(ReadScope::Hybrid, "Both, for reading.")?,
            ],
        })
    }
}
