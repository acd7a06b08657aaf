//! A query, analysed and embedded before any transaction begins.

use std::time::{Duration, UNIX_EPOCH};

use moorline_embed::Embedder;
use moorline_scoring::analysis::QueryTerms;
use moorline_scoring::conversation::Cues;
use moorline_sql::Deadline;

use super::query_vector::QueryVector;
use crate::embedding::with_timeout;

/// How long a query waits for a model that is on disk.
pub(super) const MODEL_PATIENCE: Duration = Duration::from_secs(2);

/// Which lanes rank.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// Words and meaning.
    #[default]
    Hybrid,
    /// Meaning alone; words stand in while there are no vectors to search.
    Semantic,
    /// Words alone. The model is not touched.
    Keyword,
}

/// What to search for.
#[derive(Debug, Clone)]
pub struct Query {
    pub(super) cues: Cues,
    pub(super) terms: QueryTerms,
    pub(super) mode: Mode,
    pub(super) limit: usize,
    pub(super) embedder: Embedder,
    /// The query's vector, or why it has none. Absent in keyword mode.
    pub(super) vector: Option<Result<QueryVector, String>>,
}

impl Query {
    /// Analyses and embeds `text`. Without a model the search is by keyword, and says so.
    pub fn new(
        text: &str,
        mode: Mode,
        limit: usize,
        embedder: &Embedder,
        deadline: &Deadline,
    ) -> Self {
        Self::impatient(text, mode, limit, (embedder, MODEL_PATIENCE), deadline)
    }

    /// The same, waiting for the model only as long as is given with it.
    pub fn impatient(
        text: &str,
        mode: Mode,
        limit: usize,
        (embedder, patience): (&Embedder, Duration),
        deadline: &Deadline,
    ) -> Self {
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
        let vector = (mode != Mode::Keyword).then(|| {
            let model = embedder.model(patience).map_err(|reason| reason.to_string())?;
            QueryVector::of(text, &with_timeout(&model, deadline))
                .map_err(|error| error.to_string())
        });
        Self {
            cues: Cues::new(text, now),
            terms: QueryTerms::new(text),
            mode,
            limit,
            embedder: embedder.clone(),
            vector,
        }
    }

    /// The same query, matching `terms` in place of the words of its text.
    pub fn with_terms(self, terms: QueryTerms) -> Self {
        Self { terms, ..self }
    }

    /// Whether the model has given it a vector.
    pub fn has_meaning(&self) -> bool {
        matches!(self.vector, Some(Ok(_)))
    }

    /// The same query for another number of hits, without embedding it again.
    pub fn with_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }
}
