//! The second stage: from references to edges.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use moorline_resolve::{
    FileId, FileList, Project, Resolution, Resolver, Subject, SymbolRef, Target,
};
use moorline_syntax::{ClaimScope, FileRecord};
use moorline_tree::packing::encode;
use moorline_tree::{ContentHash, Error, File, Ledger, Progress, Result};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::Update;
use super::invalidations::{self, Invalidation};
use crate::id::{FileKey, Mention, Strength};
use crate::store::shared::{self, Use};
use crate::store::{Catalog, Edges, Entry, LinkSummary, Part, StoredLead};
use crate::{ClaimId, Edge, SOURCE_BYTES, UnresolvedCall, records};

/// The files of one transaction. Records are let go after each, which bounds the memory used.
const BATCH_FILES: usize = 500;

/// A file's edges, ready to be stored.
struct Linked {
    summary: LinkSummary,
    parts: [(Part, Vec<u8>); 4],
    shared: Vec<Use>,
}

/// The project as the index holds it.
struct Indexed<'a> {
    update: &'a Update<'a>,
    catalog: &'a Catalog,
    /// A record that could not be loaded must not pass for a file without one.
    failure: Mutex<Option<Error>>,
    /// Each manifest that was read, and what it held if it was there.
    manifests: Mutex<Vec<(String, Option<ContentHash>)>>,
}

impl Update<'_> {
    /// Resolves every file whose edges are missing or disturbed, and counts them.
    pub(super) fn link(&self, progress: Progress<'_>) -> Result<u64> {
        let current = || self.open.read(self.deadline, |tx| Ok(self.graph.catalog(tx)?));
        let mut catalog = current()?;
        if catalog.is_complete() {
            return Ok(0);
        }
        let paths = catalog.entries.iter().map(|entry| &entry.summary.path);
        let list = FileList::new(paths.filter(|path| crate::may_be_source(path)));
        if catalog.is_disturbed {
            self.open.write(self.deadline, |tx| invalidations::pass_on(tx, &catalog, &list))?;
            catalog = current()?;
        }
        let mut done = 0;
        for batch in catalog.unlinked.chunks(BATCH_FILES) {
            self.link_batch(batch, &catalog, &list)?;
            done += batch.len() as u64;
            progress(done, catalog.unlinked.len() as u64);
        }
        Ok(done)
    }

    fn link_batch(&self, batch: &[Arc<Entry>], catalog: &Catalog, list: &FileList) -> Result<()> {
        let (failure, manifests) = Default::default();
        let project = Indexed { update: self, catalog, failure, manifests };
        let resolver = Resolver::new(list, &project);
        let link = |entry: &Arc<Entry>| {
            self.deadline.check()?;
            // A fault on one odd file leaves a gap there, and not an index that is never complete.
            let file = list.id(&entry.summary.path).unwrap_or(FileId(u32::MAX));
            let resolution = catch_unwind(AssertUnwindSafe(|| resolver.resolve(file))).ok();
            let has_failed = resolution.is_none();
            let by_name = || resolver.record(file).map(Resolution::by_name);
            let resolution = resolution.or_else(by_name).unwrap_or_default();
            let mut linked = Linked::new(entry.key, file, resolution, &resolver, list)?;
            linked.summary.has_failed = has_failed;
            Ok(linked)
        };
        let linked: Vec<Linked> = batch.par_iter().map(link).collect::<Result<_>>()?;
        project.failure.lock().take().map_or(Ok(()), Err)?;

        self.open.write(self.deadline, |tx| {
            for (entry, linked) in batch.iter().zip(&linked) {
                for (part, bytes) in &linked.parts {
                    part.put(tx, entry.key, bytes)?;
                }
                Entry::put_links(tx, entry.key, &linked.summary)?;
                shared::replace(tx, &entry.summary.path, &linked.shared)?;
            }
            // One that differs from the indexed version may have changed back by the next refresh.
            for (path, hash) in project.manifests.lock().iter() {
                if Ledger::version(tx, path)?.is_some_and(|indexed| Some(indexed.hash) != *hash) {
                    Invalidation::Everything.record(tx, path)?;
                }
            }
            Ok(Ledger::advance(tx)?)
        })
    }
}

impl Linked {
    fn new(
        origin: FileKey,
        file: FileId,
        resolution: Resolution,
        resolver: &Resolver<'_>,
        list: &FileList,
    ) -> Result<Self> {
        let key_of = |file: FileId| FileKey::of(list.path(file));
        let id_of = |SymbolRef { file, symbol }| {
            let symbol = resolver.record(file)?.symbols.get(symbol.0 as usize)?;
            Some(ClaimId::within(key_of(file), &symbol.key))
        };
        let (mut edges, mut shared, mut summary) = (Vec::new(), Vec::new(), LinkSummary::default());
        for edge in resolution.edges {
            let mut share = |scope, name: smol_str::SmolStr| {
                let id = ClaimId::shared(scope, &name);
                shared.push(Use { scope, name, line: edge.lines.first().copied().unwrap_or(1) });
                Some(id)
            };
            let target = match edge.target {
                Target::Symbol(symbol) => id_of(symbol),
                Target::Env(name) => share(ClaimScope::Config, name),
                Target::Topic(name) => share(ClaimScope::Topic, name),
            };
            if let (Some(source), Some(target)) = (id_of(edge.source), target) {
                summary.edges[edge.relation as usize] += 1;
                let imports =
                    edge.imports.iter().map(|(file, import)| (key_of(*file), *import)).collect();
                edges.push(Edge {
                    source,
                    relation: edge.relation,
                    target,
                    lines: edge.lines,
                    evidence: edge.evidence,
                    origin,
                    imports,
                });
            }
        }
        // The resolver's order follows other files' layout, which may change without a new resolution.
        edges.sort_by_key(|edge| {
            (edge.lines.first().copied(), edge.source, edge.relation, edge.target)
        });

        let unresolved = resolution.unresolved.into_iter().filter_map(|call| {
            let from = id_of(SymbolRef { file, symbol: call.from })?;
            Some(UnresolvedCall {
                from,
                name: call.name,
                expr: call.expr.into(),
                line: call.line,
                reason: call.reason,
            })
        });
        let unresolved: Vec<_> = unresolved.collect();
        summary.unresolved = unresolved.iter().filter(|call| call.reason.is_gap()).count() as u32;
        let leads = resolution.leads.into_iter().filter_map(|lead| {
            let strength = Strength::of(lead.reason);
            let mention = match lead.subject {
                Subject::Symbol(symbol) => Mention::lead_to(id_of(symbol)?, strength),
                subject => Mention::lead(&subject, strength),
            };
            Some(StoredLead { mention, line: lead.line, reason: lead.reason })
        });
        let leads: Vec<_> = leads.collect();
        let targets = edges.iter().map(|edge| Mention::target(edge.target, edge.relation));
        let sources = edges
            .iter()
            .filter(|edge| edge.source.file != origin)
            .map(|edge| Mention::source(edge.source));
        summary.mentioned = targets
            .chain(sources)
            .chain(leads.iter().map(|lead| lead.mention))
            .chain(unresolved.iter().map(|call| Mention::unresolved(&call.name)))
            .collect();

        let consulted =
            resolution.consulted.iter().flat_map(|probe| probe.0.to_le_bytes()).collect();
        let parts = [
            (Part::Edges, Edges::encode(&edges)?),
            (Part::Unresolved, encode(&unresolved)?),
            (Part::Consulted, consulted),
            (Part::Leads, encode(&leads)?),
        ];
        Ok(Self { summary, parts, shared })
    }
}

impl Project for Indexed<'_> {
    fn record(&self, path: &str) -> Option<Arc<FileRecord>> {
        let (entry, Update { graph, open, deadline }) = (self.catalog.entry(path)?, self.update);
        let loaded =
            open.read(deadline, |tx| Ok(records::indexed(graph.tree().cache(), tx, entry)?));
        loaded.map_err(|error| *self.failure.lock() = Some(error)).ok()?
    }

    /// Read from the tree, because configuration is never stored.
    fn manifest(&self, path: &str) -> Option<String> {
        let root = self.update.graph.tree().checkout().root();
        let read = File::find(root, path, SOURCE_BYTES).map(|file| file.read());
        self.manifests.lock().push((path.to_owned(), read.as_ref().map(|it| it.0.hash)));
        read?.1.ok()
    }
}
