//! One search over notes and the working tree's Markdown.

use std::collections::BTreeSet;

use moorline_index::{Confidence, Filter, Hit, Mode, Query, Source};
use moorline_secrets::Redactor;
use moorline_store::links::{self, Link};
use moorline_store::{Tx, notes};
use moorline_tree::{Block, Docs, DocsReader};

use super::indexing::{self, PAST, facet};
use super::shared::{FileReader, WorkingCopy};
use super::{Note, NoteFilter, Reach, ReadScope, Tier};
use crate::{Notes, Result};

/// Hits fetched beyond the limit, to stand in for a block whose file has just changed.
const SPARE_HITS: usize = 3;
/// How many of the corrected notes that match best are judged, to see whether they hold here.
const EARLIER_FORMS_JUDGED: usize = 16;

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
    /// Whether the scope left out a global note that matches.
    pub global_notes_match: bool,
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

    /// What any note must satisfy.
    fn narrowing(&self) -> Filter {
        let (wanted, mut filter) = (&self.filter, Filter { is_dated: true, ..self.period() });
        filter.all.push(wanted.tiers.iter().map(|tier| facet("tier", tier)).collect());
        filter.all.push(wanted.kinds.iter().map(|kind| facet("kind", kind)).collect());
        filter.all.retain(|choices| !choices.is_empty());
        filter.all.extend(wanted.tags.iter().map(|tag| vec![facet("tag", tag)]));
        filter
    }
}

/// A search, with all that was worked out before the ranking.
struct Sought<'a> {
    search: &'a Search<'a>,
    reach: &'a Reach,
    query: &'a Query,
    /// The keys of the earlier forms that take part.
    earlier: &'a [String],
}

impl Notes<'_> {
    /// Ranks notes and Markdown together.
    pub fn search(&self, search: &Search<'_>) -> Result<Findings> {
        let reach = self.reach_with_neighbours(search.scope)?;
        let reach = self.reach_as_of(reach, search.filter.as_of)?;
        let query = self.query(search.query, Mode::Hybrid, search.limit + SPARE_HITS);
        self.find(search, &reach, &query)
    }

    /// The same for the notes that `admits`, by what the index does not know of them. It looks
    /// ever deeper until it has enough.
    pub fn search_among(
        &self,
        search: &Search<'_>,
        mode: Mode,
        admits: impl Fn(&Note) -> bool,
    ) -> Result<Findings> {
        let reach = self.reach_with_neighbours(search.scope)?;
        let reach = self.reach_as_of(reach, search.filter.as_of)?;
        let (query, mut deeper) = (self.query(search.query, mode, search.limit), search.clone());
        loop {
            let query = query.clone().with_limit(deeper.limit + SPARE_HITS);
            let mut findings = self.find(&deeper, &reach, &query)?;
            let is_exhausted = findings.found.len() < deeper.limit;
            findings.found.retain(|it| matches!(&it.item, Item::Note(note, _) if admits(note)));
            if is_exhausted || findings.found.len() >= search.limit {
                findings.found.truncate(search.limit);
                return Ok(findings);
            }
            deeper.limit *= 8;
        }
    }

    fn find(&self, search: &Search<'_>, reach: &Reach, query: &Query) -> Result<Findings> {
        let earlier = self.earlier_forms_found(search, reach, query)?;
        let rank = |files: Option<&FileReader<'_>>| {
            self.rank_with_markdown(search, |docs| {
                let sought = Sought { search, reach, query, earlier: &earlier };
                self.store
                    .db
                    .read(&self.org, &self.deadline, |tx| self.rank(tx, files, docs, &sought))
            })
        };
        let copy = self.files_in(reach).filter(|_| search.notes);
        let mut findings = match copy {
            Some(copy) => copy.read(&self.deadline, |files| rank(Some(files)))?,
            None => rank(None)?,
        };
        findings.found = self.as_found_here(findings.found, search, copy)?;
        Ok(findings)
    }

    /// The keys in the index of the earlier forms that match and hold here.
    fn earlier_forms_found(
        &self,
        search: &Search<'_>,
        reach: &Reach,
        query: &Query,
    ) -> Result<Vec<String>> {
        if !search.notes || search.filter.as_of.is_some() || self.working_copy().is_none() {
            return Ok(Vec::new());
        }
        let corrected = self.read(|tx| Ok(notes::corrected(tx, reach)?))?;
        let versions = corrected
            .iter()
            .flat_map(|(id, last)| (1..=*last).map(|it| indexing::past_key(id, it)));
        let keys: Vec<String> = versions.collect();
        if keys.is_empty() {
            return Ok(keys);
        }
        let query = query.clone().with_limit(EARLIER_FORMS_JUDGED);
        let hits = self.read(|tx| {
            Ok(moorline_index::search(&query, &[self.past_source(tx, search, keys)])?.hits)
        })?;
        let ids: BTreeSet<&str> =
            hits.iter().map(|hit| indexing::note_id(PAST, &hit.key)).collect();
        let form = |id| {
            self.read(|tx| Self::load(tx, id)).and_then(|it| self.earlier_form(&it)).transpose()
        };
        ids.into_iter()
            .filter_map(form)
            .map(|it| it.map(|it| indexing::past_key(&it.id, it.version)))
            .collect()
    }

    /// The best hits, each note once and as this checkout has it.
    fn as_found_here(
        &self,
        found: Vec<Found>,
        search: &Search<'_>,
        copy: Option<&WorkingCopy>,
    ) -> Result<Vec<Found>> {
        let (mut kept, mut seen) = (Vec::new(), BTreeSet::new());
        for mut it in found {
            if kept.len() == search.limit {
                break;
            }
            if let Item::Note(note, _) = &mut it.item {
                if !seen.insert(note.id.clone()) {
                    continue;
                }
                if search.filter.as_of.is_none() {
                    let Some(here) = self.active_here(vec![(**note).clone()])?.pop() else {
                        continue;
                    };
                    **note = here;
                }
            }
            kept.push(it);
        }
        let mut shared: Vec<&mut Box<Note>> = (kept.iter_mut())
            .filter_map(|it| if let Item::Note(note, _) = &mut it.item { Some(note) } else { None })
            .filter(|it| it.here.file.is_some())
            .collect();
        let ids: Vec<String> = shared.iter().map(|it| it.id.clone()).collect();
        if let Some(copy) = copy.filter(|_| !ids.is_empty()) {
            for moored in copy.notes(&self.deadline, |tx| notes::get_many(tx, &ids))? {
                if let Some(note) = shared.iter_mut().find(|it| it.id == moored.id) {
                    ***note = moored;
                }
            }
        }
        Ok(kept)
    }

    fn rank_with_markdown(
        &self,
        search: &Search<'_>,
        rank: impl Fn(Option<&DocsReader<'_>>) -> moorline_tree::Result<Findings>,
    ) -> moorline_tree::Result<Findings> {
        let Some(docs) = search.docs.filter(|_| search.admits_markdown()) else {
            return rank(None);
        };
        // An unreadable value names no file. If the notes alone fail too, the index is not to blame.
        let rank_both = |reader: &DocsReader<'_>| match rank(Some(reader)) {
            Ok(findings) => Ok(Ok(findings)),
            Err(fault) => rank(None).map_or_else(|own| Ok(Err(own)), |_| Err(fault)),
        };
        match docs.read(&self.deadline, rank_both) {
            // On a full or read-only disk the notes can still be read.
            Err(moorline_tree::Error::Db(fault @ moorline_sql::Error::Unavailable { .. }))
                if search.notes =>
            {
                let mut findings = rank(None)?;
                findings.degraded.push(format!("the Markdown was not searched: {fault}"));
                Ok(findings)
            }
            findings => findings?,
        }
    }

    /// The project's and the global notes that best match some words. No model is asked.
    pub fn with_words(&self, words: &str, limit: usize) -> Result<Vec<Note>> {
        let (scope, filter) = (ReadScope::Hybrid, NoteFilter::default());
        let search = Search { query: words, scope, limit, filter, notes: true, docs: None };
        let (reach, query) = (self.reach(scope)?, self.query(words, Mode::Keyword, limit));
        let found = self.find(&search, &reach, &query)?.found;
        let note = |it: Found| if let Item::Note(note, _) = it.item { Some(*note) } else { None };
        Ok(found.into_iter().filter_map(note).collect())
    }

    /// Fails with the tree's error, by which a damaged document index knows to rebuild itself.
    fn rank(
        &self,
        tx: &Tx<'_>,
        files: Option<&FileReader<'_>>,
        docs: Option<&DocsReader<'_>>,
        &Sought { search, reach, query, earlier }: &Sought<'_>,
    ) -> moorline_tree::Result<Findings> {
        let mut sources = Vec::new();
        if search.notes && (reach.global || !reach.projects.is_empty()) {
            sources.push(self.note_source(tx, search, reach)?);
        }
        if search.notes && search.filter.as_of.is_none() {
            for (project, ids) in &reach.borrowed {
                let only = Reach { projects: vec![project.clone()], ..Reach::default() };
                let mut source = self.note_source(tx, search, &only)?;
                source.collections = vec![indexing::project_collection(project)];
                source.filter.keys = Some(ids.clone());
                sources.push(source);
            }
        }
        sources
            .extend((!earlier.is_empty()).then(|| self.past_source(tx, search, earlier.to_vec())));
        let first_of_files = sources.len();
        sources.extend(files.map(|files| {
            let mut filter = search.narrowing();
            filter.until = filter.until.into_iter().chain(search.filter.as_of.map(|it| it.0)).min();
            files.source(filter)
        }));
        let first_of_docs = sources.len();
        sources.extend(docs.map(|reader| reader.source(search.period())));
        let ranking = moorline_index::search(query, &sources)?;

        let mut found = Vec::new();
        for mut hit in ranking.hits {
            if found.len() == search.limit {
                break;
            }
            let item = match docs.filter(|_| hit.source >= first_of_docs) {
                Some(reader) => reader.block(&hit.key)?.map(|mut block| {
                    let texts = [&mut block.text, &mut block.title, &mut hit.passage];
                    for text in texts.into_iter().chain(&mut block.heading_path) {
                        Redactor::new(self.redact).mask(text);
                    }
                    Item::Block(block)
                }),
                None => found_note(
                    tx,
                    files.filter(|_| hit.source >= first_of_files),
                    &hit,
                    search,
                    reach,
                )?,
            };
            found.extend(item.map(|item| Found { item, hit }));
        }
        let mut degraded = ranking.degraded;
        degraded.extend(docs.and_then(DocsReader::degraded));
        let global_notes_match =
            search.notes && !reach.global && self.global_notes_match(tx, search, reach, query)?;
        Ok(Findings { found, confidence: ranking.confidence, degraded, global_notes_match })
    }

    fn global_notes_match(
        &self,
        tx: &Tx<'_>,
        search: &Search<'_>,
        seen: &Reach,
        query: &Query,
    ) -> moorline_sql::Result<bool> {
        let global = Reach { global: true, ..Reach::default() };
        let ranking = moorline_index::search(query, &[self.note_source(tx, search, &global)?])?;
        let Some(best) = ranking.hits.first().filter(|_| ranking.confidence != Confidence::Low)
        else {
            return Ok(false);
        };
        // A note that this project promoted is within its own scope.
        let note = notes::get(tx, indexing::note_id(&best.collection, &best.key))?;
        Ok(note.is_some_and(|note| !seen.projects.contains(&note.project)))
    }

    fn note_source<'a>(
        &'a self,
        tx: &'a Tx<'a>,
        search: &Search<'_>,
        reach: &Reach,
    ) -> moorline_sql::Result<Source<'a>> {
        let mut collections = indexing::collections(reach);
        let mut filter = Filter { except: reach.hidden.clone(), ..search.narrowing() };
        filter.all.extend(indexing::owner_facets(reach));
        if let Some(instant) = search.filter.as_of {
            let believed = notes::believed_at(tx, reach, instant)?.into_iter();
            let keys = believed.filter(|it| !reach.hidden.contains(&it.0)).map(|(id, past)| {
                past.map_or_else(|| id.clone(), |version| indexing::past_key(&id, version))
            });
            filter.keys = Some(keys.collect());
            collections.push(PAST.to_owned());
        }
        Ok(Source { index: &self.store.index, tx, collections, filter })
    }

    fn past_source<'a>(
        &'a self,
        tx: &'a Tx<'a>,
        search: &Search<'_>,
        keys: Vec<String>,
    ) -> Source<'a> {
        let filter = Filter { keys: Some(keys), ..search.narrowing() };
        Source { index: &self.store.index, tx, collections: vec![PAST.to_owned()], filter }
    }
}

fn found_note(
    tx: &Tx<'_>,
    files: Option<&FileReader<'_>>,
    hit: &Hit,
    search: &Search<'_>,
    reach: &Reach,
) -> moorline_sql::Result<Option<Item>> {
    let id = indexing::note_id(&hit.collection, &hit.key);
    let note = match (files, search.filter.as_of) {
        (Some(files), _) => files.get(id)?,
        (None, Some(instant)) => notes::state_at(tx, id, instant)?,
        (None, None) => notes::get(tx, id)?,
    };
    let Some(note) = note else { return Ok(None) };
    let owners: Vec<String> = reach.projects.iter().cloned().chain([String::new()]).collect();
    let links = links::touching(tx, &owners, &[note.uri()])?;
    Ok(Some(Item::Note(Box::new(note), links)))
}
