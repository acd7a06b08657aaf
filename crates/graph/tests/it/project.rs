use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use moorline_db::Deadline;
use moorline_embed::{Config, Embedder, Hub};
use moorline_graph::{Claim, ClaimScope, Graph, Reader, Refreshed, Result};
use moorline_index::{Mode, Query};
use moorline_tree::{Checkout, Options, Tree};

/// A folder of source files, beside the data folders of its indexes.
pub(crate) struct Project {
    dir: tempfile::TempDir,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let project = Self { dir: tempfile::tempdir().unwrap() };
        fs::create_dir(project.path("")).unwrap();
        for (path, text) in files {
            project.write(path, text);
        }
        project
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join("shop").join(path)
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// The graph as a new process would open it.
    pub(crate) fn graph(&self) -> Graph {
        self.graph_in("", "data", false)
    }

    pub(crate) fn graph_in(&self, folder: &str, data: &str, watch: bool) -> Graph {
        let hub = Hub { offline: true, ..Hub::new(self.dir.path().join("models")) };
        let options = Options { watch, ..Options::default() };
        Graph::new(Tree::open(
            Checkout::discover(self.path(folder)),
            self.dir.path().join(data),
            options,
            Embedder::new(Config::new(hub)),
        ))
    }

    /// The contents of an index that is built from nothing.
    pub(crate) fn cold(&self) -> String {
        let contents = contents(&self.graph_in("", "cold", false));
        fs::remove_dir_all(self.dir.path().join("cold")).unwrap();
        contents
    }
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
    let query = Query::new("py ts environment variable", Mode::Keyword, 1, graph.tree().embedder());
    let described = graph.read_current(&Deadline::none(), &|_, _| {}, |reader| {
        let mut text = format!("{:?}\n", reader.status()?);
        for path in reader.paths()? {
            for claim in reader.claims_in(&path)? {
                let (edges, calls) = (
                    reader.incident(claim.id, &moorline_graph::Relation::ALL)?,
                    reader.unresolved_from(claim.id)?,
                );
                writeln!(text, "{claim:?}\n{calls:?}").unwrap();
                for edge in edges {
                    writeln!(text, "{edge:?} to {:?}", reader.claim(edge.target)?.unwrap())
                        .unwrap();
                }
            }
        }
        writeln!(text, "{} searchable", reader.retrieve("", &query, 1)?.total).unwrap();
        Ok(text)
    });
    described.unwrap()
}

pub(crate) fn assert_same(actual: &str, expected: &str, context: &str) {
    let difference = moorline_graph::unified_diff((expected, 1), (actual, 1), 0);
    assert!(difference.is_empty(), "{context}\n{difference}");
}
