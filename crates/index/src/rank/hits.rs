//! Reads the winners' keys and passages.

use moorline_scoring::{best_window, table_row};
use moorline_sql::{Result, params};

use super::Query;
use super::candidates::{Candidate, Candidates};
use crate::doc_set::{DocId, id_list};

/// A text up to this long is its own passage.
const PASSAGE_CHARS: usize = 1200;

/// One result.
#[derive(Debug, Clone)]
pub struct Hit {
    /// The position of its source among those searched.
    pub source: usize,
    /// The collection that holds it.
    pub collection: String,
    /// Its document's key.
    pub key: String,
    /// From 0 to 1. It orders the hits of one search, and says little beyond that.
    pub score: f32,
    /// The part of its text that matched best.
    pub passage: String,
    /// What stands before its document's text: a title or a speaker's name.
    pub(super) heading: String,
    /// Its place in its source's keyword lane, from 1.
    pub keyword_rank: Option<usize>,
    /// Its place in the dense lane, from 1.
    pub dense_rank: Option<usize>,
    /// The cosine of its closest chunk with the query.
    pub similarity: Option<f32>,
}

/// The hits for the first of the sorted candidates. Ties go to the newer document, then by key.
pub(super) fn read(query: &Query, candidates: &Candidates<'_>) -> Result<Vec<Hit>> {
    let Some(last) = candidates.all.iter().take(query.limit).next_back() else {
        return Ok(Vec::new());
    };
    let contenders =
        candidates.all.partition_point(|it| (it.score, it.time) >= (last.score, last.time));
    let mut hits = Vec::new();
    for (position, searched) in candidates.searched.iter().enumerate() {
        let own = candidates.all[..contenders].iter().filter(|it| it.searched == position);
        let collection = &searched.scope.collection;
        searched.tx.for_each(
            "SELECT document, key, text_start, body FROM index_documents \
             WHERE org = :org AND collection = ?1 AND document = ANY(?2)",
            params![collection.id, id_list(own.clone().map(|it| it.id))],
            |row| {
                let id: DocId = row.get(0)?;
                let Some(candidate) = own.clone().find(|it| it.id == id) else { return Ok(()) };
                let (text_start, body): (usize, &str) = (row.get(2)?, row.get(3)?);
                let hit = Hit {
                    heading: body.get(..text_start).unwrap_or_default().to_owned(),
                    source: searched.source,
                    collection: collection.name.clone(),
                    key: row.get(1)?,
                    score: candidate.score,
                    passage: passage(query, candidate, body, text_start),
                    keyword_rank: candidate.keyword_rank,
                    dense_rank: candidate.dense_rank,
                    similarity: candidate.cosine(),
                };
                hits.push((candidate.time, hit));
                Ok(())
            },
        )?;
    }
    hits.sort_by(|(a_time, a), (b_time, b)| {
        b.score
            .total_cmp(&a.score)
            .then(b_time.cmp(a_time))
            .then_with(|| (a.source, &a.key).cmp(&(b.source, &b.key)))
    });
    Ok(hits.into_iter().take(query.limit).map(|(_, hit)| hit).collect())
}

/// Where the words are, if most of the query's are there; else the chunk closest in meaning.
fn passage(query: &Query, candidate: &Candidate, body: &str, text_start: usize) -> String {
    let text = body.get(text_start..).unwrap_or(body);
    let Some((opening, _)) = text.char_indices().nth(PASSAGE_CHARS) else { return text.to_owned() };
    if let Some(row) = table_row(text, &query.terms).filter(|row| row.len() <= PASSAGE_CHARS) {
        return row;
    }
    let by_words = || text.get(best_window(text, &query.terms, PASSAGE_CHARS)?);
    let by_meaning = || {
        let span = &candidate.closest.as_ref()?.span;
        body.get(span.start.max(text_start)..span.end).filter(|chunk| !chunk.is_empty())
    };
    let words_decide = candidate.exact > 0.0 || candidate.coverage > 0.5;
    let best =
        if words_decide { by_words().or_else(by_meaning) } else { by_meaning().or_else(by_words) };
    best.unwrap_or(&text[..opening]).trim().to_owned()
}
