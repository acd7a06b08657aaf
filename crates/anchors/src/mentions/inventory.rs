//! A tree's files by what they are for, sorted once for as long as none of them changes.

use std::sync::Arc;

use moorline_tree::{File, Snapshot};

use super::file_roles::{is_aside, is_manifest, is_searched, is_tooling};
use crate::Result;
use crate::tree_view::TreeView;

pub(crate) struct Inventory {
    of: Snapshot,
    /// Those that names are looked for in.
    pub(super) searched: Vec<Arc<File>>,
    /// The same without tests, examples and others' code.
    pub(crate) own: Vec<Arc<File>>,
    /// Those of the latter that set up the build, the tools or the deployment.
    pub(super) tooling: Vec<Arc<File>>,
    pub(super) manifests: Vec<Arc<File>>,
}

impl Inventory {
    fn of(all: &Snapshot) -> Self {
        let those = |files: &[Arc<File>], test: fn(&str) -> bool| -> Vec<Arc<File>> {
            files.iter().filter(|it| test(it.path())).cloned().collect()
        };
        let listed: Vec<_> = all.values().cloned().collect();
        let searched = those(&listed, is_searched);
        let own = those(&searched, |path| !is_aside(path));
        let (tooling, manifests) = (those(&own, is_tooling), those(&searched, is_manifest));
        Self { of: Arc::clone(all), searched, own, tooling, manifests }
    }
}

impl TreeView {
    pub(crate) fn inventory(&self) -> Result<Arc<Inventory>> {
        let (all, mut kept) = (self.all_files()?, self.cache.inventory.lock());
        kept.take_if(|it| !Arc::ptr_eq(&it.of, all));
        Ok(Arc::clone(kept.get_or_insert_with(|| Arc::new(Inventory::of(all)))))
    }
}
