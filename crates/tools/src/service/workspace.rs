//! The working trees that a process has open.

use std::sync::Arc;

use moorline_anchors::Moorings;
use moorline_graph::Graph;
use moorline_memory::redaction::Redactor;
use moorline_tree::{Checkout, Tree};

use super::Service;

/// Each open tree holds a watcher and connections, and agents visit many worktrees.
const MOST_OPEN: usize = 8;

/// One working tree's indexes.
pub struct Workspace {
    /// Its files and Markdown.
    pub tree: Tree,
    /// Its code.
    pub graph: Graph,
    /// What judges anchors against it.
    pub moorings: Arc<Moorings>,
}

impl Service {
    pub(crate) fn workspace(&self, checkout: &Checkout) -> Arc<Workspace> {
        let mut open = self.workspaces.lock();
        let workspace =
            match open.iter().position(|it| it.tree.checkout().root() == checkout.root()) {
                Some(position) => open.remove(position),
                None => Arc::new(self.open_workspace(checkout)),
            };
        open.insert(0, Arc::clone(&workspace));
        open.truncate(MOST_OPEN);
        workspace
    }

    fn open_workspace(&self, checkout: &Checkout) -> Workspace {
        let options = &self.options;
        let tree = Tree::open(
            checkout.clone(),
            &options.home,
            options.tree.clone(),
            options.embedder.clone(),
        );
        let graph = Graph::new(tree.clone());
        let mask: fn(&mut String) =
            if options.redact { |text| Redactor::new(true).mask(text) } else { |_| {} };
        Workspace { moorings: Moorings::new(graph.clone(), mask), graph, tree }
    }
}
