//! Ways to open, ask and compare graphs.

use std::fmt::Write;
use std::fs;

use moorline_graph::{Claim, ClaimScope, Graph, Reader, Refreshed, Result};
use moorline_sql::Deadline;
use moorline_test_support::Sandbox;
use moorline_tree::Options;

/// The graph as a new process would open it.
pub(crate) fn open(project: &Sandbox) -> Graph {
    open_at(project, "", "data", false)
}

pub(crate) fn open_at(project: &Sandbox, folder: &str, data: &str, watch: bool) -> Graph {
    Graph::new(project.tree_at(folder, data, Options { watch, ..Options::default() }))
}

/// The contents of an index that is built from nothing.
pub(crate) fn cold(project: &Sandbox) -> String {
    let contents = contents(&open_at(project, "", "cold", false));
    fs::remove_dir_all(project.dir.join("cold")).unwrap();
    contents
}

pub(crate) fn refresh(graph: &Graph) -> Refreshed {
    graph.refresh(&Deadline::none(), &|_, _| {}).unwrap()
}

pub(crate) fn read<T>(graph: &Graph, work: impl FnMut(&Reader<'_>) -> Result<T>) -> T {
    graph.read(&Deadline::none(), work).unwrap()
}

pub(crate) fn claim(graph: &Graph, name: &str) -> Claim {
    let mut found = read(graph, |reader| reader.candidates(name, None, &[&ClaimScope::ALL]));
    assert_eq!(found.len(), 1, "{name}: {found:?}");
    found.remove(0)
}

/// Everything that can be asked of a graph after a refresh, a line for each fact.
pub(crate) fn contents(graph: &Graph) -> String {
    let question = graph.question("py ts environment variable", &Deadline::none()).unwrap();
    let described = graph.read_current(&Deadline::none(), &|_, _| {}, |reader| {
        let mut text = format!("{:?}\n", reader.status()?);
        for path in reader.paths()? {
            for claim in reader.claims_in(&path)? {
                let (edges, calls) = (
                    reader.incident(claim.id, &moorline_graph::Relation::ALL)?,
                    reader.unresolved_from(claim.id)?,
                );
                let leads = reader.leads(&claim, &[], 100)?;
                writeln!(text, "{claim:?}\n{calls:?}\n{leads:?}").unwrap();
                for edge in edges {
                    writeln!(text, "{edge:?} to {:?}", reader.claim(edge.target)?.unwrap())
                        .unwrap();
                }
            }
        }
        for it in reader.retrieve(&question, 500)?.found {
            writeln!(text, "found {} at {:.3}", it.claim.id, it.score).unwrap();
        }
        Ok(text)
    });
    described.unwrap()
}

pub(crate) fn assert_same(actual: &str, expected: &str, context: &str) {
    let difference = moorline_graph::unified_diff((expected, 1), (actual, 1), 0);
    assert!(difference.is_empty(), "{context}\n{difference}");
}
