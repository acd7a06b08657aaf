use std::ops::Deref;
use std::sync::Arc;

use moorline_anchors::{Anchor, Error, Moorings, State, Survey, Verdict};
use moorline_db::Deadline;
use moorline_graph::Graph;
use moorline_testbed::Sandbox;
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
    moorings: Arc<Moorings>,
}

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.files
    }
}

impl Project {
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let files = Sandbox::with(files);
        let graph = Graph::new(files.tree(Options::default()));
        Self { files, moorings: Moorings::new(graph.clone(), |_| {}), graph }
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
