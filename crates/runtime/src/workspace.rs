//! The working trees that a process has open.

use std::sync::Arc;

use moorline_anchors::AnchorCache;
use moorline_graph::Graph;
use moorline_history::History;
use moorline_memory::notes::shared::NoteFiles;
use moorline_pages::PageCache;
use moorline_tree::{Checkout, Tree};

use crate::Service;

/// Each open tree holds a watcher and connections, and agents visit many worktrees.
const MOST_OPEN: usize = 8;

/// One working tree's indexes.
pub struct Workspace {
    /// Its files and Markdown.
    pub tree: Tree,
    /// Its code.
    pub graph: Graph,
    /// Its commits.
    pub history: History,
    /// What judges anchors against it.
    pub anchor_cache: Arc<AnchorCache>,
    /// What checks its pages.
    pub page_cache: Arc<PageCache>,
    /// Its shared notes.
    pub note_files: Arc<NoteFiles>,
}

impl Service {
    pub(crate) fn workspace(&self, checkout: &Checkout) -> Arc<Workspace> {
        let mut open = self.workspaces.lock();
        // The files of a removed worktree's indexes take up the disk for as long as they are open.
        open.retain(|it| {
            it.tree.checkout().root() == checkout.root() || it.tree.checkout().root().exists()
        });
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
        let page_cache = PageCache::new(options.redact);
        let note_files = NoteFiles::new(tree.clone(), options.redact, options.user_home.clone());
        let anchor_cache = AnchorCache::new(graph.clone(), options.redact);
        Workspace {
            history: History::new(tree.clone(), options.redact),
            anchor_cache,
            page_cache,
            note_files,
            graph,
            tree,
        }
    }
}
