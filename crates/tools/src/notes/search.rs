//! `semantic_search`.

use moorline_index::{Confidence, Hit};
use moorline_memory::notes::{self, Found, ReadScope, Search, Tier};
use moorline_moored::{Freshness, MooredNotes};
use moorline_pages::Pages;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::filters::Filters;
use super::view::{self, Item, Lanes};
use crate::arguments::{Count, Phrase};
use crate::reranking::Reranking;
use crate::results::{Success, rounded};
use crate::{Call, Result, Spec, Tool};

const GLOBAL_HINT: &str = "Global notes match too: search with scope \"hybrid\".";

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
    /// Default all, which leaves out history (commits)
    source_filter: Option<SourceFilter>,
    #[serde(flatten)]
    filters: Filters,
    #[serde(flatten)]
    room: view::Budget,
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
    History,
    All,
}

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub status: Success,
    pub query: String,
    pub scope: ReadScope,
    pub result_count: usize,
    pub items: Vec<Item>,
    pub confidence_state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub degraded: Vec<String>,
}

impl Results {
    /// Whether there are hits, of which probably none answers the query.
    pub fn is_doubtful(&self) -> bool {
        self.confidence_state == Confidence::Low.as_str() && !self.items.is_empty()
    }
}

impl Tool for SemanticSearch {
    const SPEC: Spec = Spec::reads("semantic_search").listed().rooted().uses_model();
    type Output = Results;

    fn check(&self, _: &Call) -> Result<()> {
        if self.source_filter == Some(SourceFilter::History) {
            self.filters.check_for_commits(self.scope)?;
        }
        self.filters.check()
    }

    fn is_local(&self, _: &Call) -> Result<bool> {
        Ok(self.scope == ReadScope::Global
            || matches!(self.source_filter, Some(SourceFilter::Markdown | SourceFilter::History)))
    }

    fn run(self, call: &Call) -> Result<Results> {
        if self.source_filter == Some(SourceFilter::History) {
            return self.in_history(call);
        }
        let mut filter = self.filters.into_filter();
        // Asking for handoffs by kind would otherwise find nothing.
        if filter.tiers.is_empty() && !filter.kinds.contains(&notes::Kind::Handoff) {
            filter.tiers = vec![Tier::Durable, Tier::Reference];
        }
        let workspace =
            call.workspace().filter(|_| self.source_filter != Some(SourceFilter::Notes));
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.limit.0 };
        let mut findings = call.memory()?.notes().search(&Search {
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
        let notes = call.moored_notes()?;
        let pages = call.pages().ok().map(Pages::for_hits);
        let mut listed: Vec<_> = findings
            .found
            .into_iter()
            .map(|found| listed(found, &notes, pages.as_ref(), self.explain))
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
            confidence_state: findings.confidence.as_str().to_owned(),
            hint: findings.global_notes_match.then(|| GLOBAL_HINT.to_owned()),
            degraded: findings.degraded,
        })
    }
}

impl SemanticSearch {
    fn in_history(self, call: &Call) -> Result<Results> {
        let filter = self.filters.into_filter();
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.limit.0 };
        let mut findings = call.search_history(&moorline_history::Search {
            query: &self.query,
            limit: reranking.pool(),
            since: filter.since.map(|it| it.0),
            until: filter.until.into_iter().chain(filter.as_of).map(|it| it.0).min(),
        })?;
        findings.degraded.extend(reranking.apply(call, &mut findings.found, |it| &mut it.hit));
        let listed = findings.found.into_iter().map(|found| {
            let (score, explain) =
                (Some(rounded(found.hit.score)), self.explain.then(|| lanes(&found.hit)));
            (Item { score, explain, ..Item::of_commit(&found) }, found.hit.passage)
        });
        let items = view::summarise(listed.collect(), &self.query, self.room);
        Ok(Results {
            status: Success::Ok,
            query: self.query.into(),
            scope: self.scope,
            result_count: items.len(),
            items,
            confidence_state: findings.confidence.as_str().to_owned(),
            hint: None,
            degraded: findings.degraded,
        })
    }
}

pub(crate) fn lanes(hit: &Hit) -> Lanes {
    Lanes {
        keyword_rank: hit.keyword_rank,
        dense_rank: hit.dense_rank,
        similarity: hit.similarity.map(rounded),
    }
}

fn listed(
    Found { item, hit }: Found,
    notes: &MooredNotes,
    pages: Option<&Pages>,
    explain: bool,
) -> (Item, String) {
    let explain = explain.then(|| lanes(&hit));
    let passage = match &item {
        // The index may hold a credential that the note no longer shows.
        notes::Item::Note(note, _) if !note.text.content.contains(&hit.passage) => {
            note.text.content.clone()
        }
        _ => hit.passage,
    };
    let mut item = match item {
        notes::Item::Note(note, links) => Item::of_note(&note)
            .with_links(links)
            .with_freshness(notes.freshness(&note).map(Freshness::brief)),
        notes::Item::Block(block) => {
            Item::of_block(&block).with_freshness(pages.and_then(|it| it.freshness(&block)))
        }
    };
    item.score = Some(rounded(hit.score * item.freshness().map_or(1.0, Freshness::weight)));
    item.explain = explain;
    (item, passage)
}
