//! `chatlog_search`.

use moorline_memory::chat::ChatFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Shown;
use crate::arguments::{Count, Mode, Moment, Name, Phrase, as_metadata};
use crate::reranking::Reranking;
use crate::results::rounded;
use crate::{Call, Result, RunsOn, Spec, Tool};

/// Search this project's chat history, by meaning and by exact words; a date or a speaker named in
/// the query counts. chatlog_get shows a hit's neighbours. For notes use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct ChatlogSearch {
    /// A question or exact words; an empty one lists the latest turns
    #[schemars(extend("x-blank-is-empty" = true))]
    query: Phrase,
    /// Up to 100
    #[serde(default)]
    k: Count<8, 100>,
    /// Only this conversation
    conversation_id: Option<Name>,
    /// Said from
    since: Option<Moment>,
    /// Said up to
    until: Option<Moment>,
    /// Default hybrid
    mode: Option<Mode>,
    /// The same as `mode`
    #[schemars(extend("x-unlisted" = true))]
    search_mode: Option<Mode>,
    /// Slower, more exact
    #[serde(default)]
    rerank: bool,
    #[serde(flatten)]
    labels: Labels,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Labels {
    /// Only turns written with this host_agent
    host_agent: Option<Name>,
    /// Only turns written with this provider
    provider: Option<Name>,
    /// Only turns written with this model_id
    model_id: Option<Name>,
    /// Only turns written with this agent_id
    agent_id: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct ChatHits {
    results: Vec<Shown>,
    count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence_state: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for ChatlogSearch {
    const SPEC: Spec = Spec::reads("chatlog_search")
        .runs_on(RunsOn::list("results", &["id"], &["-score", "-created_at"]))
        .uses_model();
    type Output = ChatHits;

    fn limit(&self) -> usize {
        self.k.0
    }

    fn run(self, call: &Call) -> Result<ChatHits> {
        let filter = ChatFilter {
            conversation_id: self.conversation_id.map(String::from),
            since: self.since.map(|since| since.0.start),
            until: self.until.map(|until| until.0.end),
            labels: as_metadata(&self.labels),
        };
        let memory = call.memory()?;
        if self.query.is_empty() {
            let latest = memory.chat().latest_turns(&filter, self.k.0)?.into_iter();
            let results: Vec<Shown> = latest.map(|turn| Shown::brief(turn, None, "")).collect();
            let count = results.len();
            return Ok(ChatHits { results, count, confidence_state: None, degraded: Vec::new() });
        }
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.k.0 };
        let query = memory.query(
            &self.query,
            self.mode.or(self.search_mode).unwrap_or_default().into(),
            reranking.pool(),
        );
        let mut ranking = memory.chat().rank_turns(&query, &filter)?;
        ranking.degraded.extend(reranking.apply(call, &mut ranking.hits, |hit| hit));
        let mut turns = memory
            .chat()
            .turns(&ranking.hits.iter().map(|hit| hit.key.clone()).collect::<Vec<_>>())?;
        let results: Vec<Shown> = (ranking.hits.iter())
            .filter_map(|hit| {
                let turn = turns.swap_remove(turns.iter().position(|turn| turn.id == hit.key)?);
                Some(Shown {
                    score: Some(rounded(hit.score)),
                    ..Shown::brief(turn, Some(&hit.passage), &self.query)
                })
            })
            .collect();
        let confidence_state = Some(ranking.confidence.as_str());
        Ok(ChatHits { count: results.len(), results, confidence_state, degraded: ranking.degraded })
    }
}
