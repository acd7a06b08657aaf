//! Synthetic entries. Each is two real sentences, and its vector is the sum of theirs plus a little
//! of two others. Many entries share a sentence, so the nearest are close rivals: a hard case for
//! an approximate first pass.

use std::path::Path;
use std::time::{Duration, Instant};

use moorline_embed::{Embedder, Role};
use moorline_index::{Document, Embed, Index};
use moorline_sql::{Deadline, Org};
use serde::Deserialize;

use crate::Result;

pub(crate) const MAIN: &str = "main";
/// A collection of 500 entries beside the main one.
pub(crate) const SMALL: &str = "small";
const SENTENCES: usize = 3000;
const BATCH: u64 = 1000;

/// One of ten labels.
pub(crate) fn facet(entry: u64) -> String {
    format!("tag:{}", entry % 10)
}

/// The `text` of each line of JSON.
pub(crate) fn texts(file: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Line {
        text: String,
    }
    let content =
        std::fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    serde_json::Deserializer::from_str(&content)
        .into_iter::<Line>()
        .map(|line| Ok(line?.text))
        .collect()
}

pub(crate) struct Pool {
    sentences: Vec<String>,
    vectors: Vec<Vec<f32>>,
}

impl Pool {
    pub(crate) fn new(data: &Path, embedder: &Embedder) -> Result<Self> {
        let corpus = texts(&data.join("corpus.jsonl"))?;
        let all = corpus.iter().flat_map(|text| text.split_inclusive(". "));
        let mut sentences: Vec<String> =
            all.filter(|it| (40..200).contains(&it.len())).map(str::to_owned).collect();
        if sentences.is_empty() {
            return Err("the data set has no sentences of 40 to 200 bytes".into());
        }
        fastrand::Rng::with_seed(1).shuffle(&mut sentences);
        sentences.truncate(SENTENCES);
        let vectors = embedder.fetch(|_| {})?.embed_many(&sentences, Role::Passage)?;
        Ok(Self { sentences, vectors })
    }

    /// Writes `size` entries and the small collection, and says how many were written a second.
    pub(crate) fn fill(&self, index: &Index, size: u64) -> Result<u64> {
        let mut spent = Duration::ZERO;
        for (collection, size) in [(SMALL, 500), (MAIN, size)] {
            for start in (0..size).step_by(BATCH as usize) {
                let numbers = start..size.min(start + BATCH);
                let (documents, vectors): (Vec<_>, Vec<_>) =
                    numbers.map(|number| self.entry(number)).unzip();
                let (started, dimensions, mut vectors) =
                    (Instant::now(), vectors[0].len(), vectors.into_iter());
                let prepared = index.prepare(documents, Embed::Later, &Deadline::none());
                let prepared =
                    prepared.with_vectors(dimensions, |_| vectors.next().unwrap_or_default());
                index.database().write(&Org::local(), &Deadline::none(), |tx| {
                    index.put(tx, collection, &prepared)
                })?;
                spent += started.elapsed();
            }
        }
        Ok(((size + 500) as f64 / spent.as_secs_f64()) as u64)
    }

    fn entry(&self, number: u64) -> (Document, Vec<f32>) {
        let mut rng = fastrand::Rng::with_seed(number);
        let picks: [usize; 4] = std::array::from_fn(|_| rng.usize(..self.sentences.len()));
        let [first, second, plus, minus] = picks.map(|pick| &self.vectors[pick]);
        let mixed =
            (0..first.len()).map(|at| first[at] + second[at] + 0.5 * (plus[at] - minus[at]));
        let length = mixed.clone().map(|value| value * value).sum::<f32>().sqrt();
        let document = Document {
            key: number.to_string(),
            text: format!("{} {}", self.sentences[picks[0]], self.sentences[picks[1]]),
            facets: vec![facet(number)],
            time: number.cast_signed(),
            ..Document::default()
        };
        (document, mixed.map(|value| value / length).collect())
    }
}
