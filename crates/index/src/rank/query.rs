//! A query, analysed and embedded before any transaction begins.

use std::time::{Duration, UNIX_EPOCH};

use moorline_db::Deadline;
use moorline_embed::Embedder;
use moorline_search::analysis::QueryTerms;
use moorline_search::conversation::Cues;

use super::meaning::Meaning;
use crate::embedding::hurried;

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
    pub(super) meaning: Option<Result<Meaning, String>>,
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
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
        let meaning = (mode != Mode::Keyword).then(|| {
            let model = embedder.model(MODEL_PATIENCE).map_err(|reason| reason.to_string())?;
            Meaning::of(text, &hurried(&model, deadline)).map_err(|error| error.to_string())
        });
        Self {
            cues: Cues::new(text, now),
            terms: QueryTerms::new(text),
            mode,
            limit,
            embedder: embedder.clone(),
            meaning,
        }
    }

    /// Whether the model has given it a vector.
    pub fn has_meaning(&self) -> bool {
        matches!(self.meaning, Some(Ok(_)))
    }

    /// The same query for another number of hits, without embedding it again.
    pub fn with_limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }
}
