use std::ops::Deref;
use std::sync::Arc;

use moorline_anchors::{Anchor, AnchorCache, Error, State, TreeView, Verdict};
use moorline_graph::{Graph, Reader};
use moorline_sql::Deadline;
use moorline_test_support::{Sandbox, git};
use moorline_tree::Options;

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
    files: Sandbox,
    graph: Graph,
    cache: Arc<AnchorCache>,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.files
    }
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        Self::in_sandbox(Sandbox::with(files))
    }

    /// A git repository with these files in its last commit.
    pub(crate) fn committed(files: &[(&str, &str)]) -> Self {
        let files = Sandbox::with(files);
        for command in ["init -q", "add .", "commit -q -m first"] {
            git(&files.root, command);
        }
        Self::in_sandbox(files)
    }

    /// The same files, as a new process sees them.
    pub(crate) fn reopened(self) -> Self {
        Self::in_sandbox(self.files)
    }

    fn in_sandbox(files: Sandbox) -> Self {
        let graph = Graph::new(files.tree(Options::default()));
        Self { files, cache: AnchorCache::new(graph.clone(), true), graph }
    }

    pub(crate) fn index(&self) {
        self.graph.refresh(&Deadline::none(), &|_, _| {}).unwrap();
    }

    pub(crate) fn read<T>(&self, work: impl Fn(&Reader<'_>) -> T) -> T {
        self.graph.read_current(&Deadline::none(), &|_, _| {}, |reader| Ok(work(reader))).unwrap()
    }

    pub(crate) fn is_indexed(&self) -> bool {
        self.graph.exists()
    }

    pub(crate) fn tree_view(&self) -> TreeView {
        self.cache.tree_view(&Deadline::none())
    }

    #[track_caller]
    pub(crate) fn moor(&self, spelling: &str) -> Anchor {
        self.tree_view().moor(spelling).unwrap()
    }

    /// The problem with a spelling, and the candidates.
    #[track_caller]
    pub(crate) fn refusal(&self, spelling: &str) -> (String, Vec<String>) {
        match self.tree_view().moor(spelling) {
            Err(Error::BadAnchor { problem, candidates }) => (problem, candidates),
            other => panic!("{spelling}: {other:?}"),
        }
    }

    pub(crate) fn judge(&self, anchor: &Anchor) -> Verdict {
        self.tree_view().judge(anchor).unwrap()
    }

    #[track_caller]
    pub(crate) fn assert(&self, anchor: &Anchor, state: State, moved_to: Option<&str>) {
        let verdict = self.judge(anchor);
        assert_eq!((verdict.state, verdict.moved_to.as_deref()), (state, moved_to), "{verdict:#?}");
    }
}
