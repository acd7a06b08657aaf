//! `semantic_search`.

use moorline_memory::notes::{self, Found, ReadScope, Search, Tier};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::view::{self, Item, Lanes};
use crate::anchors::{Detail, Surveyor};
use crate::arguments::{Count, Phrase};
use crate::reranking::Reranking;
use crate::results::{Success, rounded};
use crate::{Call, Result, Spec, Tool};

/// Enough to put a stale note below one that fusion ranked next to it.
const STALE_WEIGHT: f32 = 0.8;

/// Search saved notes and the repository's Markdown, by meaning and by exact words. Use
/// source_filter:"notes" for what was decided. Handoffs are hidden unless
/// tier_filter:["episodic"]; to resume work use recent_context.
#[derive(Deserialize, JsonSchema)]
pub(super) struct SemanticSearch {
    /// A question or exact words
    query: Phrase,
    /// hybrid: project and global
    #[serde(default)]
    scope: ReadScope,
    /// Up to 50
    #[serde(default)]
    limit: Count<5, 50>,
    /// Default all
    source_filter: Option<SourceFilter>,
    #[serde(flatten)]
    filters: Filters,
    #[serde(flatten)]
    room: view::Room,
    /// Show each lane's rank
    #[serde(default)]
    explain: bool,
    /// Slower, more exact
    #[serde(default)]
    rerank: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SourceFilter {
    Notes,
    Markdown,
    All,
}

#[derive(Serialize)]
pub(super) struct Results {
    status: Success,
    query: String,
    scope: ReadScope,
    result_count: usize,
    items: Vec<Item>,
    confidence_state: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for SemanticSearch {
    const SPEC: Spec = Spec::reads("semantic_search").listed().rooted().uses_model();
    type Output = Results;

    fn check(&self, _: &Call) -> Result<()> {
        self.filters.check()
    }

    fn run(self, call: &Call) -> Result<Results> {
        let mut filter = self.filters.into_filter();
        // Asking for handoffs by kind would otherwise find nothing.
        if filter.tiers.is_empty() && !filter.kinds.contains(&notes::Kind::Handoff) {
            filter.tiers = vec![Tier::Durable, Tier::Reference];
        }
        let workspace =
            call.workspace().filter(|_| self.source_filter != Some(SourceFilter::Notes));
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.limit.0 };
        let mut findings = call.memory()?.search(&Search {
            query: &self.query,
            scope: self.scope,
            limit: reranking.pool(),
            filter,
            notes: self.source_filter != Some(SourceFilter::Markdown),
            docs: workspace.as_ref().map(|workspace| workspace.tree.docs()),
        })?;
        findings
            .degraded
            .extend(reranking.apply(call, &mut findings.found, |found| &mut found.hit));
        let surveyor = call.surveyor()?;
        let mut listed: Vec<_> = findings
            .found
            .into_iter()
            .map(|found| listed(found, &surveyor, self.explain))
            .collect();
        // After the cut-off, so that being stale moves a note down and never out.
        listed.sort_by(|a, b| b.0.score.unwrap_or(0.0).total_cmp(&a.0.score.unwrap_or(0.0)));
        let items = view::summarise(listed, &self.query, self.room);
        Ok(Results {
            status: Success::Ok,
            query: self.query.into(),
            scope: self.scope,
            result_count: items.len(),
            items,
            confidence_state: findings.confidence.as_str(),
            degraded: findings.degraded,
        })
    }
}

fn listed(Found { item, hit }: Found, surveyor: &Surveyor, explain: bool) -> (Item, String) {
    let mut item = match item {
        notes::Item::Note(note, links) => Item::of_note(&note)
            .with_links(links)
            .with_freshness(surveyor.freshness(&note, Detail::Brief)),
        notes::Item::Block(block) => Item::of_block(&block),
    };
    let is_stale = item.freshness().is_some_and(|it| it.state.is_stale());
    item.score = Some(rounded(if is_stale { hit.score * STALE_WEIGHT } else { hit.score }));
    item.explain = explain.then(|| Lanes {
        keyword_rank: hit.keyword_rank,
        dense_rank: hit.dense_rank,
        similarity: hit.similarity.map(rounded),
    });
    (item, hit.passage)
}
