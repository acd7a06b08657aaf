//! Walking a folder into a corpus, reading only what has changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use moorline_formats::document::{Document, Refusal, Worker};
use moorline_store::{Time, files};
use moorline_tree::{ContentHash, FileProblem};
use rayon::prelude::*;

use super::examine::{Examined, Found};
use super::walk::{Filter, format_of, walk};
use super::{IngestedFile, OnDisk, Passage, on_disk};
use crate::{Error, Files, Result};

const FILES_PER_STEP: usize = 500;
const TEXT_BYTES_PER_STEP: usize = 4 << 20;
/// Files that are slow to read are stored this often, so that a timeout loses little work.
const TIME_PER_STEP: Duration = Duration::from_secs(2);

/// What to ingest.
pub struct Ingest<'a> {
    /// A folder or one file.
    pub path: PathBuf,
    /// The corpus to put it in.
    pub corpus: &'a str,
    /// If any, only files that match one of these globs.
    pub include: &'a [String],
    /// No file that matches one of these globs.
    pub exclude: &'a [String],
    /// How many folders down to go; 0 is the folder's own files.
    pub max_depth: Option<usize>,
    /// Whether text files may be as large as any other.
    pub force_size: bool,
    /// Whether only to count.
    pub dry_run: bool,
    /// Reads each document where it can do no harm.
    pub worker: &'a Worker,
    /// Moorline's own data, which is never walked.
    pub data_dir: &'a Path,
}

/// What an ingestion did.
#[derive(Debug, Default)]
#[allow(missing_docs, reason = "each counts the files that its name says")]
pub struct IngestReport {
    pub root: String,
    pub created: u64,
    pub changed: u64,
    pub unchanged: u64,
    pub deleted: u64,
    /// Passages stored.
    pub passages: u64,
    pub skipped: Vec<FileProblem>,
    /// Files that were read in spite of a fault.
    pub warnings: Vec<FileProblem>,
}

impl Ingest<'_> {
    /// Refuses a path or a glob that cannot be used, and gives the path without links.
    pub fn check(&self) -> Result<PathBuf> {
        Filter::of(self)?;
        let refuse = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("`path` {}: {why}", self.path.display()))
        };
        let path = moorline_tree::canonical(&self.path).map_err(|error| refuse(&error))?;
        if !path.is_dir() && format_of(&path.to_string_lossy()).is_none() {
            return Err(refuse(&Refusal::UnknownFormat));
        }
        Ok(path)
    }
}

/// What the next transaction stores.
#[derive(Default)]
struct Step {
    read: Vec<(IngestedFile, Vec<Passage>)>,
    /// Files with the same bytes under another stamp.
    restamped: Vec<IngestedFile>,
    /// Counted after reading, since a small packed file can hold much text.
    text_bytes: usize,
}

impl Files<'_> {
    /// Brings a corpus up to date with a folder. Each step is committed, so a call that runs out
    /// of time can simply be made again.
    pub fn ingest(&self, ingest: &Ingest<'_>, progress: &dyn Fn(u64, u64)) -> Result<IngestReport> {
        let (root, filter) = (ingest.check()?, Filter::of(ingest)?);
        let mut report =
            IngestReport { root: root.to_string_lossy().into_owned(), ..IngestReport::default() };
        let held: Vec<IngestedFile> = self.read(|tx| Ok(files::in_corpus(tx, ingest.corpus)?))?;
        let mut held: HashMap<String, IngestedFile> =
            held.into_iter().map(|file| (file.path.clone(), file)).collect();

        let mut doubtful = Vec::new();
        let all = walk(&root, ingest.data_dir, &self.deadline)?;
        for (path, file) in all.into_iter().filter(|(path, _)| filter.admits(&root, path)) {
            let path = path.to_string_lossy().into_owned();
            match held.remove(&path) {
                Some(same) if file.is_vouched_for(&same.version) => report.count_unchanged(&same),
                held => doubtful.push(Found { path, file, held }),
            }
        }
        self.read_files(ingest, &doubtful, &mut report, progress)?;

        // A file that the filters merely left out this time stays.
        let gone = held
            .into_values()
            .filter(|it| Path::new(&it.path).starts_with(&root) && on_disk(it) == OnDisk::Missing);
        let gone: Vec<String> = gone.map(|file| file.id).collect();
        report.deleted = gone.len() as u64;
        if !gone.is_empty() && !ingest.dry_run {
            self.write(|tx| self.remove_files(tx, ingest.corpus, &gone, |_| 0))?;
        }
        Ok(report)
    }

    fn read_files(
        &self,
        ingest: &Ingest<'_>,
        files: &[Found],
        report: &mut IngestReport,
        progress: &dyn Fn(u64, u64),
    ) -> Result<()> {
        let (mut step, mut done, total) = (Step::default(), 0, files.len() as u64);
        let mut stored = Instant::now();
        progress(done, total);
        for group in files.chunks(rayon::current_num_threads()) {
            let examined: Vec<Examined> = group
                .par_iter()
                .map(|found| found.examine(ingest, &self.deadline, self.redact))
                .collect();
            self.deadline.check()?;
            for (found, examined) in group.iter().zip(examined) {
                step.add(ingest.corpus, found, examined, report);
            }
            done += group.len() as u64;
            if step.is_full() || stored.elapsed() > TIME_PER_STEP || done == total {
                let step = std::mem::take(&mut step);
                if !ingest.dry_run {
                    self.store_step(ingest.corpus, step)?;
                }
                stored = Instant::now();
                progress(done, total);
            }
        }
        Ok(())
    }

    fn store_step(&self, corpus: &str, step: Step) -> Result<()> {
        if !step.restamped.is_empty() {
            self.write(|tx| {
                for file in &step.restamped {
                    // Another ingestion may have read newer bytes meanwhile.
                    let now: Option<IngestedFile> = files::get(tx, &file.id)?;
                    if now.is_some_and(|now| now.version.hash == file.version.hash) {
                        files::put(tx, file)?;
                    }
                }
                Ok(())
            })?;
        }
        if step.read.is_empty() { Ok(()) } else { self.put(corpus, step.read, |_, _| Ok(())) }
    }
}

impl Step {
    fn add(&mut self, corpus: &str, found: &Found, examined: Examined, report: &mut IngestReport) {
        let problem = |reason: String| FileProblem { path: found.path.clone(), reason };
        let record = |version, title, passages, refusal| IngestedFile {
            id: ContentHash::of([corpus, &found.path]).hex(8),
            corpus: corpus.to_owned(),
            path: found.path.clone(),
            root: report.root.clone(),
            title,
            passages,
            refusal,
            version,
            ingested_at: Time::now(),
        };
        match examined {
            Examined::Passed(reason) => report.skipped.push(problem(reason)),
            Examined::Same(file) => {
                report.count_unchanged(&file);
                self.restamped.push(file);
            }
            Examined::Refused(version, reason) => {
                self.read.push((record(version, None, 0, Some(reason.clone())), Vec::new()));
                report.skipped.push(problem(reason));
            }
            Examined::Read(version, Document { title, passages, warnings }) => {
                let file = record(version, title, passages.len() as u32, None);
                report.passages += u64::from(file.passages);
                report.warnings.extend(warnings.into_iter().map(problem));
                if passages.is_empty() && found.file.size() > 0 {
                    report.warnings.push(problem("it holds no text".to_owned()));
                }
                report.changed += u64::from(found.held.is_some());
                report.created += u64::from(found.held.is_none());
                self.text_bytes += passages.iter().map(|it| it.text.len()).sum::<usize>();
                self.read.push((file, passages));
            }
        }
    }

    fn is_full(&self) -> bool {
        self.read.len() + self.restamped.len() >= FILES_PER_STEP
            || self.text_bytes >= TEXT_BYTES_PER_STEP
    }
}

impl IngestReport {
    fn count_unchanged(&mut self, file: &IngestedFile) {
        match file.refusal.clone() {
            Some(reason) => self.skipped.push(FileProblem { path: file.path.clone(), reason }),
            None => self.unchanged += 1,
        }
    }
}
