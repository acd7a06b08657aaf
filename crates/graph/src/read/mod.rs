//! Looking things up in one snapshot of the index.

mod freshness;
mod lines;
mod status;
mod today;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use moorline_resolve::Relation;
use moorline_sql::Tx;
use moorline_syntax::Fingerprint;
use moorline_tree::{OpenIndex, Result, Snapshot};
use rustc_hash::FxHashMap;

pub use self::freshness::{Judged, JudgedEdge, Staleness};
pub use self::status::{Status, Understood};
use self::today::Today;
use crate::id::{FileKey, Mention};
use crate::model::ends_with_name;
use crate::store::changes::{self, PreviousVersion};
use crate::store::{Catalog, EdgeHead, Edges, Outline, Part, Source, shared};
use crate::{Claim, ClaimId, Edge, Graph, Refreshed, UnresolvedCall};

/// One snapshot of a graph. Claims come as they were indexed: [`Reader::judge`] gives today's.
///
/// A look-up by id or path reads one file's row. The others first load a small summary of every
/// file, which a process keeps.
pub struct Reader<'a> {
    pub(crate) graph: &'a Graph,
    pub(crate) open: &'a OpenIndex,
    pub(crate) tx: &'a Tx<'a>,
    refreshed: Option<Refreshed>,
    catalog: OnceCell<Arc<Catalog>>,
    files: OnceCell<Snapshot>,
    outlines: Memo<Option<Rc<Outline>>>,
    edges: Memo<Option<Rc<Edges>>>,
    unresolved: Memo<Rc<Vec<UnresolvedCall>>>,
    today: Memo<Today>,
    indexed_records: Memo<Option<Arc<moorline_syntax::FileRecord>>>,
}

/// Something about each file that is worked out once for an answer.
struct Memo<T>(RefCell<FxHashMap<FileKey, T>>);

impl<T: Clone> Memo<T> {
    fn new() -> Self {
        Self(RefCell::default())
    }

    fn get(&self, file: FileKey, make: impl FnOnce() -> Result<T>) -> Result<T> {
        if let Some(known) = self.0.borrow().get(&file) {
            return Ok(known.clone());
        }
        let value = make()?;
        self.0.borrow_mut().insert(file, value.clone());
        Ok(value)
    }
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        graph: &'a Graph,
        open: &'a OpenIndex,
        tx: &'a Tx<'a>,
        refreshed: Option<Refreshed>,
    ) -> Self {
        Self {
            graph,
            open,
            tx,
            refreshed,
            catalog: OnceCell::new(),
            files: OnceCell::new(),
            outlines: Memo::new(),
            edges: Memo::new(),
            unresolved: Memo::new(),
            today: Memo::new(),
            indexed_records: Memo::new(),
        }
    }

    /// What the refresh before this reading did, if there was one.
    pub fn refreshed(&self) -> Option<Refreshed> {
        self.refreshed
    }

    /// The claim of this id.
    pub fn claim(&self, id: ClaimId) -> Result<Option<Claim>> {
        if id.is_shared() {
            return Ok(shared::claim(self.tx, &id.to_string())?);
        }
        Ok(self.outline(id.file)?.map(|outline| outline.claim(id)).transpose()?.flatten())
    }

    /// The claims of the file at `path`, its own first. None if it is not indexed.
    pub fn claims_in(&self, path: &str) -> Result<Vec<Claim>> {
        Ok(self
            .outline(FileKey::of(path))?
            .map(|outline| outline.claims())
            .transpose()?
            .unwrap_or_default())
    }

    /// The claims whose qualified name is `name` or ends in `.name`, in order of path.
    pub fn named(&self, name: &str) -> Result<Vec<Claim>> {
        let mut claims = self.declared(Mention::name(name), |qualname, _| {
            !name.is_empty() && ends_with_name(qualname, name)
        })?;
        claims.extend(shared::all(self.tx)?.into_iter().filter(|claim| claim.qualname == name));
        Ok(claims)
    }

    /// The claims, files among them, whose tokens apart from their own name have this hash.
    pub(crate) fn with_body(&self, body: Fingerprint) -> Result<Vec<Claim>> {
        self.declared(Mention::body(body), |_, fingerprints| fingerprints.body == body)
    }

    /// The path of every source file, indexed or skipped, in order.
    pub fn paths(&self) -> Result<Vec<Arc<str>>> {
        let sources = self.catalog()?.entries.iter().filter(|entry| entry.is_source());
        Ok(sources.map(|entry| Arc::clone(&entry.summary.path)).collect())
    }

    /// The edges of these relations that lead to a claim, by path and line, with tests last.
    pub fn incoming(&self, id: ClaimId, relations: &[Relation]) -> Result<Vec<Edge>> {
        let mentions: Vec<_> =
            relations.iter().map(|relation| Mention::target(id, *relation)).collect();
        let files = self.catalog()?.mentioning(&mentions);
        self.edges_where(files, |edge| edge.target == id && relations.contains(&edge.relation))
    }

    /// The edges of these relations that start at a claim.
    pub fn outgoing(&self, id: ClaimId, relations: &[Relation]) -> Result<Vec<Edge>> {
        let mut files = vec![id.file];
        // Only a type can be given a supertype by another file.
        if relations
            .iter()
            .any(|relation| matches!(relation, Relation::Inherits | Relation::Overrides))
        {
            files.extend(self.catalog()?.mentioning(&[Mention::source(id)]));
        }
        self.edges_where(files, |edge| edge.source == id && relations.contains(&edge.relation))
    }

    /// Whether any edge of these relations leads to a claim.
    pub(crate) fn has_incoming(&self, id: ClaimId, relations: &[Relation]) -> Result<bool> {
        let mentions: Vec<_> =
            relations.iter().map(|relation| Mention::target(id, *relation)).collect();
        let leads_to_it = |edge: &EdgeHead| edge.target == id && relations.contains(&edge.relation);
        for file in self.catalog()?.mentioning(&mentions) {
            if !self.edges_where([file], leads_to_it)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// All the edges that the code of the file at `path` gives rise to.
    pub fn edges_in(&self, path: &str) -> Result<Vec<Edge>> {
        self.edges_where([FileKey::of(path)], |_| true)
    }

    /// A claim's own calls that could not be resolved.
    pub fn unresolved_from(&self, id: ClaimId) -> Result<Vec<UnresolvedCall>> {
        self.calls_where(id.file, |call| call.from == id)
    }

    /// The first `limit` unresolved calls of `name` in the whole tree.
    pub fn unresolved_named(&self, name: &str, limit: usize) -> Result<Vec<UnresolvedCall>> {
        let mut calls = Vec::new();
        for file in self.catalog()?.mentioning(&[Mention::unresolved(name)]) {
            if calls.len() >= limit {
                break;
            }
            calls.extend(self.calls_where(file, |call| call.name == name)?);
        }
        calls.truncate(limit);
        Ok(calls)
    }

    /// A source file's text as it was indexed. Configuration is never kept.
    pub(crate) fn indexed_text(&self, path: &str) -> Result<Option<String>> {
        Ok(Source::text(self.tx, FileKey::of(path))?)
    }

    /// What a claim was before the last refresh that changed or removed it.
    pub fn former(&self, id: ClaimId) -> Result<Option<PreviousVersion>> {
        Ok(changes::get(self.tx, id)?)
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        if let Some(catalog) = self.catalog.get() {
            return Ok(catalog);
        }
        let catalog = self.graph.catalog(self.tx)?;
        Ok(self.catalog.get_or_init(|| catalog))
    }

    fn declared(
        &self,
        mention: Mention,
        keep: impl Fn(&str, &moorline_syntax::Fingerprints) -> bool,
    ) -> Result<Vec<Claim>> {
        let mut claims = Vec::new();
        for file in self.catalog()?.declaring(mention) {
            if let Some(outline) = self.outline(file)? {
                claims.extend(outline.claims_where(&keep)?);
            }
        }
        Ok(claims)
    }

    fn edges_where(
        &self,
        files: impl IntoIterator<Item = FileKey>,
        keep: impl Fn(&EdgeHead) -> bool,
    ) -> Result<Vec<Edge>> {
        let mut edges = Vec::new();
        for file in files {
            self.tx.deadline().check()?;
            let load = || Ok(Part::Edges.with(self.tx, file, Edges::decode)?.map(Rc::new));
            if let Some(all) = self.edges.get(file, load)? {
                edges.extend(all.pick(file, &keep)?);
            }
        }
        Ok(edges)
    }

    pub(crate) fn outline(&self, file: FileKey) -> Result<Option<Rc<Outline>>> {
        self.outlines
            .get(file, || Ok(Part::Outline.with(self.tx, file, Outline::decode)?.map(Rc::new)))
    }

    pub(crate) fn calls_where(
        &self,
        file: FileKey,
        keep: impl Fn(&UnresolvedCall) -> bool,
    ) -> Result<Vec<UnresolvedCall>> {
        let load = || Ok(Rc::new(Part::Unresolved.get(self.tx, file)?.unwrap_or_default()));
        Ok(self.unresolved.get(file, load)?.iter().filter(|call| keep(call)).cloned().collect())
    }
}
