//! The tools that say how the server is doing.

use std::time::Duration;

use moorline_index::{Document, Embed, Filter, Mode, Source};
use moorline_memory::Memory;
use moorline_memory::notes::ReadScope;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::notes::view::Success;
use crate::{Call, Code, Entry, Error, Result, Spec, Tool, VERSION, catalog};

const PRODUCT: &str = "moorline";
const QUERY_MODES: [&str; 3] = ["project", "global", "hybrid"];
const MODEL_PATIENCE: Duration = Duration::from_secs(2);

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<Health>(),
        Entry::of::<ServerInfo>(),
        Entry::of::<ListScopes>(),
        Entry::of::<SelfTest>(),
    ]
}

/// Whether the store takes writes, the model is ready and vectors are pending. Call it when a
/// result says `degraded` or a call is `unavailable`.
#[derive(Deserialize, JsonSchema)]
struct Health {}

#[derive(Serialize)]
struct HealthReport {
    /// `ok`; `degraded` if search is by keyword only; `unavailable` if the store is at fault.
    status: &'static str,
    version: &'static str,
    model: ModelState,
    pending_embeddings: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

#[derive(Serialize)]
struct ModelState {
    name: String,
    ready: bool,
}

impl Tool for Health {
    const SPEC: Spec = Spec::reads("health");
    type Output = HealthReport;

    fn run(self, call: &Call) -> Result<HealthReport> {
        let embedder = &call.service.options.embedder;
        let ready = embedder.model(call.deadline.cap(MODEL_PATIENCE)).is_ok();
        let examined = call.memory().and_then(|memory| {
            probe_writes(&memory)?;
            Ok((call.pending_embeddings()?, memory.why_unembedded()))
        });
        let (status, pending_embeddings, degraded) = match examined {
            Ok((pending, faults)) => {
                (if faults.is_empty() { "ok" } else { "degraded" }, pending, faults)
            }
            Err(error) => ("unavailable", 0, vec![error.message]),
        };
        let model = ModelState { name: embedder.model_id().to_owned(), ready };
        Ok(HealthReport { status, version: VERSION, model, pending_embeddings, degraded })
    }
}

/// Takes the write lock and gives it back, so that a held one shows before a write is lost to it.
fn probe_writes(memory: &Memory) -> Result<()> {
    let (db, briefly) = (&memory.store.db, memory.deadline.within(Duration::from_secs(2)));
    match (db.rehearse(&memory.org, &briefly, |_| Ok(())), db.write_fault()) {
        (Err(moorline_db::Error::TimedOut), _) => Err(Error::new(
            Code::Unavailable,
            "another process holds the store's write lock, so writes wait",
        )),
        // Taking the lock succeeds on a full disk too.
        (Err(fault), _) | (_, Some(fault @ moorline_db::Error::Unavailable { .. })) => {
            Err(fault.into())
        }
        _ => Ok(()),
    }
}

/// This server's version, project and store, and how much it holds.
#[derive(Deserialize, JsonSchema)]
struct ServerInfo {}

#[derive(Serialize)]
struct Info {
    status: Success,
    product_name: &'static str,
    server_id: &'static str,
    version: &'static str,
    transport: &'static str,
    org: String,
    role: crate::Role,
    default_write_scope: &'static str,
    default_query_mode: &'static str,
    query_modes: [&'static str; 3],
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
    const SPEC: Spec = Spec::reads("server_info").rooted();
    type Output = Info;

    fn run(self, call: &Call) -> Result<Info> {
        let (memory, checkout, local) = (call.memory()?, call.checkout(), call.caller.is_local());
        let (project_id, name) =
            memory.projects()?.into_iter().next().map(|it| (it.id, it.name)).unzip();
        let folder_name = || Some(checkout?.root().file_name()?.to_string_lossy().into_owned());
        Ok(Info {
            status: Success::Ok,
            product_name: "Moorline",
            server_id: PRODUCT,
            version: VERSION,
            transport: if local { "stdio" } else { "http" },
            org: memory.org.to_string(),
            role: call.caller.role,
            default_write_scope: "project",
            default_query_mode: "project",
            query_modes: QUERY_MODES,
            storage_root: local.then(|| call.service.options.home.display().to_string()),
            store: local.then(|| memory.store.db.location().to_owned()),
            current_project: CurrentProject {
                project_id,
                project_name: name.or_else(folder_name),
                project_root: checkout.map(|it| it.root().display().to_string()),
                remote_url: checkout.and_then(moorline_tree::Checkout::origin),
                branch: checkout.and_then(moorline_tree::Checkout::branch),
            },
            storage_stats: Stats {
                project_notes: memory.count_notes(ReadScope::Project)?,
                global_notes: memory.count_notes(ReadScope::Global)?,
                namespaces: memory.namespaces()?.len(),
            },
        })
    }
}

/// The scopes that notes are written to and read from, with the number of notes in each.
#[derive(Deserialize, JsonSchema)]
struct ListScopes {}

#[derive(Serialize)]
struct Scopes {
    status: Success,
    server_id: &'static str,
    default_write_scope: &'static str,
    default_query_mode: &'static str,
    query_modes: [&'static str; 3],
    #[serde(rename = "scopes")]
    each: Vec<ScopeRow>,
}

#[derive(Serialize)]
struct ScopeRow {
    name: &'static str,
    status: &'static str,
    writes: bool,
    note: &'static str,
    count: u64,
}

impl Tool for ListScopes {
    const SPEC: Spec = Spec::reads("list_scopes");
    type Output = Scopes;

    fn run(self, call: &Call) -> Result<Scopes> {
        let memory = call.memory()?;
        let row = |name, scope, note| -> Result<ScopeRow> {
            let (writes, count) = (scope != ReadScope::Hybrid, memory.count_notes(scope)?);
            Ok(ScopeRow { name, status: "active", writes, note, count })
        };
        Ok(Scopes {
            status: Success::Ok,
            server_id: PRODUCT,
            default_write_scope: "project",
            default_query_mode: "project",
            query_modes: QUERY_MODES,
            each: vec![
                row("project", ReadScope::Project, "Every clone and worktree of this project.")?,
                row("global", ReadScope::Global, "Every project of the organisation.")?,
                row("hybrid", ReadScope::Hybrid, "Both, for reading.")?,
            ],
        })
    }
}

/// Write a probe, search for it and roll it back, to show that storing and finding work. Nothing
/// is kept.
#[derive(Deserialize, JsonSchema)]
struct SelfTest {}

#[derive(Serialize)]
struct SelfTestReport {
    status: &'static str,
    server_id: &'static str,
    version: &'static str,
    tool_count: usize,
    tool_names: Vec<&'static str>,
    found_by_keyword: bool,
    found_by_meaning: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for SelfTest {
    const SPEC: Spec = Spec::reads("self_test").uses_model();
    type Output = SelfTestReport;

    fn run(self, call: &Call) -> Result<SelfTestReport> {
        let memory = call.memory()?;
        let [found_by_keyword, found_by_meaning] = round_trip(&memory)?;
        let tool_names: Vec<_> = catalog::all().iter().map(|entry| entry.spec.name).collect();
        Ok(SelfTestReport {
            status: if found_by_keyword && found_by_meaning { "ok" } else { "degraded" },
            server_id: PRODUCT,
            version: VERSION,
            tool_count: tool_names.len(),
            tool_names,
            found_by_keyword,
            found_by_meaning,
            degraded: memory.why_unembedded(),
        })
    }
}

/// Whether a probe is found by one of its words, and by a paraphrase that has none of them.
fn round_trip(memory: &Memory) -> Result<[bool; 2]> {
    const COLLECTION: &str = "self-test";
    let index = &memory.store.index;
    let queries =
        [memory.query("kitten", Mode::Keyword, 1), memory.query("sleepy cat", Mode::Semantic, 1)];
    let probes =
        [("decoy", "Invoices are due in thirty days."), ("probe", "A kitten naps on the sofa.")];
    let probes = probes.map(|(key, text)| Document {
        key: key.into(),
        text: text.into(),
        ..Document::default()
    });
    let prepared = index.prepare(probes.into(), Embed::Now);
    Ok(memory.store.db.rehearse(&memory.org, &memory.deadline, |tx| {
        index.put(tx, COLLECTION, &prepared)?;
        let finds = |query| -> moorline_db::Result<bool> {
            let source = Source {
                index,
                tx,
                collections: vec![COLLECTION.into()],
                filter: Filter::default(),
            };
            Ok(moorline_index::search(query, &[source])?
                .hits
                .first()
                .is_some_and(|hit| hit.key == "probe"))
        };
        Ok([finds(&queries[0])?, finds(&queries[1])?])
    })?)
}
