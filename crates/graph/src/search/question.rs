//! A question, made ready before any transaction begins.

use std::time::Duration;

use moorline_index::{Mode, Query};
use moorline_scoring::analysis::{Field, QueryTerms};
use moorline_scoring::code;
use moorline_sql::Deadline;
use moorline_tree::Result;

use crate::Graph;

/// So few missing vectors, as after an edit or in a small project, are made before the search.
const EMBEDDED_FIRST: u64 = 24;
/// For the model to load, and for those vectors.
const PATIENCE: Duration = Duration::from_millis(700);

/// What a term counts for in each field, when the index picks the files to read.
pub(super) const FIELDS: [(Field, f32); 3] =
    [(Field::Text, 1.0), (Field::Declared, 0.3), (Field::Path, 0.5)];

/// A name, a question or a whole report to find code by.
pub struct Question {
    pub(crate) text: String,
    pub(crate) words: code::Question,
    pub(super) query: Query,
    pub(super) history: Vec<(String, f32)>,
    pub(super) degraded: Option<String>,
}

impl Graph {
    /// Analyses `text`, and embeds its first line if the files have their vectors. Call it after a
    /// refresh.
    pub fn question(&self, text: &str, deadline: &Deadline) -> Result<Question> {
        let (words, pending) = (code::Question::new(text), self.pending(deadline)?);
        // The files that have vectors would be favoured over those that wait for them.
        let is_backlog = pending > EMBEDDED_FIRST;
        let mode = if is_backlog { Mode::Keyword } else { Mode::Hybrid };
        let patience = deadline.within(deadline.cap(2 * PATIENCE) / 2);
        let model = (self.tree().embedder(), patience.cap(PATIENCE));
        let query = Query::impatient(&words.headline, mode, 1, model, deadline);
        if query.has_meaning() && pending > 0 {
            // The search says so if any are left.
            let _ = self.drain(&patience, &|_, _| {});
        }
        let terms = FIELDS.iter().flat_map(|&(field, weight)| {
            words.terms.iter().map(move |it| (it.term.within(field), weight * it.weight))
        });
        Ok(Question {
            text: text.trim().to_owned(),
            query: query.with_terms(QueryTerms::weighted(terms)),
            words,
            history: Vec::new(),
            degraded: is_backlog
                .then(|| format!("searched by keyword only: vectors pending for {pending} files")),
        })
    }
}

impl Question {
    /// With the files that commits of these words have touched, best first, each from 0 to 1.
    pub fn with_history(self, history: Vec<(String, f32)>) -> Self {
        Self { history, ..self }
    }

    /// Whether it is one word, which may be a name, a path or an id.
    pub fn is_one_word(&self) -> bool {
        !self.text.contains(char::is_whitespace)
    }
}
