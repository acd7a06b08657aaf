//! Bringing the Markdown index in step with the files, a batch to a transaction.

use std::collections::BTreeSet;
use std::sync::Arc;

use moorline_formats::markdown;
use moorline_index::{Embed, Prepared};
use moorline_sql::{Deadline, Tx};

use super::blocks::{self, Draft};
use super::sources::Sources;
use super::{COLLECTION, ClientMemory};
use crate::{
    File, IndexFile, Ledger, OpenIndex, Outcome, Plan, Progress, Result, Snapshot, Version, batches,
};

/// The text of one transaction, and the most that a search indexes before it answers.
const BATCH_BYTES: u64 = 512 << 10;

/// An edit of up to this many blocks is embedded at once; more would hold up the answer.
const EMBED_NOW_BLOCKS: usize = 8;

pub(super) struct Updater {
    pub(super) file: IndexFile,
    pub(super) sources: Sources,
}

/// The paths that an update wrote.
#[derive(Default)]
pub(super) struct Done {
    pub(super) indexed: BTreeSet<Arc<str>>,
    pub(super) removed: Vec<String>,
}

/// A file that has been read and split.
struct Parsed<'a> {
    file: &'a File,
    version: Version,
    outcome: Outcome,
    drafts: Vec<Draft>,
}

impl Updater {
    /// Does what can be done quickly, which includes taking out all outdated text.
    /// Also says whether files are left to index.
    pub(super) fn catch_up(
        &self,
        open: &OpenIndex,
        deadline: &Deadline,
    ) -> Result<(Snapshot, bool)> {
        let (files, plan) = self.plan(open, deadline)?;
        remove(open, &plan.removed, deadline)?;
        let memory = &self.sources.client_memory;
        let to_read: Vec<_> = plan.to_read().cloned().collect();
        if batches(&to_read, BATCH_BYTES).count() <= 1 {
            index(open, memory, &to_read, false, deadline)?;
            return Ok((files, false));
        }
        if batches(&plan.changed, BATCH_BYTES).count() <= 1 {
            index(open, memory, &plan.changed, false, deadline)?;
        } else {
            remove(
                open,
                &plan.changed.iter().map(|file| file.path().to_string()).collect::<Vec<_>>(),
                deadline,
            )?;
        }
        Ok((files, true))
    }

    /// Indexes everything that is out of step, and again the files that `redo` picks.
    pub(super) fn complete(
        &self,
        open: &OpenIndex,
        redo: impl Fn(&str) -> bool,
        deadline: &Deadline,
        progress: Progress<'_>,
    ) -> Result<Done> {
        let _lock = self.file.lock(deadline)?;
        let (files, plan) = self.plan(open, deadline)?;
        remove(open, &plan.removed, deadline)?;
        let mut done = Done { removed: plan.removed.clone(), ..Done::default() };
        let (again, once): (Vec<_>, Vec<_>) = (
            files.values().filter(|file| redo(file.path())).cloned().collect(),
            plan.to_read().filter(|file| !redo(file.path())).cloned().collect(),
        );
        let (mut count, total) = (0, (once.len() + again.len()) as u64);
        for (files, is_redone) in [(&once, false), (&again, true)] {
            for batch in batches(files, BATCH_BYTES) {
                done.indexed.extend(index(
                    open,
                    &self.sources.client_memory,
                    batch,
                    is_redone,
                    deadline,
                )?);
                count += batch.len() as u64;
                progress(count, total);
            }
        }
        Ok(done)
    }

    fn plan(&self, open: &OpenIndex, deadline: &Deadline) -> Result<(Snapshot, Arc<Plan>)> {
        let files = self.sources.snapshot(deadline)?;
        let plan = open.read(deadline, |tx| Ok(open.ledger.plan(tx, &files)?))?;
        if plan.has_new_stamps() {
            open.write(deadline, |tx| Ok(Ledger::restamp(tx, &plan)?))?;
        }
        Ok((files, plan))
    }
}

fn remove(open: &OpenIndex, paths: &[String], deadline: &Deadline) -> Result<()> {
    for batch in paths.chunks(500) {
        open.write(deadline, |tx| {
            let mut ids = Vec::new();
            for path in batch {
                ids.extend(blocks::delete(tx, path)?);
            }
            open.search.remove(tx, COLLECTION, &ids)?;
            Ok(Ledger::forget(tx, batch)?)
        })?;
    }
    Ok(())
}

/// Stores `files`, and gives the paths of those that were not skipped. Unless `is_redone`, a block
/// whose text is the same keeps its terms and vectors.
fn index(
    open: &OpenIndex,
    memory: &ClientMemory,
    files: &[Arc<File>],
    is_redone: bool,
    deadline: &Deadline,
) -> Result<Vec<Arc<str>>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let mut parsed: Vec<Parsed> = files.iter().map(|file| parse(memory, file)).collect();
    let (before, new) = open.read(deadline, |tx| {
        Ok((held(tx, &parsed)?, new_documents(tx, &mut parsed, is_redone)?))
    })?;
    let embed = if new.len() <= EMBED_NOW_BLOCKS { Embed::Now } else { Embed::Later };
    let mut prepared = open.search.prepare(new, embed, deadline);
    open.write(deadline, |tx| {
        // If another process wrote one of these files meanwhile, other blocks may be the new ones.
        if held(tx, &parsed)? != before {
            let new = new_documents(tx, &mut parsed, is_redone)?;
            let again = open.search.prepare(new, Embed::Later, deadline);
            let earlier = std::mem::replace(&mut prepared, again);
            prepared.take_vectors_of(earlier);
        }
        store(open, tx, &parsed, &prepared)
    })?;
    parsed.retain(|parsed| !matches!(parsed.outcome, Outcome::Skipped(_)));
    Ok(parsed.iter().map(|parsed| Arc::clone(parsed.file.path())).collect())
}

fn parse<'f>(memory: &ClientMemory, file: &'f File) -> Parsed<'f> {
    let (version, text) = memory.read(file);
    let (outcome, drafts) = match text {
        Ok(text) => {
            let document = Some(markdown::parse(&text)).filter(|it| !it.is_note_page());
            let document = document.unwrap_or_default();
            let outcome = document
                .warnings
                .first()
                .map_or(Outcome::Indexed, |warning| Outcome::Warned(warning.to_string()));
            (outcome, Draft::all(file.path(), document, version.modified()))
        }
        Err(reason) => (Outcome::Skipped(reason.to_string()), Vec::new()),
    };
    Parsed { file, version, outcome, drafts }
}

fn held(tx: &Tx<'_>, parsed: &[Parsed]) -> Result<Vec<Option<Version>>> {
    parsed.iter().map(|parsed| Ok(Ledger::version(tx, parsed.file.path())?)).collect()
}

fn new_documents(
    tx: &Tx<'_>,
    parsed: &mut [Parsed],
    is_redone: bool,
) -> Result<Vec<moorline_index::Document>> {
    let mut documents = Vec::new();
    for Parsed { file, drafts, .. } in parsed {
        let stored = blocks::digests(tx, file.path())?;
        for draft in drafts {
            match stored.get(&draft.block.id) {
                Some((digest, since)) if !is_redone && *digest == draft.digest.0 => {
                    draft.block.updated_at = *since;
                }
                _ => documents.push(draft.document()),
            }
        }
    }
    Ok(documents)
}

fn store(open: &OpenIndex, tx: &Tx<'_>, parsed: &[Parsed], prepared: &Prepared) -> Result<()> {
    let mut gone = Vec::new();
    for Parsed { file, version, outcome, drafts } in parsed {
        let kept: BTreeSet<&str> = drafts.iter().map(|draft| draft.block.id.as_str()).collect();
        gone.extend(
            blocks::delete(tx, file.path())?.into_iter().filter(|id| !kept.contains(id.as_str())),
        );
        blocks::insert(tx, drafts)?;
        Ledger::record(tx, file.path(), version, outcome)?;
    }
    open.search.remove(tx, COLLECTION, &gone)?;
    open.search.put(tx, COLLECTION, prepared)?;
    Ok(())
}
