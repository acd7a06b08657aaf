//! Keeping a corpus in step with the disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

use moorline_memory::files::Ingest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::arguments::{Count, LocalPath, Name};
use crate::results::{Erased, Problems, Success};
use crate::{Call, Result, RunsOn, Spec, Tool};

/// Read the Markdown, text, reStructuredText, HTML, PDF and DOCX files of any folder into a named
/// corpus, for files_search. Run it again to catch up: only changed files are read. The project's
/// own Markdown needs no ingesting.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesIngest {
    /// A folder or one file
    path: LocalPath,
    /// Default "default"
    corpus: Option<Name>,
    /// Only files that match one of these globs
    #[serde(default)]
    include: Vec<String>,
    /// No file that matches one of these globs
    #[serde(default)]
    exclude: Vec<String>,
    /// Folders to go down; 0 for the folder's own files
    max_depth: Option<u32>,
    /// Only count what would change
    #[serde(default)]
    dry_run: bool,
    /// Let text files be up to 64 MiB, not 5
    #[serde(default)]
    force_size: bool,
    /// Not needed: unchanged files are counted
    #[serde(rename = "record_noops")]
    #[schemars(extend("x-unlisted" = true))]
    _record_noops: Option<bool>,
    /// Only none
    #[schemars(extend("x-unlisted" = true))]
    extract_mode: Option<Name>,
    /// Refused: hits cite the path that was read
    #[schemars(extend("x-unlisted" = true))]
    original_path: Option<LocalPath>,
}

#[derive(Serialize)]
pub(super) struct Ingested {
    status: Success,
    root: String,
    corpus: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    duration_ms: u64,
    files_created: u64,
    files_superseded: u64,
    files_unchanged: u64,
    files_deleted: u64,
    files_failed: usize,
    leaves_written: u64,
    #[serde(flatten)]
    problems: Problems,
}

/// A relative path starts at the project's root.
fn locate(call: &Call, path: &str) -> PathBuf {
    match (Path::new(path).strip_prefix("~"), &call.service.options.user_home) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => call.checkout().map_or(Path::new(""), |checkout| checkout.root()).join(path),
    }
}

impl FilesIngest {
    fn plan<'a>(&'a self, call: &'a Call) -> Ingest<'a> {
        Ingest {
            path: locate(call, &self.path),
            corpus: self.corpus.as_deref().unwrap_or("default"),
            include: &self.include,
            exclude: &self.exclude,
            max_depth: self.max_depth.map(|depth| depth as usize),
            force_size: self.force_size,
            dry_run: self.dry_run,
            worker: &call.service.options.document_reader,
            data_dir: &call.service.options.home,
        }
    }
}

impl Tool for FilesIngest {
    const SPEC: Spec = Spec::writes("files_ingest").runs_on(RunsOn::Machine).local_only();
    type Output = Ingested;

    fn check(&self, call: &Call) -> Result<()> {
        let extracts =
            self.extract_mode.as_ref().is_some_and(|it| !it.eq_ignore_ascii_case("none"));
        crate::compat::refuse_if(extracts, "`extract_mode`", "no facts are extracted")?;
        let why = "hits cite the path that was read";
        crate::compat::refuse_if(self.original_path.is_some(), "`original_path`", why)?;
        self.plan(call).check().map(drop)
    }

    fn run(self, call: &Call) -> Result<Ingested> {
        let (started, plan) = (Instant::now(), self.plan(call));
        let report = call.memory()?.files().ingest(&plan, &call.reporter("Reading files"))?;
        Ok(Ingested {
            status: Success::Ok,
            root: report.root,
            corpus: plan.corpus.to_owned(),
            dry_run: self.dry_run,
            duration_ms: started.elapsed().as_millis() as u64,
            files_created: report.created,
            files_superseded: report.changed,
            files_unchanged: report.unchanged,
            files_deleted: report.deleted,
            files_failed: report.skipped.len(),
            leaves_written: report.passages,
            problems: Problems::new(report.skipped, report.warnings),
        })
    }
}

/// Compare ingested files with the disk: which have changed, are missing, or are new in an ingested
/// folder. Changes nothing; files_ingest catches up.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesStalenessReview {
    /// Default all
    corpus: Option<Name>,
    /// Only files under this folder
    directory: Option<LocalPath>,
    /// Paths in each list, up to 1,000
    #[serde(default)]
    limit: Count<50, 1000>,
}

#[derive(Serialize)]
pub(super) struct Reviewed {
    status: Success,
    checked: usize,
    changed_count: usize,
    missing_count: usize,
    new_count: usize,
    changed: Vec<String>,
    missing: Vec<String>,
    new: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Tool for FilesStalenessReview {
    const SPEC: Spec = Spec::reads("files_staleness_review").runs_on(RunsOn::Machine).local_only();
    type Output = Reviewed;

    fn run(self, call: &Call) -> Result<Reviewed> {
        let memory = call.memory()?;
        let corpora = match self.corpus {
            Some(corpus) => vec![corpus.into()],
            None => memory.files().corpora()?.into_iter().map(|corpus| corpus.name).collect(),
        };
        let within = self.directory.map(|folder| locate(call, &folder)).unwrap_or_default();
        let within = moorline_tree::canonical(&within).unwrap_or(within);
        let review = memory.files().review(&corpora, &within, &call.service.options.home)?;
        let counts @ [changed_count, missing_count, new_count] =
            [review.changed.len(), review.missing.len(), review.new.len()];
        let first = |paths: BTreeSet<String>| paths.into_iter().take(self.limit.0).collect();
        Ok(Reviewed {
            status: Success::Ok,
            checked: review.checked,
            changed_count,
            missing_count,
            new_count,
            changed: first(review.changed),
            missing: first(review.missing),
            new: first(review.new),
            truncated: counts.iter().any(|count| *count > self.limit.0),
        })
    }
}

/// Erase a corpus from the store for good. The files on disk are not touched.
#[derive(Deserialize, JsonSchema)]
pub(super) struct FilesCorpusDelete {
    /// Which corpus
    corpus: Name,
}

impl Tool for FilesCorpusDelete {
    const SPEC: Spec = Spec::erases("files_corpus_delete").runs_on(RunsOn::Machine);
    type Output = Erased;

    fn run(self, call: &Call) -> Result<Erased> {
        let (files, warning) = call.memory()?.files().delete_corpus(&self.corpus)?;
        Ok((files as u64, warning).into())
    }
}
