//! Walking a folder into a corpus, reading only what has changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet};
use moorline_formats::document::{Document, Format, Refusal, Worker};
use moorline_store::{Time, files};
use moorline_tree::{
    Checkout, ContentHash, File, FileProblem, Files, MARKDOWN_BYTES, Selection, Skip, Version,
};
use rayon::prelude::*;

use super::{IngestedFile, OnDisk, Passage, on_disk};
use crate::{Error, Memory, Result, quote};

/// The limit for PDF, DOCX and HTML, most of whose bytes are not text.
pub(super) const MOST_BYTES: u64 = 64 << 20;
const FILES_PER_STEP: usize = 500;
const BYTES_PER_STEP: u64 = 4 << 20;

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

/// What a look inside one file found.
enum Examined {
    /// The same bytes under another stamp.
    Same(Version),
    Read(Version, Document),
    /// Its bytes are at fault, so it need not be read again until they change.
    Refused(Version, String),
    /// The circumstances are at fault.
    Passed(String),
}

/// A file that the walk found.
struct Found {
    path: String,
    file: Arc<File>,
    held: Option<IngestedFile>,
}

/// The supported files at or below `path`, with their absolute paths.
pub(super) fn walk(
    memory: &Memory,
    path: &Path,
    data_dir: &Path,
) -> Result<Vec<(PathBuf, Arc<File>)>> {
    let checkout =
        Checkout::discover(if path.is_dir() { path } else { path.parent().unwrap_or(path) });
    let start = moorline_tree::relative_path(checkout.root(), path)
        .ok_or_else(|| Error::invalid(format!("`path` {} is not valid Unicode", path.display())))?;
    let selection =
        Selection { wants: |name| Format::of_name(name).is_some(), max_bytes: MOST_BYTES };
    let walker =
        Files::new(&checkout, &start, selection, data_dir, &moorline_tree::Options::default());
    let snapshot = walker.snapshot(&memory.deadline)?;
    Ok(snapshot
        .values()
        .map(|file| (checkout.root().join(&**file.path()), Arc::clone(file)))
        .collect())
}

impl Ingest<'_> {
    /// Refuses a path or a glob that cannot be used, and gives the path without links.
    pub fn check(&self) -> Result<PathBuf> {
        globs("include", self.include)?;
        globs("exclude", self.exclude)?;
        let refuse = |why: &dyn std::fmt::Display| {
            Error::invalid(format!("`path` {}: {why}", self.path.display()))
        };
        let path = moorline_tree::canonical(&self.path).map_err(|error| refuse(&error))?;
        if !path.is_dir() && Format::of_name(&path.to_string_lossy()).is_none() {
            return Err(refuse(&Refusal::UnknownFormat));
        }
        Ok(path)
    }

    fn examine(&self, found: &Found, memory: &Memory) -> Examined {
        let is_text = matches!(
            Format::of_name(&found.path),
            Some(Format::Markdown | Format::Text | Format::RestructuredText)
        );
        if is_text && !self.force_size && found.file.size() > MARKDOWN_BYTES {
            return Examined::Passed(
                Skip::TooLarge { size: found.file.size(), limit: MARKDOWN_BYTES }.to_string(),
            );
        }
        let (version, bytes) = match found.file.read_bytes() {
            (_, Err(skip)) => return Examined::Passed(skip.to_string()),
            (version, Ok(bytes)) => (version, bytes),
        };
        if found.held.as_ref().is_some_and(|held| held.version.hash == version.hash) {
            return Examined::Same(version);
        }
        match self.worker.read(&found.path, &bytes, &|| memory.deadline.check().is_err()) {
            Ok(document) => Examined::Read(version, document),
            Err(why @ (Refusal::NoWorker(_) | Refusal::Cancelled)) => {
                Examined::Passed(why.to_string())
            }
            Err(why) => Examined::Refused(version, why.to_string()),
        }
    }
}

impl Memory {
    /// Brings a corpus up to date with a folder. Each step is committed, so a call that runs out
    /// of time can simply be made again.
    pub fn ingest(&self, ingest: &Ingest<'_>, progress: &dyn Fn(u64, u64)) -> Result<IngestReport> {
        let root = ingest.check()?;
        let mut report =
            IngestReport { root: root.to_string_lossy().into_owned(), ..IngestReport::default() };
        let held = self.read(|tx| Ok(files::in_corpus(tx, ingest.corpus)?))?;
        let mut held: HashMap<String, IngestedFile> =
            held.into_iter().map(|file| (file.path.clone(), file)).collect();

        let (include, exclude) =
            (globs("include", ingest.include)?, globs("exclude", ingest.exclude)?);
        let mut doubtful = Vec::new();
        for (path, file) in walk(self, &root, ingest.data_dir)? {
            let below = path
                .strip_prefix(&root)
                .ok()
                .filter(|it| it.file_name().is_some())
                .unwrap_or(&path);
            let too_deep = root.is_dir()
                && ingest.max_depth.is_some_and(|most| below.components().count() - 1 > most);
            if too_deep
                || exclude.is_match(below)
                || !(include.is_empty() || include.is_match(below))
            {
                continue;
            }
            let path = path.to_string_lossy().into_owned();
            match held.remove(&path) {
                Some(same) if file.is_vouched_for(&same.version) => report.count_unchanged(&same),
                held => doubtful.push(Found { path, file, held }),
            }
        }

        let mut done = 0;
        for step in steps(&doubtful) {
            progress(done, doubtful.len() as u64);
            let examined: Vec<Examined> =
                step.par_iter().map(|found| ingest.examine(found, self)).collect();
            self.deadline.check()?;
            self.store_step(ingest, step, examined, &mut report)?;
            done += step.len() as u64;
        }
        progress(done, done);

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

    fn store_step(
        &self,
        ingest: &Ingest<'_>,
        step: &[Found],
        examined: Vec<Examined>,
        report: &mut IngestReport,
    ) -> Result<()> {
        let (mut restamped, mut read) = (Vec::new(), Vec::<(IngestedFile, Vec<Passage>)>::new());
        for (found, examined) in step.iter().zip(examined) {
            let problem = |reason: String| FileProblem { path: found.path.clone(), reason };
            let record = |version, title, passages, refusal| IngestedFile {
                id: ContentHash::of([ingest.corpus, &found.path]).hex(8),
                corpus: ingest.corpus.to_owned(),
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
                Examined::Same(version) => {
                    restamped
                        .extend(found.held.clone().map(|held| IngestedFile { version, ..held }));
                }
                Examined::Refused(version, reason) => {
                    read.push((record(version, None, 0, Some(reason.clone())), Vec::new()));
                    report.skipped.push(problem(reason));
                }
                Examined::Read(version, Document { title, mut passages, warnings }) => {
                    passages.iter_mut().for_each(replace_nul);
                    let title = title.map(|title| title.replace('\0', "\u{fffd}"));
                    let file = record(version, title, passages.len() as u32, None);
                    report.passages += u64::from(file.passages);
                    report.warnings.extend(warnings.into_iter().map(problem));
                    *(if found.held.is_some() {
                        &mut report.changed
                    } else {
                        &mut report.created
                    }) += 1;
                    read.push((file, passages));
                }
            }
        }
        for file in &restamped {
            report.count_unchanged(file);
        }
        if ingest.dry_run {
            return Ok(());
        }
        self.write(|tx| {
            // Another ingestion may have read newer bytes meanwhile.
            for file in &restamped {
                if files::get(tx, &file.id)?
                    .is_some_and(|now| now.version.hash == file.version.hash)
                {
                    files::put(tx, file)?;
                }
            }
            Ok(())
        })?;
        self.put_files(ingest.corpus, &read)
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

fn steps(mut files: &[Found]) -> impl Iterator<Item = &[Found]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |found: &&Found| {
            let before = bytes;
            bytes += found.file.size();
            before < BYTES_PER_STEP
        };
        let length = files.iter().take(FILES_PER_STEP).take_while(fits).count();
        files.split_off(..length).filter(|step| !step.is_empty())
    })
}

fn replace_nul(passage: &mut Passage) {
    for text in std::iter::once(&mut passage.text)
        .chain(&mut passage.heading_path)
        .filter(|it| it.contains('\0'))
    {
        *text = text.replace('\0', "\u{fffd}");
    }
}

/// As in an ignore file, a pattern matches at any depth, and a folder stands for all that is in it.
fn globs(argument: &str, patterns: &[String]) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let bare = pattern.trim_start_matches("./").trim_matches('/');
        for glob in [format!("**/{bare}"), format!("**/{bare}/**")] {
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                Error::invalid(format!(
                    "`{argument}` {} is no glob: {}",
                    quote(pattern),
                    error.kind()
                ))
            })?);
        }
    }
    set.build().map_err(|error| Error::invalid(format!("`{argument}`: {error}")))
}
