//! Searching and reading a corpus.

use moorline_index::Mode;
use moorline_memory::files::{CorpusSize, Leaf, OnDisk, leaf_id, on_disk, split_id};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, Labels, Name, Phrase};
use crate::compat::refuse_if;
use crate::reranking::Reranking;
use crate::results::{Success, rounded};
use crate::{Call, Code, Result, RunsOn, Spec, Tool};

/// Passages in one answer for a whole file.
const PASSAGES_AT_ONCE: usize = 10;

/// A passage, with where it is from.
#[derive(Serialize)]
struct Cited {
    leaf_uuid: String,
    file_node_uuid: String,
    corpus: String,
    path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_start: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line_end: Option<u32>,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// Given only if the file has `changed` or is `missing`.
    #[serde(skip_serializing_if = "Option::is_none")]
    on_disk: Option<OnDisk>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stale: bool,
}

impl Cited {
    fn new(Leaf { file, position, passage }: Leaf, call: &Call) -> Self {
        // A remote caller learns nothing of the server's disk.
        let on_disk =
            call.caller.is_local().then(|| on_disk(&file)).filter(|it| *it != OnDisk::Fresh);
        let (line_start, line_end) = passage.lines.unzip();
        Self {
            leaf_uuid: leaf_id(&file.id, position),
            file_node_uuid: file.id,
            corpus: file.corpus,
            path: file.path,
            heading: Some(passage.heading_path.join(" > ")).filter(|heading| !heading.is_empty()),
            page: passage.page,
            line_start,
            line_end,
            text: passage.text,
            score: None,
            stale: on_disk.is_some(),
            on_disk,
        }
    }
}

/// Search the files that files_ingest has read, by meaning and by exact words. A hit cites its
/// path and heading or page, and is `stale` if the file has changed since. For the project's own
/// Markdown use semantic_search.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesSearch {
    /// A question or exact words
    query: Phrase,
    /// Up to 50
    #[serde(default)]
    limit: Count<10, 50>,
    /// Default all
    corpus: Option<Name>,
    /// Several corpora
    #[serde(default)]
    corpora: Labels,
    /// Such as pdf, html or markdown
    filetype: Option<Name>,
    /// Slower, more exact
    #[serde(default)]
    rerank: bool,
    /// Only false
    #[serde(default)]
    #[schemars(extend("x-unlisted" = true))]
    include_history: bool,
}

#[derive(Serialize)]
pub(super) struct FileHits {
    results: Vec<Cited>,
    count: usize,
    confidence_state: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    degraded: Vec<String>,
}

impl Tool for FilesSearch {
    const SPEC: Spec = Spec::reads("files_search").runs_on(RunsOn::Machine).uses_model();
    type Output = FileHits;

    fn check(&self, _: &Call) -> Result<()> {
        refuse_if(self.include_history, "`include_history`", "only a file's latest version is kept")
    }

    fn run(self, call: &Call) -> Result<FileHits> {
        let memory = call.memory()?;
        let mut corpora = self.corpora.into_strings();
        corpora.extend(self.corpus.map(String::from).filter(|corpus| !corpora.contains(corpus)));
        let reranking = Reranking { wanted: self.rerank, query: &self.query, limit: self.limit.0 };
        let query = memory.query(&self.query, Mode::Hybrid, reranking.pool());
        let mut ranking = memory.files().rank_leaves(&query, &corpora, self.filetype.as_deref())?;
        ranking.degraded.extend(reranking.apply(call, &mut ranking.hits, |hit| hit));
        let mut results = Vec::new();
        for hit in &ranking.hits {
            let cite = |leaf| Cited { score: Some(rounded(hit.score)), ..Cited::new(leaf, call) };
            match memory.files().leaves(&hit.key, 1) {
                // An ingestion has just replaced it.
                Err(error) if error.code == Code::NotFound => {}
                leaves => results.extend(leaves?.into_iter().map(cite)),
            }
        }
        let confidence_state = ranking.confidence.as_str();
        Ok(FileHits { count: results.len(), results, confidence_state, degraded: ranking.degraded })
    }
}

/// Read one passage of an ingested file, or with a file's id its first ten. `next_uuid` reads on.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesGet {
    /// A leaf_uuid or file_node_uuid from files_search
    uuid: Name,
    /// Passages to join, up to 50
    limit: Option<Count<1, 50>>,
    /// Not needed: ids are unique
    #[serde(rename = "corpus")]
    #[schemars(extend("x-unlisted" = true))]
    _corpus: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Excerpt {
    status: Success,
    #[serde(flatten)]
    cited: Cited,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_uuid: Option<String>,
}

impl Tool for FilesGet {
    const SPEC: Spec = Spec::reads("files_get").runs_on(RunsOn::Machine);
    type Output = Excerpt;

    fn run(self, call: &Call) -> Result<Excerpt> {
        let usual = if split_id(&self.uuid).1.is_some() { 1 } else { PASSAGES_AT_ONCE };
        let mut leaves =
            call.memory()?.files().leaves(&self.uuid, self.limit.map_or(usual, |it| it.0))?;
        let mut first = leaves.remove(0);
        let next = first.position + 1 + leaves.len() as u32;
        let next_uuid = (next < first.file.passages).then(|| leaf_id(&first.file.id, next));
        for later in leaves {
            first.passage.text.extend(["\n\n", &later.passage.text]);
            first.passage.lines =
                first.passage.lines.zip(later.passage.lines).map(|(from, to)| (from.0, to.1));
        }
        Ok(Excerpt { status: Success::Ok, cited: Cited::new(first, call), next_uuid })
    }
}

/// How many files and passages each corpus holds. For what is out of date use
/// files_staleness_review.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesStats {
    /// Default all
    corpus: Option<Name>,
}

#[derive(Serialize)]
pub(super) struct Stats {
    files: u64,
    leaves: u64,
    corpora: Vec<CorpusSize>,
}

impl Tool for FilesStats {
    const SPEC: Spec = Spec::reads("files_stats").runs_on(RunsOn::Machine);
    type Output = Stats;

    fn run(self, call: &Call) -> Result<Stats> {
        let mut corpora = call.memory()?.files().corpora()?;
        corpora.retain(|corpus| self.corpus.as_deref().is_none_or(|wanted| corpus.name == wanted));
        let (files, leaves) =
            (corpora.iter().map(|it| it.files).sum(), corpora.iter().map(|it| it.leaves).sum());
        Ok(Stats { files, leaves, corpora })
    }
}
