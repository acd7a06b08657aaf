//! The first stage: from files to claims.

use std::collections::BTreeSet;
use std::sync::Arc;

use moorline_db::Tx;
use moorline_index::{Document, Embed};
use moorline_resolve::{disturbed_by_edit, is_manifest};
use moorline_syntax::{FileRecord, Language};
use moorline_tree::packing::encode;
use moorline_tree::{ContentHash, File, Ledger, Outcome, Result, Version};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Update;
use super::disturbances::Disturbance;
use crate::documents::COLLECTIONS;
use crate::id::{FileKey, Mention};
use crate::store::changes::{self, Former};
use crate::store::{Entry, Outline, Part, Source, Summary, shared};
use crate::{Claim, ClaimId, documents, records};

/// A file, ready to be stored.
struct Read {
    version: Version,
    outcome: Outcome,
    summary: Summary,
    content: Option<Content>,
    /// What it means to other files, if it replaces an earlier version.
    disturbance: Disturbance,
}

struct Content {
    outline: Vec<u8>,
    source: Vec<u8>,
    documents: [Vec<Document>; 2],
    /// Its record for the cache, if that did not have it.
    new_record: Option<(ContentHash, Vec<u8>)>,
}

/// What replacing files leaves to be done at the end of the transaction.
#[derive(Default)]
struct Aftermath {
    /// The ids that leave each collection.
    gone_claims: [Vec<String>; 2],
    touched_shared: BTreeSet<String>,
}

impl Update<'_> {
    /// Stores the claims of `files`, and counts those that had to be parsed.
    pub(super) fn store_files(&self, files: &[Arc<File>]) -> Result<u64> {
        let mut reads: Vec<Read> =
            files.par_iter().map(|file| self.read(file)).collect::<Result<_>>()?;
        let documents = [0, 1].map(|collection| {
            let contents = reads.iter_mut().filter_map(|read| read.content.as_mut());
            contents
                .flat_map(|content| std::mem::take(&mut content.documents[collection]))
                .collect()
        });
        let prepared: Vec<_> = documents
            .into_par_iter()
            .map(|all| self.open.search.prepare(all, Embed::Later, self.deadline))
            .collect();

        let parsed = reads.iter().filter_map(|read| read.content.as_ref()?.new_record.as_ref());
        let parsed: Vec<_> = parsed.map(|(key, bytes)| (*key, bytes.as_slice())).collect();
        self.graph.tree().cache().put(&parsed);

        self.open.write(self.deadline, |tx| {
            let mut aftermath = Aftermath::default();
            for read in &reads {
                let (path, key) = (&*read.summary.path, FileKey::of(&read.summary.path));
                match Entry::read(tx, key)? {
                    None => Disturbance::Listing.record(tx, path)?,
                    Some(old)
                        if old.summary.record.is_some()
                            && old.summary.record == read.summary.record =>
                    {
                        Entry::unlink(tx, key)?;
                        Ledger::record(tx, path, &read.version, &read.outcome)?;
                        continue;
                    }
                    Some(_) => {
                        retire(tx, path, read.content.as_ref(), &mut aftermath)?;
                        read.disturbance.record(tx, path)?;
                    }
                }
                if let Some(content) = &read.content {
                    Part::Outline.put(tx, key, &content.outline)?;
                    Part::Source.put(tx, key, &content.source)?;
                }
                Entry::put(tx, key, &read.summary)?;
                Ledger::record(tx, path, &read.version, &read.outcome)?;
            }
            for (collection, prepared) in COLLECTIONS.iter().zip(&prepared) {
                self.open.search.put(tx, collection, prepared)?;
            }
            self.finish(tx, aftermath)
        })?;
        Ok(parsed.len() as u64)
    }

    pub(super) fn remove_files(&self, paths: &[String]) -> Result<()> {
        self.open.write(self.deadline, |tx| {
            let mut aftermath = Aftermath::default();
            for path in paths {
                retire(tx, path, None, &mut aftermath)?;
                Entry::delete(tx, FileKey::of(path))?;
                Disturbance::Listing.record(tx, path)?;
            }
            Ledger::forget(tx, paths)?;
            self.finish(tx, aftermath)
        })
    }

    fn finish(&self, tx: &Tx<'_>, aftermath: Aftermath) -> Result<()> {
        for (collection, ids) in COLLECTIONS.iter().zip(&aftermath.gone_claims) {
            self.open.search.remove(tx, collection, ids)?;
        }
        Ok(shared::sync_search(tx, &self.open.search, aftermath.touched_shared)?)
    }

    fn disturbance(&self, path: &str, now: &FileRecord) -> Result<Disturbance> {
        let before =
            self.open.read(self.deadline, |tx| match Entry::read(tx, FileKey::of(path))? {
                Some(entry) if !is_manifest(path) => {
                    Ok(records::indexed(self.graph.tree().cache(), tx, &entry)?)
                }
                _ => Ok(None),
            })?;
        Ok(before.map_or(Disturbance::Everything, |before| {
            Disturbance::Probes(disturbed_by_edit(path, &before, now))
        }))
    }

    fn read(&self, file: &File) -> Result<Read> {
        self.deadline.check()?;
        let path = file.path();
        let (version, text) = file.read();
        let without_claims = |outcome| {
            let summary = Summary {
                path: Arc::clone(path),
                record: None,
                has_errors: false,
                claims: 0,
                declared: [].into_iter().collect(),
            };
            Ok(Read {
                version,
                outcome,
                summary,
                content: None,
                disturbance: Disturbance::Everything,
            })
        };
        let (text, language) = match (text, Language::of_path(path)) {
            (Err(reason), _) => return without_claims(Outcome::Skipped(reason.to_string())),
            (Ok(_), None) => return without_claims(Outcome::Indexed),
            (Ok(text), Some(language)) => (text, language),
        };
        let key = records::key(path, language, version.hash);
        let cached = records::cached(self.graph.tree().cache(), key);
        let is_new = cached.is_none();
        let record = match cached.map_or_else(|| records::extract(path, &text), Ok) {
            Ok(record) => record,
            Err(reason) => return without_claims(Outcome::Skipped(reason)),
        };
        let source = if language.is_config() {
            Source::Record(encode(&record)?)
        } else {
            Source::Text(text)
        };
        Ok(Read {
            version,
            disturbance: self.disturbance(path, &record)?,
            outcome: if record.has_errors {
                Outcome::Warned("syntax errors; what could be parsed is indexed".to_owned())
            } else {
                Outcome::Indexed
            },
            summary: Summary {
                path: Arc::clone(path),
                record: Some((language, key)),
                has_errors: record.has_errors,
                claims: record.symbols.len() as u32,
                declared: declared(&record).collect(),
            },
            content: Some(Content {
                outline: Outline::encode(path, &record)?,
                source: encode(&source)?,
                documents: documents::of_file(path, &record),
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
fn retire(
    tx: &Tx<'_>,
    path: &str,
    next: Option<&Content>,
    aftermath: &mut Aftermath,
) -> Result<()> {
    let key = FileKey::of(path);
    if let Some(outline) = Part::Outline.with(tx, key, Outline::decode)? {
        let next = next
            .map(|content| Outline::decode(&content.outline)?.claims())
            .transpose()?
            .unwrap_or_default();
        let next: FxHashMap<ClaimId, _> = next.iter().map(|claim| (claim.id, claim)).collect();
        let collection = |claim: &Claim| documents::collection(claim.is_test_code(), claim.kind);
        let text = Source::text(tx, key)?;
        let mut formers = Vec::new();
        for claim in outline.claims()? {
            let now = next.get(&claim.id).copied();
            if now.is_none_or(|now| now.fingerprints.whole != claim.fingerprints.whole) {
                formers.push((claim.id, Former::new(&claim, text.as_deref())));
            }
            if now.map(collection) != Some(collection(&claim)) {
                aftermath.gone_claims[collection(&claim)].push(claim.id.to_string());
            }
        }
        changes::put(tx, &formers)?;
    }
    shared::replace(tx, path, &[], &mut aftermath.touched_shared)?;
    Ok(Part::delete_all(tx, key)?)
}
