//! The snapshots of ignored and secret files, which stay in files of this machine.

use std::path::{Path, PathBuf};
use std::{fs, io};

use moorline_atomic_file::{Access, Draft};
use moorline_sql::{Result, Tx, params};
use serde::{Deserialize, Serialize};

use super::{CodeSnapshot, Hash};

/// The folder that has a file for each handle.
#[derive(Debug, Clone)]
pub struct PrivateSnapshots(PathBuf);

/// What such a file holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct PrivateSnapshot {
    /// The working tree in which it was taken.
    pub root: PathBuf,
    /// All that an anchor would otherwise hold.
    pub snapshot: CodeSnapshot,
}

impl PrivateSnapshots {
    /// Those of a data folder.
    pub fn in_home(home: &Path) -> Self {
        Self(home.join("private-anchors"))
    }

    /// The file of a handle.
    pub fn file(&self, handle: Hash) -> PathBuf {
        self.0.join(String::from(handle)).with_extension("json")
    }

    /// The snapshot of a handle, if this machine has it.
    pub fn get(&self, handle: Hash) -> Option<PrivateSnapshot> {
        serde_json::from_slice(&fs::read(self.file(handle)).ok()?).ok()
    }

    /// Keeps a snapshot where only its owner can read it.
    pub fn put(&self, handle: Hash, kept: &PrivateSnapshot) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        Draft::holding(&self.file(handle), Access::Private, &serde_json::to_vec(kept)?)?.commit()
    }

    /// Deletes the file of a handle, if there is one.
    pub fn remove(&self, handle: Hash) -> io::Result<()> {
        match fs::remove_file(self.file(handle)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

impl CodeSnapshot {
    /// What stands for it in an anchor: its place and a handle.
    #[must_use]
    pub fn withheld(&self, handle: Hash) -> Self {
        let Self { path, qualname, key, lines, .. } = self.clone();
        Self { path, qualname, key, lines, private: Some(handle), ..Self::default() }
    }
}

/// Whether any state of any note has this handle. It reads them all.
pub fn is_handle_in_use(tx: &Tx<'_>, handle: Hash) -> Result<bool> {
    let sql = "SELECT count(*) FROM (SELECT body FROM notes WHERE org = :org
               UNION ALL SELECT body FROM note_history WHERE org = :org) AS states
               WHERE body LIKE ?1";
    let pattern = format!(r#"%"private":"{}"%"#, String::from(handle));
    Ok(tx.count(sql, params![pattern])? > 0)
}
