//! `memory_search` without a namespace.

use moorline_memory::notes::{Found, Item, Note, NoteFilter, ReadScope, Search};
use moorline_memory::when::When;
use moorline_moored::Freshness;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::record::{Record, column, has_type, is_hidden_from, m3_type, scope};
use crate::arguments::{Count, Mode, Moment, Name, Phrase};
use crate::compat::refuse_if;
use crate::notes::search::lanes;
use crate::notes::view::Lanes;
use crate::results::rounded;
use crate::{Call, Result, Spec, Tool};

/// Without `namespace`, search the project's and the global notes with M3's arguments.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct MemorySearch {
    /// A question or exact words
    query: Phrase,
    /// Up to 100
    #[serde(default)]
    k: Count<8, 100>,
    /// Default hybrid
    search_mode: Option<Mode>,
    /// Only this M3 type
    type_filter: Option<Name>,
    /// Only this agent's
    agent_filter: Option<Name>,
    /// Only this person's
    user_id: Option<Name>,
    /// Only this M3 scope
    scope: Option<Name>,
    /// Only this conversation's
    conversation_id: Option<Name>,
    /// Leaves out what other agents wrote in the scope `agent`
    requesting_agent: Option<Name>,
    /// Only this variant
    variant: Option<Name>,
    /// Also the notes that have a variant
    #[serde(default)]
    include_bench_data: bool,
    /// Also the type `scratchpad`
    #[serde(default)]
    include_scratchpad: bool,
    /// As believed at this time
    as_of: Option<Moment>,
    /// Show each lane's rank
    #[serde(default)]
    explain: bool,
    /// Only 0
    recency_bias: Option<f64>,
    /// Only false
    #[serde(default)]
    adaptive_k: bool,
    /// Not needed: results are always records
    #[serde(rename = "as_records")]
    _as_records: Option<bool>,
}

#[derive(Serialize)]
pub(crate) struct Hits {
    count: usize,
    items: Vec<Scored>,
    query: String,
    grade_with: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

#[derive(Serialize)]
struct Scored {
    #[serde(flatten)]
    record: Record,
    score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Lanes>,
}

impl MemorySearch {
    fn admits(&self, note: &Note) -> bool {
        let is = |wanted: &Option<Name>, value: Option<&str>| {
            wanted.as_deref().is_none_or(|it| Some(it) == value)
        };
        let (agent, variant) = (column(note, "agent_id"), column(note, "variant"));
        let time = |name| Some(column(note, name)?.parse::<When>().ok()?.start);
        let was_valid = |Moment(at): Moment| {
            time("valid_from").is_none_or(|it| it <= at.end)
                && time("valid_to").is_none_or(|it| at.start < it)
        };
        has_type(note, self.type_filter.as_deref())
            && is(&self.agent_filter, agent)
            && is(&self.user_id, note.origin.user_id.as_deref())
            && is(&self.scope, Some(scope(note)))
            && is(&self.conversation_id, column(note, "conversation_id"))
            && !is_hidden_from(note, self.requesting_agent.as_deref())
            && is(&self.variant, variant)
            && (variant.is_none() || self.variant.is_some() || self.include_bench_data)
            && (self.include_scratchpad
                || self.type_filter.is_some()
                || m3_type(note) != "scratchpad")
            && self.as_of.is_none_or(was_valid)
    }
}

impl Tool for MemorySearch {
    const SPEC: Spec = Spec::reads("memory_search").rooted().uses_model();
    type Output = Hits;

    fn check(&self, _: &Call) -> Result<()> {
        refuse_if(
            self.recency_bias.is_some_and(|it| it != 0.0),
            "`recency_bias`",
            "notes are not ranked by their age",
        )?;
        refuse_if(self.adaptive_k, "`adaptive_k`", "a list is cut only at `k`")
    }

    fn run(self, call: &Call) -> Result<Hits> {
        let notes = call.moored_notes()?;
        let filter =
            NoteFilter { as_of: self.as_of.map(|it| it.0.as_of()), ..NoteFilter::default() };
        let search = Search {
            query: &self.query,
            scope: ReadScope::Hybrid,
            limit: self.k.0,
            filter,
            notes: true,
            docs: None,
        };
        let mode = self.search_mode.unwrap_or_default().into();
        let findings = notes.memory().notes().search_among(&search, mode, |it| self.admits(it))?;
        let scored = findings.found.into_iter().filter_map(|Found { item, hit }| {
            let Item::Note(note, _) = item else { return None };
            let freshness = notes.freshness(&note).map(Freshness::brief);
            let score = rounded(hit.score * freshness.as_ref().map_or(1.0, Freshness::weight));
            let explanation = self.explain.then(|| lanes(&hit));
            Some((
                note.id.clone(),
                Scored { record: Record::new(&note, freshness), score, explanation },
            ))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        let (grade_with, items): (Vec<_>, Vec<_>) = scored.into_iter().unzip();
        Ok(Hits {
            count: items.len(),
            items,
            query: self.query.into(),
            grade_with,
            degraded: findings.degraded,
        })
    }
}
