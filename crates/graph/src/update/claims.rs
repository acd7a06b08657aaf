//! The first stage: from files to claims.

use std::sync::Arc;

use moorline_index::{Document, Embed};
use moorline_resolve::{disturbed_by_edit, is_manifest};
use moorline_sql::Tx;
use moorline_syntax::{FileRecord, Language};
use moorline_tree::packing::encode;
use moorline_tree::{ContentHash, File, Ledger, Outcome, Result, Skip, Version};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Update;
use super::invalidations::Invalidation;
use crate::id::{FileKey, Mention};
use crate::search::documents::{self, COLLECTIONS};
use crate::store::changes::{self, PreviousVersion};
use crate::store::{Entry, Outline, Part, Source, Summary, shared};
use crate::{ClaimId, records, selection};

/// Larger files are not even searched for names.
const SEARCHED_BYTES: u64 = 16 << 20;

/// A file, ready to be stored.
struct Read {
    version: Version,
    outcome: Outcome,
    summary: Summary,
    content: Option<Content>,
    /// The position in [`COLLECTIONS`] of its document's.
    collection: usize,
    document: Document,
    /// Its [`Part::Words`], if it has any.
    words: Option<Vec<u8>>,
    /// What it means to other files, if it replaces an earlier version.
    disturbance: Invalidation,
}

struct Content {
    outline: Vec<u8>,
    source: Vec<u8>,
    /// Its record for the cache, if that did not have it.
    new_record: Option<(ContentHash, Vec<u8>)>,
}

impl Read {
    /// A file that has no claims. `text` is missing if it could not be had.
    fn searched(
        path: &Arc<str>,
        version: Version,
        outcome: Outcome,
        text: Option<&str>,
    ) -> Result<Self> {
        let found_by = text.filter(|text| text.len() as u64 <= crate::SOURCE_BYTES);
        let (collection, document) = documents::of_file(path, found_by.unwrap_or_default(), None);
        Ok(Self { collection, document, ..Self::of_words(path, version, outcome, text)? })
    }

    /// The same without its document.
    fn of_words(
        path: &Arc<str>,
        version: Version,
        outcome: Outcome,
        text: Option<&str>,
    ) -> Result<Self> {
        let words = selection::naming_words(path, text.unwrap_or_default());
        let lines = text.unwrap_or_default().lines().count() as u32;
        let summary = Summary {
            path: Arc::clone(path),
            is_program: lines > 0 && selection::is_program(path, text.unwrap_or_default()),
            lines,
            words: words.iter().map(|(word, _)| Mention::word(*word)).collect(),
            is_unsearched: text.is_none() && Language::of_path(path).is_some(),
            ..Summary::default()
        };
        let words = (!words.is_empty()).then(|| encode(&words)).transpose()?;
        Ok(Self {
            version,
            outcome,
            summary,
            words,
            content: None,
            collection: 0,
            document: Document::default(),
            disturbance: Invalidation::Everything,
        })
    }
}

impl Update<'_> {
    /// Stores the claims of `files`, and counts those that had to be parsed.
    pub(super) fn store_files(&self, files: &[Arc<File>]) -> Result<u64> {
        let mut reads: Vec<Read> =
            files.par_iter().map(|file| self.read(file)).collect::<Result<_>>()?;
        let documents = [0, 1].map(|collection| {
            let own = reads.iter_mut().filter(|read| read.collection == collection);
            own.map(|read| std::mem::take(&mut read.document)).collect()
        });
        let prepared: Vec<_> = documents
            .into_par_iter()
            .map(|all| self.open.search.prepare(all, Embed::Later, self.deadline))
            .collect();

        let parsed = reads.iter().filter_map(|read| read.content.as_ref()?.new_record.as_ref());
        let parsed: Vec<_> = parsed.map(|(key, bytes)| (*key, bytes.as_slice())).collect();
        self.graph.tree().cache().put(&parsed);

        self.open.write(self.deadline, |tx| {
            for read in &reads {
                let (path, key) = (&*read.summary.path, FileKey::of(&read.summary.path));
                match Entry::read(tx, key)? {
                    None => Invalidation::Listing.record(tx, path)?,
                    Some(old)
                        if old.summary.record.is_some()
                            && old.summary.record == read.summary.record =>
                    {
                        Entry::unlink(tx, key)?;
                        Ledger::record(tx, path, &read.version, &read.outcome)?;
                        continue;
                    }
                    Some(_) => {
                        retire(tx, path, read.content.as_ref())?;
                        read.disturbance.record(tx, path)?;
                    }
                }
                if let Some(content) = &read.content {
                    Part::Outline.put(tx, key, &content.outline)?;
                    Part::Source.put(tx, key, &content.source)?;
                }
                if let Some(words) = &read.words {
                    Part::Words.put(tx, key, words)?;
                }
                Entry::put(tx, key, &read.summary)?;
                Ledger::record(tx, path, &read.version, &read.outcome)?;
            }
            for (position, (collection, prepared)) in COLLECTIONS.iter().zip(&prepared).enumerate()
            {
                let others = reads.iter().filter(|read| read.collection != position);
                self.forget(tx, collection, others.map(|read| &*read.summary.path))?;
                self.open.search.put(tx, collection, prepared)?;
            }
            Ok(())
        })?;
        Ok(parsed.len() as u64)
    }

    pub(super) fn remove_files(&self, paths: &[String]) -> Result<()> {
        self.open.write(self.deadline, |tx| {
            for path in paths {
                retire(tx, path, None)?;
                Entry::delete(tx, FileKey::of(path))?;
                Invalidation::Listing.record(tx, path)?;
            }
            Ledger::forget(tx, paths)?;
            COLLECTIONS
                .iter()
                .try_for_each(|it| self.forget(tx, it, paths.iter().map(String::as_str)))
        })
    }

    /// Takes these files out of a collection of the search index.
    fn forget<'p>(
        &self,
        tx: &Tx<'_>,
        collection: &str,
        paths: impl Iterator<Item = &'p str>,
    ) -> Result<()> {
        self.open.search.remove(tx, collection, &paths.map(str::to_owned).collect::<Vec<_>>())?;
        Ok(())
    }

    fn disturbance(&self, path: &str, now: &FileRecord) -> Result<Invalidation> {
        let before =
            self.open.read(self.deadline, |tx| match Entry::read(tx, FileKey::of(path))? {
                Some(entry) if !is_manifest(path) => {
                    Ok(records::indexed(self.graph.tree().cache(), tx, &entry)?)
                }
                _ => Ok(None),
            })?;
        Ok(before.map_or(Invalidation::Everything, |before| {
            Invalidation::Probes(disturbed_by_edit(path, &before, now))
        }))
    }

    fn read(&self, file: &File) -> Result<Read> {
        self.deadline.check()?;
        let path = file.path();
        let (version, text) = file.read();
        let language = text.as_ref().ok().and_then(|text| Language::of(path, text));
        let (text, language) = match (text, language) {
            (Ok(text), Some(language)) => (text, language),
            (Ok(text), None) => {
                return Read::searched(path, version, Outcome::Indexed, Some(&text));
            }
            (Err(reason), _) => {
                let text = match reason {
                    Skip::TooLarge { .. } | Skip::Unreadable(_) => {
                        let root = self.graph.tree().checkout().root();
                        File::find(root, path, SEARCHED_BYTES).and_then(|it| it.read().1.ok())
                    }
                    _ => Some(String::new()),
                };
                let outcome = Outcome::Skipped(reason.to_string());
                return Read::searched(path, version, outcome, text.as_deref());
            }
        };
        let key = records::key(path, language, version.hash);
        let cached = records::cached(self.graph.tree().cache(), key);
        let is_new = cached.is_none();
        let record = match cached.map_or_else(|| records::extract(path, &text), Ok) {
            Ok(record) => record,
            Err(reason) => {
                return Read::searched(path, version, Outcome::Skipped(reason), Some(&text));
            }
        };
        let values = if language.is_config() { &text } else { "" };
        let Read { summary, words, .. } =
            Read::of_words(path, version, Outcome::Indexed, Some(values))?;
        let (collection, document) = documents::of_file(path, &text, Some(&record));
        let lines = text.lines().count() as u32;
        let mut error_lines = record.error_lines.clone();
        error_lines.extend((record.has_errors && error_lines.is_empty()).then_some(1..u32::MAX));
        let source = if language.is_config() || crate::holds_secrets(path, &record) {
            Source::Record(encode(&record)?)
        } else {
            Source::Text(text)
        };
        Ok(Read {
            collection,
            document,
            words,
            version,
            disturbance: self.disturbance(path, &record)?,
            outcome: if record.has_errors {
                Outcome::Warned("syntax errors; what could be parsed is indexed".to_owned())
            } else {
                Outcome::Indexed
            },
            summary: Summary {
                record: Some((language, key)),
                error_lines,
                is_program: !language.is_config(),
                lines,
                claims: record.symbols.len() as u32,
                declared: declared(&record).collect(),
                ..summary
            },
            content: Some(Content {
                outline: Outline::encode(path, &record)?,
                source: encode(&source)?,
                new_record: is_new
                    .then(|| encode(&record).map(|bytes| (key, bytes)))
                    .transpose()?,
            }),
        })
    }
}

fn declared(record: &FileRecord) -> impl Iterator<Item = Mention> {
    record.symbols.iter().flat_map(|symbol| {
        [Mention::name(&symbol.qualname), Mention::body(symbol.fingerprints.body)]
    })
}

/// Takes out what is stored for a file, keeping the old text of each claim that `next` changes.
fn retire(tx: &Tx<'_>, path: &str, next: Option<&Content>) -> Result<()> {
    let key = FileKey::of(path);
    if let Some(outline) = Part::Outline.with(tx, key, Outline::decode)? {
        let next = next
            .map(|content| Outline::decode(&content.outline)?.claims())
            .transpose()?
            .unwrap_or_default();
        let next: FxHashMap<ClaimId, _> = next.iter().map(|claim| (claim.id, claim)).collect();
        let text = Source::text(tx, key)?;
        let mut formers = Vec::new();
        for claim in outline.claims()? {
            let now = next.get(&claim.id).copied();
            if now.is_none_or(|now| now.fingerprints.whole != claim.fingerprints.whole) {
                formers.push((claim.id, PreviousVersion::new(&claim, text.as_deref())));
            }
        }
        changes::put(tx, &formers)?;
    }
    shared::replace(tx, path, &[])?;
    Ok(Part::delete_all(tx, key)?)
}
