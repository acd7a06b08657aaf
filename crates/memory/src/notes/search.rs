//! One search over notes and the working tree's Markdown.

use moorline_index::{Confidence, Filter, Hit, Mode, Query, Source};
use moorline_store::links::{self, Link};
use moorline_store::{Tx, notes};
use moorline_tree::{Block, Docs, DocsReader};

use super::indexing::{self, PAST, facet};
use super::{Note, NoteFilter, Reach, ReadScope, Tier};
use crate::{Memory, Result};

/// Hits fetched beyond the limit, to stand in for a block whose file has just changed.
const SPARE_HITS: usize = 3;

/// A question.
#[derive(Clone)]
pub struct Search<'a> {
    /// In plain words.
    pub query: &'a str,
    /// Whose notes to read.
    pub scope: ReadScope,
    /// The most hits to give.
    pub limit: usize,
    /// What a hit must satisfy.
    pub filter: NoteFilter,
    /// Whether to read notes.
    pub notes: bool,
    /// The Markdown to read.
    pub docs: Option<&'a Docs>,
}

/// The answer.
#[derive(Debug)]
pub struct Findings {
    /// Best first.
    pub found: Vec<Found>,
    /// How likely it is that the best hit answers the question.
    pub confidence: Confidence,
    /// Why the answer may be less than complete.
    pub degraded: Vec<String>,
}

/// One hit.
#[derive(Debug)]
pub struct Found {
    /// What matched.
    pub item: Item,
    /// How well, and in which passage.
    pub hit: Hit,
}

/// What a search can find.
#[derive(Debug)]
pub enum Item {
    /// A note, with its links.
    Note(Box<Note>, Vec<Link>),
    /// A section of a Markdown file.
    Block(Block),
}

impl Search<'_> {
    /// Markdown is this project's, is in the `reference` tier, and has no kind, tags or past.
    fn admits_markdown(&self) -> bool {
        let filter = &self.filter;
        self.scope != ReadScope::Global
            && (filter.tiers.is_empty() || filter.tiers.contains(&Tier::Reference))
            && filter.kinds.is_empty()
            && filter.tags.is_empty()
            && filter.as_of.is_none()
    }

    fn period(&self) -> Filter {
        let (since, until) = (self.filter.since.map(|it| it.0), self.filter.until.map(|it| it.0));
        Filter { since, until, ..Filter::default() }
    }
}

impl Memory {
    /// Ranks notes and Markdown together.
    pub fn search(&self, search: &Search<'_>) -> Result<Findings> {
        let reach = self.reach(search.scope)?;
        let query = self.query(search.query, Mode::Hybrid, search.limit + SPARE_HITS);
        let rank = |docs: Option<&DocsReader<'_>>| {
            self.store
                .db
                .read(&self.org, &self.deadline, |tx| self.rank(tx, docs, search, &reach, &query))
        };
        let Some(docs) = search.docs.filter(|_| search.admits_markdown()) else {
            return Ok(rank(None)?);
        };
        // An unreadable value names no file. If the notes alone fail too, the index is not to blame.
        let rank_both = |reader: &DocsReader<'_>| match rank(Some(reader)) {
            Ok(findings) => Ok(Ok(findings)),
            Err(fault) => rank(None).map_or_else(|own| Ok(Err(own)), |_| Err(fault)),
        };
        match docs.read(&self.deadline, rank_both) {
            // On a full or read-only disk the notes can still be read.
            Err(moorline_tree::Error::Db(fault @ moorline_db::Error::Unavailable { .. }))
                if search.notes =>
            {
                let mut findings = rank(None)?;
                findings.degraded.push(format!("the Markdown was not searched: {fault}"));
                Ok(findings)
            }
            findings => Ok(findings??),
        }
    }

    /// Fails with the tree's error, by which a damaged document index knows to rebuild itself.
    fn rank(
        &self,
        tx: &Tx<'_>,
        docs: Option<&DocsReader<'_>>,
        search: &Search<'_>,
        reach: &Reach,
        query: &Query,
    ) -> moorline_tree::Result<Findings> {
        let mut sources = Vec::new();
        if search.notes && (reach.global || !reach.projects.is_empty()) {
            sources.push(self.note_source(tx, search, reach)?);
        }
        let first_of_docs = sources.len();
        sources.extend(docs.map(|reader| reader.source(search.period())));
        let ranking = moorline_index::search(query, &sources)?;

        let mut found = Vec::new();
        for hit in ranking.hits {
            if found.len() == search.limit {
                break;
            }
            let item = match docs.filter(|_| hit.source >= first_of_docs) {
                Some(reader) => reader.block(&hit.key)?.map(Item::Block),
                None => found_note(tx, &hit, search, reach)?,
            };
            found.extend(item.map(|item| Found { item, hit }));
        }
        let mut degraded = ranking.degraded;
        degraded.extend(docs.and_then(DocsReader::degraded));
        Ok(Findings { found, confidence: ranking.confidence, degraded })
    }

    fn note_source<'a>(
        &'a self,
        tx: &'a Tx<'a>,
        search: &Search<'_>,
        reach: &Reach,
    ) -> moorline_db::Result<Source<'a>> {
        let wanted = &search.filter;
        let mut collections = indexing::collections(reach);
        let mut filter = search.period();
        filter.all.push(wanted.tiers.iter().map(|tier| facet("tier", tier)).collect());
        filter.all.push(wanted.kinds.iter().map(|kind| facet("kind", kind)).collect());
        filter.all.retain(|choices| !choices.is_empty());
        filter.all.extend(wanted.tags.iter().map(|tag| vec![facet("tag", tag)]));
        filter.all.extend(indexing::owner_facets(reach));
        if let Some(instant) = wanted.as_of {
            let keys = notes::believed_at(tx, reach, instant)?.into_iter().map(|(id, past)| {
                past.map_or_else(|| id.clone(), |version| indexing::past_key(&id, version))
            });
            filter.keys = Some(keys.collect());
            collections.push(PAST.to_owned());
        }
        Ok(Source { index: &self.store.index, tx, collections, filter })
    }
}

fn found_note(
    tx: &Tx<'_>,
    hit: &Hit,
    search: &Search<'_>,
    reach: &Reach,
) -> moorline_db::Result<Option<Item>> {
    let id = indexing::note_id(&hit.collection, &hit.key);
    let note = match search.filter.as_of {
        Some(instant) => notes::state_at(tx, id, instant)?,
        None => notes::get(tx, id)?,
    };
    let Some(note) = note else { return Ok(None) };
    let owners: Vec<String> = reach.projects.iter().cloned().chain([String::new()]).collect();
    let links = links::touching(tx, &owners, &[note.uri()])?;
    Ok(Some(Item::Note(Box::new(note), links)))
}
