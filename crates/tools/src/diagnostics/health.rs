//! `health`.

use std::time::Duration;

use moorline_memory::Memory;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::{Call, Code, Error, Result, RunsOn, Spec, Tool};

const MODEL_PATIENCE: Duration = Duration::from_secs(2);

/// Whether the store takes writes, the model is ready and vectors are pending. Call it when a
/// result says `degraded` or a call is `unavailable`.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Health {}

#[derive(Serialize)]
pub(super) struct HealthReport {
    /// `ok`; `degraded` if search is by keyword only; `unavailable` if the store is at fault.
    status: &'static str,
    #[serde(flatten)]
    identity: Identity,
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
    const SPEC: Spec = Spec::reads("health").runs_on(RunsOn::CopyWithStatus);
    type Output = HealthReport;

    fn run(self, call: &Call) -> Result<HealthReport> {
        let embedder = &call.service.options.embedder;
        let model = embedder.model(call.deadline.cap(MODEL_PATIENCE));
        // A fault that is over is forgotten only when something is embedded.
        let model = model.map(|it| it.within(MODEL_PATIENCE));
        let ready = model.is_ok_and(|it| it.fault().is_none() || it.signature_now().is_ok());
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
        Ok(HealthReport {
            status,
            identity: Identity::of(call),
            model,
            pending_embeddings,
            degraded,
        })
    }
}

/// Takes the write lock and gives it back, so that a held one shows before a write is lost to it.
fn probe_writes(memory: &Memory) -> Result<()> {
    let (db, briefly) = (&memory.store.db, memory.deadline.within(Duration::from_secs(2)));
    match (db.rehearse(&memory.org, &briefly, |_| Ok(())), db.write_fault()) {
        (Err(moorline_sql::Error::TimedOut), _) => Err(Error::new(
            Code::Unavailable,
            "another process holds the store's write lock, so writes wait",
        )),
        // Taking the lock succeeds on a full disk too.
        (Err(fault), _) | (_, Some(fault @ moorline_sql::Error::Unavailable { .. })) => {
            Err(fault.into())
        }
        _ => Ok(()),
    }
}
