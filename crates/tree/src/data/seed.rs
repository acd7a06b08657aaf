//! Starting an index as a copy of another worktree's, which is far cheaper than building it.

use std::fs;
use std::path::{Path, PathBuf};

use moorline_sql::{Database, Deadline, Durability, Result, Schema};

use super::{DataFolder, root_of};
use crate::Checkout;

impl DataFolder {
    /// Copies a relative's index to `target`, which must not exist, and says whether it could.
    pub(super) fn seed(&self, target: &Path, schema: &Schema, deadline: &Deadline) -> bool {
        // SQLite would replay a log that a deleted index left behind.
        if target.with_extension("db-wal").exists() {
            return false;
        }
        let Some(source) = self.newest_relative(target) else { return false };
        let draft = target.with_extension("seed");
        let copy = || -> Result<()> {
            Database::open_sqlite(&source, schema, Durability::Rebuildable)?
                .copy_to(&draft, deadline)
        };
        // A killed copy leaves its draft.
        let _ = fs::remove_file(&draft);
        // Unlike a rename, a link never replaces an index that a reader has made meanwhile.
        let is_seeded = copy().is_ok() && fs::hard_link(&draft, target).is_ok();
        let _ = fs::remove_file(&draft);
        is_seeded
    }

    /// The same index of another worktree or clone of this repository.
    fn newest_relative(&self, index: &Path) -> Option<PathBuf> {
        let own = Checkout::discover(&self.root);
        let is_related = |path: &PathBuf| {
            let root = path.parent().and_then(root_of);
            root.map(Checkout::discover)
                .is_some_and(|other| own.is_same_clone(&other) || own.shares_origin(&other))
        };
        let folders = fs::read_dir(self.folder.parent()?).ok()?.flatten();
        let name = index.file_name()?;
        let indexes = folders.map(|folder| folder.path().join(name)).filter(|path| path.exists());
        indexes
            .filter(is_related)
            .max_by_key(|path| fs::metadata(path).and_then(|it| it.modified()).ok())
    }
}
