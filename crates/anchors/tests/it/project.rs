use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use moorline_anchors::{Anchor, Error, Moorings, State, Survey, Verdict};
use moorline_db::Deadline;
use moorline_embed::{Config, Embedder, Hub};
use moorline_graph::Graph;
use moorline_tree::{Checkout, Options, Tree};

pub(crate) const CART: &str = "\
class Cart:
    def total(self, items):
        amount = sum(item.price * item.count for item in items)
        return round(amount, 2) * self.tax

    def clear(self):
        self.items = []
";

/// A folder of files, as one long-lived process sees it.
pub(crate) struct Project {
    dir: tempfile::TempDir,
    graph: Graph,
    moorings: Arc<Moorings>,
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let dir = tempfile::tempdir().unwrap();
        fs::create_dir(dir.path().join("shop")).unwrap();
        let hub = Hub { offline: true, ..Hub::new(dir.path().join("models")) };
        let (checkout, data) =
            (Checkout::discover(dir.path().join("shop")), dir.path().join("data"));
        let graph = Graph::new(Tree::open(
            checkout,
            data,
            Options::default(),
            Embedder::new(Config::new(hub)),
        ));
        let project = Self { dir, moorings: Moorings::new(graph.clone(), |_| {}), graph };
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

    pub(crate) fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    pub(crate) fn rename(&self, from: &str, to: &str) {
        self.write(to, fs::read(self.path(from)).unwrap());
        self.remove(from);
    }

    pub(crate) fn index(&self) {
        self.graph.refresh(&Deadline::none(), &|_, _| {}).unwrap();
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.graph.exists()
    }

    pub(crate) fn survey(&self) -> Survey {
        self.moorings.survey(&Deadline::none())
    }

    #[track_caller]
    pub(crate) fn moor(&self, spelling: &str) -> Anchor {
        self.survey().moor(spelling).unwrap()
    }

    /// The problem with a spelling, and the candidates.
    #[track_caller]
    pub(crate) fn refusal(&self, spelling: &str) -> (String, Vec<String>) {
        match self.survey().moor(spelling) {
            Err(Error::BadAnchor { problem, candidates }) => (problem, candidates),
            other => panic!("{spelling}: {other:?}"),
        }
    }

    pub(crate) fn judge(&self, anchor: &Anchor) -> Verdict {
        self.survey().judge(anchor).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert(&self, anchor: &Anchor, state: State, moved_to: Option<&str>) {
        let verdict = self.judge(anchor);
        assert_eq!((verdict.state, verdict.moved_to.as_deref()), (state, moved_to), "{verdict:#?}");
    }
}
