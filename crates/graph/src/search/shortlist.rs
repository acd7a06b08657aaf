//! The first stage: which files are worth reading.

use std::sync::Arc;

use moorline_index::{Filter, Source, TermStatistics};
use moorline_scoring::code::Place;
use moorline_tree::{Result, file_name};
use rustc_hash::FxHashMap;

use super::Question;
use super::documents::COLLECTIONS;
use super::question::FIELDS;
use crate::Reader;

/// How many files of each collection are read for their words.
const READ_BY_WORDS: [usize; 2] = [22, 6];
const READ_BY_MEANING: usize = 3;
const READ_BY_HISTORY: usize = 3;
const READ_BY_PLACE: usize = 8;
/// A file name that more files have names none of them.
const FEW_FILES: usize = 3;

/// A file, and what is known of it without reading it.
pub(crate) struct Candidate {
    pub(crate) path: Arc<str>,
    /// Its rank by meaning, from 1.
    pub(super) dense_rank: Option<usize>,
    /// How well its commits match, from 0 to 1.
    pub(super) history: f32,
    pub(crate) places: Frames,
}

/// The places that mean a file, each with a weight of up to 1 that falls with its depth in a trace.
type Frames = Vec<(Place, f32)>;

/// What each of a question's terms is worth in this tree.
pub(super) struct Worths {
    pub(super) text: Vec<f32>,
    pub(super) path: Vec<f32>,
    /// Nothing for the terms that are not in the first line.
    pub(super) headline: Vec<f32>,
    /// Nothing for those that are not written as code.
    pub(super) code: Vec<f32>,
    /// The length of an average source file.
    pub(super) mean_words: f32,
}

pub(super) struct Shortlist {
    pub(super) chosen: Vec<Candidate>,
    pub(super) others: Vec<Candidate>,
    pub(super) worths: Worths,
    pub(super) degraded: Vec<String>,
}

impl Reader<'_> {
    pub(super) fn sources(&self) -> [Source<'_>; 2] {
        COLLECTIONS.map(|collection| Source {
            index: &self.open.search,
            tx: self.tx,
            collections: vec![collection.to_owned()],
            filter: Filter::default(),
        })
    }

    pub(super) fn shortlist(&self, question: &Question, depth: usize) -> Result<Shortlist> {
        // A steady depth keeps one page of results in step with the next.
        let query = question.query.clone().with_limit((depth + 150).next_multiple_of(200));
        let ranking = moorline_index::search(&query, &self.sources())?;
        let (mut places, catalog) = (self.places(&question.words.places)?, self.catalog()?);
        let history = || question.history.iter().filter(|(path, _)| catalog.entry(path).is_some());

        let mut paths: Vec<String> =
            places.iter().take(READ_BY_PLACE).map(|it| it.0.clone()).collect();
        let (likely, others): (Vec<_>, Vec<_>) = ranking.hits.iter().partition(|hit| {
            hit.keyword_rank.is_some_and(|rank| rank <= READ_BY_WORDS[hit.source])
                || hit.dense_rank.is_some_and(|rank| rank <= READ_BY_MEANING)
        });
        // Files that are tied share a rank.
        let most = 2 * READ_BY_WORDS.iter().sum::<usize>();
        paths.extend(likely.iter().take(most).map(|hit| hit.key.clone()));
        paths.extend(history().take(READ_BY_HISTORY).map(|(path, _)| path.clone()));
        let read = paths.len();
        paths.extend(likely.iter().skip(most).chain(&others).map(|hit| hit.key.clone()));

        let dense_ranks: FxHashMap<_, _> =
            ranking.hits.iter().map(|it| (&*it.key, it.dense_rank)).collect();
        let history: FxHashMap<_, _> = history().map(|(path, score)| (&**path, *score)).collect();
        let (mut chosen, mut others, mut seen) =
            (Vec::new(), Vec::new(), rustc_hash::FxHashSet::default());
        for (position, path) in paths.iter().enumerate().filter(|(_, path)| seen.insert(*path)) {
            if position < read { &mut chosen } else { &mut others }.push(Candidate {
                path: path.as_str().into(),
                dense_rank: dense_ranks.get(&**path).copied().flatten(),
                history: history.get(&**path).copied().unwrap_or_default(),
                places: places.extract_if(.., |it| it.0 == *path).flat_map(|it| it.1).collect(),
            });
        }
        // A tree may have nothing but tests or settings.
        let statistics = ranking.statistics.iter().find(|it| it.mean_words > 0.0);
        let worths = Worths::new(question, statistics.unwrap_or(&ranking.statistics[0]));
        Ok(Shortlist { chosen, others, worths, degraded: ranking.degraded })
    }

    /// The files that `places` mean, the innermost first, each with those that mean it.
    fn places(&self, places: &[Place]) -> Result<Vec<(String, Frames)>> {
        let mut namesakes: FxHashMap<&str, Vec<&str>> =
            places.iter().map(|place| (file_name(&place.path), Vec::new())).collect();
        for entry in self.catalog()?.entries.iter().filter(|_| !places.is_empty()) {
            let path = &*entry.summary.path;
            namesakes.entry(file_name(path)).and_modify(|paths| paths.push(path));
        }
        let mut files: Vec<(String, Frames)> = Vec::new();
        for place in places {
            let mut paths = namesakes[file_name(&place.path)].clone();
            let best = paths.iter().filter_map(|path| place.agreement(path)).max();
            paths.retain(|path| best.is_some() && place.agreement(path) == best);
            let depth = files.len();
            for path in paths.iter().filter(|_| paths.len() <= FEW_FILES) {
                let meant = (place.clone(), 1.0 / (paths.len() * (depth + 1)) as f32);
                match files.iter_mut().find(|(known, _)| known == path) {
                    Some((_, places)) => places.push(meant),
                    None => files.push(((*path).to_owned(), vec![meant])),
                }
            }
        }
        Ok(files)
    }
}

impl Worths {
    fn new(question: &Question, statistics: &TermStatistics) -> Self {
        let terms = &question.words.terms;
        let [text, _, path] = [0, 1, 2].map(|field| {
            let worths = statistics.worth.iter().skip(field * terms.len()).take(terms.len());
            worths.map(|worth| worth / FIELDS[field].1).collect::<Vec<_>>()
        });
        let both = || terms.iter().zip(&text);
        Self {
            headline: both()
                .map(|(it, worth)| f32::from(it.is_in_headline) * worth / it.weight)
                .collect(),
            code: both().map(|(it, worth)| f32::from(it.is_code) * worth).collect(),
            mean_words: statistics.mean_words.max(1.0),
            text,
            path,
        }
    }
}
