//! Reading across an organisation's projects and namespaces, for itself or for a partner.

mod naming;
mod view;

use moorline_index::{Mode, Source, snippet};
use moorline_store::Time;
pub use moorline_store::partners::Domain;
pub use naming::{is_spelling_of, label, qualified};
use view::View;

use crate::{Domains, Result};

const SUMMARY_CHARS: usize = 400;

/// What a read may see: active durable notes other than handoffs, and entries.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// In these domains.
    pub domains: Vec<Domain>,
    /// If there are any, only what has one of these tags.
    pub tags: Vec<String>,
    /// Global notes too.
    pub global: bool,
}

/// A note or an entry, with only what may leave the organisation.
#[derive(Debug, Clone)]
pub struct Excerpt {
    /// Its id.
    pub id: String,
    /// Where it is; nowhere for a global note.
    pub domain: Option<Domain>,
    /// A note's title.
    pub title: Option<String>,
    /// Its whole text.
    pub text: String,
    /// When it was last written.
    pub updated_at: Time,
}

/// A hit.
#[derive(Debug, Clone)]
pub struct Match {
    /// What matched.
    pub excerpt: Excerpt,
    /// Its title and the passage that matched.
    pub summary: String,
    /// From 0 to 1.
    pub score: f32,
}

impl Domains<'_> {
    /// The best matches, and why they may be less than complete.
    pub fn search(
        &self,
        selection: &Selection,
        text: &str,
        limit: usize,
    ) -> Result<(Vec<Match>, Vec<String>)> {
        let query = self.query(text, Mode::Hybrid, limit);
        self.read(|tx| {
            let view = View::open(tx, selection)?;
            let sources: Vec<_> = [view.note_source(), view.entry_source()]
                .into_iter()
                .map(|(collections, filter)| Source {
                    index: &self.store.index,
                    tx,
                    collections,
                    filter,
                })
                .collect();
            let ranking = moorline_index::search(&query, &sources)?;
            let mut matches = Vec::new();
            for hit in &ranking.hits {
                matches.extend(view.hit(hit)?.map(|excerpt| {
                    let passage = snippet(&hit.passage, text, SUMMARY_CHARS);
                    let summary = titled(excerpt.title.as_deref(), passage);
                    Match { excerpt, summary, score: hit.score }
                }));
            }
            Ok((matches, ranking.degraded))
        })
    }

    /// The note with this id, or else the entry of the first namespace that has it.
    pub fn excerpt(&self, selection: &Selection, id: &str) -> Result<Option<Excerpt>> {
        self.read(|tx| View::open(tx, selection)?.find(id))
    }

    /// Visits all that a selection shows.
    pub fn each_excerpt(&self, selection: &Selection, visit: impl FnMut(Excerpt)) -> Result<()> {
        self.read(|tx| View::open(tx, selection)?.each(visit))
    }
}

/// A title that was made from the start of its note is not said twice.
fn titled(title: Option<&str>, passage: String) -> String {
    match title.filter(|title| !passage.starts_with(title.trim_end_matches('…'))) {
        Some(title) => format!("{title}: {passage}"),
        None => passage,
    }
}
