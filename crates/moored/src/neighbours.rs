//! Other projects' notes on the same code: those of a submodule or a nested clone, and those of
//! the project around this one. Each is judged in its own project's tree.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use moorline_anchors::TreeView;
use moorline_memory::notes::Note;
use moorline_memory::project::Neighbour;
use moorline_memory::{Memory, Place, Result};
use moorline_tree::{Checkout, relative_path};

use crate::{Judged, MooredNotes};

/// Takes a look at another working tree.
pub type OpenTree = Box<dyn Fn(&Checkout) -> Arc<TreeView> + Send + Sync>;

/// The neighbours are found on first use, and each one's tree is opened on its own.
pub(crate) struct Neighbours {
    open: OpenTree,
    found: OnceLock<Vec<(Neighbour, OnceLock<Arc<TreeView>>)>>,
}

impl MooredNotes {
    /// With the notes of the projects inside and around this one.
    pub fn with_neighbours(self, open: OpenTree) -> Self {
        Self { neighbours: Some(Arc::new(Neighbours { open, found: OnceLock::new() })), ..self }
    }

    pub(crate) fn neighbours(&self) -> &[(Neighbour, OnceLock<Arc<TreeView>>)] {
        let find = || {
            let found = self.memory.registry().neighbours().unwrap_or_default();
            found.into_iter().map(|it| (it, OnceLock::new())).collect()
        };
        self.neighbours.as_ref().map_or(&[], |it| it.found.get_or_init(find))
    }

    fn open<'a>(
        &self,
        (it, tree): &'a (Neighbour, OnceLock<Arc<TreeView>>),
    ) -> Option<&'a Arc<TreeView>> {
        let open = &self.neighbours.as_ref()?.open;
        Some(tree.get_or_init(|| open(&it.checkout)))
    }

    /// Of several clones of a note's project, that is the one in which it was written.
    pub(crate) fn neighbours_tree(&self, note: &Note) -> Option<&TreeView> {
        let clones = self.neighbours().iter().filter(|it| it.0.projects.contains(&note.project));
        let written_in = note.origin.worktree.as_deref().map(Path::new);
        let nearest = clones.min_by_key(|it| Some(it.0.checkout.root()) != written_in)?;
        self.open(nearest).map(Arc::as_ref)
    }

    /// Adds what `find` gives for each neighbour that shares `path`, judged as from here.
    pub(crate) fn add_neighbours_notes(
        &self,
        found: &mut Vec<Judged>,
        path: &str,
        find: impl Fn(&Self, String) -> Result<Vec<Judged>>,
    ) -> Result<()> {
        for (neighbour, path) in self.neighbours_at(path) {
            let mut theirs = find(&neighbour, path)?;
            let known: HashSet<&String> = found.iter().map(|it| &it.note.id).collect();
            theirs.retain(|it| !known.contains(&it.note.id));
            found.extend(theirs.into_iter().map(|it| self.judged(it.note)));
        }
        Ok(())
    }

    /// The notes of each neighbour that shares a file or folder of this tree, and its path there.
    pub(crate) fn neighbours_at(&self, path: &str) -> Vec<(Self, String)> {
        let Some(tree) = &self.tree else { return Vec::new() };
        let place = tree.checkout().root().join(path);
        let sharing = self.neighbours().iter().filter_map(|neighbour| {
            let checkout = &neighbour.0.checkout;
            let whole = || checkout.root().starts_with(&place).then(String::new);
            let path = relative_path(checkout.root(), &place).or_else(whole)?;
            let memory = Memory {
                place: Place::Checkout(checkout.clone()),
                team: None,
                ..self.memory.clone()
            };
            Some((Self::new(memory, self.open(neighbour).cloned()).naming_root(true), path))
        });
        sharing.collect()
    }
}
