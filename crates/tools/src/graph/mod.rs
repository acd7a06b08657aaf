//! The code graph's tools. Some refresh the index first; the others only judge it.

pub(crate) mod browse;
pub(crate) mod callers;
mod context;
mod explain;
pub(crate) mod explore;
mod fragment;
mod retrieve;
mod slice;
pub(crate) mod status;
pub(crate) mod subject;
mod users;
pub(crate) mod view;

use moorline_graph::{ClaimId, Reader};
use moorline_memory::quote;

use crate::{Call, Code, Entry, Error, Result, RunsOn, Spec};

const FIND_AN_ID: &str = "tmf_retrieve gives the claim id for a name, a path or a question.";

pub(crate) fn tools() -> Vec<Entry> {
    vec![
        Entry::of::<explore::Explore>(),
        Entry::of::<context::TmfContext>(),
        Entry::of::<retrieve::TmfRetrieve>(),
        Entry::of::<callers::TmfCallers>(),
        Entry::of::<users::TmfReaders>(),
        Entry::of::<users::TmfWriters>(),
        Entry::of::<users::TmfSubtypes>(),
        Entry::of::<fragment::TmfFragment>(),
        Entry::of::<explain::TmfExplain>(),
        Entry::of::<slice::TmfStaleSlice>(),
        Entry::of::<status::TmfWarm>(),
        Entry::of::<status::TmfStatus>(),
    ]
}

/// Every graph tool reads a working tree of this machine.
const fn spec(name: &'static str) -> Spec {
    Spec::reads(name).runs_on(RunsOn::Machine).rooted().local_only()
}

impl Call {
    /// Runs `work` on the working tree's graph, after bringing that up to date if `refresh`.
    pub(crate) fn read_graph<T>(
        &self,
        refresh: bool,
        work: impl FnMut(&Reader<'_>) -> moorline_graph::Result<T>,
    ) -> Result<T> {
        let graph = &self.require_workspace()?.graph;
        let progress = self.reporter("Indexing code");
        Ok(if refresh {
            graph.read_current(&self.deadline, &progress, work)
        } else {
            graph.read(&self.deadline, work)
        }?)
    }
}

fn no_such_claim(argument: &str, id: &str) -> Error {
    let problem =
        if ClaimId::parse(id).is_some() { "is not in the index" } else { "is not a claim id" };
    Error::new(Code::NotFound, format!("`{argument}` {} {problem}", quote(id)))
        .with_hint(FIND_AN_ID)
}

/// Where a page starts: a cursor is the number of items before it.
fn offset(cursor: Option<&str>) -> Result<usize> {
    let bad = |cursor| {
        Error::invalid(format!("`cursor` {} is not a `next_cursor` of this tool", quote(cursor)))
    };
    cursor.map_or(Ok(0), |cursor| {
        cursor.parse::<u32>().map(|offset| offset as usize).map_err(|_| bad(cursor))
    })
}

fn next_cursor(end: usize, total: usize) -> Option<String> {
    (end < total).then(|| end.to_string())
}
