//! `self_test`.

use moorline_index::{Document, Embed, Filter, Mode, Source};
use moorline_memory::Memory;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Identity;
use crate::{Call, Result, RunsOn, Spec, Tool, catalog};

/// Write a probe, search for it and roll it back, to show that storing and finding work. Nothing
/// is kept.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SelfTest {}

#[derive(Serialize)]
pub(super) struct SelfTestReport {
    status: &'static str,
    #[serde(flatten)]
    identity: Identity,
    tool_count: usize,
    tool_names: Vec<&'static str>,
    found_by_keyword: bool,
    found_by_meaning: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for SelfTest {
    const SPEC: Spec = Spec::reads("self_test").runs_on(RunsOn::CopyWithStatus).uses_model();
    type Output = SelfTestReport;

    fn run(self, call: &Call) -> Result<SelfTestReport> {
        let memory = call.memory()?;
        let [found_by_keyword, found_by_meaning] = round_trip(&memory)?;
        let tool_names: Vec<_> = catalog::all().iter().map(|entry| entry.spec.name).collect();
        Ok(SelfTestReport {
            status: if found_by_keyword && found_by_meaning { "ok" } else { "degraded" },
            identity: Identity::of(call),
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
    let prepared = index.prepare(probes.into(), Embed::Now, &memory.deadline);
    Ok(memory.store.db.rehearse(&memory.org, &memory.deadline, |tx| {
        index.put(tx, COLLECTION, &prepared)?;
        let finds = |query| -> moorline_sql::Result<bool> {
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
